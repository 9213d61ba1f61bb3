"""The parameters of a linkage trial."""

import math
from typing import Literal

from pydantic import Field

from wayfold import settings
from wayfold.errors import WayfoldError
from wayfold.methods.distances.parameters import DistanceParameters
from wayfold.methods.parameters import CutParameters

BYTES_PER_PAIR = 9  # The distances, and a mask of the infinite ones.


class LinkageParameters(CutParameters, DistanceParameters):
    """Hierarchical clustering on the distances between all pairs of trajectories."""

    linkage: Literal["ward", "average", "complete"] = Field(
        "ward",
        description="Which clusters merge next: those that add the least variance, or whose members are nearest "
        "on average, or whose farthest members are nearest",
    )


def require_room(trajectories: int) -> None:
    gigabytes = settings.usable_memory()
    needed = BYTES_PER_PAIR * math.comb(trajectories, 2) / 1e9
    if needed <= gigabytes:
        return
    most = math.isqrt(int(2e9 * gigabytes / BYTES_PER_PAIR))
    raise WayfoldError(
        f"A linkage of {trajectories:,} trajectories holds all their distances, which takes about {needed:.3g} GB of "
        f"memory, and a worker may use {gigabytes:.3g}: enough for {most:,}. "
        "Use `wayfold run optics`, which takes the same distances, or `wayfold run ib`. Or link only some clusters "
        "of such a run, with `wayfold recluster`."
    )
