"""How long work tells its caller where it is."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, share: float | None = None, /) -> None:
        """Report the current stage and, where it is known, the share of it that is done.

        It may raise in order to stop the work.
        """


def silent(stage: str, share: float | None = None, /) -> None:
    """A `Progress` that shows nothing."""


@contextmanager
def meanwhile[T](work: Callable[[Progress], T], progress: Progress) -> Iterator[Callable[[], T]]:
    """Do `work` on another thread during the block. Yields a call that waits for its result.

    Its progress is passed on only while that call waits, from the calling thread. Leaving the block stops it.
    """
    latest: tuple[str, float | None] | None = None
    wanted = True

    def note(stage: str, share: float | None = None, /) -> None:
        nonlocal latest
        if not wanted:
            raise CancelledError
        latest = stage, share

    def result() -> T:
        while not future.done():
            if latest:
                progress(*latest)
            wait([future], 0.05)
        return future.result()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work, note)
        try:
            yield result
        finally:
            wanted = False
