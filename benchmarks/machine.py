"""What a benchmark takes from its surroundings: its scale, the public data, and memory from Linux's /proc."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

SCALE = float(os.environ.get("WAYFOLD_BENCH_SCALE") or 1)


def public_data(name: str) -> Path:
    if not os.environ.get("WAYFOLD_TEST_DATA"):
        raise SystemExit("This part needs WAYFOLD_TEST_DATA to name the folder of public datasets.")
    return Path(os.environ["WAYFOLD_TEST_DATA"], name)


def family(pid: int) -> list[int]:
    """A process and its descendants."""
    with suppress(OSError):  # It may end meanwhile.
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
        return [pid, *(one for child in children.split() for one in family(int(child)))]
    return []


def gigabytes(pid: int) -> float:
    """What a process and its descendants hold now, with each shared page counted once."""
    return sum(_field(one, "smaps_rollup", "Pss") for one in family(pid))


def private_gigabytes(pids: Iterable[int]) -> float:
    """What some processes hold besides files and shared pages. It is quick enough to ask while they are timed."""
    return sum(_field(pid, "status", "RssAnon") for pid in pids)


def peak_gigabytes(pid: int | None = None) -> float:
    """The most that a process has held; by default this one."""
    return _field(pid or os.getpid(), "status", "VmHWM")


def _field(pid: int, file: str, name: str) -> float:
    with suppress(OSError, IndexError):
        return int(re.findall(rf"{name}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text())[0]) * 1024 / 1e9
    return 0
