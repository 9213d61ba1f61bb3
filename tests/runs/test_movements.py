import numpy as np
import polars as pl
import pyogrio
import pytest
import shapely

from tests.conftest import load
from wayfold import WayfoldError
from wayfold.client.demo import as_frame
from wayfold.tracks import Tracks
from wayfold.tracks.commutes import BLOCK, MONDAY, commutes
from wayfold.tracks.scenes import Scene

WEST, EAST = (-3000, -700, -1700, 700), (1700, -700, 3000, 700)
ROUTES = "period, route, cells, support, free_demand, free_supply, ST_AsText(geom_planar) AS line"


@pytest.fixture(scope="module")
def town(db):
    return db.run("movements", load(db, commutes(), "town"))


def rows(db, run, view, columns="*", rest=""):
    return db.sql(f"SELECT {columns} FROM analytics.{view} WHERE run = '{run.name}' {rest}")


def bridge(movement):
    """Where a movement crosses the river, in blocks north of the middle bridge."""
    x, y = np.array(movement.path).T
    return round(y[np.abs(x).argmin()] / BLOCK - 0.5)


def test_mornings_and_evenings_take_different_bridges(db, town):
    morning, evening = (
        db.likely(town, WEST, EAST, days="mon-fri", hours=hours) for hours in ((7, 10), "16-19")
    )
    assert (abs(bridge(morning.movements[0])), bridge(evening.movements[0])) == (3, 0)
    for answer in (morning, evening):
        likelihoods = [one.log_likelihood for one in answer.movements]
        assert len(likelihoods) == 5
        assert likelihoods == sorted(likelihoods, reverse=True)
        assert 0 < sum(one.share for one in answer.movements) <= 1
    chosen = "AND start_time < '2025-03-08Z' AND substr(period, 12, 2) IN ('07', '08', '09')"
    assert morning.trips == rows(db, town, "slices", "trips", chosen)["trips"].sum()


def test_an_answer_counts_the_trips_that_join_its_places(db):
    road = np.column_stack([np.arange(21) * 100, np.zeros(21), np.arange(21) * 10])
    run = db.run("movements", load(db, Scene(Tracks.from_arrays([road] * 3 + [road[:11]] * 2))), holdout=0)
    assert [db.likely(run, (0, 0), (x, 0)).direct_trips for x in (500, 1000, 2000)] == [0, 2, 3]


def test_the_run_records_its_choices_and_its_validation(town):
    assert (town.parameters["timezone"], town.parameters["max_gap"]) == ("UTC", 600)
    assert 200 < town.parameters["cell"] < 400
    scores = town.metrics
    assert scores["trips"] + scores["dropped_trips"] == 3000
    assert scores["held_out_trips"] == pytest.approx(600, abs=40)
    assert scores["bits_per_step"] < scores["markov_bits_per_step"]
    assert scores["recovery_top5"] >= scores["recovery"] > scores["shortest_path_recovery"]


def test_validation_is_repeatable(db, town):
    assert db.verify(town.name).matches


def test_the_view_holds_the_routes_that_a_question_finds(db, town):
    for period, when in (("all", {}), ("2025-03-04 08:00", {"days": "tue", "hours": 8})):
        viewed = rows(
            db, town, "routes", ROUTES, f"AND period = '{period}' ORDER BY support * (cells - 1) DESC, route"
        )
        found = db.patterns(town, (-1e5, -1e5, 1e5, 1e5), k=20, max_overlap=1, **when)
        viewed = viewed.filter(pl.col("support") >= found.min_sup)
        assert found.matching == len(viewed) > 20
        for row, pattern in zip(viewed.iter_rows(named=True), found.patterns, strict=False):
            assert (row["support"], row["cells"]) == (pattern.support, len(pattern.path))
            assert shapely.get_coordinates(shapely.from_wkt(row["line"])) == pytest.approx(
                np.array(pattern.path)
            )
            assert period != "all" or (row["free_demand"], row["free_supply"]) == (
                pattern.free_demand,
                pattern.free_supply,
            )
    total, distinct = rows(db, town, "routes", "count(*) AS a, count(DISTINCT id) AS b").row(0)
    assert total == distinct == rows(db, town, "slices")["routes"].sum()


