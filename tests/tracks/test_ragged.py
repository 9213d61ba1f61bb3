import numpy as np

from wayfold.tracks import Tracks
from wayfold.tracks.resample import evenly, thinned

TRACKS = Tracks.from_arrays([[(0, 0, 10), (3, 0, 11), (3, 1, 12)], [(5, 5, 20)], [(0, 0, 30), (0, 8, 31)]])


def test_take_reorders_whole_trajectories():
    taken = TRACKS.take(np.array([2, 0]))
    assert taken.offsets.tolist() == [0, 2, 5]
    assert taken.t.tolist() == [30, 31, 10, 11, 12]


def test_a_range_starts_its_offsets_at_zero():
    part = TRACKS.between(1, 3)
    assert (part.offsets.tolist(), part.y.tolist()) == ([0, 1, 3], [5, 0, 8])


def test_without_times_the_measure_is_the_index_of_the_fix():
    assert Tracks(TRACKS.x, TRACKS.y, TRACKS.offsets).measures.tolist() == [0, 1, 2, 0, 0, 1]


def test_even_points_follow_the_path_and_never_reach_a_neighbour():
    expected = [[[0, 0], [2, 0], [3, 1]], [[5, 5]] * 3, [[0, 0], [0, 4], [0, 8]]]
    assert evenly(TRACKS, 3).tolist() == expected


def test_thinning_keeps_both_ends():
    thin = thinned(TRACKS, 5)
    assert (thin.t.tolist(), thin.offsets.tolist()) == ([10, 12, 20, 30, 31], [0, 2, 3, 5])
