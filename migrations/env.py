"""Runs the migrations on the caller's connection or, from the `alembic` command, as the owner."""

from alembic import context
from sqlalchemy import Connection
from sqlalchemy.dialects.postgresql.base import ischema_names

from wayfold.local.servers import configured
from wayfold.store import tables
from wayfold.store.database import SCHEMA, open_owner


def run(connection: Connection) -> None:
    tables.all_tables()
    ischema_names["geometry"] = tables.Geometry  # So that `alembic check` compares those columns too.
    connection.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
    context.configure(
        connection,
        target_metadata=tables.metadata,
        include_name=lambda name, kind, parents: name != "spatial_ref_sys",  # PostGIS's own table
        compare_server_default=True,
    )
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    with open_owner(configured().owner_url).begin() as own:
        run(own)
