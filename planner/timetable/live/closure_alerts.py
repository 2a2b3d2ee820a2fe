"""The closures that NO_SERVICE alerts state."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from planner.base.arrays import NONE
from planner.base.days import DAY_SECONDS
from planner.timetable.live.alerts import AlertFields, alert_fields, direction_of, impact_periods
from planner.timetable.live.closures import Closure, Service, closed_stops
from planner.timetable.live.finder import Finder, parse_day, parse_start
from planner.timetable.live.runs import Sender
from planner.timetable.live.tally import Tally, Unmatched, counting
from planner.timetable.runs import trip_calls
from planner.timetable.tables import Timetable

_NARROWEST_FIRST = ("run", "line", "mode", "agency")


def read_closures(
    finder: Finder, timetable: Timetable, alerts: Iterable[tuple[Any, Sender]], tally: Tally
) -> list[Closure]:
    """`timetable` has the live trips, which can be closed too."""
    selectors, closures = _Selectors(finder, timetable), []
    for alert, sender in alerts:
        if alert.effect != alert.NO_SERVICE:
            continue
        named, fields, periods = [], alert_fields(alert, sender), impact_periods(alert)
        for selector in alert.informed_entity:
            with counting(tally.not_applied):
                named.append(selectors.read(selector, sender, fields, periods))
        tally.not_applied.update("closure_of_unknown" for each in named if _is_unknown(each))
        for closure in _read_together(timetable, named):
            if sender.is_hsl and closure.service == "line" and closure.stop is None:
                # HSL names the whole line when only a part of it is closed, and cancels the runs by trip updates.
                tally.not_applied["closure_of_hsl_line"] += 1
            else:
                closures.append(closure)
    return closures


def _read_together(timetable: Timetable, named: list[Closure]) -> list[Closure]:
    """The closures that the selectors of one alert mean.

    In GTFS-Realtime each selector stands alone. But producers such as HSL list a closed stop and the lines that call
    there side by side, or a closed line and its agency. Read alone, the wider selector would close far too much.
    """
    stops = [each for each in named if each.service is None]
    found = [each for each in named if each.service is not None and each.stop is not None]
    narrowed_stops = set()
    for service in (each for each in named if each.stop is None):
        if _is_unknown(service) or _has_narrower(service, named):
            continue
        # The service may well call at a stop that the feed lacks.
        its_stops = [each.stop for each in stops if _is_unknown(each) or _calls_at(timetable, service, each)]
        found += [service._replace(stop=stop) for stop in its_stops] or [service]
        narrowed_stops.update(its_stops)
    found += [each for each in stops if each.stop not in narrowed_stops]
    return [each for each in found if not _is_unknown(each)]


def _has_narrower(wide: Closure, named: list[Closure]) -> bool:
    """Whether the alert also names a part of this line, mode or agency. What the feed lacks may be such a part."""
    if wide.names_runs:
        return False
    narrower_kinds = _NARROWEST_FIRST[: _NARROWEST_FIRST.index(wide.service)]
    lines = set(wide.lines or ())
    return any(
        (each.service in narrower_kinds or each.stop is not None) and (not each.lines or lines.intersection(each.lines))
        for each in named
        if each.service is not None
    )


def _calls_at(timetable: Timetable, service: Closure, stop: Closure) -> bool:
    platforms = closed_stops(timetable, stop)
    if service.trips is not None:
        return any(np.isin(trip_calls(timetable, trip)["stop"], platforms).any() for trip in service.trips)
    return not timetable.stops.lines_at(platforms).isdisjoint(service.lines or ())


def _is_unknown(closure: Closure) -> bool:
    return closure.stop == NONE or closure.lines == []


class _Selectors:
    """Reads each selector by itself. A stop that the feed lacks becomes NONE, and such a service has no lines."""

    def __init__(self, finder: Finder, timetable: Timetable) -> None:
        self._finder, self._timetable = finder, timetable
        self._live_trips = defaultdict(list)
        for trip in range(len(finder.timetable.trips.id), len(timetable.trips.id)):
            self._live_trips[timetable.trips.id[trip]].append(trip)

    def read(self, selector: Any, sender: Sender, alert: AlertFields, periods: list[tuple[int, int]]) -> Closure:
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
        return Closure(
            periods=periods or [(int(sender.as_of), int(sender.confirmed) + DAY_SECONDS)],
            is_dated=bool(periods),
            service=service,
            stop=stop,
            lines=lines,
            trips=trips,
            day=parse_day(selector.trip.start_date),
            start=parse_start(selector.trip.start_time),
            direction=direction_of(selector),
            alert=alert,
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
