"""The audit log."""

from sqlalchemy import BigInteger, Column, Identity, Table, Text
from sqlalchemy.dialects.postgresql import JSONB

from wayfold.store.tables import metadata, now, required

audit_log = Table(
    "audit_log",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    now("time"),
    required("actor", Text),
    required("action", Text),
    required("subject", Text, index=True),
    required("details", JSONB),
)
