"""Fares on tiny feeds: a rule or two each."""

import csv
from decimal import Decimal

import pytest

from planner import Planner, PlannerError
from planner.feeds.gtfs.fare_values import names_concession
from tests.support import MORNING, planner, write_feed

# A journey from A to D takes all three lines.
THREE = ("1: A 8:00, B 8:10", "2: B 8:30, C 8:40", "3: C 9:00, D 9:10")
SEATED = [{"from_trip_id": "t1", "to_trip_id": "t2", "transfer_type": "4"}]
FARE = "fare_id,price,currency_type,transfers,transfer_duration,agency_id"
RULE = "fare_id,route_id,origin_id,destination_id,contains_id"
PRODUCT = "fare_product_id,amount,currency,rider_category_id,fare_media_id"
LEG = "fare_product_id,leg_group_id,network_id,from_area_id,to_area_id,from_timeframe_group_id,to_timeframe_group_id"
TRANSFER = (
    "from_leg_group_id,to_leg_group_id,fare_transfer_type,fare_product_id,transfer_count,duration_limit,"
    "duration_limit_type"
)
CATEGORY = "rider_category_id,rider_category_name,is_default_fare_category"


def rows(header, text):
    """Rows stand apart by ` | `, and may stop short."""
    return list(csv.DictReader([header, *text.split(" | ")], restval="")) if text else []


def zoned(zones):
    return {stop: {"zone_id": zone.strip("-")} for stop, zone in zip("ABCDEF", zones, strict=False)}


@pytest.fixture
def feed(tmp_path):
    def write(trips=THREE, name="feed", **tables):
        return write_feed(tmp_path / name, *trips, **tables)

    return write


@pytest.fixture
def v1(feed):
    def open_city(fares, rules="", zones="", **more):
        tables = {"fare_attributes": rows(FARE, fares), "fare_rules": rows(RULE, rules), "stops": zoned(zones)}
        return Planner.open(feed(**tables | more))

    return open_city


@pytest.fixture
def v2(feed):
    def open_city(products, legs, transfers="", **more):
        tables = {
            "fare_products": rows(PRODUCT, products),
            "fare_leg_rules": rows(LEG, legs),
            "fare_transfer_rules": rows(TRANSFER, transfers),
            "route_networks": rows("route_id,network_id", "1,bus | 2,bus | 3,rail"),
            "stop_areas": rows("stop_id,area_id", "A,a | B,b | C,c | D,d"),
        }
        return Planner.open(feed(**tables | more))

    return open_city


def journey(city, ends="AD", depart=MORNING, **options):
    return city.route(*ends, depart=depart, fares=True, **options).journeys[0]


def price(city, ends="AD", **options):
    fare = journey(city, ends, **options).fare
    return fare and str(fare.amount)


def tickets(city, ends="AD", **options):
    return [(ticket.id, ticket.legs) for ticket in journey(city, ends, **options).fare.tickets]


def kinds(city):
    return " ".join(problem.kind for problem in city.info().problems)


def test_a_fare_in_json_and_print(sample):
    asked = {"depart": "2026-03-04T08:00"}
    assert "fare" not in sample.route("Kamppi", "Pasila", **asked).to_dict()["journeys"][0]
    for option in ("fares", "details"):
        result = sample.route("Helsinki", "Pasila", **asked, **{option: True})
        fare = result.to_dict()["journeys"][0]["fare"]
        (ticket,) = fare.pop("tickets")
        assert fare == {"amount": "3.00", "currency": "EUR"}
        assert (ticket["name"], ticket["zones"], ticket["valid_zones"]) == ("AB", ["A"], ["A", "B"])
    assert result.journeys[0].fare.amount == Decimal("3.00")
    printed = planner("route", "Helsinki", "Lentoasema", "--depart", asked["depart"]).output
    assert "Fare: 4.50 EUR (ticket ABC; zones A, B, C; changes within 1 h 30 min)" in printed


def test_a_feed_with_no_fares_says_nothing_of_them(feed):
    result = Planner.open(feed()).route("A", "D", depart=MORNING, fares=True)
    assert result.to_dict()["journeys"][0]["fare"] is None
    assert "fare" not in str(result).lower()


def test_no_ride_costs_nothing(v1):
    assert (price(v1("f,2,EUR"), "AA"), tickets(v1("f,2,EUR"), "AA")) == ("0.00", [])


