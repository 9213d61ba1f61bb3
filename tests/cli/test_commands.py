import csv
import io
import json
import re
import subprocess
import sys

import pytest
from typer.main import get_command

from tests.conftest import Command
from wayfold.cli import app
from wayfold.version import code_version


@pytest.mark.parametrize(
    ("code", "unneeded"),
    [
        ("import wayfold.cli", {"numpy", "sqlalchemy", "celery", "flask", "polars", "numba"}),
        ("from wayfold.runs.methods import described; described()", {"numpy", "polars"}),
    ],
)
def test_help_and_the_declarations_of_methods_import_little(code, unneeded):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not set(loaded.split()) & unneeded


def test_light_commands_load_no_arrays(db, home, trial):
    heavy = {"numpy", "polars", "shapely", "scipy", "flask"}
    for arguments in (["runs"], ["show", trial.name], ["cut", trial.name]):
        process = Command(home, PYTHONPROFILEIMPORTTIME="1").start(*arguments)
        loaded = {line.rpartition("|")[2].strip() for line in process.communicate()[1].splitlines()}
        assert process.returncode == 0 and "sqlalchemy" in loaded
        assert not loaded & heavy, arguments


def test_help_lists_every_command_once(wayfold):
    listed = re.findall(r"^  (\w+)  ", wayfold("--help"), re.MULTILINE)
    assert listed[0] == "demo" and sorted(listed) == sorted(get_command(app).commands)
    assert wayfold("--version") == f"wayfold {code_version()}\n"


def test_a_dataset_is_named_after_its_one_file(wayfold, name, tmp_path):
    (path := tmp_path / f"{name}.csv").write_text("id,x,y\na,0,0\na,1,1\n")
    assert wayfold.json("ingest", path)["name"] == name
    assert "Give --name" in wayfold.fails("ingest", path, path)


def test_show_gives_a_dataset_or_the_outliers_of_a_run(wayfold, junction, trial):
    assert trial.name in wayfold("show", junction)
    worst = trial.assignments().sort("outlier_score", descending=True).row(0, named=True)
    assert wayfold("show", trial.name, "--outliers").splitlines()[1].startswith(worst["trajectory"])


def test_methods_lists_them_or_the_parameters_of_one(wayfold):
    assert "bins" not in wayfold("methods") and "bins: 2 to 256; by default 32" in wayfold("methods", "IB")


def test_every_command_takes_json():
    for name, group in get_command(app).commands.items():
        for command in getattr(group, "commands", {name: group}).values():
            assert any("--json" in option.opts for option in command.params), (name, command.name)


def test_run_cut_branch_and_compare(wayfold, junction):
    run = wayfold.json("run", "ib", junction, "-p", "attribute=location", "-p", "bins=24")
    assert (run["state"], run["parameters"]["bins"], run["metrics"]["clusters"]) == ("done", 24, 12)
    cut = wayfold.json("cut", run["name"], "--clusters", 11)
    assert "10 of 120 trajectories moved" in wayfold("compare", run["name"], cut["name"])
    pair = wayfold.json("show", cut["name"].lower(), "--step", 90)["candidates"][1]
    branch = wayfold.json(
        "branch", cut["name"], "--step", 90, "--merge", pair["left_node"], pair["right_node"]
    )
    assert (branch["kind"], branch["parent"]) == ("branch", cut["name"])
    assert (run["summary"][:26], cut["summary"]) == ("attribute=location bins=24", "clusters=11")
    assert branch["summary"] == f"{pair['left_node']} + {pair['right_node']} forced at step 90"
    assert f"branch of {cut['name']}" in wayfold("show", run["name"], "--family")


def test_sweep_rank_delete_and_restore(wayfold, junction):
    trials = wayfold.json("sweep", "ib", junction, "-p", "bins=8,16", "-p", "attribute=location,speed")
    names = {run["name"] for run in trials}
    ranked = [run for run in wayfold.json("runs", "--sort", "accuracy") if run["name"] in names]
    assert [run["parameters"]["attribute"] for run in ranked] == ["location", "location", "speed", "speed"]
    wayfold("delete", *names)
    assert "wayfold restore" in wayfold.fails("show", trials[0]["name"])
    assert wayfold.json("restore", trials[0]["name"]) == {"restored": [trials[0]["name"]]}


def test_piped_sql_is_csv_in_which_text_stays_text(wayfold):
    output = wayfold("sql", "SELECT '=1+1' AS formula, -1.5 AS number, 'a,\"b\"' AS quoted")
    assert list(csv.reader(io.StringIO(output))) == [
        ["formula", "number", "quoted"],
        ["'=1+1", "-1.5", 'a,"b"'],
    ]
    assert (
        wayfold("sql", """SELECT 'x' AS "^a.*$", 2 AS "*", 3::numeric AS "^b$" """) == "^a.*$,*,^b$\nx,2,3\n"
    )
    assert wayfold("sql", "SELECT 1 AS a, 2 AS b WHERE false") == "a,b\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "ib", "nowhere"], "no dataset named 'nowhere'"),
        (["run", "kmeans", "nowhere"], "The methods are: ib"),
        (["run", "ib", "nowhere", "-p", "bins"], "-p NAME=VALUE"),
        (["show", "IB-99999"], "no run named 'IB-99999'"),
        (["cut", "IB-1", "--clusters", "x"], "--clusters"),
        (["run", "ib", "nowhere", "-p", "bins=8,16"], "wayfold sweep"),
        (["sql", "DELETE FROM runs"], "Only queries that read"),
        (["sql", "SELEKT"], "syntax error"),
    ],
)
def test_a_mistake_gets_its_cause_and_still_one_json_value(wayfold, arguments, message):
    process = wayfold.start(*arguments, "--json")
    output, errors = process.communicate()
    assert process.returncode == 1
    assert message in errors and "Traceback" not in errors
    assert message in json.loads(output)["error"]
