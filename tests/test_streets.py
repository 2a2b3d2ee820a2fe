"""Walks along streets in journeys and isochrones, and maps in every form and with faults."""

import bz2
import gzip
import json
import subprocess
import sys
from datetime import datetime

import osmium
import pytest
import shapely

from planner import InputError, LimitError, MapError, Planner
from planner.base.geo import distance
from tests.conftest import SHARED
from tests.maps import as_from_overpass, at, map_text, stop_at, way
from tests.support import MORNING, planner, write_feed

# A river runs north between two banks 200 m apart, and its one bridge is 600 m upstream.
WEST = way((0, -600), (0, 0), (0, 600), name="West Bank")
EAST = way((200, -600), (200, 0), (200, 600), name="East Bank")
BRIDGE = way((0, 600), (200, 600), name="Hämeensilta, 100%")
HERE, THERE = at(0, 0), at(200, 0)
STOPS = {"A": stop_at(0, -50), "B": stop_at(0, -30_000), "C": stop_at(200, -50), "D": stop_at(200, -30_000)}


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    trips = ("1: A 8:00, B 8:30", "2: C 7:05, D 7:20", "2: C 7:45, D 8:00")
    return write_feed(tmp_path_factory.mktemp("feed"), *trips, stops=STOPS)


@pytest.fixture
def town(feed, tmp_path):
    def open_town(*ways, **faults):
        (tmp_path / "map.osm").write_text(map_text(*ways, **faults), encoding="utf-8")
        return Planner.open(feed, streets=tmp_path / "map.osm")

    return open_town


def test_a_walk_goes_round_by_the_bridge_and_says_how(town):
    walk = town(WEST, EAST, BRIDGE).walk(at(-20, 0), THERE)
    assert (walk.distance, walk.duration, walk.estimated) == (1420, 1093, False)
    assert [step.text for step in walk.steps] == [
        "head north along West Bank, 620 m",
        "right onto Hämeensilta, 100%, 200 m",
        "right onto East Bank, 600 m",
    ]
    corners = [at(-20, 0), HERE, at(0, 600), at(200, 600), THERE]
    assert shapely.LineString(walk.geometry).hausdorff_distance(shapely.LineString([c[::-1] for c in corners])) < 2e-6
    assert "OpenStreetMap" in str(walk)


def test_a_walk_of_no_length_is_no_estimate(town):
    walk = town(WEST).walk(HERE, HERE)
    assert (walk.distance, walk.estimated) == (0, False)


def test_a_journey_waits_for_the_vehicle_that_can_be_reached(town, feed):
    (guessed,) = Planner.open(feed).route(HERE, "D", depart=MORNING).journeys
    assert (f"{guessed.arrival:%H:%M}", guessed.legs[0].estimated) == ("07:20", True)
    result = town(WEST, EAST, BRIDGE).route(HERE, "D", depart=MORNING, details=True)
    (true,) = result.journeys
    assert (f"{true.arrival:%H:%M}", true.legs[0].estimated, true.legs[0].distance) == ("08:00", False, 1450)
    assert "OpenStreetMap" in result.to_geojson()["attribution"]


def test_no_way_is_no_walk_and_off_the_map_is_an_estimate(town):
    city = town(WEST, EAST)
    assert city.walk(HERE, THERE) is None
    assert city.route(HERE, THERE, depart=MORNING).walk is None
    assert (city.walk("B", "D").estimated, city.walk(at(-600, 0), HERE).estimated) == (True, True)
    assert city.info().streets.stops_off_map == 2


def test_access_widens_only_where_the_rider_set_none(town):
    city = town(way((0, -600), (0, 3000)))
    assert city.route(at(0, 2000), "B", depart=MORNING).journeys[0].legs[0].distance == 2050
    reason = city.route(at(0, 2000), "B", depart=MORNING, max_access=1500).reason
    assert (reason.fix, "on foot" in reason.message) == ({"max_access": 2100}, True)


def test_without_a_map_a_longer_walk_is_never_promised(feed):
    city = Planner.open(feed)
    assert "may be no way" in city.route(at(0, 2000), "B", depart=MORNING).reason.message
    assert "may be possible" in city.route("A", "D", depart=MORNING, max_walk=100).reason.message


