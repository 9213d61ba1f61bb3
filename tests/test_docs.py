"""The manual's tables, queries and links are true."""

import re
import shlex
from itertools import takewhile
from pathlib import Path

import geopandas
import pytest
from typer.main import get_command

from tests.conftest import Command, scratch_home
from wayfold.cli import app
from wayfold.runs.methods import METHODS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WATERS = {
    "the Staten Island ferry's way": (-74.046, 40.672),
    "the East River": (-73.966, 40.730),
    "the Narrows": (-74.045, 40.606),
    "the Kill Van Kull": (-74.110, 40.646),
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("method", METHODS)
def test_the_parameter_table_is_that_of_the_model(method):
    text = (ROOT / f"docs/{method}.md").read_text()
    if "(distances.md#parameters)" in text:
        text += (ROOT / "docs/distances.md").read_text()
    rows = [f"| `{name}` | {' | '.join(rest)} |" for name, *rest in METHODS[method].parameters.table()]
    assert [row for row in rows if row not in text] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(page):
    """The words of each `wayfold` command in a page's code blocks."""
    for block in re.findall(r"```(?:sh)?\n(.*?)```", page.read_text(), re.DOTALL):
        for line in re.findall(r"^(?:.*\| )?wayfold (.*)", block, re.MULTILINE):
            yield list(takewhile(lambda word: word not in "|>", shlex.split(line, comments=True)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_have_real_options_and_parameters(page):
    for words in commands(page):
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        given = command.make_context(command.name, words).params
        if method := given.get("method"):
            pairs = (pair.split("=") for pair in given["parameters"] or ())
            METHODS[method].parameters(**{name: values.split(",")[0] for name, values in pairs})


def test_the_three_jobs_work_as_written(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in ("gps/ais_new_york_week.csv.gz", "gps/porto_taxis.csv", "classes/animals.csv"):
        Path(Path(file).name).symlink_to(data / file)
    with scratch_home() as home:
        said = {" ".join(words): Command(home).json(*words) for words in commands(ROOT / "docs/jobs.md")}
    lanes = geopandas.read_file("harbour.gpkg", layer="clusters").to_crs(32618)
    places = geopandas.GeoSeries.from_xy(*zip(*WATERS.values(), strict=True), crs=4326).to_crs(32618)
    assert [name for name, at in zip(WATERS, places, strict=True) if lanes.distance(at).min() > 600] == []
    assert all(answer["movements"] for words, answer in said.items() if words.startswith("likely"))
    assert said["run traclass animals"]["metrics"]["accuracy"] > 0.9
    assert said["explain TRACLASS-2 2"]["reasons"]


def test_every_view_is_listed(db):
    views = db.sql("SELECT viewname FROM pg_views WHERE schemaname = 'analytics'")["viewname"]
    manual = "".join(page.read_text() for page in PAGES)
    assert [view for view in views if f"| `{view}` |" not in manual] == []


@pytest.mark.parametrize("query", blocks("sql.md", "sql"))
def test_a_query_gives_rows(db, trial, query):
    assert len(
        db.sql(query.replace("IB-1", trial.name).replace("crossroads", trial.dataset).replace("580", "100"))
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```sql" in page.read_text()], ids=lambda page: page.name
)
def test_every_query_runs(db, page):
    assert all(db.sql(query).columns for query in blocks(page.name, "sql"))


def test_the_python_examples_run(home, junction, monkeypatch, capsys):
    monkeypatch.setenv("WAYFOLD_HOME", str(home))
    for example in blocks("interfaces.md", "python"):
        exec(example.replace("crossroads", junction), {})
    assert capsys.readouterr().out.endswith("[0 0 1]\n")
