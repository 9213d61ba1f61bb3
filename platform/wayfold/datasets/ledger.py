"""The account of a load: every row that is read becomes a fix, or is rejected with its reason."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wayfold.datasets.reports import Rejection
from wayfold.errors import WayfoldError

NO_POSITION = "no position"
BAD_POSITION = "unreadable position"
OUT_OF_RANGE = "position out of range"
NO_ID = "no id"
LONG_ID = "id too long"
TOTALS = "a row of totals"
NO_TIME = "no time"
BAD_TIME = "unreadable time"
UNEVEN = "not as many times as points"
CLOCK_CHANGE = "local time skipped or repeated by a clock change"
REPEAT = "duplicate: repeats an earlier row"
STORED = "duplicate: already in the dataset"

ADVICE = {
    NO_POSITION: "Check that --x and --y name the right columns.",
    BAD_POSITION: "Check that --x and --y, or --geometry, name the right columns.",
    OUT_OF_RANGE: "If these are not degrees, give --crs EPSG:n or --crs planar.",
    NO_ID: "Name the right column with --id, or give --id file.",
    NO_TIME: "Name the right column with --time, or load without times with --time none.",
    BAD_TIME: "Give the spelling with --time-format, such as '%d/%m/%Y %H:%M:%S', or another column with --time.",
    UNEVEN: "Load without times with --time none.",
}
VALUE_CHARACTERS = 100

Sink = Callable[[Mapping[str, Sequence[Any]]], None]


class Ledger:
    """Counts the rows, and passes the rejected ones on to `sink` as they come."""

    def __init__(self, files: Sequence[str], sink: Sink) -> None:
        self.files, self._sink = pl.Series(files, dtype=pl.String), sink
        self.read = 0
        self.counts: Counter[str] = Counter()
        self._examples: dict[str, tuple[int, int, str | None]] = {}

    def reject(
        self,
        reason: str,
        files: NDArray[np.uint32],
        lines: NDArray[np.int64],
        values: pl.Series | None = None,
    ) -> None:
        if not len(lines):
            return
        texts = [None] * len(lines) if values is None else values.str.head(VALUE_CHARACTERS).to_list()
        first = np.lexsort((lines, files))[0]
        example = (int(files[first]), int(lines[first]), texts[first])
        self._examples[reason] = min(self._examples.get(reason, example), example, key=lambda one: one[:2])
        self.counts[reason] += len(lines)
        names = self.files.gather(files).to_list()
        self._sink({"file": names, "line": lines.tolist(), "reason": [reason] * len(lines), "value": texts})

    def summary(self) -> list[Rejection]:
        """Each reason with its count and its first row, the most frequent first."""
        return [
            Rejection(reason=reason, rows=self.counts[reason], file=self.files[file], line=line, value=value)
            for reason, (file, line, value) in sorted(
                self._examples.items(), key=lambda one: -self.counts[one[0]]
            )
        ]

    def require_mostly_sound(self) -> None:
        """Refuse a load that loses most of its rows. A repeated row loses nothing, so it does not count."""
        faults = [one for one in self.summary() if one.reason not in (REPEAT, STORED)]
        lost = sum(one.rows for one in faults)
        if 2 * lost > self.read - self.counts[REPEAT]:
            worst = faults[0]
            raise WayfoldError(
                f"Nothing was loaded, because {lost:,} of {self.read:,} rows would be rejected. "
                f"The main reason is {worst.in_words()}. {ADVICE.get(worst.reason, 'Correct the file.')}"
            )
