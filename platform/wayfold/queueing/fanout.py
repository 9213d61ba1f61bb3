"""Spreading the parts of one run over the workers.

The parts and their results are rows in PostgreSQL. Idle workers are called to help, and the caller takes parts too,
so it needs no other worker. A part may be done twice after a fault, so it must change nothing in the database.
"""

import json
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from contextvars import ContextVar
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sqlalchemy import Connection, Engine

from wayfold.errors import WayfoldError
from wayfold.queueing.attempt import REPORT_SECONDS, Attempt, NotWantedError
from wayfold.queueing.failures import report_failure
from wayfold.store import caching, locks, parts
from wayfold.store.database import OUTAGES
from wayfold.store.parts import Arrays, Part
from wayfold.store.queue import MOST_ATTEMPTS

type Function = Callable[..., Mapping[str, Any]]
HELD_BYTES = 2**28  # Of the caller's own results that wait for an earlier part. More go to the database.
POLL_SECONDS = 0.01
_shared: dict[object, Arrays | None] = {}  # Of the spread that this process last helped with.
_check: ContextVar[Callable[[], None]] = ContextVar("check")  # Of the part that is being done.


def spread(
    attempt: Attempt, stage: str, function: Function, arguments: Iterable[Any], shared: Arrays | None = None
) -> list[Arrays]:
    """Call `function(engine, argument)` for each argument, on any workers, and return the results in order.

    The function is at the top level of a module of Wayfold, an argument is JSON, and a result is a dict of arrays
    of plain types. `shared` is such a dict too: it is stored once, passed as a third argument, and must not be changed.
    """
    return list(spread_lazily(attempt, stage, function, arguments, shared))


def spread_lazily(
    attempt: Attempt, stage: str, function: Function, arguments: Iterable[Any], shared: Arrays | None = None
) -> Iterator[Arrays]:
    """As `spread`, one result at a time, so that they need not all fit in memory."""
    name = f"{function.__module__}:{function.__qualname__}"
    _resolve(name)
    texts = [json.dumps(argument, default=lambda array: array.tolist()) for argument in arguments]
    shared = None if shared is None else _plain(shared)
    attempt.progress(stage, 0)
    if len(texts) < 2:
        return (_call(attempt.engine, name, text, shared, lambda: attempt.progress(stage)) for text in texts)
    return attempt.resources.enter_context(closing(_gather(attempt, stage, name, texts, shared)))


def while_wanted(stage: str, share: float | None = None, /) -> None:
    """The `Progress` for a long part. It shows nothing, but stops the part once its run is cancelled."""
    _check.get()()


def help_with(engine: Engine, holder: Connection, part: Part) -> None:
    """Do a claimed part of another worker's spread."""
    checked = time.perf_counter()

    def check() -> None:
        nonlocal checked
        if (now := time.perf_counter()) - checked >= REPORT_SECONDS:
            checked = now
            if not part.is_wanted(holder):
                raise NotWantedError

    try:
        _require_hope(part)
        key = caching.identity(holder), part.spread_id
        if (shared := _shared.get(key)) is None:
            _shared.clear()
            shared = _shared[key] = parts.read(holder, part.spread_id, parts.SHARED)
        if part.is_wanted(holder):  # Otherwise the shared arrays may have gone with it.
            result = _call(engine, part.function, part.argument, shared, check)
            with engine.begin() as connection:
                parts.finish(connection, part, result)
    except NotWantedError:
        pass
    except Exception as error:
        report_failure(engine, part, error)


def forget_shared() -> None:
    _shared.clear()


def _gather(
    attempt: Attempt, stage: str, function: str, texts: list[str], shared: Arrays | None
) -> Generator[Arrays]:
    engine, count = attempt.engine, len(texts)
    own: dict[int, Arrays] = {}
    with locks.holding(engine) as holder:
        key = parts.open_spread(holder, attempt.name, function)

        def take_part(part: Part, is_next: bool, share: float) -> None:
            _require_hope(part)
            own[part.number] = _call(
                engine, function, part.argument, shared, lambda: attempt.progress(stage, share)
            )
            held = sum(array.nbytes for result in own.values() for array in result.values())
            with engine.begin() as connection:
                parts.finish(connection, part, None if is_next or held < HELD_BYTES else own.pop(part.number))
            locks.unlock(holder, locks.Lock.PART, part.id)

        try:
            with engine.begin() as connection:
                parts.add(connection, key, texts, shared)
            attempt.call_for_help(count - 1)
            given = 0
            while given < count:
                left, first_left, error = parts.standing(holder, key)
                if error:
                    raise WayfoldError(error)
                attempt.progress(stage, 1 - left / count)
                if first_left != given:
                    result = own.pop(given) if given in own else parts.read(holder, key, given)
                    assert result is not None
                    parts.discard(holder, key, given)
                    given += 1
                    yield result
                elif part := parts.claim(holder, key):
                    take_part(part, part.number == given, 1 - left / count)
                else:
                    time.sleep(POLL_SECONDS)
        finally:
            with suppress(*OUTAGES), engine.begin() as connection:  # Or else a reconciler clears it.
                parts.close_spread(connection, key)


def _require_hope(part: Part) -> None:
    if part.attempt > MOST_ATTEMPTS:
        raise WayfoldError(
            f"Workers stopped {MOST_ATTEMPTS} times on one part of it, most often for lack of memory. "
            "Try less data at a time, and see the workers' logs."
        )


def _call(
    engine: Engine, function: str, argument: str, shared: Arrays | None, check: Callable[[], None]
) -> Arrays:
    _check.set(check)
    return _plain(_resolve(function)(engine, json.loads(argument), *([] if shared is None else [shared])))


def _resolve(name: str) -> Function:
    if name.startswith("wayfold.") and name.partition(":")[2].isidentifier():
        function: Function = resolve_name(name)
        if f"{function.__module__}:{function.__qualname__}" == name:
            return function
    raise TypeError(f"{name} is not a function at the top level of a module of Wayfold")


def _plain(values: Mapping[str, Any]) -> Arrays:
    """The arrays as another worker would read them, so that it makes no difference who does a part."""
    arrays = {name: np.require(value, requirements=["C", "W", "E"]) for name, value in values.items()}
    if objects := [name for name, array in arrays.items() if array.dtype.hasobject]:
        raise TypeError(f"{', '.join(objects)} must be an array of a plain type, not of objects")
    return arrays
