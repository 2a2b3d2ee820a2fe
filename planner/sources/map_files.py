"""A street map on disk."""

from dataclasses import dataclass
from pathlib import Path

from planner.base import limits
from planner.base.errors import MapError


@dataclass(frozen=True)
class MapFile:
    path: Path
    label: str  # in messages
    origin: str  # stays the same from one version of the map to the next
    version: str  # changes whenever its content does


def local_map(path: Path, label: str) -> MapFile:
    """A map may be too large to read on every use, so its version is what the file system knows of it."""
    try:
        state = path.stat()
    except OSError as error:
        raise MapError(f"Cannot read {label}: {error.strerror}.") from None
    limits.check(state.st_size, limits.MAP_BYTES, f"Bytes in {label}")
    version = f"{state.st_ino} {state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}"
    return MapFile(path, label, str(path.absolute()), version)
