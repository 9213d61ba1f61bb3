"""What the environment may set."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from wayfold.errors import WayfoldError

THREADS, TIME_LIMIT = "WAYFOLD_THREADS", "WAYFOLD_TIME_LIMIT"
MEMORY_GB, MEMORY_LIMIT_GB = "WAYFOLD_MEMORY_GB", "WAYFOLD_MEMORY_LIMIT_GB"
UNITS = {
    THREADS: "a whole number of threads",
    TIME_LIMIT: "a number of seconds",
    MEMORY_GB: "a number of gigabytes",
    MEMORY_LIMIT_GB: "a number of gigabytes",
}
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def cache_folder() -> Path:
    """Downloaded servers and compiled kernels, which all of a user's homes share."""
    default = "/var/cache/wayfold" if os.geteuid() == 0 else platformdirs.user_cache_dir("wayfold")
    return Path(os.environ.get("WAYFOLD_CACHE") or default).expanduser().resolve()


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


def time_limit() -> float:
    return number(TIME_LIMIT) or 6 * 3600


def memory_limit() -> float:
    """The gigabytes at which a worker's process is stopped."""
    return number(MEMORY_LIMIT_GB) or 0.95 * _gigabytes()


def usable_memory() -> float:
    """The gigabytes that a run may plan to use."""
    return number(MEMORY_GB) or 0.8 * (number(MEMORY_LIMIT_GB) or _gigabytes())


def _gigabytes() -> float:
    """The machine's memory, or its container's."""
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # It is missing, or says "max".
            sizes.append(int(path.read_text()))
    return min(sizes) / 1e9


def check() -> None:
    """Refuse a bad value before a service inherits it."""
    for name in UNITS:
        number(name)
