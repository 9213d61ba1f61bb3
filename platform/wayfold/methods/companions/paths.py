"""Where groups went."""

from itertools import pairwise

import numpy as np

from wayfold.arrays import Floats
from wayfold.methods.companions.groups import Groups
from wayfold.methods.companions.rules import Rules
from wayfold.methods.companions.snapshots import BLOCK_POSITIONS, MICROSECONDS, Fixes
from wayfold.tracks.measure import on_surface
from wayfold.tracks.ragged import Tracks, offsets_of

MOST_VERTICES = 2000


def paths(fixes: Fixes, groups: Groups, rules: Rules) -> Tracks:
    """The mean position of each group's members in each snapshot or, for a long group, in evenly spread ones."""
    offsets = offsets_of(np.minimum(groups.snapshots, MOST_VERTICES))
    centres, seconds = np.empty((offsets[-1], 3)), np.empty(offsets[-1])
    for group, (start, stop) in enumerate(pairwise(offsets)):
        steps = (
            np.arange(stop - start) * (groups.last[group] - groups.first[group]) // max(stop - start - 1, 1)
        )
        times, members = (groups.first[group] + steps) * rules.interval, groups.members_of(group)
        parts = range(0, len(members), share := BLOCK_POSITIONS // len(times))
        sums = (np.einsum("ijk->ik", fixes.at(members[i : i + share], times, rules.max_gap)) for i in parts)
        centres[start:stop], seconds[start:stop] = sum(sums) / len(members), times / MICROSECONDS
    x, y = on_surface(centres.T, fixes.geographic)
    return Tracks(np.ascontiguousarray(x), np.ascontiguousarray(y), offsets, seconds, fixes.geographic)


def centres(groups: Groups, points: Floats, geographic: bool) -> tuple[Floats, Floats]:
    """The mean for each group of a point for each member."""
    return on_surface(np.add.reduceat(points, groups.offsets[:-1]).T / groups.sizes, geographic)
