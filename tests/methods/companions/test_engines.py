from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from tests.methods.companions.plain import as_fixes, closed_groups, listed, random_scene
from wayfold.errors import WayfoldError
from wayfold.methods.companions import following, snapshots
from wayfold.methods.companions import search as searching
from wayfold.methods.companions.clusters import labelled
from wayfold.methods.companions.following import Follower
from wayfold.methods.companions.rules import Engine, Rules
from wayfold.methods.companions.search import search

ENGINES = get_args(Engine)
TALK = "abcd+fghij, abcdefghij, abcde+hij, abcde"


def rules_of(eps=1, min_size=2, min_snapshots=3, **more):
    return Rules(float(eps), min_size, min_snapshots, interval=10, max_gap=1, **more)


def scene_of(text):
    """Commas part the snapshots and plus signs the clusters. Snapshot 0 is empty."""
    return [{}] + [
        {
            ord(name) - ord("a"): (9 * place, 0)
            for place, names in enumerate(part.split("+"))
            for name in names.strip()
        }
        for part in text.split(",")
    ]


def named(found):
    return [("".join(chr(ord("a") + i) for i in members), a, b) for members, a, b in listed(found.groups)]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("clusters", "size", "length", "expected"),
    [
        (TALK, 4, 4, [("abcd", 1, 4)]),
        (TALK, 3, 3, [("hij", 1, 3), ("abcd", 1, 4), ("abcde", 2, 4)]),
        (TALK, 4, 2, [("fghij", 1, 2), ("abcd", 1, 4), ("abcde", 2, 4)]),
        ("ab, abc, abc, abc", 2, 3, [("ab", 1, 4), ("abc", 2, 4)]),
        ("abc, abc, abc, ab", 2, 3, [("abc", 1, 3), ("ab", 1, 4)]),
        ("abcd, ab+cd, ab+cd", 2, 3, [("ab", 1, 3), ("cd", 1, 3)]),
        ("ab, ab, , ab, ab", 2, 3, []),
        ("ab, ab, a+b, ab, ab", 2, 3, []),
    ],
)
def test_groups_that_grow_shrink_split_and_pause(engine, clusters, size, length, expected):
    assert named(search(as_fixes(scene_of(clusters)), rules_of(1, size, length, engine=engine))) == expected


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("size", "stored"), [(3, [9, 19, 12, 9]), (4, [9, 19, 9, 9])])
def test_only_closed_candidates_are_kept(engine, size, stored):
    fixes, follower = as_fixes(scene_of(TALK)), Follower(rules_of(1, size, engine=engine))
    for snapshot, members in enumerate(stored, 1):
        list(follower.advance(fixes, np.arange(10), snapshot, 1))
        assert len(follower.live.members) == members


@pytest.mark.parametrize("engine", ENGINES)
def test_outsiders_bridge_a_group_only_in_cluster_mode(engine):
    fixes = as_fixes([{0: (0, 0), 1: (1.6, 0), bridge: (0.8, 0)} for bridge in (2, 3)])
    assert named(search(fixes, rules_of(1, 2, 2, engine=engine))) == [("ab", 0, 1)]
    assert named(search(fixes, rules_of(1, 2, 2, engine=engine, strict=True))) == []


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("min_pts", [2, 3, 4, 5])
def test_every_engine_equals_the_definition(strict, min_pts, monkeypatch):
    rng, reported = np.random.default_rng([strict, min_pts]), 0
    for _ in range(60):
        scene, eps, size, length = random_scene(rng), *rng.integers([1, 2, 1], [3, 4, 4]).tolist()
        travel = float(rng.choice([0, 0, 1, 1.5]))
        monkeypatch.setattr(snapshots, "BLOCK_SNAPSHOTS", int(rng.choice([1, 3, 100])))
        monkeypatch.setattr(following, "BLOCK_POSITIONS", int(rng.choice([0, 100])))
        expected = closed_groups(scene, eps, size, length, min_pts, strict, travel)
        rules = rules_of(
            eps, size, length, min_pts=min_pts, strict=strict, min_travel=travel, buddy_radius=eps / 2
        )
        rules = replace(rules, members_at_once=int(rng.choice([1, 1000])))
        for engine in ENGINES:
            assert listed(search(as_fixes(scene), replace(rules, engine=engine)).groups) == expected, engine
        reported += len(expected)
    assert reported > 5


@pytest.mark.parametrize("engine", ENGINES)
def test_a_border_object_belongs_to_both_its_clusters(engine):
    places = dict(enumerate([(-2, 0), (-1, 1), (-1, 0), (0, 0), (1, 0), (1, 1), (2, 0)]))
    found = search(as_fixes([places] * 2), rules_of(1, 2, 2, min_pts=4, engine=engine))
    assert named(found) == [("abcd", 0, 1), ("defg", 0, 1)]


@pytest.mark.parametrize("min_pts", [2, 4])
def test_the_engines_agree_on_a_crowd_whatever_its_names(min_pts):
    rng = np.random.default_rng(min_pts)
    herds = rng.uniform(0, 14, (30, 2)) + np.cumsum(rng.normal(0, 0.25, (25, 30, 2)), axis=0)
    walks = herds[:, rng.integers(0, 30, 150)] + np.cumsum(rng.normal(0, 0.06, (25, 150, 2)), axis=0)
    scene = [{a: xy for a, xy in enumerate(places) if rng.random() > 0.01} for places in walks]
    rules, names = rules_of(min_pts=min_pts, min_travel=0.5), rng.permutation(150)
    expected = listed(search(as_fixes(scene), rules).groups)
    assert len(expected) > 100
    renamed = as_fixes([{names[a]: xy for a, xy in places.items()} for places in scene])
    for engine in ENGINES:
        groups = search(renamed, replace(rules, engine=engine)).groups
        assert listed(groups.renamed(np.argsort(names)).in_order()) == expected, engine


@pytest.mark.parametrize(
    "extent", [(3, 3, 0), (60, 60, 0), (0, 40, 40), (40, 1, 40), (12, 12, 12), (1e13, 2, 0)]
)
def test_the_grid_finds_the_components_that_scipy_does(extent):
    rng = np.random.default_rng(0)
    points = np.repeat(rng.uniform(-1, 1, (600, 3)) * extent, 3, axis=0) + rng.normal(
        0, 0.5, (1800, 3)
    ).round(1)
    labels = labelled(points[None], rules_of(1.05, 1, min_pts=1))
    pairs = KDTree(points).query_pairs(1.05, output_type="ndarray").T
    count, expected = connected_components(
        coo_array((np.ones(pairs.shape[1]), pairs), (1800, 1800)), directed=False
    )
    assert len(set(labels[0])) == len(set(zip(labels[0], expected, strict=True))) == count


def test_only_a_group_at_the_end_of_the_data_is_open():
    assert search(as_fixes(scene_of("abc, abc, abc, ab")), rules_of()).open.tolist() == [False, True]


def test_a_result_too_large_to_hold_is_refused(monkeypatch):
    monkeypatch.setattr(searching, "MOST_MEMBERSHIPS", 4)
    with pytest.raises(WayfoldError, match="smaller eps"):
        search(as_fixes(scene_of("abc, abc, abc, ab")), rules_of())
