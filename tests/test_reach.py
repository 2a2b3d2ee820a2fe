"""Reach and matrices give what `route` does."""

import json
import os
import threading
from datetime import datetime, timedelta
from itertools import product
from random import Random

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from distributed import Client, LocalCluster

from planner import LimitError, Planner, PlannerError
from planner.analysis import sweeper
from planner.analysis.breakdown import Breakdown
from planner.analysis.matrix import Matrix
from planner.base.effort import Effort
from planner.kernels.transit.journey import find_journey
from tests.conftest import SHARED
from tests.reference.random_feeds import random_feed, random_queries
from tests.reference.tables import write
from tests.support import MORNING, planner, seeds, write_feed

WEEKDAY = "2027-03-03T08:00"


def travel_time(city, origin, destination, **options):
    result = city.route(origin, destination, **options)
    for journey in result.journeys:
        return int(
            abs((journey.departure if result.arrive_by else journey.arrival) - result.time).total_seconds()
        ), journey.transfers
    return None, None


def cells(frame, column="travel_time"):
    return [None if pd.isna(value) else value for value in frame[column]]


@pytest.fixture(scope="module", params=seeds(400, 16))
def world(request, tmp_path_factory):
    tables = random_feed(request.param)
    city = Planner.open(write(tables, tmp_path_factory.mktemp("feed")))
    stops = [row["stop_id"] for row in tables["stops"] if row.get("location_type") != "1"]
    return city, stops, random_queries(tables, request.param, 10, points=True)


def test_reach_equals_route(world):
    city, stops, queries = world
    for origin, _, options in queries:
        when = "depart" if "depart" in options else "arrive_by"
        hours, rules = min(options["within"], 24), {name: value for name, value in options.items() if name != "within"}
        found = city.reach(origin, minutes=hours * 60, **rules)
        asked = rules | {"within": hours, when: found.time}
        routed = {stop: travel_time(city, *(origin, stop)[:: 1 if when == "depart" else -1], **asked) for stop in stops}
        expected = {stop: answer for stop, answer in routed.items() if answer[0] is not None}
        assert {each.stop.stop_id: (each.travel_time, each.transfers) for each in found.stops} == expected, (
            origin,
            options,
        )


def test_a_matrix_equals_route_at_each_minute(world):
    city, _, queries = world
    places = list(dict.fromkeys(place for query in queries[:3] for place in query[:2]))
    for origin, _, options in queries[:6]:
        options = dict(options)
        start = datetime.fromisoformat(options.pop("depart", None) or options.pop("arrive_by"))
        start = city.route(origin, origin, depart=start).time
        matrix = city.matrix([origin], places, depart=start, window=4, percentiles=[25, 75, 100], **options)
        for row, place in enumerate(places):
            times = [
                travel_time(city, origin, place, depart=start + timedelta(minutes=m), **options)[0] for m in range(4)
            ]
            columns = ("travel_time_p25", "travel_time", "travel_time_p75", "travel_time_p100")
            assert [cells(matrix, column)[row] for column in columns] == sorted(
                times, key=lambda time: (time is None, time)
            ), (origin, place, options)


def test_a_matrix_and_its_breakdown_equal_route_either_way_in_time(world, monkeypatch):
    city, _, queries = world
    monkeypatch.setattr("planner.analysis.sweeper._HORIZONS", (600, 3600))
    places = list(dict.fromkeys(place for query in queries[:3] for place in query[:2]))
    for _, _, options in queries[6:]:
        matrix = city.matrix(places, breakdown=True, threads=1, **options)
        found = zip(*(cells(matrix, column) for column in matrix.columns[2:]), strict=True)
        for (origin, destination), row in zip(product(places, places), found, strict=True):
            seconds, transfers = travel_time(city, origin, destination, **options)
            legs = [leg for journey in city.route(origin, destination, **options).journeys for leg in journey.legs]
            walk, ride = (sum(leg.duration for leg in legs if bool(leg.run) == riding) for riding in (False, True))
            expected = (None,) * 5 if seconds is None else (seconds, walk, seconds - walk - ride, ride, transfers)
            assert row == expected, (origin, destination, options)


