"""Polls live sources, and applies their messages to a timetable."""

import operator
import threading
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import read_only
from planner.base.messages import duration_text
from planner.feeds.realtime import LiveSource, poll_sources
from planner.timetable.directory import Directory
from planner.timetable.live.added import Detours
from planner.timetable.live.alerts import index_alerts
from planner.timetable.live.bounds import LiveOnlyStops
from planner.timetable.live.closed import with_closures
from planner.timetable.live.closures import read_closures
from planner.timetable.live.finder import RunFinder, prefix_of
from planner.timetable.live.overlay import overlay
from planner.timetable.live.runs import Sender, Tally
from planner.timetable.live.scopes import ScopeReader
from planner.timetable.live.updates import Updates, read_vehicles
from planner.timetable.store import leaves
from planner.timetable.tables import Timetable

INTERVAL = 15  # seconds between polls
NEAR_NOW = 3 * 3600  # sources that a feed only implies are polled just for questions this many seconds from now
_RENEWAL = 3600  # seconds after which the same messages are applied again, since some closures count from now


class _Applied(NamedTuple):
    messages: list[Any]
    time: float
    timetable: Timetable
    tally: Tally

    def holds_for(self, messages: list[Any], now: float) -> bool:
        """Whether this result can be reused.

        A source keeps its message object until it has a new one, so `is` will do.
        """
        are_same = len(messages) == len(self.messages) and all(map(operator.is_, messages, self.messages))
        return are_same and (not messages or now - self.time < _RENEWAL)


class Poller:
    def __init__(self, directory: Directory, sources: list[LiveSource]) -> None:
        self._directory, self.sources, self._lock = directory, sources, threading.Lock()
        self._latest, self._polled = directory.timetable, -float("inf")
        self._applied = _Applied([], 0, directory.timetable, Tally())
        self._live_only_stops = LiveOnlyStops(directory)

    def current(self, instant: int) -> Timetable:
        """The timetable with live data for a question about this instant, after a poll if one is due.

        While one thread polls, the others use the previous result. They wait only for the very first poll.
        """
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
        if not self._applied.holds_for([source.message for source in usable], now):
            self._applied = self._apply(usable, now)
        timetable, tally = self._applied.timetable, self._applied.tally
        about: dict[str, Any] = {
            "as_of": min((source.as_of for source in usable), default=None),
            "expires": min(filter(None, (source.expires for source in usable)), default=None),
            "errors": [_error_text(source, now) for source in self.sources if source not in usable or source.error],
        } | tally.to_dict()
        self._latest = timetable._replace(live=timetable.live._replace(about=about))
        self._polled = time.monotonic()
        return self._latest

    def _is_due(self) -> bool:
        return time.monotonic() - self._polled >= INTERVAL

    def _apply(self, sources: list[LiveSource], now: float) -> _Applied:
        messages, tally = [], Tally()
        for source in sources:
            if (prefix := prefix_of(source, self._finder)) is not None:
                messages.append((source.message, self._sender(source, prefix)))
            elif source.message.entity:
                tally.unmatched["no_one_feed"] += len(source.message.entity)
        timetable = apply_messages(self._finder, self._live_only_stops, messages, tally)
        return _Applied([source.message for source in sources], now, timetable, tally)

    def _sender(self, source: LiveSource, prefix: str) -> Sender:
        feed = next(each for each in self._directory.timetable.about["feeds"] if prefix in ("", f"{each['name']}:"))
        return Sender(prefix, source.as_of, source.confirmed, feed["default_lang"], feed["is_hsl"])

    @cached_property
    def _finder(self) -> RunFinder:
        return RunFinder(self._directory)


def _error_text(source: LiveSource, now: float) -> str:
    if source.error:
        return source.error
    if source.as_of > now:
        return f"The data of {source} is dated {duration_text(source.as_of - now)} ahead, and is not used."
    return f"The data of {source} is {duration_text(now - source.as_of)} old, and is not used."


def apply_messages(
    finder: RunFinder, live_only_stops: LiveOnlyStops, messages: Sequence[tuple[Any, Sender]], tally: Tally
) -> Timetable:
    """The timetable under these messages.

    Each kind of entry builds on those before it: detours, then trip updates, then alerts, then vehicle positions.
    """

    def entries(kind: str) -> list[tuple[Any, Sender]]:
        return [(entry, sender) for message, sender in messages for entry in _entries(message, kind)]

    detours = Detours(finder, tally)
    for entry, sender in entries("trip_modifications"):
        detours.add(entry, sender)
    updates = Updates(finder, detours, tally)
    for message, sender in messages:
        updates.add(_entries(message, "trip_update"), sender)
    updates.finish()
    timetable = overlay(finder, updates, live_only_stops)

    alerts, scopes = entries("alert"), ScopeReader(finder, timetable)
    index = index_alerts(scopes, alerts)
    if closures := read_closures(scopes, alerts, tally):
        timetable = with_closures(timetable, closures)
    vehicles = read_vehicles(finder, updates, entries("vehicle"), tally)
    tally.not_applied.update(["new_stop"] * len(entries("stop")) + ["new_shape"] * len(entries("shape")))
    for _, value in leaves(timetable):
        if isinstance(value, np.ndarray):
            read_only(value)
    return timetable._replace(live=timetable.live._replace(alerts=index, vehicles=vehicles))


def _entries(message: Any, kind: str) -> list[Any]:
    return [getattr(entity, kind) for entity in message.entity if entity.HasField(kind) and not entity.is_deleted]
