"""The Mobility Database's catalogue of public feeds."""

import csv
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from planner.base.errors import FeedError
from planner.base.spelling import fold
from planner.base.terminal import log
from planner.feeds.downloads import CATALOGUE_POLICY, Download, refreshed, use_best_copies
from planner.feeds.urls import Url

CATALOGUE = "https://files.mobilitydatabase.org/feeds_v2.csv"


@dataclass(frozen=True)
class CatalogueEntry:
    id: str
    provider: str
    name: str
    country: str
    place: str
    status: str
    replaced_by: str  # ids, with | between them
    url: str
    mirror: str
    needs_key: bool
    licence: str

    @property
    def successors(self) -> list[str]:
        return self.replaced_by.split("|") if self.replaced_by else []

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def search_catalogue(text: str) -> list[CatalogueEntry]:
    """The feeds that match every word of the text, with the active feeds first."""
    words = fold(text).split()

    def matches(entry: CatalogueEntry) -> bool:
        description = fold(f"{entry.id} {entry.provider} {entry.name} {entry.place} {entry.country}")
        return not entry.replaced_by and all(word in description for word in words)

    return sorted(filter(matches, _entries()), key=lambda entry: (entry.status not in ("", "active"), entry.provider))


def find_entry(feed_id: str) -> CatalogueEntry:
    """The feed with this id, or the feed that has replaced it."""
    entries = {entry.id: entry for entry in _entries()}
    seen: set[str] = set()
    if feed_id not in entries:
        raise FeedError(f"{feed_id} is no file, folder or timetable in the catalogue. Search with: planner feeds TEXT")
    entry = entries[feed_id]
    while entry.id not in seen:
        seen.add(entry.id)
        if len(entry.successors) > 1:
            choices = ", ".join(_described(each, entries) for each in entry.successors)
            raise FeedError(
                f"{feed_id} was replaced by several feeds. Give one or more of: {choices}.", candidates=entry.successors
            )
        entry = entries.get(entry.replaced_by, entry)
    return entry


def _described(feed_id: str, entries: dict[str, CatalogueEntry]) -> str:
    if entry := entries.get(feed_id):
        return f"{feed_id} ({' - '.join(filter(None, (entry.provider, entry.name)))})"
    return feed_id


def _entries() -> list[CatalogueEntry]:
    url = Url(os.environ.get("PLANNER_CATALOGUE") or CATALOGUE)
    download = Download(CATALOGUE_POLICY, url)
    with refreshed([download]):
        entries = use_best_copies([download], lambda: _read(download.copy.path, url))
    if note := download.note():
        log.warning(note)
    return entries


def _read(path: Path, url: Url) -> list[CatalogueEntry]:
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            entries = [_entry(row) for row in csv.DictReader(file, restval="") if row["data_type"] == "gtfs"]
    except (csv.Error, KeyError):
        entries = []
    if not entries:
        raise FeedError(f"{url} is not a catalogue of feeds.")
    return entries


def _entry(row: dict[str, str]) -> CatalogueEntry:
    redirects = row.get("redirect.id", "").replace("|", " ").split()
    successors = dict.fromkeys(f"mdb-{each}" if each.isdigit() else each for each in redirects)
    return CatalogueEntry(
        id=row["id"],
        provider=row.get("provider", ""),
        name=row.get("name", ""),
        country=row.get("location.country_code", ""),
        place=", ".join(filter(None, (row.get(f"location.{part}") for part in ("municipality", "subdivision_name")))),
        status=row.get("status", ""),
        replaced_by="|".join(successors),
        url=row.get("urls.direct_download", ""),
        mirror=row.get("urls.latest", ""),
        needs_key=row.get("urls.authentication_type", "") not in ("", "0", "0.0"),
        licence=row.get("urls.license", ""),
    )
