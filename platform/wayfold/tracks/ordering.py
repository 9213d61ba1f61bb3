"""One order for the fixes that share an instant, whatever order they came in."""

import numpy as np

from wayfold.arrays import Ints
from wayfold.tracks.measure import in_space, step_seconds
from wayfold.tracks.ragged import Tracks, offsets_of


def simultaneous(tracks: Tracks) -> Ints:
    """The fixes that have the same time as the fix before them."""
    same = step_seconds(tracks) == 0
    same[tracks.offsets[:-1]] = False
    return np.flatnonzero(same)


def along_travel(tracks: Tracks) -> Tracks:
    """Order simultaneous fixes by how far they lie along the way from the instant before to the one after.

    A clock that only shows minutes then still gives a track that runs forwards.
    """
    later = simultaneous(tracks)
    if not len(later):
        return tracks
    opens = np.ones(len(tracks.x), bool)
    opens[later] = False
    instant, tied = np.cumsum(opens) - 1, np.union1d(later - 1, later)
    order = np.arange(len(tracks.x))
    order[tied] = tied[np.lexsort((tracks.y[tied], tracks.x[tied], instant[tied]))]
    points, sizes = in_space(tracks.at(order, tracks.offsets)), np.bincount(instant)
    centres = np.add.reduceat(points, offsets_of(sizes)[:-1], axis=1) / sizes
    owners = tracks.owners[tied]
    before = np.maximum(instant[tied] - 1, instant[tracks.offsets[owners]])
    after = np.minimum(instant[tied] + 1, instant[tracks.offsets[owners + 1] - 1])
    way = ((points[:, tied] - centres[:, instant[tied]]) * (centres[:, after] - centres[:, before])).sum(
        axis=0
    )
    order[tied] = order[tied][np.lexsort((way, instant[tied]))]
    return tracks.at(order, tracks.offsets)
