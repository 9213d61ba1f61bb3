"""Who goes first, and what the queue shows meanwhile."""

from contextlib import contextmanager

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.conftest import Command, eventually
from wayfold.web.metrics import exposition

pytestmark = pytest.mark.usefixtures("all_processes")


@contextmanager
def occupied(rig):
    """Keep both main processes on long trials. Yields a call that frees one of them."""
    gates = [rig.file(), rig.file()]
    long = [run for gate in gates for run in rig.queue("wait_for", actor="early", gate=str(gate))]
    eventually(lambda: all(rig.db.show(run.name).state == "running" for run in long))
    try:
        yield gates[0].touch
    finally:
        for gate in gates:
            gate.touch()
        rig.db.wait(long)


def test_a_cut_and_a_preview_pass_long_trials_and_a_sweep(rig):
    trial = rig.db.run("ib", rig.dataset)
    with occupied(rig):
        sweep = rig.queue("nothing", copies=20)
        assert trial.cut(clusters=3).metrics["clusters"] == 3
        assert trial.branch(1, (0, 23), preview=True).state == "done"
        assert {rig.db.show(run.name).state for run in sweep} == {"queued"}
    assert {run.state for run in rig.db.wait(sweep)} == {"done"}


def test_people_take_turns_and_a_trial_passes_its_owners_sweep(rig):
    with occupied(rig) as free_one:
        ada = rig.queue("nothing", actor="ada", copies=4)
        bo = rig.queue("nothing", actor="bo", copies=2)
        single = rig.queue("nothing", actor="ada")
        more = rig.queue("nothing", actor="early")  # This person has a trial running.
        free_one()
        ended = rig.db.wait([*ada, *bo, *single, *more])
    started = [run.name for run in sorted(ended, key=lambda run: run.started_at)]
    assert started == [run.name for run in (*single, bo[0], ada[0], bo[1], *ada[1:], *more)]


def test_the_command_and_prometheus_show_the_queue(rig):
    with occupied(rig):
        sweep = rig.queue("nothing", actor="ada", copies=3)
        eventually(lambda: sum(bool(one.doing) for one in rig.db.workers().processes) == 2)
        printed = Command(rig.db.home.path)("workers", "--check")
        families = text_string_to_metric_families(exposition(rig.db).decode())
    rig.db.wait(sweep)
    assert [line.split()[:4] for line in printed.splitlines()[-3:]] == [
        [run.name, "ada", "main", "queued"] for run in sweep
    ]
    figures = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    assert figures["wayfold_unfinished", "main", "queued"] == 3
    assert (
        figures["wayfold_unfinished", "main", "running"] == figures["wayfold_worker_processes", "main"] == 2
    )
    assert (
        figures["wayfold_longest_wait_seconds", "main"]
        > figures["wayfold_longest_wait_seconds", "quick"]
        == 0
    )
    assert figures["wayfold_broker_up",] == 1
    log = rig.db.home.log("worker")
    eventually(lambda: all(f"{sweep[0].name}: {word}" in log.read_text() for word in ("started", "done in")))
