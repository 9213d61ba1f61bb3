import numpy as np
import pytest

from wayfold.tracks import Tracks
from wayfold.tracks.measure import lengths
from wayfold.tracks.projection import flatten, scale_error


@pytest.mark.parametrize(
    "path",
    [[(179.5, 0), (-179.5, 0)], [(-74.1, 40.6), (-73.9, 40.8)], [(0, 89.5), (90, 89.5), (180, 89.5)]],
    ids=["antimeridian", "harbour", "pole"],
)
def test_lengths_on_the_plane_are_metres(path):
    tracks = Tracks.from_arrays([path], geographic=True)
    assert lengths(flatten(tracks)[0]) == pytest.approx(lengths(tracks), rel=0.002)


def test_the_stated_scale_error_bounds_the_real_one():
    tracks = Tracks.from_arrays([[(0, 0)] * 9, [(40, 0), (40, 0.1)], [(40, 0), (40.1, 0)]], geographic=True)
    flat, _ = flatten(tracks)
    worst = np.abs(lengths(flat)[1:] / lengths(tracks)[1:] - 1).max()
    assert worst == pytest.approx(scale_error(np.hypot(flat.x, flat.y).max()), rel=0.05)


def test_the_antipode_stays_finite():
    flat, _ = flatten(Tracks.from_arrays([[(0, 0), (0, 0), (0, 0), (180, 0)]], geographic=True))
    assert np.isfinite([flat.x, flat.y]).all()
