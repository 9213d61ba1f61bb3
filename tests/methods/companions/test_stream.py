import numpy as np
import pytest

from tests.methods.companions.plain import listed
from wayfold.methods.companions.rules import Rules
from wayfold.methods.companions.search import search
from wayfold.methods.companions.snapshots import Fixes
from wayfold.methods.companions.stream import Stream


def walkers(rng, count=400):
    """Twelve objects that mill about, with gaps, duplicates and a pause, in order of time."""
    objects, times = rng.integers(0, 12, count), np.sort(rng.integers(-50, 150, count))
    times += (times > 60) * rng.choice([0, 500])
    points = np.stack([objects % 4 * 1.3 + 0.1 * times, objects // 4 * 1.3, 0 * times])
    points[:2] += rng.normal(0, 0.3, (2, count))
    return objects, times, points


def streamed(rules, lateness, objects, times, points, chunks):
    """The groups, and which fixes were late. The stream is rebuilt from its state for each chunk."""
    state, groups, late = None, [], np.zeros(len(times), bool)
    for chunk in chunks:
        stream = Stream(rules, lateness, False, state)
        intake = stream.feed(objects[chunk], times[chunk], points[:, chunk])
        late[chunk[: intake.late]] = True
        groups, state = groups + listed(intake.ended.groups), stream.state()
        assert not np.isnan(intake.ended.points).any()
    return groups + listed(Stream(rules, lateness, False, state).finish().groups), late


def searched(rules, objects, times, points):
    return listed(search(Fixes.sorted(objects, times, tuple(points), False), rules).groups)


@pytest.mark.parametrize("min_pts", [2, 4])
def test_any_chunking_with_restarts_gives_the_result_of_a_search(min_pts):
    rng, reported = np.random.default_rng(min_pts), 0
    for _ in range(25):
        objects, times, points = walkers(rng)
        rules = Rules(1.5, 2, 2, *rng.integers([2, 5], [8, 30]).tolist(), float(rng.choice([0, 1])), min_pts)
        chunks = np.split(np.arange(400), np.sort(rng.integers(0, 400, rng.choice([0, 3, 40]))))
        groups, late = streamed(rules, int(rng.choice([0, 9])), objects, times, points, chunks)
        assert not late.any()
        assert groups == searched(rules, objects, times, points)
        reported += len(groups)
    assert reported > 200


@pytest.mark.parametrize(("lateness", "any_late"), [(0, True), (30, False)])
def test_a_stream_out_of_order_gives_the_result_of_the_fixes_that_were_kept(lateness, any_late):
    rng, rules = np.random.default_rng(1), Rules(1.5, 2, 2, 4, 12, 0.5)
    for _ in range(2):
        objects, times, points = walkers(rng, 300)
        order = np.argsort(times + rng.integers(0, 30, 300) * (rng.random(300) < 0.3), kind="stable")
        groups, late = streamed(rules, lateness, objects, times, points, order[:, None])
        kept = order[~late[order]]
        assert late.any() == any_late
        assert groups and groups == searched(rules, objects[kept], times[kept], points[:, kept])


def test_the_state_does_not_grow_while_some_park_for_ever_and_others_come_and_go():
    rng, stream, sizes = np.random.default_rng(0), Stream(Rules(2.0, 2, 3, 1, 5, 4.0), 0, False), []
    for t in range(300):
        objects = np.append(np.arange(6), 6 + 2 * (t // 10) + np.arange(2))
        x = np.append(rng.normal(0, 0.2, 6), [100 + t, 100 + t])
        stream.feed(objects, np.full(8, t), np.stack([x, 0 * x, 0 * x]))
        sizes.append(sum(array.nbytes for array in stream.state().values()))
    assert max(sizes[200:]) == max(sizes[20:40])
    assert listed(stream.active().groups) == [((64, 65), 290, 294)]