@pytest.mark.parametrize(
    ("fares", "expected"),
    [
        ("f,0.1,EUR,0", "0.30"),
        ("f,100.0,JPY,0", "300"),
        ("f,0.25,KWD", "0.250"),
        ('f,"2,8",eur', "2.80"),
        ("f,2,EUR,1", "4.00"),
        ("f,2,EUR,2", "2.00"),
        ("f,2,EUR,,3600", "2.00"),  # the last boarding counts, and not the arrival
        ("f,2,EUR,,3599", "4.00"),
        ("f,2,EUR,,1799", "6.00"),
        ("single,2,EUR,0 | pair,3,EUR,1 | day,5.5,EUR", "5.00"),
        ("single,2,EUR,0 | day,5.5,EUR", "5.50"),
        ("adult,2,EUR | CHILD_SINGLE,1,EUR", "2.00"),
        ("adult,2,EUR,0 | scholar,1,EUR", "6.00"),
        ("adult,2,EUR,0 | rover,5,EUR", "5.00"),
        ("adult_day,8,EUR | single,2,EUR", "2.00"),
        ("single,2,EUR | under16,1,EUR | Over 60,0,EUR | bicycle,1,EUR", "2.00"),
        ("Veterans Express,2,EUR", "2.00"),
    ],
)
def test_v1_transfers_and_money(v1, fares, expected):
    assert price(v1(fares)) == expected


def test_a_part_is_never_the_total(v1):
    city = v1("f,2,EUR", "f,1 | f,3")
    assert (price(city, "AB"), price(city)) == ("2.00", None)
    printed = str(city.route("A", "D", depart=MORNING, fares=True))
    assert "The fare is not known: the feed has no price for line 2 from Stop B to Stop C." in printed


def test_a_timed_ticket_holds_after_a_ride_that_it_does_not_cover(v1):
    rules = "city,1 | city,3 | ferry,2"
    assert tickets(v1("city,2,EUR,,3600 | ferry,5,EUR", rules)) == [("city", [0, 2]), ("ferry", [1])]
    assert price(v1("city,2,EUR,,3000 | ferry,5,EUR", rules)) == "9.00"
    assert price(v1("city,2,EUR | ferry,5,EUR", rules)) == "9.00"


def test_agencies(v1):
    agency = rows("agency_id,agency_timezone", "x,Europe/Helsinki | y,Europe/Helsinki")
    routes = rows("route_id,agency_id,route_type", "1,x,3 | 2,x,3 | 3,y,3")
    city = v1("fx,2,EUR,,,x | fy,3,EUR,,,y | fz,1,EUR,,,z", agency=agency, routes=routes)
    assert tickets(city) == [("fx", [0, 1]), ("fy", [2])]


def test_origin_and_destination(v1):
    city = v1("out,1,EUR,0 | in,2,EUR,0 | mid,4,EUR,0", "out,,1 | in,,,4 | mid,2,2,3", "1234")
    assert tickets(city) == [("out", [0]), ("mid", [1]), ("in", [2])]


def test_rows_of_lines_and_rows_of_zones_both_apply(v1):
    city = v1("near,1,EUR,0 | far,3,EUR,0", "near,1 | near,2 | near,,1,1 | far,1 | far,2 | far,,1,2", "1122")
    assert [price(city, ends) for ends in ("AB", "BC", "CD")] == ["1.00", "3.00", None]


def test_entry_to_exit_is_not_split_but_by_a_stay(v1):
    rules = "short,,1,2 | short,,2,3 | long,,1,3"
    city = v1("short,2,USD | long,5,USD", rules, "123")
    assert tickets(city, "AC") == [("long", [0, 1])]
    assert price(city, "AC", via="B", via_stay=600) == "4.00"
    assert price(v1("short,2,USD,,7200 | long,5,USD,,7200", rules, "123"), "AC") == "4.00"


def test_staying_seated_is_no_new_boarding(v1):
    assert tickets(v1("f,2,EUR,0,60", transfers=SEATED), "AC") == [("f", [0, 1])]
    rules = "short,,1,2 | short,,2,3 | long,,1,3"
    assert price(v1("short,2,EUR,0 | long,5,EUR,0", rules, "123", transfers=SEATED), "AC") == "5.00"


ONE_LINE = ("1: A 8:00, B 8:10, C 8:20, D 8:30, E 8:40, F 8:50",)


def test_contains_needs_every_listed_zone(v1):
    rules = "one,,,,1 | two,,,,2 | both,,,,1 | both,,,,2 | all,,,,1 | all,,,,2 | all,,,,3"
    city = v1("one,3,EUR | two,3,EUR | both,2,EUR | all,5,EUR", rules, "112233", trips=ONE_LINE)
    assert [price(city, ends) for ends in ("AB", "AC", "AE", "CE")] == ["3.00", "2.00", "5.00", None]
    city = v1("c,2,EUR", "c,,,,1 | c,,,,2 | c,,,,3", "112233", trips=ONE_LINE)
    assert [price(city, ends) for ends in ("AE", "AC")] == ["2.00", None]


