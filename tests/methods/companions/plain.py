"""The definition of a closed group, followed to the letter. A scene is a list of {object: (x, y)}, one a snapshot."""

from itertools import combinations, groupby

import numpy as np

from wayfold.methods.companions.snapshots import Fixes


def dbscan(places, eps, min_pts):
    near = {
        a: {b for b, (u, v) in places.items() if (x - u) ** 2 + (y - v) ** 2 <= eps**2}
        for a, (x, y) in places.items()
    }
    cores = {a for a in places if len(near[a]) >= min_pts}
    clusters = set()
    for core in cores:
        reached, grown = set(), {core}
        while grown != reached:
            reached, grown = grown, grown.union(*(near[a] for a in grown & cores))
        clusters.add(frozenset(reached))
    return clusters


def closed_groups(scene, eps, min_size, min_snapshots, min_pts=2, strict=False, min_travel=0):
    everyone, clusters = sorted(set().union(*scene)), [dbscan(places, eps, min_pts) for places in scene]

    def together(group, t):
        if not any(group <= cluster for cluster in clusters[t]):
            return False
        return not strict or group in dbscan({a: scene[t][a] for a in group}, eps, min_pts)

    patterns = []
    for size in range(min_size, len(everyone) + 1):
        for group in map(frozenset, combinations(everyone, size)):
            for is_together, run in groupby(range(len(scene)), lambda t: together(group, t)):  # noqa: B023
                if is_together and len(times := list(run)) >= min_snapshots:
                    patterns.append((group, times[0], times[-1]))

    def travels(mover, first, last):
        return np.hypot(*np.ptp([places[mover] for places in scene[first : last + 1]], axis=0)) >= min_travel

    closed = [
        (tuple(sorted(group)), a, b)
        for group, a, b in patterns
        if sum(group <= other and c <= a and b <= d for other, c, d in patterns) == 1
        and all(travels(mover, a, b) for mover in group)
    ]
    return sorted(closed, key=lambda one: one[::-1])


def as_fixes(scene):
    """Snapshot t is at 10 t microseconds."""
    rows = np.array(
        [(a, 10 * t, x, y, 0) for t, places in enumerate(scene) for a, (x, y) in places.items()], float
    )
    return Fixes.sorted(rows[:, 0].astype(np.int64), rows[:, 1].astype(np.int64), tuple(rows.T[2:]), False)


def listed(groups):
    return [
        (tuple(groups.members_of(i).tolist()), groups.first[i], groups.last[i]) for i in range(len(groups))
    ]


def random_scene(rng, objects=8, snapshots=9):
    """Whole coordinates, so that points coincide and lie exactly eps apart. Some objects and snapshots are missing."""
    count, side = rng.integers(1, objects + 1, 2).max(), rng.integers(2, 6)
    places, restless, absent = rng.integers(0, side, (count, 2)), rng.random(), rng.random() / 5
    scene = []
    for _ in range(rng.integers(1, snapshots + 1)):
        places = (places + rng.integers(-1, 2, places.shape) * (rng.random((count, 1)) < restless)).clip(
            0, side
        )
        here = (rng.random(count) > absent) & (rng.random() > 0.05)
        scene.append({int(a): tuple(places[a].tolist()) for a in np.flatnonzero(here)})
    scene[0][0] = (0, 0)
    return scene


def pair_score(groups, truth):
    """F1 over the pairs that share a group, against a file with the ids of one true group on each line."""
    found, true = (
        {pair for members in some for pair in combinations(sorted(set(map(int, members))), 2)}
        for some in (groups, map(str.split, truth.read_text().splitlines()))
    )
    return 2 * len(found & true) / (len(found) + len(true))
