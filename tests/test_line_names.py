"""Lines go by the names that riders know, and a journey with several agencies names them."""

import pytest

from planner import InputError, Planner
from planner.timetable.names import riders_name
from planner.web import create_app
from tests.reference.tables import write
from tests.support import MORNING, feed_tables, planner

LINES = {
    "red": ("R", "Red", "metro"),
    "north": ("Yellow-N", "Harbour to Hills", "metro"),
    "south": ("Yellow-S", "Hills to Harbour", "metro"),
    "coast": ("", "Coast, Hills and Lakes", "rail"),
}
TRIPS = "red: A 8:00, B 8:10", "north: B 8:20, C 8:30", "south: C 9:00, B 9:10", "coast: C 8:40, D 8:50"


def two_agency_tables():
    agency = {"agency_url": "https://example.org", "agency_timezone": "Europe/Helsinki"}
    fare = {"currency_type": "EUR", "payment_method": "0", "transfers": ""}
    return feed_tables(
        *TRIPS,
        agency=[
            {"agency_id": "metro", "agency_name": "City Metro", **agency},
            {"agency_id": "rail", "agency_name": "Coast Rail", **agency},
        ],
        routes=[
            {"route_id": key, "route_short_name": short, "route_long_name": long, "agency_id": own, "route_type": "1"}
            for key, (short, long, own) in LINES.items()
        ],
        fare_attributes=[
            {"fare_id": "1", "price": "2.00", "agency_id": "metro", **fare},
            {"fare_id": "2", "price": "5.00", "agency_id": "rail", **fare},
        ],
    )


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    return write(two_agency_tables(), tmp_path_factory.mktemp("feed"))


@pytest.fixture(scope="module")
def city(feed):
    return Planner.open(feed)


@pytest.mark.parametrize(
    ("short_name", "long_name", "name"),
    [
        ("R", "Red", "Red"),
        ("G", "Green Line", "Green Line"),
        ("", "Empire Builder", "Empire Builder"),
        ("Yellow-N", "Millbrae to Antioch", "Yellow"),
        ("550", "Itäkeskus - Westendinasema", "550"),
        ("A", "8 Avenue Express", "A"),
        ("A", "A Line", "A"),
        ("B", "Broadway Local", "B"),
        ("H", "Helsinki-Hanko", "H"),
        ("IC", "InterCity", "IC"),
        ("RER-E", "", "RER-E"),
        ("芝", "芝ルート", "芝"),
    ],
)
def test_the_name_that_riders_know(short_name, long_name, name):
    assert riders_name(short_name, long_name, {short_name, "Yellow-S"}) == name


def test_legs_rows_and_trips_have_every_name(city):
    leg = city.route("A", "B", depart=MORNING).journeys[0].legs[0]
    row = city.departures("A", depart=MORNING).departures[0]
    names = {"line": "Red", "line_short_name": "R", "line_long_name": "Red", "agency": "City Metro"}
    for each in (leg, row, city.trip(*row.run)):
        assert each.to_dict().items() >= names.items()
    coast = city.route("C", "D", depart=MORNING).journeys[0].legs[0]
    assert (coast.line, coast.line_short_name) == ("Coast, Hills and Lakes", None)


def test_the_long_name_is_printed_with_a_trip_and_with_details(city, feed):
    assert str(city.trip("t2", "2026-03-04")).splitlines()[1] == "Harbour to Hills"
    route = "route", "A", "C", "--feed", feed, "--depart", MORNING
    assert "Harbour to Hills" not in planner(*route).stdout
    detailed = [line.strip() for line in planner(*route, "--details").stdout.splitlines()]
    assert "Harbour to Hills" in detailed and "Red" not in detailed


@pytest.mark.parametrize(
    ("avoided", "left"),
    [
        ("Red", {"north", "south", "coast"}),
        ("R", {"north", "south", "coast"}),
        ("yellow", {"red", "coast"}),
        ("Yellow-N", {"red", "south", "coast"}),
        ("hills to harbour", {"red", "north", "coast"}),
        ("Coast, Hills and Lakes,Red", {"north", "south"}),
        (["Coast, Hills and Lakes"], {"red", "north", "south"}),
    ],
)
def test_a_line_is_avoided_by_any_of_its_names(city, avoided, left):
    boards = [city.departures(stop, depart=MORNING, avoid_lines=avoided) for stop in "ABC"]
    assert {row.line_id for board in boards for row in board.departures} == left


def test_a_part_of_a_name_avoids_nothing(city):
    with pytest.raises(InputError, match="no line 'Hills and Lakes'"):
        city.route("A", "B", depart=MORNING, avoid_lines="Red,Hills and Lakes")


def test_agencies_are_printed_only_where_a_journey_has_several(city):
    several = str(city.route("A", "D", depart=MORNING, fares=True))
    assert (several.count("operated by City Metro"), several.count("operated by Coast Rail")) == (2, 1)
    assert "2.00 for Red, Yellow (City Metro)" in several
    assert "5.00 for Coast, Hills and Lakes (Coast Rail)" in several
    one = city.route("A", "C", depart=MORNING, fares=True)
    assert "City Metro" not in str(one)
    assert one.to_dict()["journeys"][0]["fare"]["tickets"][0]["agency"] == "City Metro"


def test_a_ticket_for_several_agencies_names_them_all(tmp_path):
    tables = two_agency_tables()
    tables["fare_attributes"] = [tables["fare_attributes"][0] | {"agency_id": ""}]
    result = Planner.open(write(tables, tmp_path)).route("A", "D", depart=MORNING, fares=True)
    assert "Fare: 2.00 EUR (City Metro, Coast Rail)" in str(result)
    assert result.journeys[0].fare.tickets[0].agency is None


def test_the_api_describes_the_names(city):
    schemas = create_app(city).test_client().get("/openapi.json").json["components"]["schemas"]
    for name in ("Leg", "Departure", "Trip"):
        assert {"line_short_name", "line_long_name", "agency"} <= schemas[name]["properties"].keys()
    assert "agency" in schemas["Ticket"]["properties"]
