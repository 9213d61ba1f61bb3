"""The files behind the paths that a user names: in folders, in zip archives and under gzip.

A member of an archive is only ever read as a stream. Its name never becomes a path on this machine.
"""

import gzip
import io
import os
import re
import shutil
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from wayfold.errors import WayfoldError
from wayfold.files import limits

ARCHIVES = (".zip", ".kmz")
SIDECARS = (".shx", ".dbf", ".prj", ".cpg")
LITTER = re.compile(
    r"(^|/)(\.[^./]|__MACOSX/|~\$|(thumbs\.db|desktop\.ini)$)"
    r"|(^|/)(licen[cs]e|readme|copyright|copying|notice|citation)(\.txt|\.md)?$",
    re.IGNORECASE,
)


@dataclass
class Source:
    name: str  # As messages and the ledger show it.
    size: int
    opener: Callable[[], IO[bytes]]
    path: Path | None = None
    named: bool = True  # The user named it, as against finding it in a folder or an archive.
    index: int = 0
    alone: bool = True
    stem: str = ""  # The id of its trajectory, where it has none.
    sidecars: list[Source] = field(default_factory=list)
    _packed: IO[bytes] | None = None

    @classmethod
    def at(cls, path: Path, name: str, named: bool = True) -> Source:
        printable = name.encode(errors="replace").decode()
        return cls(printable, path.stat().st_size, lambda: path.open("rb"), path, named)

    @property
    def gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    @cached_property
    def plain_name(self) -> PurePosixPath:
        return PurePosixPath(self.name[:-3] if self.gzipped else self.name)

    @cached_property
    def suffix(self) -> str:
        return self.plain_name.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.opener() as self._packed:
            yield io.BufferedReader(_Gunzip(self._packed, self.name)) if self.gzipped else self._packed

    def text(self, stream: IO[bytes], encoding: str | None) -> IO[str]:
        return io.TextIOWrapper(stream, encoding or "utf-8-sig")

    def share(self) -> float:
        """How much of the open file has been read."""
        return self._packed.tell() / max(self.size, 1) if self._packed else 0

    def document(self) -> bytes:
        """The whole file, for a format that cannot be read in pieces."""
        self.require_document(self.size)
        whole = io.BytesIO()
        with self.open() as stream:
            while piece := stream.read(1 << 24):
                whole.write(piece)
                self.require_document(whole.tell())
        return whole.getvalue()

    def require_document(self, size: int) -> None:
        if size > limits.DOCUMENT_BYTES:
            raise WayfoldError(
                f"{self.name} holds more than {limits.size_in_words(limits.DOCUMENT_BYTES)}, the limit for a "
                "format that is read whole. Split it, or save it as CSV, JSON Lines or Parquet."
            )

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """The file and its sidecars, alone in a folder under plain names, for a library that needs a path."""
        with TemporaryDirectory(prefix="wayfold-") as folder:
            for source in (self, *self.sidecars):
                target = Path(folder, "data" + source.suffix)
                if source.path and not source.gzipped:
                    target.symlink_to(source.path.resolve())
                else:
                    with source.open() as stream, target.open("wb") as copy:
                        shutil.copyfileobj(stream, copy)
            yield Path(folder, "data" + self.suffix)


class _Gunzip(io.RawIOBase):
    """A gzip stream declares no size, so the limits are checked as it is read."""

    def __init__(self, packed: IO[bytes], name: str) -> None:
        self._packed, self._name, self._stream = packed, name, gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        require_unpackable(self._name, self._packed.tell(), self._stream.tell())
        return count


def require_unpackable(name: str, packed: int, unpacked: int) -> None:
    if unpacked > limits.UNPACKED_BYTES:
        raise WayfoldError(
            f"{name} unpacks to more than the limit of {limits.size_in_words(limits.UNPACKED_BYTES)}. "
            "Load it in parts, with --append."
        )
    if unpacked > max(limits.PACKING_RATIO_FROM, limits.PACKING_RATIO * packed):
        raise WayfoldError(
            f"{name} unpacks to more than {limits.PACKING_RATIO} times its size, which is the limit. "
            "If it really holds tracks, unpack it yourself and load the files."
        )


