import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wayfold.tracks import Tracks, places
from wayfold.tracks.stops import find_stops

steps = st.lists(
    st.tuples(st.sampled_from([0, 0, 1, -1, 3, 9]), st.integers(0, 3), st.integers(0, 9)),
    min_size=1,
    max_size=40,
)


def plain_stops(x, t, opens, radius, duration):
    stops, i = [], 0
    while i < len(x):
        j = i
        while j + 1 < len(x) and not opens[j + 1] and abs(x[j + 1] - x[i]) <= radius:
            j += 1
        if t[j] - t[i] < duration:
            i += 1
            continue
        follows = stops and stops[-1][1] == i - 1 and not opens[i] and abs(x[i] - x[i - 1]) <= 2 * radius
        stops.append((stops.pop()[0] if follows else i, j))
        i = j + 1
    return stops


@given(steps, st.sampled_from([0.5, 2]), st.sampled_from([1, 4]))
def test_stops_equal_those_of_the_plain_version(steps, radius, duration):
    moves, seconds, dice = np.array(steps, float).T
    x, t, opens = np.cumsum(moves), np.cumsum(seconds), np.append(True, dice[1:] == 0)
    t -= 100 * np.cumsum(opens)  # The next trajectory may start earlier.
    found = find_stops(Tracks(x, 0 * x, np.array([0, len(x)]), t), opens, radius, duration)
    expected = plain_stops(x, t, opens, radius, duration)
    assert list(zip(found.first, found.last, strict=True)) == expected
    assert np.allclose(found.centres[0], [x[first : last + 1].mean() for first, last in expected])


def test_a_row_of_berths_is_not_chained_into_one_place():
    x = np.concatenate([np.arange(0, 1000, 50), np.full(30, 500)]).astype(float)
    centres, place_of = places.group(np.stack([x, 0 * x, 0 * x]), reach=100)
    assert np.abs(x - centres[0, place_of]).max() <= 200
    assert (place_of[20:] == 0).all()
    assert places.nearest(centres, np.array([[centres[0, 0], 5000], [0, 0], [0, 0]]), 100).tolist() == [0, -1]
