"""Time every feature on each of some feeds, to show which grow with the network and not with the question.

A figure is the median CPU milliseconds of some random questions, and in brackets is the slowest of those and of one
about the busiest place. *First request* is the first that a server's worker gets after it has opened the feed. A
question that passes one of a server's usual limits, such as its three seconds, is shown as "refused".
"""

import argparse
import gc
import math
import resource
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from datetime import date, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from urllib.parse import quote

from measures import PAGE, as_typed, seconds
from serving import until
from synthetic import closed_stops, trip_updates, write_city, write_docks
from timing import PLANNER, figure_text, run

from planner import LimitError, Planner
from planner.feeds.sources import live_sources
from planner.timetable import store
from planner.timetable.tables import Timetable
from planner.web import create_app
from planner.web.motis.objects import Translator

QUESTIONS = 20  # for each feature
SECONDS_EACH = 1.0  # of CPU, after which a slow feature is asked no more questions
_BOX_DEGREES = 0.02  # from the middle of a map's view to its edge
_TILE_ZOOM = 14


class Question(NamedTuple):
    """The values that the features' questions are made of."""

    stop: str
    goal: str
    via: str
    point: str  # beside the stop
    near: str  # a short ride from the point
    begun: str  # the stop's name as it is typed
    half_typed: str
    mistyped: str
    day: str
    time: str
    line: str  # the line, trip and start of a run that leaves the stop
    trip: str
    start: str
    south_west: str  # the corners of a map's view round the stop
    north_east: str
    tile: str
    motis_stop: str
    motis_goal: str
    motis_trip: str


class Feature(NamedTuple):
    """One feature through each interface that has it. `url` and `command` are templates for a `Question`."""

    name: str
    url: str
    call: Callable[[Planner, Question], Any] | None = None
    command: str = ""
    street_mode: str = "walk"  # the feature is left out if the data does not allow this value of `first`


def journey(name: str, street_mode: str = "walk", **options: Any) -> Feature:
    """The page's request, with more options. An option's value may be a template."""
    options = {"from": "{stop}", "to": "{goal}", "depart": "{time}"} | PAGE | options
    given = {option: str(value) for option, value in options.items() if value is not None}

    def call(city: Planner, asked: Question) -> Any:
        values = {option: value.format(**asked._asdict()) for option, value in given.items()}
        return city.route(values.pop("from"), values.pop("to"), **values)

    url = "/api/route?" + "&".join(f"{option}={value}" for option, value in given.items())
    return Feature(name, url, call, street_mode=street_mode)


