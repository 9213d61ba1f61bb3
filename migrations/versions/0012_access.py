"""Tokens, and guards on what must not change."""

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    pass