def test_zone_tickets_list_the_zones_that_they_cover(v1):
    fares, rules = "XY,2,EUR | YZ,3,EUR | XYZ,4,EUR", " | ".join(f"{f},,,,{z}" for f in ("XY", "YZ", "XYZ") for z in f)
    city = v1(fares, rules, "XXZXY-", trips=ONE_LINE)
    assert [price(city, ends) for ends in ("AB", "DE", "BD", "EF")] == ["2.00", "2.00", "4.00", None]
    assert journey(city, "BD").fare.tickets[0].zones == ["X", "Z"]
    # A line that such a ticket names may pass through other zones, but the ride must start and end in the ticket's.
    city = v1(fares, f"{rules} | YZ,1", "XXZXY-", trips=ONE_LINE)
    assert [price(city, ends) for ends in ("AB", "CE", "BD", "BC", "CD")] == ["2.00", "3.00", "4.00", "4.00", "4.00"]


@pytest.mark.parametrize(
    "faulty", ["x,EUR", "-1,EUR", ",EUR", "1,EURO", "1.000,JPY", "1,EUR,many", "1,EUR,,1h", "1e99,EUR"]
)
def test_a_faulty_fare_is_counted_and_gives_no_price(v1, faulty):
    city = v1(f"any,5,EUR | bad,{faulty}", "bad,1")
    assert (price(city, "AB"), price(city, "BC")) == (None, "5.00")
    assert "cannot be read" in kinds(city)


def test_faulty_rules_never_widen_a_fare(v1):
    city = v1("any,5,EUR | cheap,1,EUR", "cheap,99 | cheap,,nowhere | ghost,1")
    assert price(city) == "5.00"
    assert all(word in kinds(city) for word in ("unknown route", "unknown zone", "unknown fare"))
    city = v1("cheap,1,EUR", fare_rules=[{"fare": "cheap", "route_id": "2"}])
    assert price(city) is None
    assert "cannot be read" in kinds(city)
    assert price(v1("f,1,EUR | f,2,EUR", fare_rules=rows(RULE, "f"))) is None


def test_several_feeds_keep_their_own_fares(feed):
    def city(currency):
        stops = {"B": {"stop_lat": "60.027"}, "C": {"stop_lat": "60.1"}}
        north = feed(
            ["1: B 8:30, C 8:40"], "north", stops=stops, fare_attributes=rows(FARE, currency and f"f,3,{currency}")
        )
        south = feed(THREE[:1], "south", fare_attributes=rows(FARE, "f,2,EUR"), fare_rules=rows(RULE, "f,1"))
        return Planner.open(south, north)

    assert price(city(""), "AC") is None
    assert price(city("EUR"), "AC") == "5.00"
    mixed = journey(city("SEK"), "AC")
    assert (mixed.fare, mixed.fare_note) == (None, "The fare has no total: its tickets are in EUR and SEK.")


def test_v2_comes_before_v1(v2):
    city = v2("p,2,EUR", "p", fare_attributes=rows(FARE, "f,1,EUR"))
    assert price(city) == "6.00"
    assert "fare_attributes.txt" in city.info().feeds[0]["ignored"][0]


def test_an_empty_field_stands_for_what_is_not_listed(v2):
    city = v2("rail,5,EUR | other,1,EUR", "rail,,rail | other")
    assert tickets(city) == [("other", [0]), ("other", [1]), ("rail", [2])]
    city = v2("ab,5,EUR | other,1,EUR", "ab,,,a,b | other")
    assert [price(city, ends) for ends in ("AB", "BC")] == ["5.00", "1.00"]
    assert price(v2("ad,5,EUR | other,1,EUR", "ad,,,a,d | other"), "AB") is None


def test_rule_priority(v2):
    legs = rows("fare_product_id,network_id,from_area_id,rule_priority", "any,,, | high,,a,1 | equal,bus,b,0")
    city = v2("any,2,EUR | high,5,EUR | equal,3,EUR", "", fare_leg_rules=legs)
    assert tickets(city) == [("high", [0]), ("any", [1]), ("any", [2])]


