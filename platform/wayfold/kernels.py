"""How compiled kernels are declared and spread over threads.

Kernels release the GIL and run on a plain thread pool. Numba's own `parallel=True` is not safe in a
process that forks, as Celery does.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

import numba

from wayfold import kernel_cache, settings


def kernel[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]:
    """`numba.njit`, cached on disk and free of the GIL, that keeps the function's type."""

    def declare(function: F) -> F:
        # Numba reads the folder as a function is declared, so the user's own functions are not affected.
        config: Any = numba.config
        usual, config.CACHE_DIR = (
            config.CACHE_DIR,
            os.environ.get("NUMBA_CACHE_DIR", str(kernel_cache.folder())),
        )
        try:
            return cast(F, numba.njit(nogil=True, cache=True, error_model="numpy", **options)(function))
        finally:
            config.CACHE_DIR = usual

    return declare


def thread_count(threads: int | None = None) -> int:
    """The threads to use: as asked, else `WAYFOLD_THREADS`, else every core this process may run on."""
    return threads or int(settings.number(settings.THREADS) or os.process_cpu_count() or 1)


def map_ranges[T](
    work: Callable[[int, int], T],
    count: int,
    size: int,
    threads: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> list[T]:
    """Call `work(start, stop)` on ranges of at most `size` that cover `count` items; results in order.

    `progress` gets the items done, on the calling thread. If it raises, the waiting ranges are dropped.
    """
    starts = range(0, count, size)
    stops = [min(start + size, count) for start in starts]
    results = []
    pool = ThreadPoolExecutor(thread_count(threads))
    try:
        for stop, result in zip(stops, pool.map(work, starts, stops), strict=True):
            results.append(result)
            if progress:
                progress(stop)
    finally:
        pool.shutdown(cancel_futures=True)
    return results
