"""The manual's tables, queries and links are true."""

import re
from pathlib import Path

import pytest

from wayfold.runs.methods import METHODS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("method", METHODS)
def test_the_parameter_table_is_that_of_the_model(method):
    rows = [f"| `{name}` | {' | '.join(rest)} |" for name, *rest in METHODS[method].parameters.table()]
    assert "\n".join(rows) in (ROOT / f"docs/{method}.md").read_text(), "\n".join(rows)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_view_is_listed(db):
    views = db.sql("SELECT viewname FROM pg_views WHERE schemaname = 'analytics'")["viewname"]
    manual = "".join(page.read_text() for page in PAGES)
    assert [view for view in views if f"| `{view}` |" not in manual] == []


@pytest.mark.parametrize("query", blocks("sql.md", "sql"))
def test_a_query_gives_rows(db, trial, query):
    assert len(
        db.sql(query.replace("IB-1", trial.name).replace("crossroads", trial.dataset).replace("580", "100"))
    )


def test_the_python_examples_run(home, junction, monkeypatch, capsys):
    monkeypatch.setenv("WAYFOLD_HOME", str(home))
    for example in blocks("interfaces.md", "python"):
        exec(example.replace("crossroads", junction), {})
    assert capsys.readouterr().out.endswith("[0 0 1]\n")
