"""Handing a claimed run to its method."""

from collections.abc import Callable
from importlib import import_module

from wayfold.queueing.attempt import Attempt
from wayfold.runs import methods
from wayfold.store import runs


def perform(attempt: Attempt) -> None:
    with attempt.engine.connect() as connection:
        (run,) = runs.by_keys(connection, [attempt.key])
    import_module(methods.find(run.method).module).perform(attempt, run)


def warm_ups() -> list[Callable[[], None]]:
    """Import every method, and return the calls that compile their kernels."""
    return [import_module(method.module).warm_up for method in methods.METHODS.values()]
