"""Input files on disk: a feed's tables in a zip or a folder, and a street map."""

import csv
import io
import lzma
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import xxhash
from isal import isal_zlib

from planner.base import limits
from planner.base.errors import FeedError, MapError, PlannerError
from planner.feeds.checksums import file_stamp, remembered
from planner.feeds.urls import shown

_BAD_DEFLATE: Any = isal_zlib.error  # isal's type stub wrongly declares this class as an instance
# What a damaged, encrypted or oddly packed file raises, when it is opened or read.
READ_ERRORS = (OSError, EOFError, RuntimeError, UnicodeError, zipfile.BadZipFile, _BAD_DEFLATE, lzma.LZMAError)
USED_TABLES = (
    *("agency", "calendar", "calendar_dates", "feed_info", "frequencies", "pathways", "routes", "shapes"),
    *("stop_times", "stops", "transfers", "translations", "trips"),
    *("fare_attributes", "fare_rules", "fare_rider_categories", "farezone_attributes", "rider_categories"),
    *("areas", "fare_leg_join_rules", "fare_leg_rules", "fare_media", "fare_products", "fare_transfer_rules"),
    *("route_networks", "stop_areas", "timeframes"),
    *("booking_rules", "location_group_stops", "location_groups", "locations"),
)
_OTHER_TABLES = ("attributions", "levels", "networks", "trips2")
ZONES_FILE = "locations.geojson"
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
    label: str  # what messages call it
    origin: str = ""  # stays the same from one version of the feed to the next
    part: str = ""  # the zip or folder inside the zip that holds the feed
    is_hsl: bool = False  # whether its URL shows that it is the feed of HSL, Helsinki's transport authority

    def __str__(self) -> str:
        return self.label

    def size(self) -> int:
        """The feed's size on disk, in bytes."""
        if isinstance(self.content, bytes):
            return len(self.content)
        with self._reading():
            if self.content.is_dir():
                return sum(file.size for file in self._tables(_in_folder(self.content)).values())
            return self.content.stat().st_size

    def digest(self) -> str:
        """A hash of the feed's content."""
        if isinstance(self.content, bytes):
            return xxhash.xxh3_128_hexdigest(self.content)
        with self._reading():
            if self.content.is_dir():
                files = list(self._tables(_in_folder(self.content)).values())
            else:
                files = [_on_disk(self.content, "")]
            paths, subject = [self.content / file.name for file in files], repr((self.part, self.is_hsl))
            return remembered(paths, partial(_digest, subject, files), subject)

    @contextmanager
    def files(self) -> Iterator[dict[str, File]]:
        """The feed's files by table name, such as `stops`."""
        with self._reading(), ExitStack() as opened:
            yield _with_hsl_block_ids(self._tables(self._listing(opened)), known_to_be_hsl=self.is_hsl)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Turn read errors into a `FeedError`, and mark every error with this feed's name."""
        try:
            yield
        except READ_ERRORS as error:
            cause = getattr(error, "strerror", None) or error
            raise FeedError(f"Cannot read {self}: {cause}.", feed=self.name) from error
        except PlannerError as error:
            error.extra["feed"] = self.name
            raise

    def _listing(self, opened: ExitStack) -> Iterable[File]:
        if isinstance(self.content, Path) and self.content.is_dir():
            return _in_folder(self.content)
        content = io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content
        files = _in_zip(opened.enter_context(_zip(content, self.label)))
        if not self.part:
            return files
        inside = [file for file in files if _is_within(file.name, self.part)]
        if not inside:
            raise FeedError(f"{self} holds no zip or folder {shown(self.part)}.")
        inner = next((file for file in inside if file.name == self.part.lstrip("/")), None)
        if not inner or inner.name.endswith("/"):
            return inside
        limits.check(inner.size, limits.DOWNLOAD_BYTES, f"Bytes in {inner.name}")
        return _in_zip(opened.enter_context(_inner_zip(inner, f"{inner.name} in {self}")))

    def _tables(self, files: Iterable[File]) -> dict[str, File]:
        folders: dict[PurePosixPath, dict[str, list[File]]] = {}
        for file in files:
            path = PurePosixPath(file.name.replace("\\", "/"))
            hidden = path.name.startswith(".") or "__MACOSX" in path.parts
            if path.suffix.lower() in _SUFFIXES and not hidden:
                folders.setdefault(path.parent, {}).setdefault(_table_name(path.name), []).append(file)
        feeds = sorted((f for f in folders if "stop_times" in folders[f]), key=lambda f: len(f.parts))
        if not feeds:
            raise FeedError(f"{self} is not a GTFS feed: it has no stop_times.txt.")
        if len(feeds) > 1 and len(feeds[0].parts) == len(feeds[1].parts):
            raise FeedError(f"{self} holds several feeds, in {feeds[0]} and {feeds[1]}. Give each by itself.")
        tables = {table: _preferred(named) for table, named in sorted(folders[feeds[0]].items())}
        limits.check(sum(file.size for file in tables.values()), limits.UNPACKED_BYTES, f"Bytes in {self}")
        return tables


