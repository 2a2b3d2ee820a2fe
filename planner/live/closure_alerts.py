"""The closures that NO_SERVICE alerts state."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from planner.base.days import DAY_SECONDS
from planner.live.alerts import direction_of, impact_periods
from planner.live.closures import Closure
from planner.live.finder import Finder, parse_day, parse_start
from planner.live.runs import Sender
from planner.live.tally import Tally, Unmatched, counting
from planner.timetable.tables import Timetable


def read_closures(
    finder: Finder, timetable: Timetable, alerts: Iterable[tuple[Any, Sender]], tally: Tally
) -> list[Closure]:
    """`timetable` has the live trips, which can be closed too."""
    live_trips = defaultdict(list)
    for trip in range(len(finder.timetable.trips.id), len(timetable.trips.id)):
        live_trips[timetable.trips.id[trip]].append(trip)
    closures = []
    for alert, sender in alerts:
        if alert.effect != alert.NO_SERVICE:
            continue
        periods = impact_periods(alert)
        for selector in alert.informed_entity:
            with counting(tally.not_applied):
                closures.append(_closure(finder, live_trips, selector, sender, periods))
    return closures


def _closure(
    finder: Finder, live_trips: dict[str, list[int]], selector: Any, sender: Sender, periods: list[tuple[int, int]]
) -> Closure:
    trip = selector.trip
    if not (selector.stop_id or selector.route_id or trip.route_id or trip.trip_id):
        raise Unmatched("closure_too_wide")
    stop = trips = None
    if selector.stop_id and (stop := finder.directory.stop_index.get(sender.full_id(selector.stop_id))) is None:
        raise Unmatched("closure_of_unknown")
    if trip.trip_id:
        trip_id = sender.full_id(trip.trip_id)
        trips = live_trips.get(trip_id, []) + ([finder.trips[trip_id]] if trip_id in finder.trips else [])
    lines = _lines(finder, selector, sender)
    if trips == [] or lines == []:
        raise Unmatched("closure_of_unknown")
    return Closure(
        periods=periods or [(int(sender.as_of), int(sender.confirmed) + DAY_SECONDS)],
        is_dated=bool(periods),
        stop=stop,
        lines=lines,
        trips=trips,
        day=parse_day(trip.start_date),
        start=parse_start(trip.start_time),
        direction=direction_of(selector),
    )


def _lines(finder: Finder, selector: Any, sender: Sender) -> list[int] | None:
    if route_id := selector.route_id or selector.trip.route_id:
        line = finder.lines.get(sender.full_id(route_id))
        return [] if line is None else [line]
    if not (selector.agency_id or selector.HasField("route_type")):
        return None
    lines, agency_ids = finder.timetable.lines, np.array(finder.timetable.agencies.id.all())
    fits = np.ones(len(lines.id), bool)
    if selector.agency_id:  # the one agency of a feed need have no id
        fits &= np.isin(agency_ids, ["", sender.prefix, sender.full_id(selector.agency_id)])[lines.agency]
    if selector.HasField("route_type"):
        fits &= lines.route_type == selector.route_type
    return np.flatnonzero(fits).tolist()
