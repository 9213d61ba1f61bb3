"""Making the next batch while the caller is busy with this one."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def ahead[T](items: Iterator[T]) -> Iterator[Iterator[T]]:
    """The same items, none of which is None, made one step ahead on a thread that ends with the block."""

    def fetched() -> Iterator[T]:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item

    with ThreadPoolExecutor(1) as pool:
        yield fetched()
