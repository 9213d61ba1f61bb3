"""A method whose runs do what a test tells them: wait, overreach, or spread parts."""

import ctypes
import json
import os
import signal
import time
from pathlib import Path

import numpy as np

from wayfold import WayfoldError
from wayfold.queueing import fanout
from wayfold.store import uploads


def warm_up():
    pass


def perform(attempt, run):
    """Do `act` with the other parameters, and leave what it returns in the file `answer`."""
    given = dict(run.parameters)
    answer = Path(given.pop("answer"))
    answer.write_text(json.dumps(globals()[given.pop("act")](attempt, **given)))
    with attempt.finishing():
        pass


def nothing(attempt):
    pass


def wait_for(attempt, gate):
    while not Path(gate).exists():
        attempt.progress("waiting")
        time.sleep(0.01)


def hang(attempt, late=0):
    """Stay in compiled code, deaf to signals. `late` puts the start of the work that many seconds back."""
    from wayfold_workers.app import watch

    watch._current.since -= late
    attempt.progress("hanging")
    while True:
        ctypes.CDLL(None).sleep(600)


def grow(attempt):
    kept = []
    for _ in range(100):  # At most 2 GB, should nothing stop it.
        kept.append(np.ones(2_500_000))
        time.sleep(0.005)


def ask_too_much(attempt):
    np.empty(2**58, np.uint8)


def spill(attempt):
    Path("/dev/full").write_bytes(b"spilled")


def flood(attempt):
    with attempt.engine.begin() as connection:
        upload = uploads.create(connection, [uploads.UploadedFile(name="noise", size=2**30)])
        for number in range(2**30 // uploads.PIECE_BYTES):
            uploads.put_piece(connection, upload.id, number, os.urandom(uploads.PIECE_BYTES))


def spread(attempt, function, arguments, values=None, held_bytes=2**28, take=None):
    fanout.HELD_BYTES = held_bytes
    shared = values and {"caller": np.array(os.getpid()), "values": np.arange(values)}
    function = globals()[function] if function != "foreign" else json.dumps
    if take is None:
        results = fanout.spread(attempt, "spreading", function, arguments, shared)
    else:
        attempt.unfinished = fanout.spread_lazily(attempt, "spreading", function, arguments, shared)
        results = [next(attempt.unfinished) for _ in range(take)]
    return [{name: array.ravel()[-1:].tolist() for name, array in one.items()} for one in results]


def echo(engine, argument):
    return {"argument": np.array(repr(argument)), "empty": np.empty((0, 2))}


def objects(engine, argument):
    return {"things": np.array([{}])}


def scaled(engine, argument, shared):
    """The caller waits until another process has come to a part, which then meets the fault."""
    factor, mark, fault = argument
    if os.getpid() == shared["caller"]:
        while not Path(mark).exists():
            time.sleep(0.01)
    elif not Path(mark).exists():
        Path(mark).touch()
        if fault == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "raise":
            raise WayfoldError("This part cannot be done.")
        if fault == "hang":
            time.sleep(600)
    return {"scaled": shared["values"] * factor, "helped": np.array(os.getpid() != shared["caller"])}


def count(engine, argument):
    """Keep one core busy for a fixed number of steps."""
    return {"sum": np.array(sum(range(argument)))}
