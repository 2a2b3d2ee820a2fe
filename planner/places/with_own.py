"""A timetable with a host's own names."""

import os
from pathlib import Path
from typing import Any

import xxhash

from planner.base.errors import InputError
from planner.base.parsing import Document
from planner.places.ends import Ends
from planner.timetable.cache import Entry, digest
from planner.timetable.code_version import code_version
from planner.timetable.tables import OwnPlaces, Timetable


def own_places_path(given: Any) -> Path | None:
    if given is None:
        return None
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"places is the path of a CSV file, not {given!r}.")
    return Path(os.path.expanduser(given))


def with_own_places(timetable: Timetable, path: Path, encoding: str | None) -> Timetable:
    """They are cached, since reading a table takes pandas, which is slow to import."""
    file = Document.of("places", path)

    def build() -> OwnPlaces:
        from planner.places.own_file import read_own_places

        return read_own_places(file, Ends(timetable), encoding)

    version = digest(timetable.about["version"], xxhash.xxh3_128_hexdigest(file.content), encoding or "")
    origin = repr([timetable.about["origin"], str(path.absolute())])
    places = Entry("places", OwnPlaces, origin, digest(code_version("planner.places.own_file"), version)).get(build)
    return timetable._replace(about=timetable.about | {"version": version[:16]}, own_places=places)
