from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.datasets.loading import NOON
from wayfold import WayfoldError
from wayfold.store import datasets, trajectories

HEADER = "id,t,x,y,kind,bound for\n"
MONDAY = HEADER + "a,0,0,0,van,Oslo\na,2,2,0,van,Oslo\nb,0,5,5,bus,Rome\n"
TUESDAY = HEADER + "a,1,1,0,van,Bern\na,2,2,0,van,Bern\nb,0,5,5,bus,Rome\nc,0,-7,7,car,Riga\n"


def test_appending_makes_a_version_and_keeps_the_one_before(db, load):
    first = load(MONDAY)
    second = load(TUESDAY, name=first.name, append=True)
    assert (second.version, second.trajectories, second.points, second.extent) == (2, 3, 5, [-7, 0, 5, 7])
    assert (second.rows_read, second.points_added, second.rows_rejected) == (4, 2, 2)
    assert load.rejected(second) == [(line, "duplicate: already in the dataset") for line in (3, 4)]
    assert [point[2] for point in load.points(second)] == [0, 1, 2, 5, -7]
    assert load.trajectories(second, "attributes->>'kind', attributes->>'bound for'")[0] == ("van", None)
    with db.engine.connect() as connection:
        before = datasets.find(connection, first.name, version=1)
        assert trajectories.read_tracks(
            connection, before, trajectories.roster(connection, before).keys
        ).x.tolist() == [0, 2, 5]


def test_appending_gives_what_one_load_would(load):
    appended = load(TUESDAY, name=load(MONDAY).name, append=True)
    assert load.content_hash(appended) == load.content_hash(load(MONDAY + TUESDAY.removeprefix(HEADER)))


@pytest.mark.parametrize("text", [MONDAY, "id,x,y\na,0,0\na,0,0\na,1,1\n"])
def test_the_same_file_twice_changes_nothing(load, text):
    first = load(text)
    again = load(text, name=first.name, append=True)
    assert (again.version, again.points, again.points_added, again.rows_rejected) == (1, 3, 0, 3)
    assert load.rejected(again) == []


def test_without_times_a_file_that_has_grown_adds_only_its_new_points(load):
    name = load("id,x,y\na,0,0\na,1,1\n").name
    load("id,x,y\na,0,0\na,1,1\na,2,2\n", name=name, append=True)
    assert [point[2] for point in load.points(load("id,x,y\na,3,3\n", name=name, append=True))] == [
        0,
        1,
        2,
        3,
    ]


def test_one_new_fix_for_each_id_is_not_taken_for_row_numbers(load):
    name = load("id,t,x,y,speed\n1,0,0,0,5\n1,1,1,0,6\n2,0,0,0,5\n").name
    made = load("id,t,x,y,speed\n1,5,2,0,7\n2,6,2,0,8\n", name=name, append=True)
    assert load.trajectories(made, "trajectory, points, attributes::text") == [("1", 3, "{}"), ("2", 2, "{}")]


def test_files_that_number_their_own_trajectories_are_not_joined(load):
    name = load("2\n1\n0 1 1 1\n", "deer.tra").name
    with pytest.raises(WayfoldError, match="--id file,trajectory"):
        load("2\n1\n0 1 5 5\n", "elk.tra", name=name, append=True)
    assert load("2\n1\n0 1 5 5\n", "elk.tra", name=name, append=True, id="file,trajectory").trajectories == 2


def test_data_of_another_kind_is_refused(load):
    name = load(MONDAY).name
    with pytest.raises(
        WayfoldError, match="is planar and its times are relative, but the new data is geographic"
    ):
        load("id,t,lon,lat\na,9,1,1\n", name=name, append=True)
    assert "no dataset named" in load.refusal(MONDAY, append=True)


def test_appends_at_the_same_time_take_turns(load):
    name = load(MONDAY).name
    with ThreadPoolExecutor(4) as pool:
        made = list(
            pool.map(lambda i: load(f"id,t,x,y\na,{i},{i},0\n", f"{i}.csv", name, append=True), range(3, 7))
        )
    assert sorted(one.version for one in made) == [2, 3, 4, 5]
    assert load.trajectories(made[0]) == [("a", 6), ("b", 1)]


def test_the_zone_and_the_roles_of_the_first_load_carry_over(load):
    text = "bird,kind,time,lon,lat\n{},tern,2025-03-13 13:00,8,54\n"
    name = load(text.format("a"), id="bird", label="kind", timezone="Europe/Oslo").name
    for bird in "abc":
        made = load(text.format(bird), name=name, append=True)
    assert load.trajectories(made, "trajectory, label, points, start_t") == [
        (bird, "tern", 1, NOON) for bird in "abc"
    ]