BOARD = Feature(
    "A board",
    "/api/departures?stop={stop}&depart={time}",
    lambda city, q: city.departures(q.stop, depart=q.time),
    "departures {stop} --depart {time}",
)
FASTEST = Feature(
    "The fastest journey",
    "/api/route?from={stop}&to={goal}&depart={time}",
    lambda city, q: city.route(q.stop, q.goal, depart=q.time),
    "route {stop} {goal} --depart {time} --prefer fastest --count 1",
)
TIMETABLE = Feature(
    "A stop's timetable",
    "/api/timetable?stop={stop}&date={day}",
    lambda city, q: city.stop_timetable(q.stop, q.day),
    "timetable {stop} --date {day}",
)
VEHICLES = Feature(
    "Vehicles in a box",
    "/api/vehicles?area={south_west},{north_east}&estimated=true&time={time}",
    lambda city, q: city.vehicles(area=f"{q.south_west},{q.north_east}", estimated=True, time=q.time),
)
DISRUPTIONS = Feature(
    "A stop's disruptions",
    "/api/alerts?stop={stop}&time={time}",
    lambda city, q: city.alerts(stop=q.stop, time=q.time),
    "alerts --stop {stop} --time {time}",
)
LINE = Feature(
    "A line",
    "/api/line?id={line}&depart={time}",
    lambda city, q: city.line(q.line, depart=q.time),
    "line {line} --depart {time}",
)
FEATURES = [
    BOARD,
    Feature(
        "A board at a point",
        "/api/departures?stop={point}&depart={time}",
        lambda city, q: city.departures(q.point, depart=q.time),
    ),
    Feature("Nearby stops", "/api/stops?q={point}", lambda city, q: city.stops(q.point)),
    Feature("A name, just begun", "/api/stops?q={begun}", lambda city, q: city.stops(q.begun)),
    Feature(
        "A name, half typed",
        "/api/stops?q={half_typed}",
        lambda city, q: city.stops(q.half_typed),
        "stops {half_typed}",
    ),
    Feature("A name, mistyped", "/api/stops?q={mistyped}", lambda city, q: city.stops(q.mistyped)),
    Feature("All lines", "/api/lines", lambda city, q: city.lines(), "lines"),
    Feature("Lines by name", "/api/lines?q=1&count=10", lambda city, q: city.lines("1", count=10)),
    Feature("A stop's lines", "/api/lines?stop={stop}", lambda city, q: city.lines(stop=q.stop)),
    LINE,
    Feature(
        "A run",
        "/api/trip?id={trip}&date={day}&start={start}",
        lambda city, q: city.trip(q.trip, q.day, q.start),
        "trip {trip} --date {day} --start {start}",
    ),
    TIMETABLE,
    Feature(
        "A poster",
        "/api/poster?stop={stop}&date={day}&format=html",
        lambda city, q: city.poster(q.stop, q.day).to_html(),
        "poster {stop} --date {day}",
    ),
    VEHICLES,
    Feature(
        "A line's vehicles",
        "/api/vehicles?line={line}&estimated=true&time={time}",
        lambda city, q: city.vehicles(line=q.line, estimated=True, time=q.time),
        "vehicles --line {line} --estimated --time {time}",
    ),
    Feature(
        "All vehicles",
        "/api/vehicles?estimated=true&time={time}",
        lambda city, q: city.vehicles(estimated=True, time=q.time),
    ),
    DISRUPTIONS,
    Feature("Info", "/api/info", lambda city, q: city.info(), "info"),
    Feature("The map's network", "/api/network"),
    Feature("The map's network in a box", "/api/network?area={south_west},{north_east}"),
    Feature("A tile", "/tiles/any/{tile}", street_mode="bicycle"),  # like a bicycle, it needs a street map
    Feature("The page's HTML", "/"),
    Feature("The page's example", "/api/example"),
    Feature("Health", "/health"),
    Feature("MOTIS geocode", "/api/v1/geocode?text={half_typed}"),
    Feature("MOTIS reverse-geocode", "/api/v1/reverse-geocode?place={point}"),
    Feature("MOTIS stoptimes", "/api/v6/stoptimes?stopId={motis_stop}&n=10&time={time}"),
    Feature("MOTIS trip", "/api/v6/trip?tripId={motis_trip}"),
    Feature("MOTIS map/stops", "/api/v6/map/stops?min={south_west}&max={north_east}"),
    Feature(
        "MOTIS map/trips",
        "/api/v6/map/trips?min={south_west}&max={north_east}&zoom=14&startTime={time}&endTime={time}",
    ),
    Feature("MOTIS one-to-all", "/api/v6/one-to-all?one={motis_stop}&maxTravelTime=30&time={time}"),
    Feature("MOTIS plan", "/api/v6/plan?fromPlace={motis_stop}&toPlace={motis_goal}&time={time}"),
    FASTEST,
    journey("The page's request"),
    journey("The page's request, a short way", **{"from": "{point}", "to": "{near}"}),
    journey("The page's request, arriving by", depart=None, arrive_by="{time}"),
    journey("The page's request, by bus or tram", modes="bus,tram"),
    journey("The page's request, avoiding a line", avoid_lines="{line}"),
    journey("The page's request, with a wheelchair", wheelchair=True),
    journey("The page's request, with a via", via="{via}"),
    journey("The page's request, by bicycle first", "bicycle", first="bicycle"),
    journey("The page's request, by a shared bicycle first", "shared", first="shared"),
    journey("The page's request, by car first", "drop_off", first="drop_off"),
    journey("The day's first journey", depart=None, first_on="{day}", count=1),
    journey("The day's last journey", depart=None, last_on="{day}", count=1),
    journey("No journey, with its reason", modes="funicular"),
    Feature("A walk", "/api/walk?from={point}&to={near}", lambda city, q: city.walk(q.point, q.near)),
    Feature("A cycle", "/api/cycle?from={point}&to={near}", lambda city, q: city.cycle(q.point, q.near), "", "bicycle"),
    Feature(
        "Reach in 30 minutes",
        "/api/reach?from={stop}&depart={time}",
        lambda city, q: city.reach(q.stop, depart=q.time).listed(),
        "reach {stop} --depart {time}",
    ),
    Feature(
        "An isochrone of 30 minutes",
        "/api/reach?from={stop}&depart={time}&format=geojson",
        lambda city, q: city.reach(q.stop, depart=q.time).to_geojson(),
    ),
]
WITH_LIVE_DATA = [BOARD, TIMETABLE, LINE, VEHICLES, DISRUPTIONS, FASTEST]