@pytest.mark.parametrize("when", ["depart", "arrive_by"])
def test_windows_are_medians_in_reach_and_in_a_breakdown_too(sample, when):
    stops = [each.stop.stop_id for each in sample.reach("Kamppi", depart=WEEKDAY, minutes=90).stops[::15]]
    asked = {when: WEEKDAY, "window": 21, "minutes": 25}
    ends = (["Kamppi"], stops) if when == "depart" else (stops, ["Kamppi"])
    matrix = sample.matrix(*ends, breakdown=True, **asked)
    reached = {each.stop.stop_id: each.travel_time for each in sample.reach("Kamppi", **asked).stops}
    assert cells(matrix) == [reached.get(stop) for stop in stops]
    assert 0 < matrix["travel_time"].count() < len(stops) and matrix["travel_time"].max() <= 25 * 60
    assert cells(matrix) == cells(matrix.eval("parts = walk_time + wait_time + ride_time"), "parts")


@pytest.mark.parametrize("room", ["events", "changes", "visits"])
def test_a_sweep_that_runs_out_of_room_or_riders_gives_the_same(sample, monkeypatch, room):
    stops = sample.timetable.stops.id.all()[:30]
    asked = {"depart": WEEKDAY, "window": 30, "threads": 1, "max_transfers": 2, "breakdown": True}
    expected = sample.matrix(stops, **asked)
    usual_room = sweeper._first_room
    monkeypatch.setattr(sweeper, "_first_room", lambda *given: usual_room(*given)._replace(**{room: 20}))
    monkeypatch.setattr("planner.analysis.study.riders_at_once", lambda options: 10**6)
    assert sample.matrix(stops, **asked).equals(expected)


@pytest.mark.parametrize("levels", [2, 8])
def test_a_breakdown_needs_no_router_however_few_transfers_the_sweep_tells_apart(sample, monkeypatch, levels):
    stops = sample.timetable.stops.id.all()[::40]
    with monkeypatch.context() as patch:
        patch.setattr(Breakdown, "_fill_by_sweeps", lambda *given: None)
        by_router = sample.matrix(stops, depart=WEEKDAY, breakdown=True)
    monkeypatch.setattr("planner.analysis.breakdown._LEVELS", levels)
    monkeypatch.delattr(Breakdown, "_fill_by_router")
    assert sample.matrix(stops, depart=WEEKDAY, breakdown=True).equals(by_router)
    assert by_router["transfers"].max() >= 2
    assert len(find_journey.compiled.signatures) == 1  # a second set of types would double the time to compile


@pytest.mark.parametrize("name", ["helsinki-hsl-2022-central", "nyc", "nyc-metro-north", "amtrak", "tampere"])
def test_sampled_cells_equal_route_on_real_feeds(name, real_feed):
    city = Planner.open(real_feed(name))
    queries = json.loads((SHARED / "answers" / f"{name}.json").read_text())["queries"]
    queries = [query for query in queries if query["expect"] and "depart" in query][:5]
    stops, depart = list({query[end]: 1 for query in queries for end in ("from", "to")}), queries[0]["depart"]
    expected = [travel_time(city, origin, destination, depart=depart)[0] for origin in stops for destination in stops]
    assert cells(city.matrix(stops, depart=depart)) == expected
    assert sum(map(bool, expected)) > 6


def test_dask_gives_the_local_result(sample, tmp_path):
    stops = sample.timetable.stops.id.all()[:50]
    expected = sample.matrix(stops, depart=WEEKDAY, window=5)
    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        assert sample.matrix(stops, depart=WEEKDAY, window=5, scheduler=client).equals(expected)
        assert sample.access(stops, depart=WEEKDAY, scheduler=client).equals(sample.access(stops, depart=WEEKDAY))
        sample.matrix(
            stops, depart=WEEKDAY, window=5, scheduler=cluster.scheduler_address, output=tmp_path / "m.parquet"
        )
        assert not any(
            "planner" in name
            for names in client.run(lambda dask_worker: list(dask_worker.plugins)).values()
            for name in names
        )
    assert cells(pd.read_parquet(tmp_path / "m.parquet")) == cells(expected)


@pytest.fixture
def feed(tmp_path):
    return write_feed(tmp_path / "feed", "1: A 8:00, B 8:10", stops={"B": {"stop_name": "=B"}})


