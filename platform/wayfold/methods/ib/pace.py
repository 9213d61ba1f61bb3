"""Spreads work over threads, and reports progress often enough for a run to be cancelled."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import get_ident
from time import monotonic

from wayfold.arrays import Floats
from wayfold.kernels import thread_count

type Progress = Callable[[int, Floats], object]

REPORT_SECONDS = 0.1
_NOT_WORTH_SHARING = 64  # so few items are done before another thread has woken


@dataclass
class Pace:
    pool: ThreadPoolExecutor
    threads: int
    progress: Progress | None
    losses: Floats
    step: int = 0
    due: float = 0.0
    stopped: bool = False  # tells shared work that nobody waits for it any more
    caller: int = field(default_factory=get_ident)

    def report(self) -> None:
        """Call `progress` if it is time to. On any thread but the caller's, do nothing."""
        if self.progress is not None and monotonic() >= self.due and get_ident() == self.caller:
            self.progress(self.step, self.losses[: self.step])
            self.due = monotonic() + REPORT_SECONDS

    def share(self, work: Callable[[int, int], object], count: int, most: int) -> None:
        """Call `work(start, stop)` on ranges of at most `most` that cover `count` items. Long work must `report`.

        The caller works too. If it only waited, the threads that it wakes would often queue for one core.
        """
        if count <= min(most, _NOT_WORTH_SHARING):
            work(0, count)
            return
        size = min(most, -(-count // self.threads))
        starts = iter(range(0, count, size))

        def take_turns() -> None:
            for start in starts:
                if self.stopped:
                    return
                work(start, min(start + size, count))
                self.report()

        futures = [self.pool.submit(take_turns) for _ in range(self.threads - 1)]
        take_turns()
        while wait(futures, REPORT_SECONDS / 2).not_done:
            self.report()
        for future in futures:
            future.result()


@contextmanager
def paced(threads: int | None, progress: Progress | None, losses: Floats) -> Iterator[Pace]:
    """A `Pace` whose threads have all ended, and dropped their queued work, when the block is left."""
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}.")
    count = thread_count(threads)
    pace = Pace(ThreadPoolExecutor(count), count, progress, losses)
    try:
        yield pace
    finally:
        pace.stopped = True
        pace.pool.shutdown(cancel_futures=True)
