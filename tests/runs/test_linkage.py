import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from tests.conftest import Command
from wayfold.methods.distances import pairwise
from wayfold.tracks.scenes import crossroads


@pytest.mark.parametrize(
    ("method", "distance"), [("ward", "checkpoints"), ("average", "route"), ("complete", "erp")]
)
def test_the_stored_merges_are_scipys_and_can_be_cut_again(db, junction, method, distance):
    run = db.run("linkage", junction, linkage=method, distance=distance, clusters=12)
    distances = pairwise(crossroads(120).tracks, distance)
    expected = linkage(np.minimum(distances, 2 * distances[distances < np.inf].max()), method)
    if method == "ward":
        expected[:, 2] = expected[:, 2] ** 2 / 2
    coarse = run.cut(clusters=4)
    for one in (run, coarse):
        merges = db.sql(
            f"SELECT left_node, right_node, loss, size FROM merges WHERE run = '{one.name}' ORDER BY step"
        )
        assert merges.to_numpy() == pytest.approx(expected)
    assert (run.metrics["clusters"], coarse.metrics["clusters"]) == (12, 4)
    assert run.step(119).merge.loss == pytest.approx(expected[-1, 2])


def test_defaults_find_the_routes(db, junction):
    run = db.run("linkage", junction)
    assert (run.metrics["clusters"], run.metrics["accuracy"]) == (12, 1)
    assert run.cut(retain=0.9).metrics["retained"] >= 0.9


def test_one_too_large_for_memory_is_refused_before_it_is_queued(db, home, junction):
    before = len(db.runs(junction))
    message = Command(home, WAYFOLD_MEMORY_GB="0.00005").fails("run", "linkage", junction)
    assert "enough for 105" in message and "wayfold run optics" in message
    assert len(db.runs(junction)) == before