@pytest.mark.parametrize(
    "content",
    [
        "id,lat,lon\n007,60.0,25\n=x,60.027,25\n",
        "Homes\n\nName;Longitude;Latitude;Note\r\n007;25;60,0;\r\n=x;25;60,027;ä\r\n=x;25;60,027;ä\r\n",
        "X\tY\tID\tname\n25\t60\t007\ta\n25\t60.027\t=x\ta\n",
        "id,stop_id\n007,A\n=x,B\n",
    ],
)
def test_points_as_people_save_them(content, feed, tmp_path):
    (tmp_path / "p.csv").write_text(content, encoding="utf-16")
    planner("matrix", tmp_path / "p.csv", "-o", tmp_path / "m.csv", "--feed", feed, "--depart", MORNING)
    rows = (tmp_path / "m.csv").read_text().replace('"', "").splitlines()
    assert rows == ["from_id,to_id,travel_time", "007,007,0", "007,'=x,4200", "'=x,007,", "'=x,'=x,0"]


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        ("id,lat,lon\na,60,25\na,61,25\n", "m.csv", "line 3: id 'a' is empty, or the id of an earlier row"),
        ("id,x,y\na,385000,6672000\n", "m.csv", "line 2: lat '6672000' must be degrees"),
        ("id,lat,lon\na,,25\n", "m.csv", "line 2: lat ''"),
        ("id,lat\na,60\n", "m.csv", "no column lon"),
        ("stop_id\nStop\n", "m.csv", "line 2: No stop is named 'Stop'"),
        ("a,60,25\nb,61,25\n", "m.csv", "needs a header"),
        ("stop_id\nA\n", "p.csv", "is an input"),
        ("stop_id\nA\n", "m.xlsx", ".csv or .parquet"),
        ("stop_id\nA\n", "missing/m.csv", "Cannot write"),
    ],
)
def test_bad_points_are_named_and_nothing_is_written(content, output, message, feed, tmp_path):
    (tmp_path / "p.csv").write_text(content)
    done = planner("matrix", tmp_path / "p.csv", "-o", tmp_path / output, "--feed", feed, "--depart", MORNING)
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr
    assert {path.name: path.read_text() for path in tmp_path.glob("*.*")} == {"p.csv": content}


def test_a_failed_run_leaves_the_old_output(sample, tmp_path, monkeypatch):
    (tmp_path / "m.csv").write_text("old")
    answers = iter([None])
    rows = Matrix.block
    monkeypatch.setattr("planner.analysis.study._MOST_CELLS", 400)
    monkeypatch.setattr(Matrix, "block", lambda *given: rows(*given) if list(answers) else 1 / 0)
    with pytest.raises(ZeroDivisionError):
        sample.matrix(sample.timetable.stops.id.all()[:40], depart=WEEKDAY, output=tmp_path / "m.csv", threads=1)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"m.csv": "old"}


def test_a_geodataframe_keeps_its_ids_and_is_reprojected(feed):
    points = geopandas.GeoDataFrame({"id": [7, 8]}, geometry=shapely.points([25, 25], [60, 60.027]), crs=4326).to_crs(
        3067
    )
    matrix = Planner.open(feed).matrix(points, pd.DataFrame({"stop_id": ["B"]}), depart=MORNING)
    assert (matrix["from_id"].tolist(), matrix["travel_time"].tolist()[0]) == ([7, 8], 4200)


def test_reach_as_csv_and_as_a_frame(feed):
    done = planner("reach", "A", "--minutes", 70, "--depart", MORNING, "--feed", feed, "--csv")
    assert done.stdout.splitlines()[::2] == [
        "stop_id,name,lat,lon,arrival,travel_time,transfers",
        "B,'=B,60.027,25.0,2026-03-04T08:10:00+02:00,4200,0",
    ]
    frame = Planner.open(feed).reach("B", arrive_by="2026-03-04T08:30").to_frame()
    assert frame["departure"].dt.strftime("%H:%M").tolist() == ["08:30", "08:00"]


def test_an_isochrone_holds_the_points_that_route_reaches(sample):
    arguments = ["reach", "Kamppi", "--minutes", 20, "--depart", WEEKDAY, "--geojson", "--bands", 2]
    outer, inner = (
        shapely.geometry.shape(each["geometry"]) for each in json.loads(planner(*arguments).stdout)["features"]
    )
    assert outer.contains(inner.buffer(-1e-5))
    rng, inside = Random(1), []
    for lat, lon in ((rng.uniform(60.15, 60.21), rng.uniform(24.88, 25)) for _ in range(150)):
        seconds = travel_time(sample, "Kamppi", (lat, lon), depart=WEEKDAY, within=0.4)[0] or 9999
        if abs(seconds - 1200) > 15 and outer.boundary.distance(shapely.Point(lon, lat)) > 2e-4:
            inside.append(outer.contains(shapely.Point(lon, lat)))
            assert inside[-1] == (seconds < 1200)
    assert 20 < sum(inside) < len(inside) - 20


