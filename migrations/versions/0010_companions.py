"""Groups that travel together, and monitors of streams."""

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    pass
