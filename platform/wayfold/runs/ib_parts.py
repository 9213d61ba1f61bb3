"""The parts of an Information Bottleneck run that any worker can do, each on a bounded number of trajectories."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack
from sqlalchemy import Engine

from wayfold.arrays import Bools, Floats, Ints
from wayfold.methods.ib import summaries
from wayfold.methods.ib.densities import estimate, shares_outside
from wayfold.methods.ib.footprint import ROWS_IN_A_PART, Workload
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.methods.ib.prototypes import Prototypes, with_outside
from wayfold.methods.ib.summaries import Condensed, Summary
from wayfold.queueing.fanout import spread_lazily
from wayfold.runs.subject import Subject
from wayfold.store import trajectories
from wayfold.store.datasets import Dataset
from wayfold.store.parts import Arrays
from wayfold.tracks import Tracks

FIXES_AT_ONCE = 4_000_000
SAMPLE = 64


@dataclass(frozen=True)
class Modeller:
    """What it takes to turn a dataset's trajectories into densities."""

    dataset: Dataset
    parameters: DensityParameters
    grid: Grid

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Modeller:
        dataset, parameters = Dataset(**fields["dataset"]), DensityParameters.among(fields["parameters"])
        return cls(dataset, parameters, Grid.from_json(fields["grid"]))

    def as_json(self) -> dict[str, Any]:
        dataset, parameters = self.dataset.model_dump(mode="json"), self.parameters.model_dump()
        return {"dataset": dataset, "parameters": parameters, "grid": asdict(self.grid)}

    def batches(self, engine: Engine, keys: Ints) -> Iterator[Tracks]:
        size = self.dataset.holding(FIXES_AT_ONCE)
        for start in range(0, len(keys), size):
            with engine.connect() as connection:
                tracks = trajectories.read_tracks(connection, self.dataset, keys[start : start + size])
            yield tracks

    def densities(
        self,
        engine: Engine,
        keys: Ints,
        progress: Callable[[float], None] = lambda share: None,
        new: bool = False,
    ) -> csr_array:
        """For `new` trajectories, what lies outside the grid goes to a bin of its own."""
        pieces: list[csr_array] = []

        def report(done: int) -> None:
            progress((sum(piece.shape[0] for piece in pieces) + done) / len(keys))

        for tracks in self.batches(engine, keys):
            piece = estimate(tracks, self.parameters, self.grid, progress=report).matrix
            if new:
                piece = with_outside(piece, shares_outside(tracks, self.parameters, self.grid))
            pieces.append(piece)
        return pieces[0] if len(pieces) == 1 else vstack(pieces, format="csr")

    def workload(self, engine: Engine, keys: Ints) -> Workload:
        some = self.densities(engine, keys[:: len(keys) // SAMPLE + 1])
        return Workload(len(keys), self.dataset.points, some.nnz / some.shape[0], self.grid.size)


def summarise(
    subject: Subject, modeller: Modeller, load: Workload, weights: Floats, leaves: int
) -> tuple[csr_array, Summary]:
    keys, recipe = subject.roster.keys, modeller.as_json()
    ranges = _ranges(len(keys), ROWS_IN_A_PART[1])
    found = spread_lazily(
        subject.attempt, "sorting", outline_part, (recipe | {"keys": keys[rows]} for rows in ranges)
    )
    parts = summaries.dealt(np.concatenate([one["outlines"] for one in found]), load.part_size)
    arguments = (
        recipe | {"keys": keys[rows], "weights": weights[rows], "leaves": quota}
        for rows, quota in zip(parts, summaries.quotas(parts, leaves), strict=True)
    )
    condensed = (
        Condensed(_unpacked(one), one["leaves"], one["isolation"], float(one["lost"]))
        for one in spread_lazily(subject.attempt, "summarising", condense_part, arguments)
    )
    return summaries.joined(parts, condensed, weights, leaves)


def place(
    subject: Subject,
    modeller: Modeller,
    prototypes: Prototypes,
    members: tuple[Floats, Ints, Bools] | None = None,
) -> tuple[Ints, Floats]:
    """Each trajectory's cluster and loss. Unless they are new, `members` is their weights, homes and freedom."""
    keys, recipe = subject.roster.keys, modeller.as_json()
    columns = dict(zip(("weights", "homes", "movable"), members, strict=True)) if members else {}
    arguments = (
        recipe | {"keys": keys[rows]} | {name: column[rows] for name, column in columns.items()}
        for rows in _ranges(len(keys), modeller.workload(subject.attempt.engine, keys).part_size)
    )
    shared = _packed(prototypes.sums) | {"sizes": prototypes.sizes, "usual": prototypes.usual}
    found = list(spread_lazily(subject.attempt, "assigning", place_part, arguments, shared))
    return np.concatenate([one["nearest"] for one in found]), np.concatenate([one["losses"] for one in found])


def outline_part(engine: Engine, argument: dict[str, Any]) -> Arrays:
    modeller = Modeller.from_json(argument)
    batches = modeller.batches(engine, np.array(argument["keys"]))
    return {"outlines": np.concatenate([summaries.outlines(tracks, modeller.grid) for tracks in batches])}


def condense_part(engine: Engine, argument: dict[str, Any]) -> Arrays:
    densities = Modeller.from_json(argument).densities(engine, np.array(argument["keys"]))
    found = summaries.condense(densities, np.array(argument["weights"]), argument["leaves"])
    return _packed(found.matrix) | {
        "leaves": found.leaves,
        "isolation": found.isolation,
        "lost": np.array(found.lost),
    }


def place_part(engine: Engine, argument: dict[str, Any], shared: Arrays) -> Arrays:
    keys = np.array(argument["keys"])
    densities = Modeller.from_json(argument).densities(engine, keys, new="homes" not in argument)
    weights, homes, movable = (
        np.full(len(keys), argument.get(name, default))
        for name, default in (("weights", 1.0), ("homes", -1), ("movable", True))
    )
    prototypes = Prototypes(_unpacked(shared), shared["sizes"], shared["usual"])
    nearest, losses = prototypes.place(densities, weights, homes, movable)
    return {"nearest": nearest, "losses": losses}


def _ranges(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def _packed(matrix: csr_array) -> Arrays:
    return {
        "values": matrix.data,
        "bins": matrix.indices,
        "starts": matrix.indptr,
        "shape": np.array(matrix.shape),
    }


def _unpacked(arrays: Arrays) -> csr_array:
    return csr_array(
        (arrays["values"], arrays["bins"], arrays["starts"]), shape=tuple(arrays["shape"].tolist())
    )