@pytest.mark.parametrize(
    ("frame", "ids"),
    [
        (pd.DataFrame({"id": [1, "a"], "lat": 60, "lon": 25}), ["1", "a"]),
        (pd.DataFrame({"lat": [60, 60], "lon": 25}, pd.MultiIndex.from_tuples([(1, 2), (1, 3)])), ["(1, 2)", "(1, 3)"]),
        (pd.DataFrame({"stop_id": ["A", "B"], "name": "same", "lat": 60, "lon": 25}), ["A", "B"]),
        (pd.DataFrame({"id": ["B", "A"]}), ["B", "A"]),
    ],
)
def test_frames_keep_their_ids(frame, ids, feed):
    assert Planner.open(feed).matrix(frame, ["B"], depart=MORNING)["from_id"].tolist() == ids


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_output_keeps_its_links_and_permissions(link, feed, tmp_path):
    target = tmp_path / "private.csv"
    target.write_text("old")
    target.chmod(0o600)
    link(target, tmp_path / "m.csv")
    Planner.open(feed).matrix(["A"], ["B"], depart=MORNING, output=tmp_path / "m.csv")
    assert (tmp_path / "m.csv").samefile(target)
    assert (target.read_text().endswith("4200\n"), target.stat().st_mode & 0o777) == (True, 0o600)


def test_an_interrupted_matrix_drops_the_work_under_way(sample, monkeypatch):
    sweeps, begun, dropped = [], threading.Event(), threading.Event()

    def sweep(*arguments):
        sweeps.append(arguments)
        begun.set()
        dropped.wait(20)

    def interrupt(future):
        begun.wait(20)
        raise KeyboardInterrupt

    abandon = Effort.abandon
    monkeypatch.setattr(Effort, "abandon", lambda effort: (abandon(effort), dropped.set()))
    monkeypatch.setattr("planner.analysis.sweeper.run_sweep", sweep)
    monkeypatch.setattr("concurrent.futures.Future.result", interrupt)
    with pytest.raises(KeyboardInterrupt):
        sample.matrix(["Kamppi", "Pasila"], depart=WEEKDAY, window=120, threads=1)
    assert len(sweeps) == 1


def test_isochrones_are_drawn_within_the_questions_time(sample):
    found = sample.reach("Kamppi", depart=WEEKDAY)
    found.effort.abandon()
    with pytest.raises(LimitError):
        found.to_geojson()


def test_timed_changes_that_form_a_circle_in_no_time(tmp_path):
    rows = [
        {"from_stop_id": stop, "to_stop_id": stop, "from_trip_id": trip, "to_trip_id": onward, "transfer_type": "1"}
        for trip, stop, onward in (("t1", "A", "t2"), ("t2", "B", "t3"), ("t3", "A", "t2"))
    ]
    feed = write_feed(tmp_path, "0: C 7:50, A 8:00", "1: A 8:00, B 8:00", "2: B 8:00, A 8:00", transfers=rows)
    reached = Planner.open(feed).reach("C", depart="2026-03-04T07:00", minutes=90).listed().stops
    assert {each.stop_id: each.transfers for each in reached} == {"C": 0, "A": 0, "B": 1}


def test_percentiles_may_be_an_array(tmp_path):
    city = Planner.open(write_feed(tmp_path, "1: A 7:30, B 7:40"))
    matrix = city.matrix(["A"], ["B"], depart=MORNING, window=10, percentiles=np.array([0, 100]))
    assert matrix[["travel_time_p0", "travel_time_p100"]].to_numpy().tolist() == [[31 * 60, 40 * 60]]


@pytest.mark.parametrize("bands", [0, 1.5, "many", 10**6])
def test_isochrones_refuse_bad_bands(bands, tmp_path):
    reach = Planner.open(write_feed(tmp_path, "1: A 7:30, B 7:40")).reach("A", depart=MORNING)
    with pytest.raises(PlannerError, match="bands"):
        reach.to_geojson(bands)


@pytest.mark.parametrize("modes", [[], "none"])
def test_no_modes_give_the_walking_baseline(tmp_path, modes):
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:01, C 8:02", stops={"B": {"stop_lat": "60.003"}}))
    asked = {"depart": "2026-03-04T08:00", "modes": modes}
    assert city.matrix(["A"], ["B", "C"], **asked)["travel_time"].fillna(-1).tolist() == [334, -1]
    assert [(each.stop.stop_id, each.travel_time) for each in city.reach("A", **asked).stops] == [("A", 0), ("B", 334)]
    assert city.access(["A"], ["B", "C"], **asked)["destinations"].tolist() == [1]
    assert [journey.has_rides for journey in city.route("A", "B", prefer="best", count=3, **asked).journeys] == [False]
    assert city.route("A", "C", **asked).reason.fix == {"modes": ["bus"]}
    assert city.departures("A", **asked).message.startswith("Nothing that the filters allow")
    assert city.route("A", "C", **asked | {"modes": ""}).journeys