def test_a_platform_has_its_stations_area_unless_it_has_its_own(v2):
    stops = {"S": {"location_type": "1", "stop_lat": "60"}, "A": {"parent_station": "S"}}
    for areas, expected in (("S,s", "2.00"), ("S,s | A,a", "3.00")):
        city = v2("s,2,EUR | a,3,EUR", "s,,,s | a,,,a", stops=stops, stop_areas=rows("stop_id,area_id", areas))
        assert price(city, "AB") == expected


def test_timeframes_go_by_the_clock_and_the_date(v2):
    frames = "peak,8:00:00,8:30:00,daily | off,8:30:00,24:00:00,daily | holiday,,,feast"
    city = v2(
        "peak,3,EUR | off,2,EUR | holiday,1,EUR",
        "peak,,,,,peak | off,,,,,off | holiday,,,,,,holiday",
        trips=(*THREE, "4: E 23:50, F 24:10"),
        timeframes=rows("timeframe_group_id,start_time,end_time,service_id", frames),
        calendar_dates=rows("service_id,date,exception_type", "feast,20260306,1"),
    )
    assert [price(city, ends) for ends in ("AB", "BC", "EF")] == ["3.00", "2.00", "2.00"]
    assert price(city, "EF", depart="2026-03-05T23:00") == "1.00"
    assert city.info().problems == []


@pytest.mark.parametrize("frame", ["peak,8am-ish,9:00:00,daily", "peak,22:00:00,2:00:00,daily", "peak,,,never"])
def test_a_faulty_timeframe_gives_no_price(v2, frame):
    legs = rows("fare_product_id,from_timeframe_group_id,rule_priority", "peak,peak,1 | off")
    timeframes = rows("timeframe_group_id,start_time,end_time,service_id", frame)
    city = v2("peak,3,EUR | off,2,EUR", "", fare_leg_rules=legs, timeframes=timeframes)
    assert price(city) is None
    assert "timeframe" in kinds(city)


def test_joined_legs(v2):
    products, legs = "short,2,EUR | long,5,EUR", "short,,bus,a,b | short,,bus,b,c | long,,bus,a,c"
    header = "from_network_id,to_network_id,from_stop_id,to_stop_id"
    assert price(v2(products, legs), "AC") == "4.00"
    for rule, expected in (
        ("bus,bus", "5.00"),
        ("bus,bus,B,B", "5.00"),
        ("bus,bus,C,C", "4.00"),
        ("rail,rail", "4.00"),
    ):
        assert price(v2(products, legs, fare_leg_join_rules=rows(header, rule)), "AC") == expected


def test_staying_seated_makes_one_fare_leg(feed):
    tables = {"fare_products": rows(PRODUCT, "p,2,EUR"), "fare_leg_rules": rows(LEG, "p"), "transfers": SEATED}
    assert tickets(Planner.open(feed(**tables)), "AC") == [("p", [0, 1])]


@pytest.mark.parametrize(
    ("transfers", "expected"),
    [
        ("", "9.00"),
        ("bus,bus,0,,-1", "7.00"),
        ("bus,bus,0,fee,-1 | bus,rail,0,fee", "3.00"),  # A + AB + BC
        ("bus,rail,1,fee", "9.50"),  # A + AB + B
        ("bus,rail,1,off", "8.00"),
        ("bus,rail,2,both", "8.00"),  # AB
        ("bus,bus,0,,-1 | bus,rail,2,fee", "2.50"),  # S + BC
        ("bus,rail,0,both", "9.00"),  # a new ticket is cheaper
        ("rail,bus,0", "9.00"),
        (",,0", "2.00"),
        (",,0,,1", "4.00"),
        (",,0,,1 | ,,0,fee,2", "2.50"),
        ("bus,,0 | rail,rail,0,,-1", "7.00"),  # rail is listed, so the empty field is not for it
        (",,0,,-1,3600,1", "2.00"),  # from the first leg, and not the one before
        (",,0,,-1,3599,1", "4.00"),
        ("bus,rail,0,,,2400,0", "4.00"),
        ("bus,rail,0,,,2399,0", "9.00"),
        ("bus,rail,0,,,1200,2", "4.00"),
        ("bus,rail,0,,,1199,2", "9.00"),
        ("bus,rail,0,,,1800,3", "4.00"),
        ("bus,rail,0,,,1799,3", "9.00"),
        ("bus,rail,7", None),
        ("bus,rail,0,ghost", None),
        ("bus,rail,0,,,1800", None),
    ],
)
def test_transfer_rules(v2, transfers, expected):
    products = "bus,2,EUR | rail,5,EUR | fee,0.5,EUR | off,-1,EUR | both,6,EUR"
    city = v2(products, "bus,bus,bus | rail,rail,rail", transfers)
    assert price(city) == expected
    if expected:
        assert {leg for _, legs in tickets(city) for leg in legs} == {0, 1, 2}
    else:
        assert "transfer rule" in kinds(city)