def on_this_machine(paths: Iterable[Path]) -> list[Source]:
    """The named files and all that lies in the named folders, each once."""
    found: dict[str, Source] = {}
    for path in paths:
        if path.is_dir():
            top = path.resolve()
            files = [
                Path(folder, name) for folder, _, names in os.walk(top, onerror=_refuse) for name in names
            ]
            inside = [(file, file.relative_to(top).as_posix()) for file in sorted(files) if file.is_file()]
            sources = [Source.at(f, f"{top.name}/{n}", False) for f, n in inside if not LITTER.search(n)]
        elif path.is_file():
            sources = [Source.at(file, file.name, file == path) for file in _with_sidecars(path)]
        else:
            what = (
                "is not a regular file. Save it first" if path.exists() else "does not exist. Check the path"
            )
            raise WayfoldError(f"{path} {what}.")
        for source in sources:
            found.setdefault(os.path.realpath(source.path or ""), source)
    repeats = Counter(source.name for source in found.values())
    for real, source in found.items():
        if repeats[source.name] > 1:
            source.name = os.path.relpath(real, os.path.commonpath(list(found)))
    return list(found.values())


def _refuse(error: OSError) -> None:
    raise WayfoldError(f"{error.filename} cannot be read: {error.strerror}.")


def _with_sidecars(path: Path) -> list[Path]:
    if path.suffix.lower() != ".shp":
        return [path]
    beside = [path.with_suffix(case(suffix)) for suffix in SIDECARS for case in (str.lower, str.upper)]
    return [path, *filter(Path.is_file, beside)]


def unpacked(sources: Iterable[Source], stack: ExitStack) -> list[Source]:
    """The sources with each archive replaced by its members, and each shapefile holding its sidecars."""
    files: list[Source] = []
    for source in sources:
        files += _members(source, stack) if source.suffix in ARCHIVES else [source]
        if len(files) > limits.FILES:
            raise WayfoldError(f"One load takes up to {limits.FILES:,} files. Load the rest with --append.")
    shapefiles = {file.plain_name.with_suffix(""): file for file in files if file.suffix == ".shp"}
    own = []
    for file in files:
        if file.suffix in SIDECARS and (shapefile := shapefiles.get(file.plain_name.with_suffix(""))):
            shapefile.sidecars.append(file)
        else:
            own.append(file)
    return own


def _members(archive: Source, stack: ExitStack) -> list[Source]:
    try:
        zipped = stack.enter_context(zipfile.ZipFile(stack.enter_context(archive.opener())))
    except (zipfile.BadZipFile, OSError, NotImplementedError, UnicodeError) as error:
        raise WayfoldError(
            f"{archive.name} cannot be read as a zip archive: {error}. Pack it again."
        ) from None
    entries = [one for one in zipped.infolist() if not one.is_dir() and not LITTER.search(one.filename)]
    require_unpackable(archive.name, archive.size, sum(entry.file_size for entry in entries))
    members = []
    for entry in sorted(entries, key=lambda entry: entry.filename):
        name = f"{archive.name}/" + entry.filename.replace("\\", "/")
        if entry.flag_bits & 1 or name.lower().endswith(ARCHIVES):
            what = "needs a password" if entry.flag_bits & 1 else "is an archive inside an archive"
            raise WayfoldError(f"{name} {what}. Unpack {archive.name}, and load the folder.")
        members.append(Source(name, entry.file_size, partial(zipped.open, entry), named=False))
    return members


def enrol(sources: Sequence[Source]) -> None:
    """Number the files of one load, and give each the shortest kind of name that tells them all apart."""
    names = [source.plain_name for source in sources]
    stems = [name.stem for name in names]
    if len(set(stems)) < len(stems):
        stems = [str(name.with_suffix("")) for name in names]
    if len(set(stems)) < len(stems):
        stems = [source.name for source in sources]
    for index, (source, stem) in enumerate(zip(sources, stems, strict=True)):
        source.index, source.stem, source.alone = index, stem, len(sources) == 1
