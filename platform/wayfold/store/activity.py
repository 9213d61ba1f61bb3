"""Totals for monitoring."""

from sqlalchemy import Connection, func, select

from wayfold.store.tables.runs import runs


def ended_runs(connection: Connection) -> list[tuple[str, str, int, float]]:
    """For each method and final state, the number of stored runs and the seconds that they took."""
    seconds = func.sum(func.extract("epoch", runs.c.finished_at - runs.c.started_at))
    groups = runs.c.method, runs.c.state
    query = select(*groups, func.count(), seconds).where(runs.c.finished_at.is_not(None)).group_by(*groups)
    return [
        (method, state, count, float(spent or 0)) for method, state, count, spent in connection.execute(query)
    ]


def database_bytes(connection: Connection) -> int:
    return int(connection.execute(select(func.pg_database_size(func.current_database()))).scalar_one())
