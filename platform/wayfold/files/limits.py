"""How much Wayfold takes in. `docs/input.md` states these limits."""

from wayfold.errors import WayfoldError

MB, GB = 10**6, 10**9

UPLOAD_BYTES = 4 * GB
UPLOAD_FILES = 20_000
UNPACKED_BYTES = 100 * GB
# Tracks pack to between a third and a fiftieth of their size. What packs far better is not data.
PACKING_RATIO = 300
PACKING_RATIO_FROM = 100 * MB
DOCUMENT_BYTES = 2 * GB
LINE_CHARACTERS = 200 * MB
FILES = 1_000_000
COLUMNS = 2_000
SHEET_CELLS = 60_000_000
TRAJECTORY_POINTS = 10_000_000
ID_BYTES = 1_000


def size_in_words(size: int) -> str:
    return f"{size / GB:.3g} GB" if size >= GB else f"{size / MB:.3g} MB"


def require_few_columns(file: str, count: int) -> None:
    if count > COLUMNS:
        raise WayfoldError(
            f"{file} has {count:,} columns, and the limit is {COLUMNS:,}. Save it with a row for each point."
        )


def require_few_points(trajectory: str, count: int) -> None:
    if count > TRAJECTORY_POINTS:
        raise WayfoldError(
            f"The trajectory {trajectory!r} has more points than the limit of {TRAJECTORY_POINTS:,}. "
            "Check --id, or add a column such as the day to it."
        )
