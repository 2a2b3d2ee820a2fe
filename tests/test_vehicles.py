"""Vehicles on the move, in the planner's own API and in MOTIS's `map/trips`."""

import pytest

from planner import Planner
from planner.results.leg import passed_call_line
from planner.web import create_app
from tests.live import at, closure, late, message, update
from tests.reference.tables import write
from tests.support import feed_tables, planner

DAY = "2026-03-04"
LAT = {"A": 60.0, "B": 60.027, "C": 60.054, "D": 60.081}  # the stops lie on one meridian
TRIPS = (
    "1: A 8:00, B 8:10, C 8:20, D 8:30",
    "1: D 8:32, C 8:42, A 9:00",  # the same vehicle's next trip
    "night: A 23:50, B 24:10",
    "long: A 12:00, B 36:00, D 62:00",
    "often: A 0:00, B 0:25",
    "bent: A 6:00, B 6:10",
)


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    corners = [(60, 25), (60, 25.054), (60.027, 25.054), (60.027, 25)]
    shape = [
        {"shape_id": "s", "shape_pt_lat": str(lat), "shape_pt_lon": str(lon), "shape_pt_sequence": str(number)}
        for number, (lat, lon) in enumerate(corners)
    ]
    often = {"trip_id": "t5", "start_time": "10:00:00", "end_time": "11:00:00", "headway_secs": "600"}
    tables = feed_tables(*TRIPS, shapes=shape, frequencies=[often])
    tables["routes"][-1]["route_type"] = "109"  # suburban rail
    extras = {"t1": {"block_id": "b"}, "t2": {"block_id": "b"}, "t6": {"shape_id": "s"}}
    tables["trips"] = [
        {"block_id": "", "shape_id": ""} | each | extras.get(each["trip_id"], {}) for each in tables["trips"]
    ]
    next(call for call in tables["stop_times"] if call["arrival_time"] == "36:00")["departure_time"] = "36:50"
    return write(tables, tmp_path_factory.mktemp("vehicles") / "town")


@pytest.fixture
def opened(feed, tmp_path):
    def open_city(*updates, **more):
        (tmp_path / "live.pb").write_bytes(message(*updates, **more))
        return Planner.open(feed, realtime=tmp_path / "live.pb")

    return open_city


def moving(city, clock, line="1", **options):
    return city.vehicles(time=f"{DAY}T{clock}", line=line, estimated=True, **options).vehicles


def where(vehicles):
    return [(each.trip_id, round(each.lat, 4), each.next_stop.stop_id) for each in vehicles]


def segments(city, start, end, version=6, **more):
    query = {
        "min": "60.1,24.9",
        "max": "59.9,25.1",
        "zoom": 12,
        "startTime": f"{DAY}T{start}",
        "endTime": f"{DAY}T{end}",
    }
    return create_app(city, tiles="none").test_client().get(f"/api/v{version}/map/trips", query_string=query | more)


def hops(reply):
    ours = [each for each in reply.json if each["trips"][0]["displayName"] == "1"]
    return [each["from"]["name"][-1] + each["to"]["name"][-1] for each in ours]


def test_runs_are_placed_by_the_timetable(feed):
    city = Planner.open(feed)
    assert where(moving(city, "08:05")) == [("t1", 60.0135, "B")]
    assert where(moving(city, "08:30")) == [("t1", LAT["D"], "D")]
    assert moving(city, "07:59") == moving(city, "08:31") == []
    assert [each.bearing for clock in ("08:00", "08:40") for each in moving(city, clock)] == [0, 180]
    assert [str(each.service_date) for each in moving(city, "00:05", "night")] == ["2026-03-03"]
    by_day = {each.service_date.day: each.next_stop.stop_id for each in moving(city, "12:30", "long")}
    assert by_day == {2: "D", 3: "B", 4: "B"}
    assert [each.trip_start for each in moving(city, "10:31", "often")] == ["10:10:00", "10:20:00", "10:30:00"]
    (bent,) = moving(city, "06:05", "bent")
    assert (bent.lat, bent.lon, bent.bearing) == pytest.approx((60.0135, 25.054, 0), abs=1e-4)
    assert "use estimated" in city.vehicles(time=f"{DAY}T08:05").message


def test_a_stop_and_an_area_keep_to_their_vehicles(feed):
    city = Planner.open(feed)
    assert [len(moving(city, "08:15", stop=stop)) for stop in "ABCD"] == [0, 0, 1, 1]
    assert len(moving(city, "06:05", None, area="60.01,25.05,60.02,25.06")) == 1  # far from both of its stops
    assert moving(city, "06:05", "bent", area="59,24,61,25.01") == []


