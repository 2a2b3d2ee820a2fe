"""What lies under the page's map, as `--tiles` chooses: our own base map, a host's file, a tile server, or nothing."""

import os
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash
from filelock import FileLock

from planner.base.errors import InputError, PlannerError
from planner.base.terminal import log
from planner.feeds.cache_folder import cache_folder, own_name, prune, remove_own, replacing, temporary_folder
from planner.feeds.checksums import file_stamp
from planner.feeds.files import MapFile
from planner.feeds.urls import shown, starts_like_url
from planner.timetable.cache import code_version, digest
from planner.timetable.tables import Timetable
from planner.web.server.shared_folder import Manifest
from planner.web.server.supervisor import end, spawn
from planner.web.server.tile_file import TileFile
from planner.web.server.updates import record_failure, recording_failure

OPENSTREETMAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
_BUILDING = "Building the base map"
_RETRY_SECONDS = 600  # after a build has failed
_CHECKSUM_BYTES = 8  # at the end of our own file, where readers of PMTiles do not look


class Background:
    """No tiles at all. Each subclass sets either the `address` of raster tiles, or the `file` that holds tiles."""

    def __init__(self) -> None:
        self.address: str | None = None
        self.file: TileFile | None = None
        self.is_coming = False  # whether a file is being built
        self.failures: dict[str, str] = {}  # by task, until the task next succeeds

    def follow(self, timetable: Timetable, feed: Manifest) -> None:
        """Keeps up with what is served, without waiting. Call it only in a worker, since it may start a thread."""


def background_for(tiles: str) -> Background:
    """Raises an `InputError` if the setting is neither a word that we know, nor an address, nor a file of tiles."""
    if tiles.lower() == "none":
        return Background()
    if tiles.lower() == "auto":
        return _OwnBaseMap()
    if all(part in tiles.replace("{-y}", "{y}") for part in ("{z}", "{x}", "{y}")):
        return _TileServer(tiles)
    if starts_like_url(tiles) or "{" in tiles:
        raise InputError("An address for --tiles needs {z}, {x} and {y}. Download a PMTiles file, and give its path.")
    if not os.path.isfile(os.path.expanduser(tiles)):
        raise InputError(
            f"There is no file {shown(tiles)} to read tiles from. "
            "Give a PMTiles file, an address with {z}, {x} and {y}, auto or none."
        )
    return _HostsFile(Path(os.path.expanduser(tiles)).absolute())


class _TileServer(Background):
    def __init__(self, address: str) -> None:
        super().__init__()
        self.address = address


