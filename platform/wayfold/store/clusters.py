"""A run's clusters: their shapes, their names and what their members have in common."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field
from sqlalchemy import Connection, text
from sqlalchemy.dialects.postgresql import insert

from wayfold.records import Record
from wayfold.store.bulk import copy_out
from wayfold.store.tables.clusters import cluster_names


class Outlier(Record):
    trajectory: str
    object: str
    label: str | None
    cluster: int = Field(description="-1 is the noise")
    outlier_score: float | None = Field(description="About 1 is usual")


class Outliers(Record):
    noise: int = Field(description="All the trajectories that are in no cluster")
    outliers: list[Outlier]


class Profile(Record):
    """A row of `analytics.clusters`."""

    cluster: int
    name: str | None
    path: str = Field(description="The clusters that it lies within, then its own number, such as 2.1")
    trajectories: int
    objects: int
    length: float = Field(description="The median of its members")
    duration: float | None = Field(description="The median of its members, in seconds")
    speed: float | None = Field(description="The median of its members' mean speeds")
    peak_hour: int | None = Field(description="The hour, in UTC, in which most of its members start")
    hours: list[int] | None = Field(description="The members that start in each hour of the day, in UTC")
    width: float | None = Field(description="Of the corridor that holds 90% of its members' paths")
    twin: int | None = Field(description="The cluster that takes the same way in the opposite direction")
    line: list[list[tuple[float, float]]] = Field(description="Its centre line, split at the antimeridian")


def outliers(connection: Connection, run: str, limit: int) -> Outliers:
    """The highest scores first and, where a method gives none, the noise."""
    query = text(f"""
        SELECT {", ".join(Outlier.model_fields)}, count(*) FILTER (WHERE cluster < 0) OVER () AS noise
        FROM analytics.assignments WHERE run = :run AND (cluster < 0 OR outlier_score IS NOT NULL)
        ORDER BY outlier_score DESC NULLS LAST, trajectory LIMIT :limit
    """)
    rows = connection.execute(query, {"run": run, "limit": limit}).all()
    return Outliers(noise=rows[0].noise if rows else 0, outliers=list(map(Outlier.model_validate, rows)))


def profiles(connection: Connection, run: str) -> list[Profile]:
    query = text(f"""
        SELECT {", ".join(name for name in Profile.model_fields if name != "line")},
               coalesce(ST_AsGeoJSON(ST_Multi(coalesce(geom, geom_planar)))::jsonb -> 'coordinates', '[]') AS line
        FROM analytics.clusters WHERE run = :run ORDER BY cluster
    """)
    return [Profile.model_validate(row) for row in connection.execute(query, {"run": run})]


def names(connection: Connection, run: int) -> dict[int, str]:
    found = connection.execute(
        text("SELECT cluster, name FROM named_clusters WHERE run_id = :run"), {"run": run}
    )
    return {row.cluster: row.name for row in found}


def rename(connection: Connection, run: int, cluster: int, name: str) -> None:
    """An empty name removes the one that there was."""
    c = cluster_names.c
    if name:
        added = insert(cluster_names).values(run_id=run, cluster=cluster, name=name)
        connection.execute(
            added.on_conflict_do_update(index_elements=[c.run_id, c.cluster], set_={"name": name})
        )
    else:
        connection.execute(cluster_names.delete().where(c.run_id == run, c.cluster == cluster))


def census(connection: Connection, run: int, chosen: Sequence[int]) -> dict[int, Sequence[int]]:
    """The trajectories, points and labelled trajectories in each chosen cluster that has members."""
    query = """
        SELECT cluster, count(*), sum(points), count(label) FROM assignments JOIN trajectories ON id = trajectory_id
        WHERE run_id = :run AND cluster = ANY(CAST(:chosen AS numeric[])) GROUP BY cluster
    """
    return {row[0]: row[1:] for row in connection.execute(text(query), {"run": run, "chosen": list(chosen)})}


def memberships(connection: Connection, run: int) -> dict[str, Sequence[Any]]:
    """The key, the cluster and the outlier score of each trajectory in a run."""
    query = "SELECT trajectory_id, cluster, outlier_score FROM assignments WHERE run_id = %(run)s"
    columns = copy_out(connection, query, ["int8", "int4", "float8"], run=run)
    return dict(zip(["id", "cluster", "outlier_score"], columns, strict=True))