class Row(NamedTuple):
    work: str
    way: str
    milliseconds: Sequence[float]


def usual_wednesday(city: Planner) -> date:
    service = city.info().service
    assert service.first_usual_date and service.last_usual_date, "The feed has no service."
    wednesday = service.first_usual_date + timedelta((2 - service.first_usual_date.weekday()) % 7)
    return min(wednesday, service.last_usual_date)


def questions(city: Planner) -> Iterator[Question]:
    """Questions in the daytime of a usual weekday: about the busiest place, and then about random stops."""
    random, day, translator = Random(1), usual_wednesday(city), Translator(city)
    stops = [city.timetable.stops.id[stop] for stop in city.gazetteer.served.stop.tolist()]
    for stop in [city.gazetteer.busiest(1)[0].id, *random.choices(stops, k=100 * QUESTIONS)]:
        when = f"{day}T{random.randrange(7, 19):02}:{random.randrange(60):02}"
        board, goal = city.departures(stop, depart=when, within=4, count=1), random.choice(stops)
        lat, lon, departure = board.stop.lat, board.stop.lon, next(iter(board.departures), None)
        if lat is None or lon is None or departure is None or departure.run is None:
            continue
        if departure.run.service_date != day:
            continue
        begun, half_typed, mistyped, _ = as_typed(board.stop.name.ljust(2))
        yield Question(
            stop=stop,
            goal=goal,
            via=random.choice(stops),
            point=f"{lat + 0.0005:.5f},{lon:.5f}",
            near=f"{lat + 0.01:.5f},{lon + 0.01:.5f}",
            begun=begun,
            half_typed=half_typed,
            mistyped=mistyped,
            day=str(day),
            time=when,
            line=str(departure.line_id),
            trip=departure.run.trip_id,
            start=departure.run.start,
            south_west=f"{lat - _BOX_DEGREES:.5f},{lon - _BOX_DEGREES:.5f}",
            north_east=f"{lat + _BOX_DEGREES:.5f},{lon + _BOX_DEGREES:.5f}",
            tile=tile_at(lat, lon),
            motis_stop=translator.tagged(stop),
            motis_goal=translator.tagged(goal),
            motis_trip=translator.trip_id(departure.run),
        )


def tile_at(lat: float, lon: float) -> str:
    """The z/x/y of a tile in the Web Mercator projection."""
    x, y = (lon + 180) / 360, (1 - math.asinh(math.tan(math.radians(lat))) / math.pi) / 2
    return f"{_TILE_ZOOM}/{int(x * 2**_TILE_ZOOM)}/{int(y * 2**_TILE_ZOOM)}"


