"""The Mobility Database's catalogue of public feeds."""

import csv
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from planner.errors import FeedError, PlannerError
from planner.gtfs.copies import held_copy
from planner.gtfs.download import Address
from planner.names import fold

CATALOGUE = "https://files.mobilitydatabase.org/feeds_v2.csv"
_FRESH = 86_400  # seconds


@dataclass(frozen=True)
class Entry:
    id: str
    provider: str
    name: str
    country: str
    place: str
    status: str
    replaced_by: str
    url: str
    mirror: str
    needs_key: bool
    licence: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def search_catalogue(text: str) -> list[Entry]:
    """The feeds that match every word, those in use first."""
    words = fold(text).split()

    def matches(entry: Entry) -> bool:
        said = fold(f"{entry.id} {entry.provider} {entry.name} {entry.place} {entry.country}")
        return not entry.replaced_by and all(word in said for word in words)

    return sorted(filter(matches, _entries()), key=lambda entry: (entry.status not in ("", "active"), entry.provider))


def find_entry(feed_id: str) -> Entry:
    """The feed of this id, or the one that took its place."""
    entries = {entry.id: entry for entry in _entries()}
    seen: set[str] = set()
    if feed_id not in entries:
        raise FeedError(f"{feed_id} is no file, folder or timetable in the catalogue. Search with: planner feeds TEXT")
    while entries[feed_id].replaced_by in entries.keys() - seen:
        seen.add(feed_id)
        feed_id = entries[feed_id].replaced_by
    return entries[feed_id]


def _entries() -> list[Entry]:
    address = Address(os.environ.get("PLANNER_CATALOGUE") or CATALOGUE)
    with held_copy(address.url) as copy:
        try:
            if not copy.exists or copy.age > _FRESH:
                copy.refresh(address)
            entries = _read(copy.path, address)
        except PlannerError as error:
            copy.fall_back(error)
            entries = _read(copy.path, address)
        copy.accept()
    return entries


def _read(path: Path, address: Address) -> list[Entry]:
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            entries = [_entry(row) for row in csv.DictReader(file, restval="") if row["data_type"] == "gtfs"]
    except (csv.Error, KeyError):
        entries = []
    if not entries:
        raise FeedError(f"{address} is not a catalogue of feeds.")
    return entries


def _entry(row: dict[str, str]) -> Entry:
    redirect = row.get("redirect.id", "").split("|")[0].strip()
    return Entry(
        id=row["id"],
        provider=row.get("provider", ""),
        name=row.get("name", ""),
        country=row.get("location.country_code", ""),
        place=", ".join(filter(None, (row.get(f"location.{part}") for part in ("municipality", "subdivision_name")))),
        status=row.get("status", ""),
        replaced_by=f"mdb-{redirect}" if redirect.isdigit() else redirect,
        url=row.get("urls.direct_download", ""),
        mirror=row.get("urls.latest", ""),
        needs_key=row.get("urls.authentication_type", "") not in ("", "0", "0.0"),
        licence=row.get("urls.license", ""),
    )