def test_patterns_start_at_a_cell_end_at_it_or_pass_through_it(db, town):
    point = db.patterns(town, WEST, relation="from").patterns[0].path[0]
    found = {relation: db.patterns(town, point, relation=relation) for relation in ("from", "to", "through")}
    assert {tuple(one.path[0]) for one in found["from"].patterns} == {tuple(point)}
    assert {tuple(one.path[-1]) for one in found["to"].patterns} == {tuple(point)}
    assert all(point in one.path for one in found["through"].patterns)
    first, second = (set(map(tuple, one.path)) for one in found["through"].patterns[:2])
    assert not second <= first
    assert found["through"].matching > found["from"].matching + found["to"].matching


def test_the_command_answers_and_explains(db, town, trial, wayfold):
    places = ["--from", ",".join(map(str, WEST)), "--to", ",".join(map(str, EAST))]
    answer = wayfold.json("likely", town.name, *places, "--days", "mon,tue", "--hours", "7-10", "-k", 2)
    assert (
        answer
        == db.likely(town, shapely.box(*WEST), EAST, days=["mon", "tue"], hours=(7, 10), k=2).model_dump()
    )
    assert len(answer["movements"]) == 2
    assert "No trip begins in that period" in wayfold("likely", town.name, *places, "--since", "2026-01-01")
    assert "free demand" in wayfold("patterns", town.name, "--through", "0,300")
    for run, options, message in [(trial, {}, "has no routes"), (town, {"k": 0}, "k cannot be 0")]:
        with pytest.raises(WayfoldError, match=message):
            db.likely(run, WEST, EAST, **options)


@pytest.mark.parametrize("suffix", ["gpkg", "geojson"])
def test_the_command_writes_the_paths(town, wayfold, tmp_path, suffix):
    places, path = (
        ["--from", ",".join(map(str, WEST)), "--to", ",".join(map(str, EAST))],
        tmp_path / f"ways.{suffix}",
    )
    movements = wayfold.json("likely", town.name, *places, "-o", path)["movements"]
    _, _, lines, (shares,) = pyogrio.raw.read(path, columns=["share_of_listed"])
    assert shares == pytest.approx([one["share_of_listed"] for one in movements])
    assert shares.sum() == pytest.approx(1)
    first = shapely.from_wkb(lines[0])
    assert shapely.get_coordinates(first) == pytest.approx(np.array(movements[0]["path"]))


def test_a_route_that_is_rare_in_each_hour_is_frequent_over_the_period(db):
    road = np.column_stack([np.arange(21) * 100, np.zeros(21), np.arange(21) * 10])
    once_an_hour = Tracks.from_arrays([road + np.array([0, 0, MONDAY + 3600 * hour]) for hour in range(12)])
    run = db.run("movements", load(db, Scene(once_an_hour)), transitions="strict", holdout=0)
    assert rows(db, run, "routes", "period, support").rows() == [("all", 12)]
    assert [one.support for one in db.likely(run, (0, 0), (2000, 0), hours="2-7").movements] == [5]
    assert "cannot be reached" in db.likely(run, (2000, 0), (0, 0)).reason
    assert "coverage" not in run.metrics