def test_without_a_map_the_best_journey_takes_no_long_walk_to_or_from_a_quay(tmp_path):
    stops = {"ISLE": stop_at(0, 0), "PIER": stop_at(0, 2000), "NEAR": stop_at(700, 0), "B": stop_at(0, 30_000)}
    trips = ("F: ISLE 7:30, PIER 7:45", "1: NEAR 7:20, PIER 7:25, B 7:55", "1: PIER 8:00, B 8:30")
    routes = [{"route_id": "F", "route_type": 4}, {"route_id": "1", "route_type": 3}]
    city = Planner.open(write_feed(tmp_path, *trips, stops=stops, routes=routes))

    def modes(origin, destination):
        journeys = city.route(origin, destination, depart=MORNING, prefer="best").journeys
        return [leg.mode for journey in journeys for leg in journey.legs]

    assert modes("ISLE", "B") == ["ferry", "bus"]
    assert modes("ISLE", "NEAR") == modes(at(800, 0), "ISLE") == []
    assert modes(at(-500, 0), "B") == ["walk", "ferry", "bus"]  # the quay is this point's nearest stop


def test_a_long_estimate_hides_no_ride_but_a_known_walk_does(town, tmp_path):
    stops = {"A": stop_at(0, 0), "B": stop_at(0, 500)}
    slow = write_feed(tmp_path / "slow", "1: A 7:00, B 7:30", stops=stops)
    first = Planner.open(slow).route(HERE, at(0, 500), depart=MORNING)
    second = Planner.open(slow).route(HERE, at(0, 500), cursor=first.later)
    assert [f"{page.journeys[0].arrival:%d %H:%M}" for page in (first, second)] == ["04 07:08", "04 07:30"]
    assert Planner.open(slow).matrix([HERE], [at(0, 500)], depart=MORNING)["travel_time"].item() in (500, 501)
    town(WEST)
    mapped = Planner.open(slow, streets=tmp_path / "map.osm").route(HERE, at(0, 500), depart=MORNING, count=3)
    assert [journey.duration for journey in mapped.journeys] == [385]


def test_an_isochrone_keeps_to_the_streets(town):
    (feature,) = town(WEST, EAST, BRIDGE).reach(HERE, depart=MORNING, minutes=12).to_geojson()["features"]
    area = shapely.geometry.shape(feature["geometry"])
    inside = [
        area.contains(shapely.Point(at(*p)[::-1])) for p in ((0, -550), (200, 520), (100, 0), (200, 300), (-200, 0))
    ]
    assert (area.is_valid, inside) == (True, [True, True, False, False, False])


def test_the_general_core_walks_too(town, feed, tmp_path):
    city = town(WEST, EAST, BRIDGE, way((0, -600), (100, -900), (200, -600)))
    found = {name: city.walk(HERE, THERE, algorithm=name) for name in ("astar", "ucs", "bfs", "dfs", "greedy")}
    assert (found["astar"].distance, found["ucs"].distance) == (1400, 1400)
    assert {walk.distance for walk in found.values()} <= {1400, 1832}
    assert all(sum(step.distance for step in walk.steps) == walk.distance for walk in found.values())
    ends = ["{},{}".format(*end) for end in (HERE, THERE)]
    done = planner("solve", "walk", *ends, "--feed", feed, "--streets", tmp_path / "map.osm", "--check", "--json")
    assert json.loads(done.stdout)["admissible"]
    with pytest.raises(InputError, match="not along the streets"):
        Planner.open(feed).walk(HERE, THERE, algorithm="bfs")


def as_pbf(text, tmp_path):
    with osmium.SimpleWriter(tmp_path / "made.osm.pbf") as writer:
        osmium.apply(osmium.io.FileBuffer(text.encode(), "osm"), writer)
    return (tmp_path / "made.osm.pbf").read_bytes()


@pytest.mark.parametrize("form", ["pbf", "gzip", "bzip2", "BOM", "ways first", "drawn in an editor"])
def test_a_map_in_any_form_and_under_any_name(form, feed, tmp_path):
    text = map_text(WEST, EAST, BRIDGE, ways_first=form == "ways first")
    if form == "drawn in an editor":
        text = text.replace('id="', 'id="-').replace('ref="', 'ref="-')
    packed = {"pbf": as_pbf(text, tmp_path), "gzip": gzip.compress(text.encode()), "bzip2": bz2.compress(text.encode())}
    (tmp_path / "map").write_bytes(packed.get(form) or text.encode("utf-8-sig" if form == "BOM" else "utf-8"))
    assert Planner.open(feed, streets=tmp_path / "map").walk(HERE, THERE).distance == 1400


@pytest.mark.parametrize("mark", ['action="delete"', "action='delete'", 'visible="false"'])
def test_what_an_editor_has_deleted_is_not_walked(mark, feed, tmp_path):
    text = map_text(way((0, 0), (200, 0)), WEST, EAST, BRIDGE)
    (tmp_path / "map.osm").write_text(text.replace('<way id="1"', f'<way id="1" {mark}'), encoding="utf-8")
    assert Planner.open(feed, streets=tmp_path / "map.osm").walk(HERE, THERE).distance == 1400


