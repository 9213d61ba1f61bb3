"""Handing a claimed run to its method."""

from contextlib import AbstractContextManager
from importlib import import_module

from wayfold.queueing.attempt import Attempt
from wayfold.runs import methods
from wayfold.store import runs


def perform(attempt: Attempt) -> None:
    with attempt.engine.connect() as connection:
        (run,) = runs.by_keys(connection, [attempt.key])
    import_module(methods.find(run.method).module).perform(attempt, run)


def warm_up(turn: AbstractContextManager[object]) -> None:
    """Import every method and, within `turn`, compile its kernels."""
    modules = [import_module(method.module) for method in methods.METHODS.values()]
    with turn:
        for module in modules:
            module.warm_up()
