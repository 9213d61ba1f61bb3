import numpy as np
import pytest

from wayfold.methods.features import grouping
from wayfold.methods.features.catalogue import FEATURES
from wayfold.methods.features.distributions import distributions
from wayfold.methods.features.grouping import Model
from wayfold.methods.features.parameters import FeatureParameters

KINDS = np.repeat([2, 0, 1], [30, 90, 60])


def table_of(**columns):
    count = len(next(iter(columns.values())))
    return {name: np.array(columns.get(name, [np.nan] * count), float) for name in FEATURES}


@pytest.fixture
def table():
    noise = np.random.default_rng(0).normal(0, 0.02, (2, len(KINDS)))
    return table_of(length=1000 * (1 + KINDS + noise[0]), mean_speed=5 * (1 + KINDS % 2 + noise[1]))


@pytest.mark.parametrize("fitted", [100, 10_000])
@pytest.mark.parametrize("algorithm", ["kmeans", "hdbscan"])
def test_plain_groups_are_found_with_defaults_also_from_a_sample(table, algorithm, fitted, monkeypatch):
    monkeypatch.setattr(grouping, "FITTED", fitted)
    monkeypatch.setattr(grouping, "MOST_TRIED", 6)
    model = Model.model_validate_json(
        grouping.fit(table, FeatureParameters(algorithm=algorithm)).model_dump_json()
    )
    assert model.assign(table).tolist() == KINDS.tolist()
    strange = model.assign(table_of(length=[1000], mean_speed=[50]))
    assert (strange[0] == -1) == (algorithm == "hdbscan")


@pytest.mark.parametrize("lengths", [[5], [5, 7], [5] * 20])
def test_too_few_or_identical_trajectories_make_one_cluster_or_noise(lengths):
    table = table_of(length=lengths)
    assert not grouping.fit(table, FeatureParameters()).assign(table).any()
    dense = grouping.fit(table, FeatureParameters(algorithm="hdbscan")).assign(table)
    assert set(dense) == ({0} if len(lengths) > 5 else {-1})


def test_distributions_count_every_defined_value_and_take_directions_around_north(table):
    table["direction"] = np.tile([350.0, 10, 20], 60)
    table["stops"], table["length"][0] = np.zeros(180), np.nan
    found = {one.feature: one for one in distributions(table, KINDS - 1, "m")}
    assert list(found) == ["length", "direction", "mean_speed", "stops"]
    assert [(own.cluster, sum(own.counts)) for own in found["length"].clusters] == [
        (-1, 90),
        (0, 60),
        (1, 29),
    ]
    assert found["length"].clusters[1].quartiles[2] == np.median(table["length"][KINDS == 1])
    assert found["direction"].clusters[0].quartiles == pytest.approx([350, 350, 10, 20, 20])
    assert [one.separation for one in found.values()] == pytest.approx([1, 0, 1, 0], abs=0.02)
    assert found["mean_speed"].unit == "m/s"
