"""Runs whose leaves each stand for several trajectories."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
