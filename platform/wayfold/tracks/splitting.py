"""Cutting trajectories into pieces, and resampling them in time."""

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.tracks.antimeridian import wrapped
from wayfold.tracks.ragged import Tracks, offsets_of, spans


def starts(tracks: Tracks) -> Bools:
    """The fixes that begin a trajectory."""
    marked = np.zeros(len(tracks.x), bool)
    marked[tracks.offsets[:-1]] = True
    return marked


def cut(tracks: Tracks, kept: Bools, opens: Bools) -> tuple[Tracks, Ints]:
    """The kept fixes, with a new piece after each fix that `opens` marks, and the trajectory of each piece.

    A marked fix that is not kept opens the piece at the next one that is.
    """
    fixes = np.flatnonzero(kept)
    firsts = np.flatnonzero(np.diff(np.cumsum(opens | starts(tracks))[fixes], prepend=0))
    owners = np.searchsorted(tracks.offsets, fixes[firsts], side="right") - 1
    return tracks.at(fixes, np.append(firsts, len(fixes))), owners


def within(tracks: Tracks, box: tuple[float, float, float, float]) -> Bools:
    """The fixes in a box of west, south, east and north. With west beyond east, it spans the antimeridian."""
    west, south, east, north = box
    beyond_west, before_east = tracks.x >= west, tracks.x <= east
    across = beyond_west & before_east if west <= east else beyond_west | before_east
    return across & (tracks.y >= south) & (tracks.y <= north)


def durations(tracks: Tracks) -> Floats:
    t = tracks.measures
    return t[tracks.offsets[1:] - 1] - t[tracks.offsets[:-1]]


def resampled_sizes(tracks: Tracks, interval: float) -> Floats:
    return np.ceil(durations(tracks) / interval - 1e-6) + 1


def resampled(tracks: Tracks, interval: float) -> Tracks:
    """A fix every `interval` from each trajectory's start, and its last fix, on straight lines between fixes."""
    sizes, t = resampled_sizes(tracks, interval).astype(np.int64), tracks.measures
    offsets, first, last = offsets_of(sizes), tracks.offsets[:-1], tracks.offsets[1:] - 1
    owners = np.repeat(np.arange(len(tracks)), sizes)
    wanted = np.rint((t[first][owners] + spans(0, sizes) * interval) * 1e6) / 1e6
    wanted[offsets[:-1]], wanted[offsets[1:] - 1] = t[first], t[last]
    # Complex numbers sort by their real part first: here by trajectory, and then by time.
    before = np.searchsorted(tracks.owners + 1j * t, owners + 1j * wanted, side="right") - 1
    after = np.minimum(before + 1, last[owners])
    share = np.divide(
        wanted - t[before], t[after] - t[before], out=np.zeros(len(wanted)), where=after > before
    )
    east = tracks.x[after] - tracks.x[before]
    x = (
        wrapped(tracks.x[before] + share * wrapped(east))
        if tracks.geographic
        else tracks.x[before] + share * east
    )
    y = tracks.y[before] + share * (tracks.y[after] - tracks.y[before])
    return Tracks(x, y, offsets, wanted, tracks.geographic)