def test_a_follow_up_mines_only_what_changed_and_outlives_its_parent(db, name):
    fixes = as_frame(commutes(500, days=1))
    late = pl.col("t") >= MONDAY + 17 * 3600 + 120  # It cuts some trips in two.
    db.ingest(fixes.filter(~late), name=name)
    first = db.run("movements", name, holdout=0)
    db.ingest(fixes.filter(late), name=name, append=True)
    second = db.run("movements", name, holdout=0)
    assert (second.parent, second.parameters) == (first.name, first.parameters)
    slices = rows(db, second, "slices", "period, mined_by", "AND period <> 'all' ORDER BY period")
    assert slices.filter(mined_by=second.name)["period"].str.slice(11, 2).cast(int).to_list() == list(
        range(16, 24)
    )
    assert (second.metrics["slices"], second.metrics["slices_mined"]) == (len(slices), 8)
    assert db.run("movements", name, holdout=0, cell="1km").parent is None

    db.ingest(
        as_frame(commutes(40, 1, 1)).with_columns(pl.col("t") + 86_400, id="new" + pl.col("id")),
        name=name,
        append=True,
    )
    third = db.run("movements", name, holdout=0)
    assert third.parent == second.name
    assert_same_as_mining_everything(db, third)
    before = rows(db, third, "routes", ROUTES, "ORDER BY id"), db.likely(third, WEST, EAST, hours="6-10")
    db.delete(first.name, second.name)
    assert rows(db, third, "routes", ROUTES, "ORDER BY id").equals(before[0])
    assert db.likely(third, WEST, EAST, hours="6-10") == before[1]
    assert len(db.likely(third, WEST, EAST, hours="6-11").movements) == 5
    assert [check.matches for check in db.verify(third.name).checks] == [True] * 3
    with pytest.raises(WayfoldError, match=third.name):
        db.purge(first.name, second.name)
    db.delete(third.name)
    db.purge(first.name, second.name, third.name)


def assert_same_as_mining_everything(db, run):
    from wayfold.methods.movements.mining import mine, usual_support
    from wayfold.runs.movements.slices import read_trips
    from wayfold.runs.movements.stored import Stored
    from wayfold.store import runs, trajectories

    with db.engine.connect() as connection:
        stored, dataset = Stored.read(connection, run.id), runs.dataset_of(connection, run)
        trips = read_trips(connection, run.id, stored.numbers.tolist())
        tracks = trajectories.read_tracks(connection, dataset, trajectories.roster(connection, dataset).keys)
    afresh = stored.ground.grid.trips(tracks, stored.clock)
    np.testing.assert_equal(vars(trips), vars(afresh.trips))
    np.testing.assert_equal(vars(stored.ground.cells), vars(afresh.cells))
    assert run.metrics["dropped_trips"] == afresh.dropped
    counts = [len(mine(one, usual_support(one, 2)).closed) for one in afresh.trips.by_slice().values()]
    assert [one.routes for one in stored.slices] == counts


def test_data_without_times_is_one_slice(db):
    lane = np.column_stack([(np.linspace(179, 181, 41) + 180) % 360 - 180, np.full(41, 52)])
    frame = pl.DataFrame({"id": np.repeat(np.arange(4), 41), "lon": np.tile(lane[:, 0], 4), "lat": 52.0})
    run = db.run("movements", db.ingest(frame, name="untimed_lane").name)
    assert rows(db, run, "slices", "period, trips, start_t").rows() == [("all", 4, None)]
    pieces = "ST_NumGeometries(geom), ST_Length(geom::geography)"
    assert rows(db, run, "routes", pieces).rows() == [(2, pytest.approx(137_000, rel=0.08))]
    assert db.likely(run, (179, 52), (-179, 52)).movements[0].support == 4
    assert "no times" in db.likely(run, (179, 52), (-179, 52), days="mon").reason
    with pytest.raises(WayfoldError, match="no gaps"):
        db.run("movements", run.dataset, max_gap="5min")


def test_a_dataset_that_never_moves_gives_an_empty_model(db):
    run = db.run("movements", load(db, Scene(Tracks.from_arrays([[(5, 5, MONDAY)]]))))
    assert (run.metrics["trips"], run.metrics["dropped_trips"], len(rows(db, run, "routes"))) == (0, 1, 0)
    assert "no trips" in db.likely(run, (5, 5), (5, 5)).reason
    assert db.patterns(run, (5, 5)).patterns == []


@pytest.mark.parametrize(
    ("file", "options"),
    [("porto_taxis.csv", {}), ("chicago_shuttles.zip", {"columns": "x,y,t", "crs": "EPSG:32616"})],
)
def test_it_beats_the_chain_and_the_shortest_path_on_real_trips(db, data, name, file, options):
    scores = db.run("movements", db.ingest(data / "gps" / file, name=name, **options).name).metrics
    assert scores["bits_per_step"] < 0.95 * scores["markov_bits_per_step"]
    assert scores["recovery"] > 1.5 * scores["shortest_path_recovery"]
