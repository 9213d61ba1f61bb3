"""The numbers that the environment may set."""

import os

from wayfold.errors import WayfoldError

THREADS, TIME_LIMIT, MEMORY_GB = "WAYFOLD_THREADS", "WAYFOLD_TIME_LIMIT", "WAYFOLD_MEMORY_GB"
UNITS = {
    THREADS: "a whole number of threads",
    TIME_LIMIT: "a number of seconds",
    MEMORY_GB: "a number of gigabytes",
}


def number(name: str) -> float | None:
    if not (text := os.environ.get(name)):
        return None
    try:
        value = int(text) if name == THREADS else float(text)
    except ValueError:
        value = 0
    if not 0 < value < 1e9:
        raise WayfoldError(f"{name} is {text!r}. Set it to {UNITS[name]} above 0, or unset it.")
    return value


def check() -> None:
    """Refuse a bad value before a service inherits it."""
    for name in UNITS:
        number(name)
