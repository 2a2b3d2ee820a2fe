import json

import pytest

from planner import AmbiguousPlace, InputError, Planner, UnknownPlace
from tests.support import MORNING, planner, write_feed


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    names = [
        "Töölöntori",
        "Kumpulan kampus",
        "Kampintori",
        "Kirkko",
        "Kirkko",
        "東京駅前",
        "Zug, Metalli",
        "5 Av/W 42 St",
    ]
    stops = {f"S{n}": {"stop_name": name, "stop_code": f"H{n}0"} for n, name in enumerate(names)}
    stops |= {"S8": {"stop_name": "Kamppi", "stop_lat": "61"}, "S9": {"stop_name": "KAMPPI", "stop_lat": "61.004"}}
    stops["X"] = {"stop_name": "Kirkko", "stop_lat": "65"}
    row = {
        "table_name": "stops",
        "field_name": "stop_name",
        "language": "sv",
        "translation": "Kampen",
        "record_id": "S8",
    }
    trip = "1: " + ", ".join(f"S{n} 8:{n}0" if n < 6 else f"S{n} 9:{n - 6}0" for n in range(10))
    return Planner.open(write_feed(tmp_path_factory.mktemp("feed"), trip, stops=stops, translations=[row]))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("toolontori", "S0"),
        ("Töölöntroi", "S0"),
        ("kumpulan kamp", "S1"),
        ("kumpulan kampsu", "S1"),
        ("kampus", "S1"),
        ("h20", "S2"),
        ("KAMPPI", "place:S8"),
        ("kampint ", "S2"),
        ("Kamppu", "place:S8"),
        ("kampen", "place:S8"),
        ("place:S9", "place:S8"),
        ("S9", "S9"),
        ("駅前", "S5"),
        ("zug metalli", "S6"),
        ("w 42 st & 5 av", "S7"),
    ],
)
def test_a_clear_best_match_is_used(city, text, found):
    assert city.gazetteer.resolve(text).id == city.stops(text)[0].id == found


@pytest.mark.parametrize(
    ("text", "ids"), [("Kirkko", {"S3", "S4"}), ("kampi", {"S2", "place:S8"}), ("kamp", {"S1", "S2", "place:S8"})]
)
def test_equal_matches_are_listed_and_never_guessed(city, text, ids):
    with pytest.raises(AmbiguousPlace, match=r"\(bus 1\)") as raised:
        city.route(text, "S0")
    assert {candidate["id"] for candidate in raised.value.extra["candidates"]} == ids


def test_another_number_is_another_place(city):
    with pytest.raises(UnknownPlace, match="Did you mean 5 Av/W 42 St"):
        city.route("5 Av/W 43 St", "S0")


def test_places_near_a_point(city):
    assert [(match.id, match.distance) for match in city.stops((60.001, 25.0), count=2)] == [("S0", 111), ("S1", 2891)]
    with pytest.raises(InputError, match="not on the globe"):
        city.stops("100,25")


def test_via_may_hold_commas(city):
    result = city.route("S0", "S8", depart=MORNING, via="60.054,25,Zug, Metalli")
    assert [leg.destination.name for leg in result.journeys[0].legs if leg.via] == ["60.05400,25.00000", "Zug, Metalli"]


def test_negative_points_on_the_command_line(tmp_path):
    stops = {"A": {"stop_lat": "-33.4", "stop_lon": "-70.6"}, "B": {"stop_lat": "-33.5", "stop_lon": "-70.6"}}
    write_feed(tmp_path, "1: A 8:00, B 8:10", stops=stops)
    done = planner("route", "-33.401,-70.6", "-33.5,-70.601", "--feed", tmp_path, "--depart", MORNING, "--json")
    assert [leg["distance"] for leg in json.loads(done.stdout)["journeys"][0]["legs"]] == [111, 11119, 93]
    assert "110 m" in planner("stops", "-33.401,-70.6", "--feed", tmp_path).stdout


def test_a_station_stands_for_its_platforms_of_other_names(tmp_path):
    stops = {stop: {"stop_name": f"Dupont Circle, Track {stop}", "parent_station": "S"} for stop in "AB"}
    stops["S"] = {"stop_name": "Dupont Circle", "location_type": "1", "stop_lat": "60"}
    assert Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10", stops=stops)).gazetteer.resolve("Dupont").id == "S"