def cpu_ms(action: Callable[[], Any]) -> float:
    """The milliseconds of CPU that the action takes, or infinity if it passes a limit."""
    try:
        return seconds(action, time.process_time) * 1000
    except LimitError:
        return math.inf


def times_of(ask: Callable[[Question], Any], asked: Sequence[Question]) -> list[float]:
    """The milliseconds of the first question, and of as many of the others as there is time for."""
    times: list[float] = []
    for question in asked:
        times.append(cpu_ms(partial(ask, question)))
        if sum(times[1:]) > SECONDS_EACH * 1000:
            break
    return times


def command_ms(*arguments: Any, **environment: str) -> float:
    def children_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    return seconds(partial(run, *PLANNER, *arguments, statuses=(0, 1), **environment), children_seconds) * 1000


def new_worker(city: Planner) -> Any:
    """An HTTP client of a worker that has just opened the planner's timetable, and so remembers nothing about it."""
    fresh = Planner(city.timetable, city.messages, inputs=city._inputs)
    fresh.overlay, fresh.served_systems = city.overlay, city.shared_systems()
    app = create_app(fresh, tiles="auto" if city.timetable.streets.exist else "none")
    until(lambda: not app.extensions["planner"].background().is_coming, 600)
    return app.test_client()


def served_by(client: Any) -> Planner:
    return client.application.extensions["planner"].city


def get(client: Any, feature: Feature, question: Question) -> Any:
    url = feature.url.format(**{name: quote(value) for name, value in question._asdict().items()})
    reply = client.get(url, headers={"Accept-Encoding": "gzip"})
    if reply.status_code == 422:
        raise LimitError(reply.text)
    assert reply.status_code in (200, 204), f"{url} gave {reply.status_code}: {reply.text}"
    return reply


def feature_rows(city: Planner, feature: Feature, asked: list[Question], sources: Sequence[Any]) -> Iterator[Row]:
    """`sources` are a command's options that open the feed. Without them, no command is timed."""
    client = new_worker(city)
    request = partial(get, client, feature)
    first_ms = cpu_ms(partial(request, asked[-1]))
    yield Row(feature.name, "HTTP", times_of(request, asked[:-1]))
    if feature.call:
        yield Row(feature.name, "library", times_of(partial(feature.call, served_by(client)), asked[:-1]))
    yield Row(feature.name, "first request", [first_ms])
    if feature.command and sources:
        arguments = [word.format(**asked[-1]._asdict()) for word in feature.command.split()]
        yield Row(feature.name, "command", [command_ms(*arguments, *sources)])


def handed_over(timetable: Timetable, base: Timetable | None, path: Path) -> tuple[Timetable, float, float]:
    """A timetable as a worker reads it from a server's folder, and the milliseconds of writing it and of reading it."""
    with path.open("wb") as file:
        writing = cpu_ms(partial(store.write, timetable, file, base))
    start = time.process_time()
    read = store.open_mapped(Timetable, path, base)
    return read, writing, (time.process_time() - start) * 1000


def live_rows(city: Planner, asked: list[Question], folder: Path) -> Iterator[Row]:
    """The cost of each poll to the poller and to each worker, and then of questions on the last data."""
    day, path, live = date.fromisoformat(asked[0].day), folder / "live.pb", copy(city)
    messages = {
        "A live update of 50 trips": trip_updates(city, day, 50),
        "A live update that closes 20 stops": closed_stops(city, day, 20),
        "A live update of 5,000 trips": trip_updates(city, day, 5000),
    }
    for number, (work, message) in enumerate(messages.items()):
        path.write_bytes(message)
        poller = Planner(city.timetable, [], live_sources([], [path], {})).poller
        assert poller
        poller.poll()
        path.touch()
        applying = cpu_ms(poller.poll)
        live.overlay, writing, reading = handed_over(poller.poll(), city.timetable, folder / f"live-{number}")
        yield from (Row(work, "apply", [applying]), Row(work, "write", [writing]), Row(work, "read", [reading]))
    client = new_worker(live)
    for feature in WITH_LIVE_DATA:
        request = partial(get, client, feature)
        cpu_ms(partial(request, asked[-1]))  # to warm the worker up
        yield Row(f"{feature.name}, live", "HTTP", times_of(request, asked[:-1]))
        served_by(client).overlay = store.open_mapped(Timetable, folder / f"live-{number}", city.timetable)
        yield Row(f"{feature.name}, live", "first after a poll", [cpu_ms(partial(request, asked[-1]))])


