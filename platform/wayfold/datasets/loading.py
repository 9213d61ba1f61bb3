"""The two passes of a load: reading every row, and then putting each trajectory together."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from wayfold.datasets import append, stored
from wayfold.datasets.assembly import Part, assembled, gathered, in_row_order, in_time_order
from wayfold.datasets.descriptions import Described
from wayfold.datasets.hints import hints
from wayfold.datasets.inputs import Inputs
from wayfold.datasets.intake import Intake
from wayfold.datasets.ledger import Ledger, Sink
from wayfold.datasets.options import IngestOptions
from wayfold.datasets.overlap import ahead
from wayfold.datasets.spill import Fixes, Spill, ranges
from wayfold.errors import WayfoldError
from wayfold.files import limits
from wayfold.files.rows import FILE, Rows
from wayfold.progress import Progress
from wayfold.store.trajectories import Encoded
from wayfold.store.versions import Draft
from wayfold.units import TimeKind, counted

CLASHES_WITHOUT_ID = 0.2


@contextmanager
def read(
    inputs: Inputs,
    batches: Iterator[Rows],
    options: IngestOptions,
    sink: Sink,
    earlier: dict[str, Any],
    progress: Progress,
) -> Iterator[Loading]:
    """The first pass, and all that can be decided after it. `earlier` is the last version's source."""
    with closing(Spill()) as spill:
        intake = Intake(inputs, options, Ledger(inputs.names, sink), spill, earlier.get("roles", {}))
        with ahead(batches) as coming:
            for rows in coming:
                intake.add(rows)
                progress("Reading", inputs.share(rows))
        spill.settle()
        if not intake.ledger.read:
            where = inputs.names[0] if len(inputs.names) == 1 else f"any of the {len(inputs.names):,} files"
            raise WayfoldError(f"There are no rows of data in {where}. Check that it is the right export.")
        intake.coordinates.conclude()
        intake.ledger.require_mostly_sound()
        times = intake.timing.calendar.conclude()
        roles = {role: ",".join(names) for role, names in next(iter(intake.layouts.values())).roles().items()}
        qualified = f"{roles.get('object', 'file')},{roles.get('id', 'file')}"
        described = intake.descriptions.conclude(intake.spill.sizes, earlier.get("varying", ()), qualified)
        loading = Loading(intake, described, intake.coordinates.geographic, times)
        loading.notes += [
            *intake.coordinates.notes,
            *intake.timing.calendar.notes,
            *intake.timing.notes,
            *intake.notes,
            *described.notes,
        ]
        if inputs.skipped:
            some = ", ".join(inputs.skipped[:5]) + (", ..." if len(inputs.skipped) > 5 else "")
            loading.notes.append(f"Skipped {counted(len(inputs.skipped), 'file')} with no tracks: {some}")
        if described.in_several_files and times != "absolute":
            loading.notes.append(
                f"Points from several files were joined under {counted(described.in_several_files, 'id')}. If each "
                f"file has its own ids, give --id file,{roles.get('id')}."
            )
        yield loading


@dataclass
class Loading:
    """A load that has been read, and waits to be put in order and stored."""

    intake: Intake
    described: Described
    geographic: bool
    times: TimeKind
    notes: list[str] = field(default_factory=list)
    _clashes: int = 0
    _first_clash: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        self.layout = next(iter(self.intake.layouts.values()))

    def roles(self) -> dict[str, str]:
        """The columns chosen for each role; where files differ, all of them."""
        chosen: dict[str, dict[str, None]] = {}
        for layout in self.intake.layouts.values():
            for role, columns in layout.roles().items():
                chosen.setdefault(role, {})[",".join(columns)] = None
        return {role: " or ".join(columns) for role, columns in chosen.items()}

    def _fixes(self, start: int, stop: int) -> list[Fixes]:
        return list(
            gathered(self.intake.spill, start, stop, self.times, self.intake.timing.calendar.month_first)
        )

    def part(self, start: int, stop: int) -> Part:
        """The trajectories with keys in a range."""
        parts = self._fixes(start, stop)
        fixes, rejected = (in_row_order(parts), []) if self.times == "absent" else in_time_order(parts)
        return assembled(fixes, rejected, self.geographic, self.times != "absent")

    def store(self, draft: Draft, name: str, progress: Progress) -> None:
        table, sizes, last = self.described.table, self.intake.spill.sizes.copy(), draft.previous
        old = append.matches(draft, last, table, self.geographic, self.times) if last else None
        if old is not None:
            sizes[old["key"].to_numpy()] += old["points"].to_numpy()
            if len(old):
                longest = int(sizes[old["key"].to_numpy()].argmax())
                limits.require_few_points(old["name"][longest], sizes[old["key"][longest]])

        def finished() -> Iterator[tuple[int, Part, Encoded | None]]:
            for start, stop in ranges(sizes, stored.PART_FIXES):
                rows = _between(table, start, stop)
                if last and old is not None and len(old_rows := _between(old, start, stop)):
                    local = self.intake.local_ids
                    part, rows = append.extended(draft, last, self._fixes(start, stop), rows, old_rows, local)
                else:
                    part = self.part(start, stop)
                tracks = part.tracks if part.grown.all() else part.tracks.take(np.flatnonzero(part.grown))
                rows = rows[np.searchsorted(rows["key"].to_numpy(), part.keys[part.grown])]
                yield stop, part, stored.encoded(tracks, rows) if len(tracks) else None

        sample = None
        with ExitStack() as stack:
            # An append reads through the connection, which serves one thread at a time.
            for stop, part, encoded in finished() if last else stack.enter_context(ahead(finished())):
                self.account_for(part)
                if encoded:
                    draft.add(encoded)
                    sample = sample or part.tracks
                progress("Storing", float(sizes[:stop].sum() / sizes.sum()))
        self.conclude()
        if sample:
            self.notes += hints(name, sample, labelled=bool(self.layout.label))

    def account_for(self, part: Part) -> None:
        for reason, fixes in part.rejected:
            self.intake.ledger.reject(reason, fixes["file"], fixes["line"])
        files, lines = part.clashes["file"], part.clashes["line"]
        if len(lines):
            first = np.lexsort((lines, files))[0]
            place = (int(files[first]), int(lines[first]))
            self._clashes, self._first_clash = (
                self._clashes + len(lines),
                min(self._first_clash or place, place),
            )

    def conclude(self) -> None:
        ledger = self.intake.ledger
        ledger.require_mostly_sound()
        if self.layout.id == (FILE,) and not self.intake.options.id:
            if self._clashes > CLASHES_WITHOUT_ID * ledger.read and self.layout.attributes:
                raise WayfoldError(
                    f"No column was recognised as an id, yet {self._clashes:,} rows share their time with another "
                    f"position, as if there were several objects. Name the id with --id (the other columns are "
                    f"{', '.join(self.layout.attributes)}), or give --id file if each file is one trajectory."
                )
            self.notes.append(
                "No id was recognised, so each file is one trajectory. If a column holds ids, give --id."
            )
        if self._first_clash:
            file, line = self._first_clash
            self.notes.append(
                f"In {counted(self._clashes, 'row')}, a trajectory has a second position at the same time (first at "
                f"{ledger.files[file]}, line {line}). Both were kept, in the direction of travel."
            )


def _between(table: pl.DataFrame, start: int, stop: int) -> pl.DataFrame:
    """The rows of a table sorted by key whose keys are in a range."""
    first, last = np.searchsorted(table["key"].to_numpy(), np.array([start, stop], np.uint32))
    return table[int(first) : int(last)]
