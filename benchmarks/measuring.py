"""Timing, and printing each figure beside its target."""

import argparse
import sys
from collections.abc import Callable, Iterator, Mapping
from time import perf_counter
from typing import NoReturn

import numpy as np

type Line = tuple[str, bool]  # What was measured, and whether it is right and meets its target.


def timed[T](work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result of `work`, and the median of its times."""
    seconds = []
    for _ in range(repeats):
        start = perf_counter()
        result = work()
        seconds.append(perf_counter() - start)
    return result, float(np.median(seconds))


def within(what: str, seconds: float, target: float) -> Line:
    return f"{what}: {seconds:.3f} s (target {target:g} s)", seconds <= target


def report(parts: Mapping[str, Callable[[], Iterator[Line]]], description: str) -> NoReturn:
    """Run the parts that the command line names, or all. Exit with 1 if any line failed."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    chosen = parser.parse_args().parts or list(parts)
    if unknown := [name for name in chosen if name not in parts]:
        parser.error(f"There is no part {unknown[0]!r}. Choose from {', '.join(parts)}.")
    failed = False
    for name in chosen:
        print(f"\n{parts[name].__doc__}")
        for text, passed in parts[name]():
            print(f"  {text}{'' if passed else '  FAILED'}", flush=True)
            failed |= not passed
    sys.exit(int(failed))
