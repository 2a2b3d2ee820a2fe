"""Requests that work on the feed being served."""

import math
from copy import copy
from typing import Annotated, Any, NamedTuple

from msgspec import field

from planner import Planner
from planner.base.declared import Declared, about
from planner.places.ends import End
from planner.results.board import Departure
from planner.web.endpoints import Endpoint
from planner.web.motis.objects import Translator

_TRIED = 12  # how many of the busiest places are candidates
_IDEAL_DURATION = 25 * 60  # seconds: the example journey is the one nearest to this duration
_NEARBY = 0.01  # degrees


class ExampleJourney(Declared, kw_only=True):
    """Parameters for /api/route."""

    origin: Annotated[str, about("The id of the place with the most lines.")] = field(name="from")
    destination: Annotated[str, about("The id of a place that can be reached from there.")] = field(name="to")
    depart: Annotated[str, about("A local time on the day with service that is nearest to today.")]


class _Scene(NamedTuple):
    origin: End
    destination: End
    depart: str
    departure: Departure | None  # from the origin


def example_journey(served: Planner) -> ExampleJourney:
    scene = _scene(served)
    return ExampleJourney(origin=scene.origin.id, destination=scene.destination.id, depart=scene.depart)


class Examples:
    """Example values for each endpoint's parameters, chosen to give an interesting answer on this feed."""

    def __init__(self, served: Planner) -> None:
        origin, destination, depart, departure = _scene(served)
        translator, (lat, lon) = Translator(served), origin.position or (0.0, 0.0)
        run = departure.run if departure else None
        self._by_name = {
            "from": origin.id,
            "to": destination.id,
            "stop": origin.id,
            "q": origin.place.name,
            "depart": depart,
            "fromPlace": translator.tagged(origin.id),
            "toPlace": translator.tagged(destination.id),
            "stopId": translator.tagged(origin.id),
            "one": translator.tagged(origin.id),
            "text": origin.place.name,
            "place": f"{lat},{lon}",
            "min": f"{lat - _NEARBY:.5f},{lon - _NEARBY:.5f}",
            "max": f"{lat + _NEARBY:.5f},{lon + _NEARBY:.5f}",
            "time": depart,
            "tripId": translator.run(departure, cancelled=False).trip_id if departure else None,
        }
        next_door = {"to": f"{lat + _NEARBY / 10:.5f},{lon:.5f}"}  # a far place may be off the street map
        self._by_path: dict[str, dict[str, Any]] = {
            "/api/trip": {"id": run.trip_id, "date": str(run.service_date), "start": run.start} if run else {},
            "/api/walk": next_door,
            "/api/cycle": next_door,
            "/api/drive": next_door,
            "/api/v6/one-to-all": {"maxTravelTime": 20},
            "/api/v6/stoptimes": {"n": 5},
            "/api/solve/romania": {"from": "Arad", "to": "Bucharest"},
            "/api/solve/graph": {"graph": "source,target,weight\nA,B,2\nB,C,2\nA,C,5", "from": "A", "to": "C"},
            "/api/solve/maze": {"maze": "S.#..\n..5.#\n#...G", "from": None, "to": None},
            "/api/solve/puzzle": {"tiles": "413726058"},
            "/api/solve/sudoku": {"digits": "1..4.4..2..3.3.1"},
        }

    def of(self, endpoint: Endpoint) -> dict[str, Any]:
        values = self._by_name | self._by_path.get(endpoint.path, {})
        return {name: values[name] for name in endpoint.options if values.get(name) is not None}


def _scene(served: Planner) -> _Scene:
    """Choose a journey for the examples: from the busiest place to another busy place, with a change if possible."""
    city = copy(served)
    city.time_limit = math.inf  # the time limit is meant for clients' own searches
    calendar, gazetteer = city.timetable.calendar, city.gazetteer
    origin, *others = gazetteer.busiest(_TRIED) or [gazetteer.resolve(city.timetable.stops.id[0])]
    depart = f"{calendar.nearest_service(calendar.today()) or calendar.today()}T08:00"
    departure = next(iter(city.departures(origin.id, depart=depart, count=1).departures), None)
    if departure and departure.run:  # this run's last stop is reachable even if no busy place is
        calls = city.trip(*departure.run).stops or []
        others += [gazetteer.resolve(call.stop_id) for call in calls if call.arrival > departure.departure][-1:]

    def fitness(end: End) -> tuple[int, int]:
        for journey in city.route(origin.id, end.id, depart=depart, within=24).journeys:
            rides = sum(1 for leg in journey.legs if leg.line)
            return min(rides, 2), -abs(journey.duration - _IDEAL_DURATION)
        return -1, 0

    return _Scene(origin, max(others, key=fitness, default=origin), depart, departure)
