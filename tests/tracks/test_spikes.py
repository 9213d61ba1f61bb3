from itertools import combinations, pairwise
from math import dist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfold.tracks import Tracks
from wayfold.tracks.spikes import LOOK_BACK, plausible

fixes = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), st.integers(0, 2)), min_size=1, max_size=8)


def score(chain, limit):
    """More fixes first, then the shorter way; None if a step is too fast."""
    steps = [(dist(a[:2], b[:2]), b[2] - a[2]) for a, b in pairwise(chain)]
    if all(length <= limit * seconds for length, seconds in steps):
        return len(chain), -sum(length for length, _ in steps)
    return None


@given(st.lists(fixes, min_size=1, max_size=3), st.sampled_from([0.7, 2.1, 4.3]))
def test_the_kept_fixes_are_the_best_of_all_subsets(parts, limit):
    arrays = [
        np.column_stack([np.array(part)[:, :2], np.cumsum([step for *_, step in part])]) for part in parts
    ]
    tracks = Tracks.from_arrays(arrays)
    for array, kept in zip(arrays, np.split(plausible(tracks, limit), tracks.offsets[1:-1]), strict=True):
        chains = (chain for size in range(len(array)) for chain in combinations(array.tolist(), size + 1))
        best = max(filter(None, (score(chain, limit) for chain in chains)))
        assert score(array[kept].tolist(), limit) == pytest.approx(best)


def test_a_trajectory_resumes_after_a_long_run_of_bad_fixes():
    t = np.arange(6.0 * LOOK_BACK)
    bad = (t >= 2 * LOOK_BACK) & (t < 3.5 * LOOK_BACK)
    tracks = Tracks.from_arrays([np.column_stack([t, 1e6 * bad, t])])
    assert (plausible(tracks, 2) == ~bad).all()
