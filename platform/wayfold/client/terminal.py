"""Progress and notices on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich import console, progress

from wayfold.progress import Progress

QUIET_SECONDS = 1.0
LINE_SECONDS = 5.0


def say(notice: str) -> None:
    print(notice, file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, which goes when the work ends. Elsewhere, a line now and then."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    bar = progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    )

    def show(stage: str, share: float | None = None, /) -> None:
        if not bar.tasks or bar.tasks[0].description != stage:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(stage, total=None)
            bar.start()
        bar.update(bar.task_ids[0], total=None if share is None else 1, completed=share)

    try:
        yield show
    finally:
        if bar.tasks:
            bar.stop()


class _Lines:
    def __init__(self) -> None:
        self._stage, self._shown = "", time.monotonic()

    def __call__(self, stage: str, share: float | None = None, /) -> None:
        if time.monotonic() - self._shown >= (LINE_SECONDS if stage == self._stage else QUIET_SECONDS):
            say(stage if share is None else f"{stage} {share:.0%}")
            self._stage, self._shown = stage, time.monotonic()
