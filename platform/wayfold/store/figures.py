"""What a report shows of one of a method's own views."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, text

from wayfold.store.layers import HIDDEN


@dataclass(frozen=True)
class Figure:
    name: str
    total: int
    rows: list[dict[str, Any]]
    shapes: list[bytes | None]  # WKB, for each row

    @property
    def of_trajectories(self) -> bool:
        """Whether its rows are trajectories or their parts, and not findings about many."""
        return "trajectory" in self.rows[0]


def first_rows(connection: Connection, view: str, run: str, most: int) -> Figure:
    query = text(f"""
        SELECT count(*) OVER () AS _total, ST_AsBinary(ST_Force2D(coalesce(geom, geom_planar))) AS _shape, *
        FROM analytics.{view} WHERE run = :run ORDER BY id LIMIT :most
    """)
    found = connection.execute(query, {"run": run, "most": most}).mappings().all()
    filled = {name for row in found for name, value in row.items() if value is not None}
    filled -= {*HIDDEN, "_total", "_shape"}
    rows = [{name: row[name] for name in row if name in filled} for row in found]
    return Figure(view, found[0]["_total"] if found else 0, rows, [row["_shape"] for row in found])