@pytest.mark.parametrize("output", ["out geom", "out tags geom", "pbf"])
def test_a_map_with_its_positions_on_its_ways(output, feed, tmp_path):
    text = map_text(WEST, EAST, BRIDGE)
    if output == "pbf":
        with osmium.SimpleWriter(osmium.io.File(tmp_path / "map", "pbf,locations_on_ways=true")) as writer:
            for each in osmium.FileProcessor(osmium.io.FileBuffer(text.encode(), "osm")).with_locations():
                if each.is_way():
                    writer.add(each)
    else:
        (tmp_path / "map").write_text(as_from_overpass(text, has_refs=output == "out geom"), encoding="utf-8")
    assert Planner.open(feed, streets=tmp_path / "map").walk(HERE, THERE).distance == 1400


def test_a_missing_node_cuts_its_way_and_is_counted(town):
    city = town(WEST, EAST, BRIDGE, way((0, 0), (50, 0), (100, 0), (200, 0)), missing=[(100, 0)])
    assert (city.walk(HERE, THERE).distance, city.walk(HERE, at(50, 0)).distance) == (1400, 50)
    assert "1 way cut where a node is missing" in str(city.info())


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("empty", "is empty"),
        ("no streets", "no way that can be walked"),
        ("cut XML", "may be cut short"),
        ("cut pbf", "may be cut short"),
        ("web page", "cannot be read as an OpenStreetMap file"),
        ("cut gzip", "may be cut short"),
        ("JSON", r"ask for \[out:xml\]"),
        ("timed out", "may be cut short .runtime error: Query timed out"),
        ("elsewhere", "map of another place"),
        ("no nodes", "map of another place"),
        ("no length", "map of another place"),
    ],
)
def test_a_faulty_map_gets_a_message(fault, message, feed, tmp_path):
    whole = map_text(WEST, EAST, BRIDGE)
    contents = {
        "empty": "",
        "no streets": map_text(way((0, 0), (0, 2000), highway="motorway")),
        "cut XML": whole[:-60],
        "cut pbf": as_pbf(whole, tmp_path)[:-20],
        "web page": "<html><body>Sorry</body></html>",
        "cut gzip": gzip.compress(whole.encode())[:-30],
        "JSON": '{"version": 0.6, "elements": []}',
        "timed out": whole.replace("</osm>", "<remark> runtime error: Query timed out. </remark></osm>"),
        "elsewhere": map_text(way((90_000, 0), (90_000, 2000))),
        "no length": map_text(way((0, 0), (0, 0))),
        "no nodes": map_text(WEST, missing=WEST[0]),
    }[fault]
    (tmp_path / "map.osm").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    with pytest.raises(MapError, match=message):
        Planner.open(feed, streets=tmp_path / "map.osm")


@pytest.mark.parametrize("limit", ["MAP_BYTES", "STREET_NODES"])
def test_a_map_past_a_limit_is_refused(limit, town, monkeypatch):
    monkeypatch.setattr(f"planner.base.limits.{limit}", 5)
    with pytest.raises(LimitError, match="map.osm"):
        town(WEST, EAST, BRIDGE)


def test_a_map_is_read_again_only_if_it_changes_or_a_feed_reaches_beyond_it(town, tmp_path, monkeypatch):
    far = way((40_000, 0), (40_000, 2000))
    assert town(WEST, EAST, BRIDGE, far).walk(at(40_000, 0), at(40_000, 100)).estimated  # it was clipped
    moved = write_feed(tmp_path / "moved", "1: A 9:00, B 9:30", stops={"A": stop_at(0, 100), "B": stop_at(200, 100)})
    with monkeypatch.context() as patch:
        patch.setattr("planner.streets.build.osm.open_osm", lambda *given: pytest.fail("read again"))
        assert Planner.open(moved, streets=tmp_path / "map.osm").walk("A", "B").distance == 1200
    wider = write_feed(tmp_path / "wider", "1: A 9:00, B 9:30", stops={"A": stop_at(0, 0), "B": stop_at(40_000, 0)})
    assert not Planner.open(wider, streets=tmp_path / "map.osm").walk(at(40_000, 100), "B").estimated
    assert town(WEST, EAST, way((0, 0), (200, 0))).walk(HERE, THERE).distance == 200


