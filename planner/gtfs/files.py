"""The tables of a feed as files, in a zip or a folder."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import xxhash

from planner.errors import FeedError
from planner.gtfs import limits

# What a damaged, encrypted or oddly packed file raises, when it is opened or midway.
READ_ERRORS = (OSError, EOFError, RuntimeError, UnicodeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
USED_TABLES = (
    *("agency", "calendar", "calendar_dates", "feed_info", "frequencies", "routes", "shapes"),
    *("stop_times", "stops", "transfers", "translations", "trips"),
)
_SUFFIXES = (".txt", ".csv", ".tsv", ".geojson")


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Source:
    """One feed: a zip or folder on disk, or the bytes of a zip."""

    name: str  # the prefix of its ids among several feeds
    content: Path | bytes
    label: str  # in messages
    origin: str = ""  # stays the same from one version of the feed to the next

    def __str__(self) -> str:
        return self.label

    def digest(self) -> str:
        """Changes whenever the feed's content does."""
        if isinstance(self.content, bytes):
            return xxhash.xxh3_128_hexdigest(self.content)
        digest = xxhash.xxh3_128()
        with self.files() as tables:
            files = list(tables.values()) if self.content.is_dir() else [_on_disk(self.content, "")]
            for file in files:
                digest.update(f"{file.name!r} {file.size}".encode())
                with file.open() as stream:
                    while block := stream.read(1 << 20):
                        digest.update(block)
        return digest.hexdigest()

    @contextmanager
    def files(self) -> Iterator[dict[str, File]]:
        """The feed's files by table name, such as `stops`."""
        try:
            if isinstance(self.content, Path) and self.content.is_dir():
                yield self._tables(_in_folder(self.content))
            else:
                with self._zip() as archive:
                    yield self._tables(_in_zip(archive))
        except READ_ERRORS as error:
            raise FeedError(f"Cannot read {self}: {getattr(error, 'strerror', None) or error}.") from error

    def _zip(self) -> zipfile.ZipFile:
        try:
            return zipfile.ZipFile(io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content)
        except zipfile.BadZipFile:
            raise FeedError(
                f"{self} is not a zip file, or is cut short. Give a GTFS zip or folder.", feed=self.name
            ) from None

    def _tables(self, files: Iterable[File]) -> dict[str, File]:
        folders: dict[PurePosixPath, dict[str, list[File]]] = {}
        for file in files:
            path = PurePosixPath(file.name.replace("\\", "/"))
            hidden = path.name.startswith(".") or "__MACOSX" in path.parts
            if path.suffix.lower() in _SUFFIXES and not hidden:
                table = path.name.split(".")[0].strip().lower()
                folders.setdefault(path.parent, {}).setdefault(table, []).append(file)
        feeds = sorted((f for f in folders if "stop_times" in folders[f]), key=lambda f: len(f.parts))
        if not feeds:
            raise FeedError(f"{self} is not a GTFS feed: it has no stop_times.txt.")
        if len(feeds) > 1 and len(feeds[0].parts) == len(feeds[1].parts):
            raise FeedError(f"{self} holds several feeds, in {feeds[0]} and {feeds[1]}. Give each by itself.")
        tables = {table: _preferred(named) for table, named in sorted(folders[feeds[0]].items())}
        limits.check(sum(file.size for file in tables.values()), limits.UNPACKED_BYTES, f"Bytes in {self}")
        return tables


def _preferred(files: list[File]) -> File:
    """Of stops.txt, stops.csv and stops.old.txt, the name that GTFS gives."""
    return min(files, key=lambda file: (len(file.name), not file.name.lower().endswith(".txt"), file.name))


def _on_disk(path: Path, name: str) -> File:
    return File(name, path.stat().st_size, lambda: path.open("rb"))


def _in_folder(folder: Path) -> Iterator[File]:
    # Two levels down is enough for an unpacked zip, and a wrong path never walks a whole disk.
    for pattern in ("*", "*/*", "*/*/*"):
        paths = [path for path in folder.glob(pattern) if path.is_file()]
        yield from (_on_disk(path, path.relative_to(folder).as_posix()) for path in paths)
        if any(path.stem.lower() == "stop_times" for path in paths):
            return


def _in_zip(archive: zipfile.ZipFile) -> Iterator[File]:
    for member in archive.infolist():
        if member.file_size > limits.PACKING_FLOOR:
            ratio = member.file_size / max(member.compress_size, 1)
            limits.check(ratio, limits.PACKING_RATIO, f"Times that {member.filename} grows when unpacked")
        yield File(member.filename, member.file_size, partial(archive.open, member))
