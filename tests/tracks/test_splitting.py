import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wayfold.tracks import Tracks, splitting
from wayfold.tracks.ordering import along_travel

fix = st.tuples(st.integers(-5, 5), st.integers(-5, 5), st.integers(0, 6))
parts = st.lists(st.lists(fix, min_size=1, max_size=8, unique_by=lambda one: one[2]), min_size=1, max_size=4)


def in_time_order(part):
    return np.array(sorted(part, key=lambda one: one[2]), float)


@given(parts, st.sampled_from([0.5, 2, 10]))
def test_resampling_equals_interpolating_each_trajectory(parts, interval):
    arrays = list(map(in_time_order, parts))
    result = splitting.resampled(Tracks.from_arrays(arrays), interval)
    for row, (x, y, t) in enumerate(array.T for array in arrays):
        wanted, one = np.append(np.arange(t[0], t[-1], interval), t[-1]), result.between(row, row + 1)
        np.testing.assert_allclose(
            [one.t, one.x, one.y], [wanted, np.interp(wanted, t, x), np.interp(wanted, t, y)]
        )


@given(st.lists(fix, min_size=1, max_size=12, unique=True), st.randoms(use_true_random=False))
def test_simultaneous_fixes_get_one_order_whatever_they_came_in(part, random):
    orders = (in_time_order(part), in_time_order(random.sample(part, len(part))))
    first, second = (along_travel(Tracks.from_arrays([array])) for array in orders)
    assert np.array_equal([first.x, first.y, first.t], [second.x, second.y, second.t])
    assert sorted(zip(first.x, first.y, first.t, strict=True)) == sorted(part)
