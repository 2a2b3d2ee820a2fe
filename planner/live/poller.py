"""Live sources, kept applied to a timetable."""

import threading
import time
from functools import cached_property
from typing import Any

from planner.base.terminal import duration_text
from planner.live.applying import apply_messages
from planner.live.finder import Finder
from planner.live.runs import Sender
from planner.live.tally import Tally
from planner.live.unserved import Unserved
from planner.sources.realtime import LiveSource, poll_sources
from planner.timetable.directory import Directory
from planner.timetable.tables import Timetable

INTERVAL = 15  # seconds between polls
NEAR_NOW = 3 * 3600  # within which a feed's own live sources are worth a download


class Poller:
    def __init__(self, directory: Directory, sources: list[LiveSource]) -> None:
        self._directory, self.sources, self._lock = directory, sources, threading.Lock()
        self._latest, self._polled = directory.timetable, -float("inf")
        self._applied: tuple[list[Any], Timetable, Tally] = [], directory.timetable, Tally()
        self._unserved = Unserved(directory)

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
        usable = [source for source in self.sources if source.message and source.is_fresh(now)]
        messages = [source.message for source in usable]
        if list(map(id, messages)) != list(map(id, self._applied[0])):
            self._applied = (messages, *self._apply(usable))
        _, timetable, tally = self._applied
        about: dict[str, Any] = {
            "as_of": min((source.as_of for source in usable), default=None),
            "expires": min(filter(None, (source.expires for source in usable)), default=None),
            "errors": [_trouble(source, now) for source in self.sources if source not in usable or source.error],
        } | tally.to_dict()
        self._latest = timetable._replace(live=timetable.live._replace(about=about))
        self._polled = time.monotonic()
        return self._latest

    def _is_due(self) -> bool:
        return time.monotonic() - self._polled >= INTERVAL

    def _apply(self, sources: list[LiveSource]) -> tuple[Timetable, Tally]:
        messages, tally = [], Tally()
        for source in sources:
            if (prefix := self._prefix(source)) is not None:
                messages.append((source.message, Sender(prefix, source.as_of)))
            elif source.message.entity:
                tally.unmatched["no_one_feed"] += len(source.message.entity)
        return apply_messages(self._finder, self._unserved, messages, tally), tally

    def _prefix(self, source: LiveSource) -> str | None:
        """Among several feeds, a source belongs to the one that knows most of its ids."""
        prefixes = self._directory.full_ids("")
        if not prefixes or source.feed:
            return f"{source.feed}:" if prefixes else ""
        entities, finder = source.message.entity, self._finder
        selectors = [each for entity in entities for each in entity.alert.informed_entity]
        parts = (part for entity in entities for part in (entity.trip_update, entity.vehicle))
        trips = [each.trip for each in (*parts, *selectors)]
        detoured = [each for entity in entities for each in entity.trip_modifications.selected_trips]
        named = [
            (finder.trips, {trip.trip_id or trip.modified_trip.affected_trip_id for trip in trips}),
            (finder.trips, {trip_id for each in detoured for trip_id in each.trip_ids}),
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
    if source.error:
        return source.error
    if source.as_of > now:
        return f"The data of {source} is dated {duration_text(source.as_of - now)} ahead, and is not used."
    return f"The data of {source} is {duration_text(now - source.as_of)} old, and is not used."