class _HostsFile(Background):
    """A PMTiles file, which is opened again whenever the host replaces it."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._open()

    def follow(self, timetable: Timetable, feed: Manifest) -> None:
        with recording_failure(self.failures, "Reading the tiles"):
            if not self.file or file_stamp(self._path) != self._stamp:
                self.file = None  # it may have been overwritten in place, and is then unsafe to read
                self._open()

    def _open(self) -> None:
        self._stamp: str = file_stamp(self._path)
        state = self._path.stat()
        # The version leaves out the inode, so that copies on several machines share it.
        self.file = TileFile(self._path, digest(f"{state.st_size} {int(state.st_mtime)}")[:16])


class _Build(NamedTuple):
    """All that a child needs in order to build a base map."""

    maps: Sequence[MapFile]
    area: np.ndarray
    folder: Path
    name: str  # the same for every version of one server's map
    key: str  # changes with the maps, the area and the code that draws them

    @property
    def path(self) -> Path:
        return self.folder / f"{self.name}-{self.key}.pmtiles"


class _OwnBaseMap(Background):
    """The base map of the served streets. It is built in a child process, and the old one is served meanwhile.

    Every worker follows it by itself. The cache's lock lets only one of them build.
    """

    def __init__(self) -> None:
        super().__init__()
        self._scratch = temporary_folder()  # made before the workers fork, so that it is removed if a child is killed
        self._followed: tuple[str, Sequence[MapFile]] | None = None
        self._retry_at = np.inf
        self._starting = threading.Lock()

    def follow(self, timetable: Timetable, feed: Manifest) -> None:
        if not timetable.streets.exist:
            # A host whose street map has failed to load does not expect riders to be sent to another server.
            self.address = None if any(note.code == "no_map" for note in feed.notes) else OPENSTREETMAP
            return
        self.address = None
        with self._starting:
            served = (timetable.about["version"], feed.maps)
            if not self.is_coming and (served != self._followed or time.monotonic() > self._retry_at):
                self.is_coming, self._followed, self._retry_at = True, served, np.inf
                threading.Thread(target=self._update, args=(timetable, feed.maps), daemon=True).start()

    def _update(self, timetable: Timetable, maps: Sequence[MapFile]) -> None:
        try:
            self._load_or_build(self._build_for(timetable, maps))
            self.failures.pop(_BUILDING, None)
        except Exception as error:  # journeys go on without a base map, and /health tells the host
            record_failure(self.failures, _BUILDING, error)
            self._retry_at = time.monotonic() + _RETRY_SECONDS
        finally:
            self.is_coming = False

    def _build_for(self, timetable: Timetable, maps: Sequence[MapFile]) -> _Build:
        area, folder = np.array(timetable.streets.area), cache_folder().absolute() / "base-maps"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            folder = Path(self._scratch)
        name = own_name(repr([timetable.about["origin"], timetable.about["streets"]["maps"]]))
        versions = [each.version for each in maps]
        key = digest(code_version("planner.streets.base_map"), xxhash.xxh3_128_hexdigest(area.tobytes()), *versions)
        return _Build(maps, area, folder, name, key)

    def _load_or_build(self, build: _Build) -> None:
        if self._load(build.path):
            return
        for older in build.folder.glob(f"{build.name}-*.pmtiles"):  # an older base map serves meanwhile
            if not self.file:
                self._load(older)
        if not build.maps:  # the street file is lost, and the server has kept only its streets
            return
        with FileLock(build.folder / f"{build.name}.lock"):
            if self._load(build.path):  # another worker built it while this one waited
                return
            child = spawn(_build_in_child, build, self._scratch)
            child.wait()
            cause = end(child)
            if not self._load(build.path):
                raise ChildProcessError(f"it {cause}")

    def _load(self, path: Path) -> bool:
        """Serves the cached file, and returns True, unless it is missing or damaged."""
        try:
            checksum = _checksum(path, path.stat().st_size - _CHECKSUM_BYTES)
            with path.open("rb") as file:
                file.seek(-_CHECKSUM_BYTES, os.SEEK_END)
                if file.read() != checksum:
                    return False
        except OSError:
            return False
        self.file = TileFile(path, checksum.hex())
        with suppress(OSError):
            path.touch()  # a file in use must not expire
        return True


def _checksum(path: Path, length: int) -> bytes:
    """A hash of the file's first `length` bytes."""
    checksum = xxhash.xxh3_64()
    with path.open("rb") as file:
        while length > 0 and (block := file.read(min(length, 1 << 20))):
            checksum.update(block)
            length -= len(block)
    return checksum.digest()


def _use_temporary_folder(folder: str) -> None:
    """Python and GDAL both read TMPDIR. Python remembers its first choice, which is dropped here."""
    os.environ["TMPDIR"], tempfile.tempdir = folder, None


def _build_in_child(build: _Build, scratch: str) -> None:
    from planner.streets.base_map import build_base_map

    _use_temporary_folder(scratch)
    try:
        with replacing(build.path) as file:
            build_base_map(build.maps, build.area, file)
            file.flush()
            file.write(_checksum(Path(file.name), file.tell()))
    except (PlannerError, OSError, MemoryError) as error:
        log.warning(f"The base map cannot be built: {str(error) or 'there is too little memory.'}")
        raise SystemExit(1) from None
    for older in build.folder.glob(f"{build.name}-*"):
        if older != build.path:
            remove_own(older)
    prune(build.folder, ".pmtiles", build.name)
