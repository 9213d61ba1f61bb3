"""Merge histories and each step's candidates. A cut or a branch shares its parent's steps."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, func, literal, select

from wayfold.arrays import Bools, Floats, Ints32
from wayfold.store.bulk import copy_in, copy_out
from wayfold.store.tables.runs import density_sets, history_spans, merge_candidates, merges, runs


@dataclass(frozen=True)
class Pairs:
    """Pairs of nodes and their losses: one row for each step, padded with node -1."""

    left: Ints32
    right: Ints32
    loss: Floats


def share(connection: Connection, run: int, parent: int, before_step: int) -> None:
    """Make the parent's steps before a given one the run's too."""
    s = history_spans.c
    spans = select(literal(run), s.first_step, func.least(s.last_step, before_step - 1), s.source_id)
    spans = spans.where(s.run_id == parent, s.first_step < before_step)
    connection.execute(history_spans.insert().from_select(list(s), spans))


def write(
    connection: Connection,
    run: int,
    linkage: Floats,
    retained: Floats,
    pairs: Pairs | None = None,
    forced_step: int | None = None,
) -> None:
    """Store a history from its forced step on, or all of it. `pairs` covers the steps that are stored."""
    steps = np.arange(forced_step or 1, len(linkage) + 1)
    if not len(steps):
        return
    connection.execute(
        history_spans.insert().values(
            run_id=run, first_step=int(steps[0]), last_step=len(linkage), source_id=run
        )
    )
    left, right, size = linkage[steps - 1][:, [0, 1, 3]].astype(np.int64).T
    columns = {
        "step": steps,
        "left_node": left,
        "right_node": right,
        "size": size,
        "manual": steps == forced_step,
    }
    copy_in(
        connection,
        merges,
        columns | {"loss": linkage[steps - 1, 2], "retained": retained[steps - 1]},
        run_id=run,
    )
    if pairs is None:
        return
    counts = np.count_nonzero(pairs.left >= 0, axis=1).tolist()
    arrays = {
        "left_nodes": pairs.left.astype("<i4"),
        "right_nodes": pairs.right.astype("<i4"),
        "losses": pairs.loss.astype("<f8"),
    }
    packed = {
        name: [row[:count].tobytes() for row, count in zip(rows, counts, strict=True)]
        for name, rows in arrays.items()
    }
    copy_in(connection, merge_candidates, {"step": steps, **packed}, run_id=run)


def read(connection: Connection, run: int) -> tuple[Floats, Bools]:
    """The linkage matrix, and which of its merges were forced."""
    query = """
        SELECT left_node, right_node, loss, size, manual FROM history_spans s
        JOIN merges m ON m.run_id = s.source_id AND m.step BETWEEN s.first_step AND s.last_step
        WHERE s.run_id = %(run)s ORDER BY step
    """
    *columns, manual = copy_out(connection, query, ["int4", "int4", "float8", "int4", "bool"], run=run)
    return np.array(columns, np.float64).T.copy(), np.array(manual, bool)


def read_lost(connection: Connection, run: int) -> float:
    """The information that summarising lost before the first step."""
    return connection.scalar(select(density_sets.c.lost).join(runs).where(runs.c.id == run)) or 0.0


def read_candidates(connection: Connection, run: int, step: int) -> Pairs:
    s, c = history_spans.c, merge_candidates.c
    query = select(c.left_nodes, c.right_nodes, c.losses).join(history_spans, s.source_id == c.run_id)
    query = query.where(s.run_id == run, c.step == step, c.step.between(s.first_step, s.last_step))
    left, right, losses = connection.execute(query).first() or (b"",) * 3
    return Pairs(np.frombuffer(left, "<i4"), np.frombuffer(right, "<i4"), np.frombuffer(losses, "<f8"))
