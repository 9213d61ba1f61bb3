"""Spreads work over threads, and reports progress often enough for a run to be cancelled."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from time import monotonic
from typing import TypeAlias

from wayfold.arrays import Floats
from wayfold.kernels import thread_count

Progress: TypeAlias = Callable[[int, Floats], object]

REPORT_SECONDS = 0.1


@dataclass
class Pace:
    pool: ThreadPoolExecutor
    threads: int
    progress: Progress | None
    losses: Floats
    step: int = 0
    due: float = field(default=0.0, init=False)

    def report(self) -> None:
        """Call `progress` if it is time to."""
        if self.progress is not None and monotonic() >= self.due:
            self.progress(self.step, self.losses[: self.step])
            self.due = monotonic() + REPORT_SECONDS

    def share(self, work: Callable[[int, int], object], count: int, size: int) -> None:
        """Call `work(start, stop)` on ranges of at most `size` that cover `count` items."""
        ranges = list(pairwise([*range(0, count, size), count]))
        if self.threads == 1 or len(ranges) == 1:
            for start, stop in ranges:
                work(start, stop)
                self.report()
        else:
            for future in [self.pool.submit(work, *edges) for edges in ranges]:
                future.result()
                self.report()


@contextmanager
def paced(threads: int | None, progress: Progress | None, losses: Floats) -> Iterator[Pace]:
    """A `Pace` whose threads have all ended, and dropped their queued work, when the block is left."""
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}.")
    count = thread_count(threads)
    pool = ThreadPoolExecutor(count)
    try:
        yield Pace(pool, count, progress, losses)
    finally:
        pool.shutdown(cancel_futures=True)
