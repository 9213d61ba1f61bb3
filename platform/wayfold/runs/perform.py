"""Handing a claimed run to its method."""

from collections.abc import Callable
from importlib import import_module

from wayfold.queueing.attempt import Attempt
from wayfold.runs import methods, verification
from wayfold.store import replays, runs

_warm: set[str] = set()


def perform(attempt: Attempt) -> None:
    with attempt.engine.connect() as connection:
        (run,) = runs.by_keys(connection, [attempt.key])
    if replays.is_replay(run):
        run = verification.begin(attempt, run)
    if run.method not in _warm:
        attempt.progress("compiling")
        _warm_up(run.method)
    import_module(methods.find(run.method).module).perform(attempt, run)


def warm_ups() -> list[Callable[[], None]]:
    """The calls that get a new worker ready. The other methods compile when they are first used."""
    parts = import_module(methods.find(methods.DEFAULT).module).WARM_UPS
    _warm.add(methods.DEFAULT)
    return [*parts, import_module("wayfold.runs.clustering").warm_up]


def _warm_up(method: str) -> None:
    import_module(methods.find(method).module).warm_up()
    _warm.add(method)