@dataclass(frozen=True)
class MapFile:
    path: Path
    label: str  # what messages call it
    origin: str  # stays the same from one version of the map to the next
    version: str  # changes whenever its content does


def local_map(path: Path) -> MapFile:
    if not os.path.isfile(path):
        raise MapError(
            f"There is no file {shown(str(path))} to read streets from. Give a map's file or URL, auto or none."
        )
    limits.check(path.stat().st_size, limits.MAP_BYTES, f"Bytes in {path.name}")
    return MapFile(path, path.name, os.path.abspath(path), file_stamp(path))  # a map may be too large to hash


def standard_name(table: str) -> str:
    return ZONES_FILE if table == "locations" else f"{table}.txt"


def is_table_of(folder: Path, path: Path) -> bool:
    """Whether `path` is a GTFS table of the feed in `folder`, perhaps through a link, or would be if written."""

    def is_table(name: str) -> bool:
        return name.lower().endswith(_SUFFIXES) and _table_name(name) in (*USED_TABLES, *_OTHER_TABLES)

    tables = [folder / file.name for file in _in_folder(folder) if is_table(PurePosixPath(file.name).name)]
    if os.path.exists(path) and any(map(path.samefile, tables)):
        return True
    feed_folders = [table.parent for table in tables if _table_name(table.name) == "stop_times"]
    return is_table(path.name) and os.path.isdir(path.parent) and any(map(path.parent.samefile, feed_folders))


def has_part(path: Path, part: str) -> bool:
    """Whether `path` is a zip that holds the zip or folder `part`."""
    try:
        with zipfile.ZipFile(path) as archive:
            return any(_is_within(name, part) for name in archive.namelist())
    except READ_ERRORS:
        return False


def _digest(subject: str, files: list[File]) -> str:
    digest = xxhash.xxh3_128(subject.encode())
    for file in files:
        digest.update(f"{file.name!r} {file.size}".encode())
        with file.open() as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def _table_name(file_name: str) -> str:
    return file_name.split(".")[0].strip().lower()


def _is_within(name: str, part: str) -> bool:
    return PurePosixPath(name.replace("\\", "/")).is_relative_to(part.strip("/"))


def _zip(content: Path | IO[bytes], label: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(content)
    except zipfile.BadZipFile:
        raise FeedError(f"{label} is not a zip file, or is cut short. Give a GTFS zip or folder.") from None


@contextmanager
def _inner_zip(file: File, label: str) -> Iterator[zipfile.ZipFile]:
    """Open a zip inside a zip. It is unpacked to disk first, since reading a zip needs random access."""
    with tempfile.TemporaryFile() as unpacked:
        with file.open() as stream:
            shutil.copyfileobj(stream, unpacked)
        with _zip(unpacked, label) as archive:
            yield archive


def _preferred(files: list[File]) -> File:
    """The file whose name is closest to the standard: stops.txt, rather than stops.csv or stops.old.txt."""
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
        yield File(member.filename, member.file_size, partial(_open_member, archive, member))


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    stream = archive.open(member)
    if member.compress_type == zipfile.ZIP_DEFLATED:
        # isal is three times as fast as zlib. zipfile has no setting for this, but still verifies the checksum.
        vars(stream)["_decompressor"] = isal_zlib.decompressobj(-isal_zlib.MAX_WBITS)
    return stream


def is_hsl_site(agency_url: str) -> bool:
    return bool(re.match(r"https?://(www\.)?hsl\.fi(/|$)", agency_url))


def _with_hsl_block_ids(tables: Mapping[str, File], known_to_be_hsl: bool) -> dict[str, File]:
    """The tables, with trips2.txt in place of trips.txt if the feed is HSL's, which keeps its block ids there."""
    found = dict(tables)
    if "trips2" in found and (known_to_be_hsl or _is_hsl_as_published(found)):
        found["trips"] = found.pop("trips2")
    return found


def _is_hsl_as_published(tables: Mapping[str, File]) -> bool:
    """Whether the agency is HSL and trips2.txt only adds to trips.txt, so that no edit of trips.txt is ignored."""
    if "agency" not in tables or "trips" not in tables:
        return False
    try:
        if not any(is_hsl_site(url) for (url,) in _csv_rows(tables["agency"], ["agency_url"])):
            return False
        columns = [name for name in next(_csv_lines(tables["trips"]), []) if name != "block_id"]
        if any(block for (block,) in _csv_rows(tables["trips"], ["block_id"])):
            return False
        trips = set(map(hash, _csv_rows(tables["trips"], columns)))  # hashes take less memory than the rows
        trips2 = set(map(hash, _csv_rows(tables["trips2"], columns)))
        return trips == trips2
    except csv.Error:
        return False


def _csv_rows(file: File, columns: list[str]) -> Iterator[tuple[str, ...]]:
    lines = _csv_lines(file)
    header = next(lines, [])
    for line in lines:
        row = dict(zip(header, line, strict=False))
        yield tuple(row.get(name, "") for name in columns)


def _csv_lines(file: File) -> Iterator[list[str]]:
    with io.TextIOWrapper(file.open(), "utf-8-sig", "replace", newline="") as text:
        yield from filter(None, csv.reader(iter(lambda: text.readline(limits.LINE_BYTES), "")))
