"""Runs a worker in the foreground: `python -m wayfold_workers PROCESSES`.

A worker is one Celery worker for each lane, so that no trial can take the process that previews and cuts rely on.
"""

import os
import signal
import subprocess
import sys
from functools import partial

from wayfold.local.launch import die_with_parent

CELERY = [sys.executable, "-P", "-m", "celery", "--app=wayfold_workers.app", "--quiet", "worker"]
OPTIONS = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
# TERM lets running work finish. The others give it back to the queue at once.
PASSED_ON = {signal.SIGTERM: signal.SIGTERM, signal.SIGINT: signal.SIGQUIT, signal.SIGQUIT: signal.SIGQUIT}
# Celery quits inside a signal handler, where it waits for the broker and its pool. Killed work is queued again too.
SECONDS_TO_QUIT = 8


def main(processes: int) -> int:
    lanes = [
        subprocess.Popen(
            [
                *CELERY,
                *OPTIONS,
                f"--concurrency={count}",
                f"--queues=wayfold.{lane}",
                f"--hostname={lane}@%h",
            ],
            env=os.environ | {"WAYFOLD_LANE": lane},
            preexec_fn=partial(die_with_parent, signal.SIGKILL),
        )
        for lane, count in (("main", processes), ("quick", 1))
    ]
    asked = []

    def stop(how: int, _: object = None) -> None:
        asked.append(how)
        if how != signal.SIGTERM:
            signal.alarm(SECONDS_TO_QUIT)
        for lane in lanes:
            lane.send_signal(PASSED_ON[signal.Signals(how)])

    def kill(*_: object) -> None:
        for lane in lanes:
            lane.kill()

    signal.signal(signal.SIGALRM, kill)
    for how in PASSED_ON:
        signal.signal(how, stop)
    os.wait()
    if failed := not asked:  # Half a worker is not left running: whatever started it can start it again.
        stop(signal.SIGQUIT)
    for lane in lanes:
        lane.wait()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
