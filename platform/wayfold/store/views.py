"""How a migration declares a view of the `analytics` schema."""

from alembic import op


def define_view(name: str, comment: str, query: str, **column_comments: str) -> None:
    """Create or widen a view in place, so that users' own views on top of it survive."""
    subjects = {f"VIEW analytics.{name}": comment}
    subjects |= {f"COLUMN analytics.{name}.{column}": text for column, text in column_comments.items()}
    op.execute(f"CREATE OR REPLACE VIEW analytics.{name} AS {query}")
    for subject, text in subjects.items():
        op.execute(f"COMMENT ON {subject} IS $comment${text}$comment$")
