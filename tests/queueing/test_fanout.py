import pytest

from tests.conftest import eventually
from wayfold import WayfoldError

VALUES = 1_200_000  # More than one piece.


@pytest.fixture(autouse=True)
def no_row_is_left(rig, all_processes):
    yield
    eventually(lambda: not any(map(rig.rows, ("spreads", "parts", "part_pieces"))))


def scaling(rig, fault=None):
    mark = str(rig.file())
    return {
        "function": "scaled",
        "arguments": [(factor, mark, fault) for factor in range(4)],
        "values": VALUES,
    }


def assert_scaled(results):
    assert [one["scaled"] for one in results] == [[factor * (VALUES - 1)] for factor in range(4)]


@pytest.mark.parametrize("count", [0, 1, 30])
def test_results_come_in_order(rig, count):
    arguments = [[number, 0.1, "é'"] for number in range(count)]
    expected = [{"argument": [repr(argument)], "empty": []} for argument in arguments]
    assert rig.answer("spread", function="echo", arguments=arguments) == expected


@pytest.mark.parametrize("held_bytes", [0, 2**28])
def test_an_idle_process_helps_and_gets_the_shared_arrays(rig, held_bytes):
    results = rig.answer("spread", held_bytes=held_bytes, **scaling(rig))
    assert_scaled(results)
    assert any(one["helped"] == [True] for one in results)


def test_the_caller_needs_no_help(rig):
    gate = rig.file()
    busy = rig.queue("wait_for", gate=str(gate))
    assert len(rig.answer("spread", function="echo", arguments=list(range(5)))) == 5
    gate.touch()
    rig.db.wait(busy)


def test_results_that_are_not_asked_for_are_cleared(rig):
    assert len(rig.answer("spread", function="echo", arguments=list(range(50)), take=2)) == 2


def test_a_part_whose_process_dies_is_done_again(rig):
    assert_scaled(rig.answer("spread", **scaling(rig, "die")))


def test_the_error_of_a_part_fails_the_run(rig):
    with pytest.raises(WayfoldError, match=r"failed\. This part cannot be done\.$"):
        rig.answer("spread", **scaling(rig, "raise"))


def test_cancelling_stops_a_part_that_is_under_way(rig):
    (run,) = rig.queue("spread", **scaling(rig, "hang"))
    eventually(lambda: (now := rig.db.show(run.name)).stage == "spreading" and now.progress == 0.75)
    eventually(lambda: [one.doing for one in rig.db.workers().processes].count(run.name) == 2)
    rig.db.show(run.name).cancel()
    eventually(lambda: run.name not in [one.doing for one in rig.db.workers().processes])


@pytest.mark.parametrize(
    ("function", "cause"),
    [("foreign", "json:dumps is not a function"), ("objects", "things must be an array")],
)
def test_only_plain_arrays_and_wayfolds_own_functions_pass(rig, function, cause):
    with pytest.raises(WayfoldError, match=cause):
        rig.answer("spread", function=function, arguments=[1, 2])
