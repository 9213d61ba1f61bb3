"""Reading a finished run's results: its assignments, its merge history and each step's candidates."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from pydantic import Field
from sqlalchemy import Connection

from wayfold.arrays import Bools, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.hierarchy import Hierarchy
from wayfold.records import Record
from wayfold.runs import methods
from wayfold.store import histories, results
from wayfold.store.caching import cached
from wayfold.store.results import Assignments
from wayfold.store.runs import RunRecord


@dataclass(frozen=True)
class History(Hierarchy):
    manual: Bools


class Pair(Record):
    left_node: int
    right_node: int
    left_size: int = Field(description="In trajectories, as is right_size")
    right_size: int
    loss: float


class Step(Record):
    step: int
    merge: Pair
    manual: bool
    clusters: int = Field(description="The clusters left after the step")
    retained: float
    candidates: list[Pair] = Field(
        description="The pairs of least loss just before the step, the least first"
    )


def leaf_count(run: RunRecord) -> int:
    """One for each trajectory, unless the run was summarised."""
    return int(run.metrics.get("leaves", run.trajectories))


def read(connection: Connection, run: RunRecord) -> History:
    methods.require(run, "history")
    return _read(connection, run.id)


@cached(16)
def _read(connection: Connection, key: int) -> History:
    return History(*histories.read(connection, key), lost=histories.read_lost(connection, key))


def assignments(connection: Connection, run: RunRecord) -> Assignments:
    methods.require(run, "clusters")
    return _assignments(connection, run.id)


_assignments = cached(16)(results.read_assignments)


@cached(16)
def _node_sizes(connection: Connection, key: int) -> Ints:
    """The trajectories under each node of a summarised run."""
    leaves = _assignments(connection, key).leaves
    assert leaves is not None
    sizes = np.bincount(leaves).tolist()
    for left, right in _read(connection, key).children.tolist():
        sizes.append(sizes[left] + sizes[right])
    return np.array(sizes)


def node_sizes(connection: Connection, run: RunRecord) -> Ints:
    """The trajectories under each node."""
    history = read(connection, run)
    if history.leaves < run.trajectories:
        return _node_sizes(connection, run.id)
    return np.append(np.ones(history.leaves, np.int64), history.linkage[:, 3].astype(np.int64))


def step(connection: Connection, run: RunRecord, number: int) -> Step:
    _require_step(run, number)
    history, found = read(connection, run), histories.read_candidates(connection, run.id, number)
    sizes = node_sizes(connection, run)

    def pair(left: float, right: float, loss: float) -> Pair:
        a, b = int(left), int(right)
        return Pair(left_node=a, right_node=b, left_size=int(sizes[a]), right_size=int(sizes[b]), loss=loss)

    return Step(
        step=number,
        merge=pair(*history.linkage[number - 1, :3]),
        manual=bool(history.manual[number - 1]),
        clusters=history.leaves - number,
        retained=history.retained[number - 1],
        candidates=list(map(pair, found.left, found.right, found.loss, strict=True)),
    )


def overruled_steps(connection: Connection, parent: RunRecord, child: RunRecord) -> list[int]:
    """The steps of a cut's or a branch's history at which a user chose another pair than the best."""
    history, own = read(connection, parent), child.parameters.get("step", leaf_count(parent))
    forced = {int(row) + 1: history.children[row].tolist() for row in history.manual[: own - 1].nonzero()[0]}
    if "merge" in child.parameters:
        forced[own] = child.parameters["merge"]
    best = {number: histories.read_candidates(connection, parent.id, number) for number in forced}
    return [
        number for number, pair in forced.items() if pair != [best[number].left[0], best[number].right[0]]
    ]


def require_alive(connection: Connection, run: RunRecord, number: int, nodes: Iterable[int]) -> None:
    """Refuse anything but different nodes that are alive just before a step."""
    _require_step(run, number)
    history, (first, second) = read(connection, run), nodes
    if first == second:
        raise WayfoldError(f"Node {first} cannot merge with itself. Name two different nodes.")
    parents = history.parents(history.leaves - 1)
    advice = f"`wayfold show {run.name} --step {number}` lists pairs that can merge there."
    for node in (first, second):
        if not 0 <= node < len(parents):
            raise WayfoldError(
                f"{run.name} has no node {node}: its nodes are 0 to {len(parents) - 1}. {advice}"
            )
        if (made := node - history.leaves + 1) >= number:
            raise WayfoldError(
                f"Node {node} does not exist yet at step {number}: step {made} makes it. {advice}"
            )
        if (ended := parents[node] - history.leaves + 1) < number:
            raise WayfoldError(
                f"Node {node} no longer exists at step {number}: step {ended} merged it into {parents[node]}. {advice}"
            )


def _require_step(run: RunRecord, number: int) -> None:
    methods.require(run, "history")
    if not 1 <= number < leaf_count(run):
        steps = (
            f"Choose one from 1 to {leaf_count(run) - 1}."
            if run.trajectories > 1
            else "It has one trajectory."
        )
        raise WayfoldError(f"{run.name} has no step {number}. {steps}")
