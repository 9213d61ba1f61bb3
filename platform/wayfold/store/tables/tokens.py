"""Named tokens."""

from sqlalchemy import Column, DateTime, Identity, Index, Integer, LargeBinary, Table, Text, text

from wayfold.store.tables import metadata, now, required

tokens = Table(
    "tokens",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    required("name", Text),
    required("role", Text),
    required("digest", LargeBinary, unique=True),
    required("created_by", Text),
    now("created_at"),
    Column("expires_at", DateTime(timezone=True)),
    Column("revoked_at", DateTime(timezone=True)),
    Index("tokens_by_name", "name", unique=True, postgresql_where=text("revoked_at IS NULL")),
)
