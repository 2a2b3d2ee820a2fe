"""Requests that work on the feed being served."""

import math
from copy import copy
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import UNSET, UnsetType, field

from planner import Planner
from planner.base.declared import Declared, about
from planner.feeds.gtfs.codes import ZONE
from planner.options import Options
from planner.places.ends import End
from planner.results.board import Departure
from planner.routing.pages import find_page
from planner.web.endpoints import Endpoint
from planner.web.motis.objects import Translator

_TRIED = 12  # how many of the busiest places are candidates
_TRIED_ZONES = 3
_IDEAL_DURATION = 25 * 60  # seconds: the example journey is the one nearest to this duration
_NEARBY = 0.01  # degrees


class ExampleJourney(Declared, kw_only=True):
    """Parameters for /api/route."""

    origin: Annotated[str, about("The id of the place with the most lines, or else a point.")] = field(name="from")
    destination: Annotated[str, about("The id of a place that can be reached from there.")] = field(name="to")
    depart: Annotated[str, about("A local time on the day with service that is nearest to today.")]
    on_demand: Annotated[bool, about("True, if the feed has only on-demand service.")] | UnsetType = UNSET


class _Scene(NamedTuple):
    origin: End
    destination: End
    depart: str
    departure: Departure | None  # from the origin
    on_demand: bool


def example_journey(served: Planner) -> ExampleJourney:
    scene = _scene(served)
    return ExampleJourney(
        origin=scene.origin.id,
        destination=scene.destination.id,
        depart=scene.depart,
        on_demand=scene.on_demand or UNSET,
    )


class Examples:
    """Example values for each endpoint's parameters, chosen to give an interesting answer on this feed."""

    def __init__(self, served: Planner) -> None:
        origin, destination, depart, departure, on_demand = _scene(served)
        translator, (lat, lon) = Translator(served), origin.position or (0.0, 0.0)
        run = departure.run if departure else None
        self._by_name = {
            "from": origin.id,
            "to": destination.id,
            "stop": origin.id,
            "q": origin.place.name,
            "depart": depart,
            "on_demand": on_demand or None,
            "fromPlace": _for_motis(translator, origin),
            "toPlace": _for_motis(translator, destination),
            "stopId": _for_motis(translator, origin),
            "one": _for_motis(translator, origin),
            "directModes": ["WALK", "FLEX"] if on_demand else None,
            "text": origin.place.name,
            "place": f"{lat},{lon}",
            "min": f"{lat - _NEARBY:.5f},{lon - _NEARBY:.5f}",
            "max": f"{lat + _NEARBY:.5f},{lon + _NEARBY:.5f}",
            "time": depart,
            **dict.fromkeys(("startTime", "endTime"), departure.departure.isoformat() if departure else depart),
            "zoom": 14,
            "tripId": translator.run(departure, cancelled=False).trip_id if departure else None,
        }
        next_door = {"to": f"{lat + _NEARBY / 10:.5f},{lon:.5f}"}  # a far place may be off the street map
        self._by_path: dict[str, dict[str, Any]] = {
            "/api/trip": {"id": run.trip_id, "date": str(run.service_date), "start": run.start} if run else {},
            "/api/lines": {"q": departure.line if departure else None, "stop": None},
            "/api/line": {"id": departure.line_id if departure else served.timetable.lines.id[0]},
            "/api/walk": next_door,
            "/api/cycle": next_door,
            "/api/drive": next_door,
            **{f"/api/v{version}/one-to-all": {"maxTravelTime": 20} for version in (1, 6)},
            **{f"/api/v{version}/stoptimes": {"n": 5} for version in (5, 6)},
            "/api/solve/romania": {"from": "Arad", "to": "Bucharest"},
            "/api/solve/graph": {"graph": "source,target,weight\nA,B,2\nB,C,2\nA,C,5", "from": "A", "to": "C"},
            "/api/solve/maze": {"maze": "S.#..\n..5.#\n#...G", "from": None, "to": None},
            "/api/solve/puzzle": {"tiles": "413726058"},
            "/api/solve/sudoku": {"digits": "1..4.4..2..3.3.1"},
        }

    def of(self, endpoint: Endpoint) -> dict[str, Any]:
        values = self._by_name | self._by_path.get(endpoint.path, {})
        return {name: values[name] for name in endpoint.options if values.get(name) is not None}


def _for_motis(translator: Translator, end: End) -> str:
    return end.id if end.is_point else translator.tagged(end.id)


def _scene(served: Planner) -> _Scene:
    """Choose a journey for the examples: from the busiest place to another busy place, with a change if possible."""
    city = copy(served)
    city.time_limit = math.inf  # the time limit is meant for clients' own searches
    calendar, gazetteer = city.timetable.calendar, city.gazetteer
    on_demand = city.timetable.on_demand.exists and not len(city.timetable.runs)
    places = _places_on_demand(city) if on_demand else gazetteer.busiest(_TRIED)
    origin, *others = places or [gazetteer.resolve(city.timetable.stops.id[0])]
    depart = f"{calendar.nearest_service(calendar.today()) or calendar.today()}T08:00"
    departure = next(iter(city.departures(origin.id, depart=depart, count=1).departures), None)
    if departure and departure.run:  # this run's last stop is reachable even if no busy place is
        calls = city.trip(*departure.run).stops or []
        others += [gazetteer.resolve(call.stop_id) for call in calls if call.arrival > departure.departure][-1:]

    door_to_door = {"on_demand": True, "max_access": 0} if on_demand else {}
    options = Options.parse({"depart": depart, "within": 24, **door_to_door})

    def fitness(end: End) -> tuple[int, int]:
        # `city.route` would go on to search for the reason why there is no journey, which is slow.
        for plan in find_page(city.router(origin.id, end.id, options)).plans:
            return min(len(plan.all_rides), 2), -abs(plan.arrival - plan.departure - _IDEAL_DURATION)
        return -1, 0

    return _Scene(origin, max(others, key=fitness, default=origin), depart, departure, on_demand)


def _places_on_demand(city: Planner) -> list[End]:
    """Points in the first zones, and then stops, on a feed that has no timetabled trips."""
    import shapely  # it is slow to import

    from planner.results.build_on_demand import drawn_outline

    timetable, gazetteer = city.timetable, city.gazetteer
    places = []
    for zone in timetable.on_demand.zones["stop"][:_TRIED_ZONES].tolist():
        outline = shapely.geometry.shape(drawn_outline(gazetteer, [zone]))
        west, south, east, north = outline.bounds
        for left, right in pairwise(np.linspace(west, east, 3)):  # a point in its western half, and one in its eastern
            point = shapely.point_on_surface(shapely.clip_by_rect(outline, left, south, right, north))
            places += [] if point.is_empty else [gazetteer.resolve(f"{point.y:.5f},{point.x:.5f}")]
    stops = [stop for stop in timetable.on_demand.members.tolist() if timetable.stops.kind[stop] != ZONE]
    return [*places, *map(gazetteer.of_stop, stops[:_TRIED])]
