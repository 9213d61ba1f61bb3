"""The space-time cube of a dataset, or of clusters of any run."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.methods.cube.parameters import CubeParameters
from wayfold.methods.cube.transforms import Cube, transform
from wayfold.runs.drawing import MOST_FIXES_READ
from wayfold.runs.subsets import Subset
from wayfold.store.runs import named
from wayfold.tracks.resample import thinned

FIXES_AT_ONCE = 400_000
MOST_TRAJECTORIES_DRAWN = 5_000
MOST_FIXES_DRAWN = 200_000


def subset(
    connection: Connection, name: str, chosen: Sequence[int] | None, parameters: CubeParameters
) -> Subset:
    found = Subset.of(connection, named(connection, name), chosen)
    if refusal := parameters.refusal(found.dataset.times):
        raise WayfoldError(f"The dataset {found.dataset.name!r} {refusal}")
    return found


def fixes(connection: Connection, whole: Subset, parameters: CubeParameters) -> Iterator[pl.DataFrame]:
    """A row for each fix, some trajectories at a time. `z` is the time `t` transformed."""
    batch = whole.dataset.holding(FIXES_AT_ONCE)
    for start in range(0, len(whole), batch):
        some = whole[start : start + batch]
        cube = transform(some.tracks(connection), parameters)
        pieces = pl.DataFrame(
            {"trajectory": some.names()}
            | ({} if some.clusters is None else {"cluster": some.clusters.tolist()})
        )[cube.owners]
        numbered = pieces.with_columns(
            piece=np.arange(len(pieces)) - np.searchsorted(cube.owners, cube.owners)
        )
        yield numbered[cube.pieces.owners].with_columns(
            x=cube.pieces.x, y=cube.pieces.y, t=cube.pieces.measures, z=cube.heights
        )


def drawn(connection: Connection, whole: Subset, parameters: CubeParameters) -> tuple[Subset, Cube, bool]:
    """As much as a browser can turn smoothly, and whether fixes were left out for that."""
    some = whole.sample(min(MOST_TRAJECTORIES_DRAWN, whole.dataset.holding(MOST_FIXES_READ)))
    tracks = some.tracks(connection)
    stride = int(np.ceil(len(tracks.x) / MOST_FIXES_DRAWN))
    return some, transform(thinned(tracks, stride), parameters), stride > 1