def swap_rows(city: Planner, sources: Sequence[Any], folder: Path) -> Iterator[Row]:
    """The cost of a new feed: to the process that builds it and writes it, and then to each worker."""
    yield Row("A feed swap", "build", [command_ms("load", *sources, PLANNER_CACHE=str(folder / "empty cache"))])
    timetable, writing, reading = handed_over(city.timetable, None, folder / "feed")
    yield from (Row("A feed swap", "write", [writing]), Row("A feed swap", "read", [reading]))
    yield Row("A feed swap", "warm up", [cpu_ms(lambda: create_app(Planner(timetable, []), tiles="none"))])


def rows_of(feed: str, streets: str, only: str, has_commands: bool, folder: Path) -> Iterator[Row]:
    def is_wanted(work: str) -> bool:
        return only.casefold() in work.casefold()

    city = Planner.open(feed, streets=streets)
    if city.timetable.streets.exist:
        city = Planner.open(feed, streets=streets, shared=write_docks(city, folder / "docks"))
    city.warm_up(fully=True)
    asked = list(islice(questions(city), QUESTIONS + 1))
    sources = ("--feed", feed, "--streets", streets)
    gc.freeze()  # as a server's workers do
    for feature in FEATURES:
        if is_wanted(feature.name) and not city.lacks_for(feature.street_mode):
            yield from feature_rows(city, feature, asked, sources if has_commands else ())
    if is_wanted("A matrix of 100 × 100 stops"):
        stops = [
            city.timetable.stops.id[stop] for stop in Random(1).choices(city.gazetteer.served.stop.tolist(), k=100)
        ]
        matrix = partial(city.matrix, list(dict.fromkeys(stops)), depart=asked[0].time, threads=1)
        matrix()
        yield Row("A matrix of 100 × 100 stops", "library", [cpu_ms(matrix)])
    if is_wanted("A live update"):
        yield from live_rows(city, asked, folder)
    if is_wanted("A feed swap"):
        yield from swap_rows(city, sources, folder)


def cell(times: Sequence[float]) -> str:
    def text(milliseconds: float) -> str:
        return "refused" if math.isinf(milliseconds) else figure_text(milliseconds)

    return f"{text(statistics.median(times[1:]))} ({text(max(times))})" if len(times) > 1 else text(times[0])


def main(feeds: list[str], only: str, has_commands: bool, scratch: Path) -> None:
    if not feeds:
        feeds = [str(scratch / "generated.zip")]
        write_city(Path(feeds[0]))
    cells: dict[tuple[str, str], list[str]] = {}
    names = []
    for column, given in enumerate(feeds):
        feed, _, streets = given.partition(",")
        names.append(Path(feed).stem)
        for row in rows_of(feed, streets or "none", only, has_commands, Path(tempfile.mkdtemp(dir=scratch))):
            cells.setdefault((row.work, row.way), [""] * len(feeds))[column] = cell(row.milliseconds)
    print(f"| Work | Way | {' | '.join(names)} |\n|---|---|{'---|' * len(feeds)}")
    for (work, way), figures in cells.items():
        print(f"| {work} | {way} | {' | '.join(figures)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("feeds", metavar="FEED[,MAP]", nargs="*", help="default: a generated city")
    parser.add_argument("--only", metavar="TEXT", default="", help="time only the work whose name has this text")
    parser.add_argument("--no-commands", action="store_true", help="leave out the commands, which take a second each")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments.feeds, arguments.only, not arguments.no_commands, Path(temporary))
