import numpy as np
import polars as pl
import pytest

from tests.conftest import load
from wayfold import WayfoldError
from wayfold.methods.density.clustering import optics
from wayfold.tracks.scenes import crossroads


@pytest.fixture(scope="module")
def ordered(db, junction):
    return db.run("optics", junction)


def labels_of(run):
    return run.assignments().sort("leaf")["cluster"].to_numpy()


def test_a_trial_stores_what_the_method_finds(db, ordered):
    found = optics(crossroads(120).tracks)
    assert ordered.parameters == found.parameters.model_dump()
    assert (ordered.metrics["clusters"], ordered.metrics["accuracy"]) == (12, 1)
    assert np.array_equal(labels_of(ordered), found.labels)

    plot, order = (
        db.sql(f"SELECT * FROM reachability WHERE run = '{ordered.name}' ORDER BY position"),
        found.ordering.plot.order,
    )
    assert plot["trajectory"].cast(int).to_list() == order.tolist()
    assert plot["reachability"].fill_null(np.inf).to_list() == found.ordering.plot.reach[order].tolist()
    assert plot["core_distance"].fill_null(np.inf).to_list() == found.ordering.plot.core[order].tolist()
    assert plot["cluster"].to_list() == found.labels[order].tolist()
    prototypes = db.sql(
        f"SELECT trajectory::int, cluster, threshold FROM prototypes WHERE run = '{ordered.name}' ORDER BY 1"
    )
    assert prototypes.rows() == [(row, found.labels[row], found.parameters.cut) for row in found.prototypes]


def test_a_saved_cut_shares_the_plot_and_equals_a_trial_at_that_cut(db, wayfold, ordered):
    saved = db.show(wayfold.json("cut", ordered.name, "-p", "cut=1.8m")["name"])
    assert np.array_equal(labels_of(saved), optics(crossroads(120).tracks, cut=1.8).labels)
    assert saved.metrics["noise"] > 0
    again = saved.cut()
    assert np.array_equal(labels_of(again), labels_of(ordered))
    assert db.sql(f"SELECT count(*) FROM reachability WHERE run = '{again.name}'").item() == 120
    with db.engine.connect() as connection:
        assert not connection.exec_driver_sql(
            f"SELECT count(*) FROM reachabilities WHERE run_id = {saved.id}"
        ).scalar()
    with pytest.raises(WayfoldError, match=r"beyond eps.*new trial"):
        ordered.cut(cut=1e6)


def test_apply_assigns_by_the_prototypes_and_leaves_novel_routes(db, ordered, name):
    from wayfold.client.demo import as_frame

    later = as_frame(crossroads(60, seed=5))
    moved = pl.col("label") == "south to east"
    db.ingest(later.with_columns(x=pl.col("x") + 500 * moved), name=name)
    applied = db.apply(ordered, name).assignments()
    known = dict(ordered.assignments().select("label", "cluster").rows()) | {"south to east": -1}
    assert applied["cluster"].to_list() == [known[label] for label in applied["label"]]
    assert set(labels_of(db.apply(ordered.cut(cut=0), name))) == {-1}


def test_a_large_set_is_sampled_and_assigned_in_parts(db):
    scene = crossroads(5600)
    run = db.run("optics", load(db, scene), sample=200, distance="frechet")
    assert (run.metrics["ordered"], run.metrics["clusters"]) == (200, 12)
    assert run.metrics["accuracy"] > 0.98
    assert np.array_equal(labels_of(run), optics(scene.tracks, "frechet", sample=200).labels)
    assert np.array_equal(labels_of(run.cut(cut=run.parameters["cut"])), labels_of(run))


@pytest.mark.parametrize("method", ["optics", "linkage"])
def test_a_distance_that_needs_times_is_refused_without_them(db, name, method):
    db.ingest(pl.DataFrame({"id": [1, 1], "x": [0.0, 1], "y": [0.0, 1]}), name=name)
    with pytest.raises(WayfoldError, match=r"has no times.*Use distance=route instead"):
        db.run(method, name, distance="route+dynamics")
    assert db.runs(name) == []
    assert db.run(method, name, distance="route").metrics["noise"] == (method == "optics")


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("flights_switzerland.json.gz", {}),
        ("chicago_shuttles.zip", {"columns": "x,y,t", "crs": "EPSG:32616"}),
    ],
)
def test_defaults_give_narrow_routes_on_real_traffic(db, data, name, file, options):
    run = db.run("optics", db.ingest(data / "gps" / file, name=name, **options).name)
    profiles = run.profiles()
    assert 10 <= len(profiles) <= 40
    assert run.metrics["noise"] < 0.5 * run.trajectories
    assert profiles[0].trajectories < 0.25 * run.trajectories
    assert np.median([one.width / one.length for one in profiles]) < 0.2