def test_a_transfer_keeps_to_one_medium(v2):
    media = rows("fare_media_id,fare_media_name", "cash,Cash | card,Travel card")
    city = v2("p,2,EUR,,cash | p,2.2,EUR,,card | free,0,EUR,,card", "p,g", "g,g,0,free,-1", fare_media=media)
    assert [price(city, ends) for ends in ("AB", "AD")] == ["2.00", "2.20"]
    assert journey(city).fare.tickets[0].fare_media == "Travel card"
    assert (price(city, fare_media="cash"), price(city, "AB", fare_media="travel CARD")) == ("6.00", "2.20")


@pytest.mark.parametrize(
    ("categories", "expected"),
    [
        ("x,Blue,1 | y,Green,0", "2.00"),
        ("x,Adult | y,Green", "2.00"),
        ("x,Blue,1 | y,Seniors,1", "2.00"),
        ("x,Blue | y,Green", None),
        ("x,Blue | y,Young adult", None),
        ("", None),
    ],
)
def test_a_concession_is_quoted_only_on_request(v2, categories, expected):
    city = v2("p,2,EUR,x | p,1,EUR,y", "p", rider_categories=rows(CATEGORY, categories))
    assert price(city, "AB") == expected
    assert price(city, "AB", rider_category="y") == "1.00"
    assert expected or "Choose a rider category" in journey(city, "AB").fare_note


def test_a_product_with_no_category_may_be_a_concession_by_name(v2):
    assert price(v2("single,2,EUR | day,6,EUR | seniorSingle,1,EUR", "single | day | seniorSingle"), "AB") == "2.00"
    assert [names_concession(name) for name in ("Adult/Youth", "Adult reduced", "Barnet", "Lapsi AB")] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("products", "legs", "transfers", "expected"),
    [
        ("adult,3,EUR | scholar,1,EUR", "adult | scholar", "", "9.00"),
        ("Veterans Express,4,EUR", "Veterans Express", "", "12.00"),
        ("local,1,EUR | Veterans Express,4,EUR", "local,,bus | Veterans Express,,rail", "", "6.00"),
        ("adult,3,EUR,,cash | stored value,2,EUR,,card", "adult | stored value", "", "6.00"),
        (
            "adult,3,EUR | change,1,EUR | youth change,0,EUR",
            "adult,g",
            "g,g,0,change,-1 | g,g,0,youth change,-1",
            "5.00",
        ),
    ],
)
def test_what_the_names_of_products_decide(v2, products, legs, transfers, expected):
    assert price(v2(products, legs, transfers)) == expected


def test_a_category_goes_by_any_part_of_its_name_that_fits_no_other(v2):
    categories = rows(CATEGORY, "s,Senior/Disabled Clipper | y,Young adult Clipper")
    city = v2("p,4,EUR | p,1,EUR,s | p,2,EUR,y", "p", rider_categories=categories)
    typed = ("senior", "DISABLED", "clipper young", "adult")
    assert [price(city, "AB", rider_category=text) for text in typed] == ["1.00", "1.00", "2.00", "4.00"]
    with pytest.raises(PlannerError, match=r"'clipper' fits several names.*\n  s \(Senior.*\n  y \(Young"):
        price(city, "AB", rider_category="clipper")


def test_a_wrong_category_or_medium_lists_the_feeds(v2):
    city = v2("p,2,EUR,x | p,1,EUR,y", "p", rider_categories=rows(CATEGORY, "x,Adult,1 | y,Child"))
    assert "x (Adult), y (Child)" in str(city.info())
    assert city.route("A", "B", depart=MORNING, rider_category="child").journeys[0].fare.amount == 1
    with pytest.raises(PlannerError, match=r"no rider category 'dog'. It has:\n  x \(Adult\)\n  y \(Child\)"):
        city.route("D", "A", depart=MORNING, rider_category="dog")
    with pytest.raises(PlannerError, match="no fare media"):
        city.route("A", "B", depart=MORNING, fare_media="card")


@pytest.mark.parametrize("products", ["rail,x,EUR", "rail,5,EUR | rail,4,EUR", "other,1,EUR"])
def test_a_faulty_product_does_not_leave_its_legs_to_another_rule(v2, products):
    city = v2(f"any,1,EUR | {products}", "rail,,rail | any")
    assert (price(city, "AC"), price(city)) == ("2.00", None)
    assert "fares are not known" in kinds(city)
