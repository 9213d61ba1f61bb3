"""A generated scene of objects that travel together, for the demo and the tests. It is planar, in metres."""

import numpy as np

from wayfold.tracks.ragged import Tracks
from wayfold.tracks.scenes import Scene

SECONDS, FIX_SECONDS = 1800, 10
SPACING, SPEED, PARKED, LONERS = 25, 6, 12, 20
# Each convoy's size, and the shares of the time at which its last member joins it and leaves it.
CONVOYS = ((6, 0.3, 0.8), (4, 0.0, 0.55), (3, 0.4, 1.0), (3, 0.0, 1.0), (2, 0.0, 1.0))


def convoys(seed: int = 0) -> Scene:
    """Half an hour of five convoys, of vehicles on their own and of a car park, labelled as such.

    Each vehicle reports every ten seconds by its own clock. In three convoys the last one joins late or leaves early.
    """
    rng = np.random.default_rng(seed)
    sizes = [size for size, _, _ in CONVOYS] + [1] * LONERS
    party = np.repeat(np.arange(len(sizes)), sizes)
    place = np.concatenate([np.arange(size) for size in sizes])
    t = rng.uniform(0, FIX_SECONDS, (len(party) + PARKED, 1)).round(1) + np.arange(0, SECONDS, FIX_SECONDS)

    # A party crosses the area on a winding road. Positions are x + iy.
    along = SPEED * (t[: len(party)] - SECONDS / 2) - SPACING * place[:, None]
    bend, phase, heading = rng.uniform([500, 0, 0], [1200, 7, 7], (len(sizes), 3))[party].T[:, :, None]
    road = along + 0.4j * bend * np.sin(along / bend + phase)
    for last, (_, joins, leaves) in zip(np.cumsum(sizes) - 1, CONVOYS, strict=False):
        early, late = joins * SECONDS - t[last], t[last] - leaves * SECONDS
        road[last] += 0.6j * SPEED * (np.maximum(early, 0) - np.maximum(late, 0))
    moving = road * np.exp(1j * heading) + (rng.normal(0, 1800, (len(sizes), 2)) @ [1, 1j])[party, None]
    bays = 5000 - 5000j + 6 * np.arange(PARKED)[:, None] + np.zeros(t.shape[1])
    points = (np.vstack([moving, bays]) + rng.normal(0, 1.5, (*t.shape, 2)) @ [1, 1j]).ravel()

    names = [f"convoy {one + 1}" if one < len(CONVOYS) else "alone" for one in party] + ["parked"] * PARKED
    tracks = Tracks(points.real.round(2), points.imag.round(2), np.arange(len(t) + 1) * t.shape[1], t.ravel())
    return Scene(tracks, np.array(names))
