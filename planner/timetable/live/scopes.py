"""What an alert is about: its selectors, read as the timetable's stops, lines and trips."""

from collections import Counter, defaultdict
from typing import Any, Literal, NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.timetable.live.finder import RunFinder, parse_day, parse_start
from planner.timetable.live.runs import Sender, Unmatched, counting
from planner.timetable.runs import trip_calls
from planner.timetable.tables import Timetable

Service = Literal["run", "line", "mode", "agency"]
_NARROWEST_FIRST = ("run", "line", "mode", "agency")


class Scope(NamedTuple):
    """The calls that match all these fields, where None matches anything. It is plain JSON, for workers to share."""

    service: Service | None  # the kind that the alert names; None for a stop alone
    stop: int | None  # a stop or a station
    lines: list[int] | None
    trips: list[int] | None
    day: int | None
    start: int | None
    direction: int | None

    @property
    def is_unknown(self) -> bool:
        return self.stop == NONE or self.lines == []

    def platforms(self, timetable: Timetable) -> np.ndarray:
        assert self.stop is not None
        return timetable.stops.platforms[self.stop]

    def calls_at(self, timetable: Timetable, platforms: np.ndarray) -> bool:
        """Whether any of its trips, or else of its lines, calls at any of these platforms."""
        if self.trips is not None:
            return any(np.isin(trip_calls(timetable, trip)["stop"], platforms).any() for trip in self.trips)
        return not lines_serving(timetable, platforms).isdisjoint(self.lines or ())


def lines_serving(timetable: Timetable, platforms: np.ndarray) -> set[int]:
    """The lines that serve any of these platforms, by timetable or on demand."""
    return {*timetable.stops.lines.joined(platforms).tolist(), *timetable.on_demand.lines_at(platforms.tolist())}


def _read_together(timetable: Timetable, named: list[Scope]) -> list[Scope]:
    """The scopes that the selectors of one closure mean.

    In GTFS-Realtime each selector stands alone. But producers such as HSL list a closed stop and the lines that call
    there side by side, or a closed line and its agency. Read alone, the wider selector would close far too much.
    """
    stops = [each for each in named if each.service is None]
    found = [each for each in named if each.service is not None and each.stop is not None]
    narrowed_stops = set()
    for service in (each for each in named if each.stop is None):
        if service.is_unknown or _has_narrower(service, named):
            continue
        # The service may well call at a stop that the feed lacks.
        its_stops = [
            each.stop for each in stops if each.is_unknown or service.calls_at(timetable, each.platforms(timetable))
        ]
        found += [service._replace(stop=stop) for stop in its_stops] or [service]
        narrowed_stops.update(its_stops)
    found += [each for each in stops if each.stop not in narrowed_stops]
    return found


def _has_narrower(wide: Scope, named: list[Scope]) -> bool:
    """Whether the alert also names a part of this line, mode or agency. A service unknown to the feed may be one."""
    if wide.service == "run":
        return False
    narrower_kinds = _NARROWEST_FIRST[: _NARROWEST_FIRST.index(wide.service)]
    lines = set(wide.lines or ())
    return any(
        (each.service in narrower_kinds or each.stop is not None) and (not each.lines or lines.intersection(each.lines))
        for each in named
        if each.service is not None
    )


class ScopeReader:
    """Reads the selectors of alerts. `timetable` includes the live trips, which an alert can name too."""

    def __init__(self, finder: RunFinder, timetable: Timetable) -> None:
        self._finder, self._timetable = finder, timetable
        self._live_trips = defaultdict(list)
        for trip in range(len(finder.timetable.trips.id), len(timetable.trips.id)):
            self._live_trips[timetable.trips.id[trip]].append(trip)

    def of_alert(self, alert: Any, sender: Sender, left_out: Counter[str]) -> list[Scope]:
        """What the alert is about. Selectors that are unreadable or unknown to the feed are counted in `left_out`."""
        named = []
        for selector in alert.informed_entity:
            with counting(left_out):
                named.append(self._read(selector, sender))
        left_out.update("closure_of_unknown" for each in named if each.is_unknown)
        if alert.effect == alert.NO_SERVICE:
            named = _read_together(self._timetable, named)
        return [each for each in named if not each.is_unknown]

    def _read(self, selector: Any, sender: Sender) -> Scope:
        """One selector by itself. An unknown stop becomes NONE, and an unknown service gets no lines."""
        service = _kind_of_service(selector)
        if service is None and not selector.stop_id:
            raise Unmatched("closure_of_nothing")
        stop = trips = lines = None
        if selector.stop_id:
            stop = self._finder.directory.stop_index.get(sender.full_id(selector.stop_id), NONE)
        if selector.trip.trip_id:
            trips = self._trips(sender.full_id(selector.trip.trip_id))
            lines = np.unique(self._timetable.trips.line[trips]).tolist()
        elif service is not None:
            lines = self._lines(selector, sender)
        return Scope(
            service=service,
            stop=stop,
            lines=lines,
            trips=trips,
            day=parse_day(selector.trip.start_date),
            start=parse_start(selector.trip.start_time),
            direction=direction_of(selector),
        )

    def _trips(self, trip_id: str) -> list[int]:
        timetabled = [self._finder.trips[trip_id]] if trip_id in self._finder.trips else []
        return self._live_trips.get(trip_id, []) + timetabled

    def _lines(self, selector: Any, sender: Sender) -> list[int]:
        if route_id := selector.route_id or selector.trip.route_id:
            line = self._finder.lines.get(sender.full_id(route_id))
            return [] if line is None else [line]
        lines = self._timetable.lines
        fits = np.char.startswith(lines.id.all(), sender.prefix)
        if selector.agency_id:  # the one agency of a feed need have no id
            agency_ids = ["", sender.prefix, sender.full_id(selector.agency_id)]
            fits &= np.isin(self._timetable.agencies.id.all(), agency_ids)[lines.agency]
        if selector.HasField("route_type"):
            fits &= lines.route_type == selector.route_type
        return np.flatnonzero(fits).tolist()


def _kind_of_service(selector: Any) -> Service | None:
    trip = selector.trip
    if trip.trip_id:
        return "run"
    if selector.route_id or trip.route_id:
        return "run" if trip.start_time else "line"
    if selector.HasField("route_type"):
        return "mode"
    return "agency" if selector.agency_id else None


def direction_of(selector: Any) -> int | None:
    """The direction that a selector names, or else the direction of its trip."""
    return next((part.direction_id for part in (selector, selector.trip) if part.HasField("direction_id")), None)
