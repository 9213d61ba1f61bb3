"""Cutting text that arrives through a pipe into batches, each of which can be read on its own."""

import codecs
import io
import os
import re
import select
import time
from collections.abc import Iterator

from wayfold.datasets.layout import is_header
from wayfold.datasets.options import IngestOptions
from wayfold.errors import WayfoldError
from wayfold.files.header import SEARCHED_ROWS

BATCH_BYTES, BATCH_SECONDS = 4_000_000, 0.5
LONGEST_UNCUT = 2**26


def batches(descriptor: int, options: IngestOptions) -> Iterator[tuple[bytes, int]]:
    """Whole lines in UTF-8, with the header again before them, and how many lines of the input that leaves out."""
    header: str | None = None
    waiting, skipped = "", 0
    for text, last in _arrivals(descriptor, options.encoding):
        waiting += text
        if header is None and (header := _header(waiting, options)):
            waiting = waiting[len(header) :]
        end = len(waiting) if last else 0 if header is None else waiting.rfind("\n") + 1
        if len(waiting) - end > LONGEST_UNCUT:
            raise WayfoldError(
                "The input has no header that names a position, or is not in lines. Send CSV or JSON Lines, and name "
                "the columns with --x and --y or, where there is no header, with --columns."
            )
        lines, waiting = waiting[:end], waiting[end:]
        if lines.strip():
            yield ((header or "") + lines).encode(errors="surrogateescape"), skipped
        skipped += lines.count("\n")


def _header(text: str, options: IngestOptions) -> str | None:
    """What every batch must start with. None while that is not known, and for a JSON document, which stays whole."""
    if text.lstrip().startswith(("{", "[")):
        return "" if re.match(r"\s*\{.*\}[ \t]*\n", text) else None
    if options.columns or re.match(r'(.*\n){1,3}\{"', text):
        return ""
    for number, line in enumerate(re.finditer(r".*\n", text)):
        if any(is_header(re.split(separators, line[0]), options) for separators in ("[\t;,|]", r"\s+")):
            return text[: line.end()]
        if number == SEARCHED_ROWS:
            return ""  # The reader says what is missing.
    return None


def _arrivals(descriptor: int, encoding: str | None) -> Iterator[tuple[str, bool]]:
    """The text that has come, whenever there is enough or it has waited long enough, and whether it is the last."""
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder(encoding or "utf-8-sig")("surrogateescape"), True
    )
    more = True
    while more:
        pieces = [os.read(descriptor, BATCH_BYTES)]
        size, due = len(pieces[0]), time.monotonic() + BATCH_SECONDS
        while pieces[-1] and size < BATCH_BYTES and (left := due - time.monotonic()) > 0:
            if select.select([descriptor], [], [], left)[0]:
                pieces.append(os.read(descriptor, BATCH_BYTES - size))
                size += len(pieces[-1])
        more = bool(pieces[-1])
        try:
            text = decoder.decode(b"".join(pieces), final=not more)
        except UnicodeError:
            raise WayfoldError(
                f"The input is not {encoding} text. Give its encoding with --encoding."
            ) from None
        yield text, not more
