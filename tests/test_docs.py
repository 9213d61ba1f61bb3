"""The manual's examples run as written, and its tables and links are true."""

import re
import shlex
import subprocess
import sys
import zipfile
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from urllib.parse import parse_qs, urlsplit

import geopandas
import polars as pl
import pytest
from typer.main import get_command
from typer.testing import CliRunner

from tests.conftest import Command, scratch_home
from wayfold import connect
from wayfold.cli import app
from wayfold.client.demo import as_frame, populate
from wayfold.runs.methods import METHODS
from wayfold.tracks.scenes import crossroads

ROOT = Path(__file__).parents[1]
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, *sorted(DOCS.glob("*.md"))]
JOBS, DEPLOYMENT, ARCHITECTURE = APART = [
    DOCS / f"{name}.md" for name in ("jobs", "deployment", "architecture")
]
WATERS = {
    "the Staten Island ferry's way": (-74.046, 40.672),
    "the East River": (-73.966, 40.730),
    "the Narrows": (-74.045, 40.606),
    "the Kill Van Kull": (-74.110, 40.646),
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    """The words of each `wayfold` command in a page's code blocks."""
    for block in blocks(page, "sh"):
        for line in re.findall(r"^wayfold (.*)", block, re.MULTILINE):
            yield list(takewhile(lambda word: word not in ("|", ">"), shlex.split(line, comments=True)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.mark.parametrize("method", METHODS)
def test_the_parameter_table_is_that_of_the_model(method):
    text = (DOCS / f"{method}.md").read_text()
    if "(distances.md#parameters)" in text:
        text += (DOCS / "distances.md").read_text()
    rows = [f"| `{name}` | {' | '.join(rest)} |" for name, *rest in METHODS[method].parameters.table()]
    assert [row for row in rows if row not in text] == []


@each(PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README.read_text()] == []


def test_the_deployment_commands_have_real_options():
    """They need servers of one's own. `tests/deployment` runs them."""
    for words in commands(DEPLOYMENT):
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert command.make_context(command.name, words).params


def test_the_files_of_the_example_method_can_be_imported(monkeypatch):
    for source in blocks(ARCHITECTURE, "python"):
        name = "wayfold." + re.match(r"# (\S+)\.py", source)[1].replace("/", ".")
        monkeypatch.setitem(sys.modules, name, ModuleType(name))
        exec(source, vars(sys.modules[name]))
    assert sys.modules[sys.modules["wayfold.runs.methods.bands"].METHOD.module].perform


def test_the_three_jobs_work_as_written(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in ("gps/ais_new_york_week.csv.gz", "gps/porto_taxis.csv", "classes/animals.csv"):
        Path(Path(file).name).symlink_to(data / file)
    with scratch_home() as home:
        said = {" ".join(words): Command(home).json(*words) for words in commands(JOBS)}
    lanes = geopandas.read_file("harbour.gpkg", layer="clusters").to_crs(32618)
    places = geopandas.GeoSeries.from_xy(*zip(*WATERS.values(), strict=True), crs=4326).to_crs(32618)
    assert [name for name, at in zip(WATERS, places, strict=True) if lanes.distance(at).min() > 600] == []
    assert all(answer["movements"] for words, answer in said.items() if words.startswith("likely"))
    assert said["run traclass animals"]["metrics"]["accuracy"] > 0.9
    assert said["explain TRACLASS-2 2"]["reasons"]


def voyages(day):
    """Ships that cross a junction of waterways and moor, with one row repeated."""
    sailing = as_frame(crossroads(120, day)).with_columns(pl.col("id").cast(int), pl.col("t") * 30)
    berths = sailing.unique("id", keep="last")
    moored = [berths.with_columns(pl.col("t") + 60 * minutes) for minutes in range(1, 12)]
    return pl.concat([sailing, *moored, sailing.head(1)]).select(
        MMSI=pl.col("id"),
        BaseDateTime=pl.datetime(2025, 3, day) + pl.duration(minutes="id", seconds=pl.col("t").cast(int)),
        LON=pl.col("x") / 4000 - 74,
        LAT=pl.col("y") / 5000 + 40.6,
        VesselType=60 + pl.col("id") % 2,
    )


def follow(page):
    for words in commands(page):
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, f"wayfold {shlex.join(words)}\n{result.output}"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The files that the examples name, in the current folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("manual"))
        voyages(3).write_csv("ships.csv")
        voyages(10).write_csv("next-week.csv")
        with zipfile.ZipFile("shuttles.zip", "w") as archive:
            archive.writestr("trip_0.txt", "446000 4636000 0\n446100 4636050 10\n")
        yield patch


@pytest.fixture(scope="module")
def demo(desk):
    """The home of someone who has run the demo and followed the README."""
    with scratch_home() as home:
        desk.setenv("WAYFOLD_HOME", str(home))
        db = connect(home)
        populate(db)
        follow(README)
        yield db


def has_examples(page):
    return any(commands(page)) or blocks(page, "python") or blocks(page, "sql")


@each([page for page in PAGES[1:] if has_examples(page) and page not in APART])
def test_the_examples_run(demo, page):
    follow(page)
    names = {"db": demo}
    for example in blocks(page, "python"):
        exec(example, names)
    for query in blocks(page, "sql"):
        assert len(demo.sql(query)), query


def test_the_http_example_queues_its_sweep(demo):
    address, before = urlsplit(demo.up().web_url), len(demo.runs("crossroads"))
    (example,) = (block for block in blocks(DOCS / "interfaces.md", "sh") if "curl" in block)
    token = parse_qs(address.query)["token"][0]
    subprocess.run(["sh", "-c", f"TOKEN={token}\n" + example.replace("127.0.0.1:8470", address.netloc)])
    assert len(demo.runs("crossroads")) == before + 2


def test_every_view_is_listed(demo):
    views = demo.sql("SELECT viewname FROM pg_views WHERE schemaname = 'analytics'")["viewname"]
    manual = "".join(page.read_text() for page in PAGES)
    assert [view for view in views if f"| `{view}` |" not in manual] == []
