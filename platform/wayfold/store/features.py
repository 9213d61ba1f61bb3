"""A run's table of features, and the model that clustered it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from wayfold.arrays import Floats
from wayfold.store.bulk import copy_in, copy_out
from wayfold.store.tables.features import FEATURES, feature_models, features


def write(
    connection: Connection, run: int, table: Mapping[str, Floats], model: dict[str, Any] | None
) -> None:
    """The rows are in the order of leaves. NaN is stored as NULL."""
    columns = {name: np.where(np.isnan(table[name]), np.array(None), table[name]) for name in FEATURES}
    copy_in(connection, features, {"leaf": range(len(table["points"])), **columns}, run_id=run)
    connection.execute(feature_models.insert().values(run_id=run, source_id=run, model=model))


def share(connection: Connection, run: int, parent: int, model: dict[str, Any]) -> None:
    """Give a run its own model of its parent's table."""
    source = select(feature_models.c.source_id).where(feature_models.c.run_id == parent).scalar_subquery()
    connection.execute(feature_models.insert().values(run_id=run, source_id=source, model=model))


def read(connection: Connection, run: int) -> dict[str, Floats]:
    query = f"""
        SELECT {", ".join(FEATURES)} FROM features
        WHERE run_id = (SELECT source_id FROM feature_models WHERE run_id = %(run)s) ORDER BY leaf
    """
    columns = copy_out(connection, query, ["float8"] * len(FEATURES), run=run)
    return {name: np.array(column, np.float64) for name, column in zip(FEATURES, columns, strict=True)}


def read_model(connection: Connection, run: int) -> Any:
    return connection.scalar(select(feature_models.c.model).where(feature_models.c.run_id == run))
