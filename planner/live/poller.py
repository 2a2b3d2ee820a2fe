"""Live sources, kept applied to a timetable."""

import threading
import time
from functools import cached_property
from typing import Any

from planner.base.terminal import duration_text
from planner.live.alerts import AlertIndex, index_alert
from planner.live.finder import Finder
from planner.live.overlay import overlay
from planner.live.updates import Updates
from planner.sources.realtime import LiveSource, poll_sources
from planner.timetable.directory import Directory
from planner.timetable.tables import Timetable

INTERVAL = 15  # seconds between polls
NEAR_NOW = 3 * 3600  # within which a feed's own live sources are worth a download


class Poller:
    def __init__(self, directory: Directory, sources: list[LiveSource]) -> None:
        self._directory, self.sources, self._lock = directory, sources, threading.Lock()
        self._latest, self._polled = directory.timetable, -float("inf")
        self._applied: tuple[list[Any], Timetable, dict[str, Any]] = [], directory.timetable, {}

    def current(self, instant: int) -> Timetable:
        """Polls if it is time to. Meanwhile other threads go on with what there is, if there is anything."""
        if all(source.implied for source in self.sources) and abs(instant - time.time()) > NEAR_NOW:
            return self._directory.timetable
        if self._is_due() and self._lock.acquire(blocking=not self._latest.live.about):
            try:
                if self._is_due():
                    self.poll()
            finally:
                self._lock.release()
        return self._latest

    def poll(self) -> Timetable:
        poll_sources(self.sources)
        now = time.time()
        usable = [source for source in self.sources if source.message and (source.expires or now) >= now]
        messages = [source.message for source in usable]
        if list(map(id, messages)) != list(map(id, self._applied[0])):
            self._applied = (messages, *self._apply(usable))
        _, timetable, counts = self._applied
        about: dict[str, Any] = {
            "as_of": min((source.as_of for source in usable), default=None),
            "expires": min(filter(None, (source.expires for source in usable)), default=None),
            "errors": [_trouble(source, now) for source in self.sources if source not in usable or source.error],
            "matched": 0,
            "unmatched": {},
        } | counts
        self._latest = timetable._replace(live=timetable.live._replace(about=about))
        self._polled = time.monotonic()
        return self._latest

    def _is_due(self) -> bool:
        return time.monotonic() - self._polled >= INTERVAL

    def _apply(self, sources: list[LiveSource]) -> tuple[Timetable, dict[str, Any]]:
        updates, alerts = Updates(self._finder), AlertIndex()
        for source in sources:
            prefix, as_of = self._prefix(source), source.as_of
            for entity in source.message.entity:
                if prefix is None:
                    updates.unmatched[f"fits no one feed best: write FEED={source}"] += 1
                elif entity.HasField("trip_update"):
                    updates.add(entity.trip_update, prefix, as_of)
                elif entity.HasField("alert"):
                    index_alert(alerts, entity.alert, prefix)
        timetable = overlay(self._directory.timetable, updates)
        counts = {"matched": updates.matched, "unmatched": dict(updates.unmatched)}
        return timetable._replace(live=timetable.live._replace(alerts=alerts)), counts

    def _prefix(self, source: LiveSource) -> str | None:
        """Among several feeds, a source belongs to the one that knows most of its ids."""
        prefixes = self._directory.full_ids("")
        if not prefixes or source.feed:
            return f"{source.feed}:" if prefixes else ""
        entities, finder = source.message.entity, self._finder
        selectors = [each for entity in entities for each in entity.alert.informed_entity]
        trips = [*(entity.trip_update.trip for entity in entities), *(each.trip for each in selectors)]
        named = [
            (finder.trips, {trip.trip_id for trip in trips}),
            (finder.lines, {each.route_id for each in (*trips, *selectors)}),
            (self._directory.stop_index, {each.stop_id for each in selectors}),
            (self._directory.timetable.agencies.id.all(), {each.agency_id for each in selectors}),
        ]
        scores = {
            prefix: sum(f"{prefix}{each}" in known for known, ids in named for each in ids) for prefix in prefixes
        }
        best, second, *_ = sorted(prefixes, key=scores.__getitem__, reverse=True)
        return best if scores[best] > scores[second] else None

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self._directory)


def _trouble(source: LiveSource, now: float) -> str:
    return source.error or f"The data of {source} is {duration_text(now - source.as_of)} old, and is not used."
