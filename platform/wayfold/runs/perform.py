"""Handing a claimed run to its method."""

from importlib import import_module

from wayfold.queueing.attempt import Attempt
from wayfold.runs import methods
from wayfold.store import runs


def perform(attempt: Attempt) -> None:
    with attempt.engine.connect() as connection:
        (run,) = runs.by_keys(connection, [attempt.key])
    import_module(methods.find(run.method).module).perform(attempt, run)


def warm_up() -> None:
    for method in methods.METHODS.values():
        import_module(method.module).warm_up()
