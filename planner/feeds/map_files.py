"""A street map on disk."""

import os
from dataclasses import dataclass
from pathlib import Path

from planner.base import limits
from planner.base.errors import MapError
from planner.feeds.urls import shown


@dataclass(frozen=True)
class MapFile:
    path: Path
    label: str  # in messages
    origin: str  # stays the same from one version of the map to the next
    version: str  # changes whenever its content does


def local_map(path: Path) -> MapFile:
    if not os.path.isfile(path):
        raise MapError(
            f"There is no file {shown(str(path))} to read streets from. Give a map's file or URL, auto or none."
        )
    limits.check(path.stat().st_size, limits.MAP_BYTES, f"Bytes in {path.name}")
    return MapFile(path, path.name, os.path.abspath(path), file_stamp(path))


def file_stamp(path: Path) -> str:
    """A map may be too large to read on every use, so its version is what the file system knows of it."""
    state = path.stat()
    return f"{state.st_ino} {state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}"
