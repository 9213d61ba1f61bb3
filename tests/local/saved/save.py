"""Saves a small database at a commit's schema, for the upgrade test: `python -m tests.local.saved.save [COMMIT]`.

That commit's own code fills it. NNNN.wayfold is its backup, and NNNN.json what its views showed.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import text

from tests.conftest import scratch_home
from wayfold.local import backups, servers
from wayfold.local.home import Home
from wayfold.store import schema
from wayfold.store.database import open_engine

HERE = Path(__file__).parent
VIEWS = """
    SELECT table_name::text, array_agg(column_name::text ORDER BY ordinal_position) FROM information_schema.columns
    WHERE table_schema = 'analytics' GROUP BY 1 ORDER BY 1
"""


def summary(connection, view, columns):
    """The number of a view's rows, and a hash of some of their columns. A restore's and an upgrade's entries aside."""
    names = ", ".join(f'"{name}"' for name in columns)
    earlier = "WHERE action NOT IN ('backup', 'recover', 'upgrade')" if view == "audit_log" else ""
    query = f"""
        SELECT count(*) AS rows, md5(string_agg(line, '' ORDER BY line COLLATE "C")) AS hash
        FROM (SELECT ROW({names})::text AS line FROM analytics.{view} {earlier}) lines
    """
    return {"columns": columns, **connection.execute(text(query)).one()._asdict()}


def summaries(connection):
    return {
        view: summary(connection, view, columns) for view, columns in connection.execute(text(VIEWS)).all()
    }


def main(commit="HEAD"):
    with TemporaryDirectory() as code, scratch_home() as home:
        archive = subprocess.run(
            ["git", "archive", commit], cwd=HERE.parents[2], stdout=subprocess.PIPE, check=True
        )
        subprocess.run(["tar", "-xC", code], input=archive.stdout, check=True)
        environment = os.environ | {
            "WAYFOLD_HOME": str(home),
            "PYTHONPATH": f"{code}/platform:{code}/workers",
        }
        subprocess.run([sys.executable, "-P", HERE / "fill.py"], env=environment, check=True)
        owner = open_engine(servers.private(Home(home)).owner_url)
        with owner.connect() as connection:
            revision, shown = schema.stored_revision(connection), summaries(connection)
        saved = backups.save(owner, HERE / f"{revision}.wayfold", overwrite=True)
        owner.dispose()
    lines = (f" {json.dumps(view)}: {json.dumps(one)}" for view, one in shown.items())
    (HERE / f"{revision}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(
        f"Saved schema {revision}: {saved.datasets} datasets and {saved.runs} runs in {saved.bytes:,} bytes"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
