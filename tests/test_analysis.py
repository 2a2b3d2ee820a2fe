import json
from datetime import datetime, timedelta

import networkx as nx
import pytest

from planner import InputError, Planner
from planner.options import RULE_OPTIONS
from tests.reference.random_feeds import random_feed, random_queries
from tests.reference.tables import write
from tests.support import feed_tables, planner, write_feed


@pytest.fixture
def feed(tmp_path):
    headway = {"trip_id": "t1", "start_time": "8:00", "end_time": "9:00", "headway_secs": "600"}
    trips = ["=1+1: A 8:00, B 8:10", "2: A 8:00, B 8:05", "2: B 8:10, A 8:15", "2: A 8:30, B 8:35", "2: A 9:00"]
    return write_feed(tmp_path / "feed", *trips, frequencies=[headway], fare_rules=[{"fare_id": "1"}])


def test_info(feed):
    about = json.loads(planner("info", "--feed", feed, "--json").stdout)
    assert about["counts"] == {"stops": 2, "lines": 2, "trips": 4, "runs": 9, "calls": 18}
    assert (about["first_date"], about["last_date"], about["modes"]) == ("2026-01-01", "2026-12-31", {"bus": 2})
    assert [(problem["file"], problem["line"]) for problem in about["problems"]] == [("stop_times.txt", 10)]
    assert "fare_rules.txt" in planner("info", "--feed", feed).stdout


def test_a_load_sums_up_its_problems_in_one_line(feed):
    for _ in range(2):
        assert planner("load", "--feed", feed).output.count("1 x trip with under two calls") == 1


def test_stats_count_each_run_of_a_headway_trip(feed):
    stats = Planner.open(feed).stats("2026-03-04").set_index("line")
    assert stats.loc["=1+1", ["trips", "mean_headway", "speed_kmh"]].tolist() == [6, 10, 18]
    assert stats.loc["2", ["trips", "mean_headway", "last_arrival"]].tolist() == [3, 30, "08:35:00"]
    with pytest.raises(InputError, match="2026-01-01 to 2026-12-31"):
        Planner.open(feed).stats("2030-01-01")


def test_stats_of_a_line_that_takes_no_time(tmp_path):
    stats = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:00", "2: A 8:00, B 8:10")).stats("2026-03-04")
    assert stats["last_arrival"].tolist() == ["08:00:00", "08:10:00"]
    assert stats["speed_kmh"].fillna(-1).tolist() == [-1, 18]


def test_a_formula_stays_text_in_csv(feed):
    assert "\n'=1+1,'=1+1,bus,6," in planner("stats", "--feed", feed, "--csv").stdout


def test_stats_on_a_day_without_service(tmp_path):
    removed = [{"service_id": "daily", "date": "20260304", "exception_type": "2"}]
    done = planner(
        "stats", "--date", "2026-03-04", "--feed", write_feed(tmp_path, "1: A 8:00, B 8:10", calendar_dates=removed)
    )
    assert (done.exit_code, done.stdout[:7]) == (1, "0 lines")


def test_stats_tell_a_trolleybus_from_the_bus_of_its_number(tmp_path):
    tables = feed_tables("5: A 8:00, B 8:10", "T: A 8:05, B 8:15")
    tables["routes"][1] |= {"route_short_name": "5", "route_type": "11"}
    command = "stats", "--feed", write(tables, tmp_path)
    rows = json.loads(planner(*command, "--json").stdout)
    assert {row["route_id"]: row["submode"] for row in rows} == {"5": None, "T": "trolleybus"}
    assert planner(*command).stdout.count("trolleybus") == 1


def test_stats_in_helsinki(real_feed):
    stats = Planner.open(real_feed("helsinki-hsl-2022-central")).stats().set_index("route_id")
    assert stats.loc["1009", ["trips", "mean_headway"]].tolist() == [217, 10]


@pytest.mark.parametrize("seed", range(200, 215))
def test_the_shortest_path_in_the_graph_arrives_when_route_does(seed, tmp_path):
    tables = random_feed(seed)
    city = Planner.open(write(tables, tmp_path))
    for origin, destination, options in random_queries(tables, seed, 15):
        rules = {name: value for name, value in options.items() if name in RULE_OPTIONS}
        result = city.route(
            origin, destination, depart=options.get("depart") or options["arrive_by"], within=30, **rules
        )
        graph = city.to_networkx(result.time, result.time + timedelta(hours=30), **rules)
        seconds = nx.single_source_dijkstra_path_length(graph, ("from", origin)).get(("to", destination))
        assert [seconds] * (seconds is not None) == [(j.arrival - result.time).total_seconds() for j in result.journeys]


def test_the_graphs_rides_name_their_lines(feed):
    graph = Planner.open(feed).to_networkx(datetime(2026, 3, 4, 8, 25), "2026-03-04T08:36")
    rides = [(edge["line"], edge["weight"]) for *_, edge in graph.edges(data=True) if edge["kind"] == "ride"]
    assert rides == [("2", 300)]