def test_an_area_has_a_vehicle_that_only_passes_through_it(tmp_path):
    stops = {"B": {"stop_lat": "62"}, "C": {"stop_lat": "50"}, "D": {"stop_lat": "50.1"}}
    city = Planner.open(write(feed_tables("1: A 8:00, B 10:00", "2: C 8:00, D 10:00", stops=stops), tmp_path / "feed"))
    found = city.vehicles(area="60.99,24.9,61.01,25.1", estimated=True, time=f"{DAY}T09:00").vehicles
    assert [(each.line, each.lat) for each in found] == [("1", 61)]


def test_a_late_vehicle_is_there_once_and_starts_its_next_trip_late(opened):
    city = opened(update("t1", late("B", 600)))
    (found,) = moving(city, "08:35")
    assert (found.trip_id, found.delay, found.estimated, found.live) == ("t1", 600, True, True)
    assert where(moving(city, "08:45")) == [("t2", 60.0675, "C")]


def test_cancelled_runs_and_calls(opened):
    skipped = {"stop_id": "B", "schedule_relationship": "SKIPPED"}
    city = opened(update("t1", skipped), update("t2", schedule_relationship="CANCELED"))
    assert where(moving(city, "08:05")) == [("t1", 60.0135, "C")]
    assert moving(city, "08:05", stop="B") == moving(city, "08:40") == []
    assert hops(segments(city, "08:05", "08:45")) == ["AC", "CD"]

    city = opened(alerts=[closure(stop_id="B"), closure({"start": at("08:25")}, route_id="1")])
    assert where(moving(city, "08:05")) == [("t1", 60.0135, "C")]
    assert moving(city, "08:26") == moving(city, "08:40") == []
    assert hops(segments(city, "08:01", "08:02")) == ["AC"]


def test_a_reported_position_wins_and_tells_the_next_stop(opened):
    position = {"latitude": 60.04, "longitude": 25.001, "bearing": 10}
    city = opened(vehicles=[{"trip": {"trip_id": "t1"}, "position": position}], timestamp=at("08:35"))
    (found,) = city.vehicles(time=f"{DAY}T08:35").vehicles  # by the timetable, its run is over
    assert (found.estimated, found.bearing, found.delay, where([found])) == (False, 10, None, [("t1", 60.04, "C")])
    assert [(each.trip_id, each.estimated) for each in moving(city, "08:29")] == [("t1", False)]
    assert where(moving(city, "08:05")) == [("t1", 60.0135, "B")]  # the report is of another time
    assert [len(moving(city, "08:29", stop=stop)) for stop in "BC"] == [0, 1]
    assert moving(city, "08:29", area="60.07,24,60.09,26") == []


def test_the_command_and_the_api(feed):
    printed = planner("vehicles", "--feed", feed, "--line", "1", "--estimated", "--time", f"{DAY}T08:05").stdout
    assert "bus 1  Stop D   Stop B     08:10  ~60.01350,25.00000  t1" in printed
    client = create_app(Planner.open(feed), tiles="none").test_client()
    (found,) = client.get(f"/api/vehicles?line=1&estimated=true&time={DAY}T08:05").json["vehicles"]
    assert (found["line_id"], found["next_stop"]["arrival"]) == ("1", f"{DAY}T08:10:00+02:00")


def test_motis_segments(feed):
    city = Planner.open(feed)
    assert hops(segments(city, "08:05", "08:15")) == ["AB", "BC"]
    assert hops(segments(city, "08:05", "08:35", min="60.07,24.9", max="60.09,25.1")) == ["CD", "DC"]
    assert segments(city, "08:05", "08:15", zoom=8).json == []
    first = next(each for each in segments(city, "08:05", "08:05", 5, precision=2).json if each["distance"] < 4000)
    assert (first["polyline"], first["from"]["level"]) == ("_vJg{CE?", 0)
    assert [segments(city, "08:05", end).status_code for end in ("08:04", "09:06")] == [400, 422]


def test_motis_map_stops_of_v1_has_the_old_names_of_modes(feed):
    client = create_app(Planner.open(feed), tiles="none").test_client()
    modes = [client.get(f"/api/v{n}/map/stops?min=59.9,24.9&max=60.01,25.1").json[0]["modes"] for n in (1, 6)]
    assert modes == [["BUS", "METRO"], ["BUS", "SUBURBAN"]]


def test_a_run_shows_both_times_where_it_waits(feed):
    trip = Planner.open(feed).trip("t4", DAY)
    assert "12:00  Stop B (Thu 5 Mar), leaves 12:50" in str(trip)
    assert list(map(passed_call_line, trip.stops[:2])) == ["12:00  Stop A", "12:00  Stop B, leaves 12:50"]


def test_amtraks_trains_are_between_their_calls(real_feed):
    city = Planner.open(real_feed("amtrak"))
    found = city.vehicles(time="2021-11-17T09:30-05:00", estimated=True)
    assert len({each.run for each in found.vehicles}) == len(found.vehicles) > 50
    assert len({each.service_date for each in found.vehicles}) >= 3
    for each in found.vehicles:
        calls = city.trip(*each.run).stops
        assert each.next_stop == next((call for call in calls if call.departure >= found.time), calls[-1])