@pytest.mark.parametrize("name", ["newport-wales", "tampere", "porto-alegre-eptc"])
def test_real_walks_and_journeys(name, real_feed):
    folder = SHARED / "walking"
    city = Planner.open(real_feed(name), streets=folder / f"{name}.osm.pbf")
    walks = json.loads((folder / f"{name}-walks.json").read_text())["walks"]
    found = [city.walk(tuple(walk["from"]), tuple(walk["to"])) for walk in walks]
    close = [
        abs(ours.distance - walk["metres"]) <= max(15, 0.05 * walk["metres"])
        for ours, walk in zip(found, walks, strict=True)
    ]
    assert sum(close) >= 0.97 * len(walks)
    assert all(abs(sum(step.distance for step in walk.steps) - walk.distance) <= 1 for walk in found)
    queries = [
        query for query in json.loads((folder / f"{name}-doors.json").read_text())["queries"] if "arrival" in query
    ]
    arrivals = [city.route(each["from"], each["to"], depart=each["depart"]).journeys[0].arrival for each in queries]
    close = [
        abs((ours - datetime.fromisoformat(query["arrival"])).total_seconds()) <= 30
        for ours, query in zip(arrivals, queries, strict=True)
    ]
    assert sum(close) >= 0.92 * len(queries)  # the expected answers know no gates, and a catch can turn on a metre


def test_real_walks_in_central_helsinki(real_feed):
    city = Planner.open(real_feed("helsinki-hsl-2022-central"), streets=SHARED / "walking" / "helsinki-centre.osm.pbf")
    assert 113 < city.walk("Mikonkatu 3", "Mikonkatu 8").distance <= 240  # and not through the service tunnel
    for square, start, end in (
        ("Senaatintori", (60.16925, 24.95150), (60.16965, 24.95300)),
        ("Rautatientori", (60.17090, 24.94380), (60.17150, 24.94450)),
    ):
        walk = city.walk(start, end)
        assert walk.distance < 1.1 * distance(*start, *end)
        assert ("square", square) in [(step.kind, step.name) for step in walk.steps]


def test_a_node_off_the_globe_only_cuts_its_way(tmp_path):
    text = map_text(way((0, 0), (1500, 0), (1500, 100)))
    (tmp_path / "map.osm").write_text(text.replace(f'id="3" lat="{at(1500, 100)[0]}"', 'id="3" lat="95"'))
    feed = write_feed(tmp_path / "feed", "1: A 8:00, B 8:10", stops={"A": stop_at(0, 0), "B": stop_at(1500, 0)})
    command = [sys.executable, "-m", "planner", "info", "--feed", feed, "--streets", tmp_path / "map.osm"]
    done = subprocess.run(command, capture_output=True, text=True)  # in a process of its own, which osmium may abort
    assert (done.returncode, "1 way cut where a node is missing" in done.stdout) == (0, True)


def test_a_square_across_the_180th_meridian_is_cut_there(tmp_path):
    square = way((0, 0), (100, 0), (100, 100), (0, 100), (0, 0), highway="pedestrian", area="yes")
    text = map_text(square, way((-1000, 0), (0, 0)))
    for east, lon in ((-1000, 179.98), (0, 179.999), (100, -179.999)):
        text = text.replace(f'lon="{at(east, 0)[1]}"', f'lon="{lon}"')
    (tmp_path / "map.osm").write_text(text)
    stops = {name: {"stop_lat": "60.0005", "stop_lon": lon} for name, lon in (("A", "179.9991"), ("B", "-179.9991"))}
    city = Planner.open(write_feed(tmp_path / "feed", "1: A 8:00, B 8:10", stops=stops), streets=tmp_path / "map.osm")
    assert (city.walk("A", "B"), city.walk("A", (60, 179.99)).estimated) == (None, False)


def test_a_full_disk_is_not_blamed_on_the_map(tmp_path):
    pytest.importorskip("resource")
    (tmp_path / "map.osm").write_text(map_text(*(way((0, north), (1500, north)) for north in range(200))))
    feed = write_feed(tmp_path / "feed", "1: A 8:00, B 8:10", stops={"A": stop_at(0, 0), "B": stop_at(1500, 0)})
    program = (
        "import resource, sys, planner, planner.streets.build\n"
        "planner.Planner.open(sys.argv[1], streets='none')\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "try: planner.Planner.open(sys.argv[1], streets=sys.argv[2])\n"
        "except planner.LimitError as error: print(error)"
    )
    done = subprocess.run([sys.executable, "-c", program, feed, tmp_path / "map.osm"], capture_output=True, text=True)
    assert (done.returncode, "needs room in the temporary folder" in done.stdout) == (0, True)
