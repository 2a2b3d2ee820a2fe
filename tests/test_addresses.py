"""Addresses, streets, landmarks and areas from the map."""

import json
from xml.sax.saxutils import quoteattr

import pytest

from planner import AmbiguousPlace, Planner, UnknownPlace
from planner.base.geo import distance
from planner.places.ids import MapId
from planner.settings import Sources
from planner.web import create_app
from tests.conftest import SHARED
from tests.maps import at, map_text, stop_at, way
from tests.support import MORNING, write_feed


def tags_text(tags):
    return "".join(f'<tag k="{key.replace("__", ":")}" v={quoteattr(value)}/>' for key, value in tags.items())


class Drawing:
    """A map with tagged nodes and relations. Each method returns the new thing's id."""

    def __init__(self):
        self.things = {"node": [], "way": [], "relation": []}

    def add(self, kind, tags, inside="", attributes=""):
        number = len(self.things[kind]) + 1
        self.things[kind].append(f'<{kind} id="{number}" {attributes}>{inside}{tags_text(tags)}</{kind}>')
        return number

    def node(self, east, north, **tags):
        return self.add("node", tags, attributes='lat="{}" lon="{}"'.format(*at(east, north)))

    def house(self, east, north, number, street, **tags):
        return self.node(east, north, addr__housenumber=number, addr__street=street, **tags)

    def way(self, *nodes, **tags):
        ids = [self.node(*each) if isinstance(each, tuple) else each for each in nodes]
        return self.add("way", tags, "".join(f'<nd ref="{each}"/>' for each in ids))

    def relation(self, *members, **tags):
        return self.add("relation", tags, "".join('<member type="{}" ref="{}" role="{}"/>'.format(*m) for m in members))

    def text(self):
        return '<osm version="0.6">{}</osm>'.format("\n".join(each for kind in self.things.values() for each in kind))


def town_map():
    drawn = Drawing()
    drawn.way((0, 0), (0, 500), (0, 1000), (0, 6000), highway="residential", name="Mill Road", name__cy="Heol y Felin")
    drawn.node(0, 300, place="village", name="Ashby")
    drawn.node(0, 5800, place="village", name="Birkby")
    drawn.house(20, 100, "12", "Mill Road")
    drawn.house(20, 105, "12", "Mill Road", shop="bakery", name="Crumbs, Cakes & Co")
    drawn.house(20, 200, "14A", "Mill Road")
    drawn.house(20, 300, "14B", "Mill Road")
    drawn.house(20, 400, "20-24;30", "Mill Road")
    drawn.house(300, 100, "7", "Upper Mill Road")
    drawn.house(500, 100, "9", "Millfield Road")
    drawn.house(100, 700, "1", "St. John's Street")
    drawn.house(100, 5700, "1", "St. John's Street")
    drawn.house(100, 2000, "1", "St. John's Street", addr__city="Cotby")
    drawn.house(100, 900_000, "5", "Far Lane")
    square = (-30, 590), (-10, 590), (-10, 610), (-30, 610)
    drawn.way(*square, building="yes", addr__housenumber="33", addr__street="Mill Road")
    drawn.way(
        drawn.house(-20, 800, "49", "Mill Road"),
        (-20, 810),
        drawn.house(-20, 880, "41", "Mill Road"),
        addr__interpolation="odd",
    )
    drawn.relation(
        ("node", drawn.node(700, 700, addr__housenumber="3"), "house"), type="associatedStreet", name="Rue Haute"
    )
    halves = drawn.way((200, 400), (400, 400)), drawn.way((400, 600), (200, 600))
    drawn.relation(
        *(("way", each, "outer") for each in halves), type="multipolygon", leisure="park", name="Victoria Park"
    )
    drawn.node(
        -200, 200, amenity="hospital", name="Royal Infirmary", short_name="RI", alt_name="The Royal;Old Hospital"
    )
    drawn.node(-100, 5000, railway="station", name="Birkby")
    drawn.way(
        (900, 0),
        (1300, 0),
        (1100, 300),
        highway="services",
        name="Pit Stop",
        addr__housenumber="2",
        addr__street="Rue Haute",
    )
    return drawn


def write_town(folder, text, zone="Europe/London"):
    stops = {"A": stop_at(0, 0, stop_name="Quay"), "B": stop_at(0, 6000, stop_name="Heath")}
    (folder / "town.osm").write_text(text, "utf-8")
    return write_feed(folder / "feed", "1: A 8:30, B 8:40", stops=stops, zone=zone), folder / "town.osm"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_town(tmp_path_factory.mktemp("town"), town_map().text())


@pytest.fixture(scope="module")
def city(files):
    return Planner.open(files[0], streets=files[1])


@pytest.mark.parametrize(
    ("text", "kind", "name", "where"),
    [
        ("12 Mill Road", "address", "12 Mill Road", (20, 100)),
        ("mill rd 12 ashby", "address", "12 Mill Road", (20, 100)),
        ("12 Mlil Road, Ashby, Wales, NP20 4AB", "address", "12 Mill Road", (20, 100)),
        ("Heol y Felin 12", "address", "12 Mill Road", (20, 100)),
        ("14b Mill Road", "address", "14B Mill Road", (20, 300)),
        ("22 Mill Road", "address", "22 Mill Road", (20, 400)),
        ("30 Mill Road", "address", "30 Mill Road", (20, 400)),
        ("33 Mill Road", "address", "33 Mill Road", (-20, 600)),
        ("47 Mill Road", "address", "47 Mill Road", (-20, 820)),
        ("3 rue Haute", "address", "3 Rue Haute", (700, 700)),
        ("1 Saint Johns St, Birkby", "address", "1 St. John's Street", (100, 5700)),
        ("Cotby, St John's Street 1", "address", "1 St. John's Street", (100, 2000)),
        ("Millfield Rd", "street", "Millfield Road", (500, 100)),
        ("Victoria Park", "landmark", "Victoria Park", (300, 500)),
        ("crumbs cakes and co", "landmark", "Crumbs, Cakes & Co", (20, 105)),
        ("RI", "landmark", "Royal Infirmary", (-200, 200)),
        ("old hosp", "landmark", "Royal Infirmary", (-200, 200)),
        ("2 Rue Haute", "address", "2 Rue Haute", (1100, 100)),
        ("Ashby", "area", "Ashby", (0, 300)),
        ("Birkby station", "landmark", "Birkby", (-100, 5000)),
    ],
)
def test_places_on_the_map(city, text, kind, name, where):
    end = city.gazetteer.resolve(text)
    assert (end.place.kind, end.place.name, end.place.stop_id) == (kind, name, None)
    assert distance(*end.position, *at(*where)) < 1
    assert city.stops(text)[0].id == end.id
    assert city.gazetteer.resolve(end.id).place == end.place


@pytest.mark.parametrize("text", ["1 St John's Street", "14 Mill Road", "9 Mill Road"])
def test_an_address_in_doubt_is_asked_about(city, text):
    with pytest.raises(AmbiguousPlace):
        city.gazetteer.resolve(text)


@pytest.mark.parametrize("text", ["7 Mill Road", "46 Mill Road", "12 Mill Lane", "12 Mill Road, Leeds", "5 Far Lane"])
def test_an_address_that_the_map_lacks_is_not_replaced(city, text):
    with pytest.raises(UnknownPlace):
        city.gazetteer.resolve(text)


def test_an_address_is_routed_as_its_point(city):
    named, point = (city.route(origin, "Heath", depart=MORNING) for origin in ("12 Mill Road", at(20, 100)))
    assert named.journeys[0].arrival == point.journeys[0].arrival
    assert named.to_dict()["journeys"][0]["legs"][0]["from"]["kind"] == "address"
    by_way_of = city.gazetteer.resolve_list(["12 Mill Road", "Ashby", "Heath"])
    assert [end.place.name for end in by_way_of] == ["12 Mill Road", "Heath"]


def test_a_point_keeps_its_position_and_takes_the_name_of_an_address_close_by(city):
    close, far = (city.gazetteer.resolve(at(east, 110)).place for east in (-20, -120))
    assert (close.kind, close.name, (close.lat, close.lon)) == ("point", "12 Mill Road", at(-20, 110))
    assert far.name == "{:.5f},{:.5f}".format(*at(-120, 110))


def test_a_matrix_takes_only_whole_addresses(city):
    rows = city.matrix(["12 Mill Rd", at(20, 100)], ["Heath"], depart=MORNING)
    assert rows["from_id"].tolist() == ["12 Mill Rd", "{:.5f},{:.5f}".format(*at(20, 100))]
    assert rows["travel_time"].nunique() == 1
    with pytest.raises(UnknownPlace, match="12 Mill Road"):
        city.matrix(["12 Mlil Road"], ["Heath"], depart=MORNING)


def test_an_id_outlasts_its_map(city, tmp_path):
    address = city.stops("12 Mill Road")[0]
    feed, streets = write_town(tmp_path, map_text(way((0, 0), (0, 6000))))
    bare = Planner.open(feed, streets=streets)
    assert bare.stops("12 Mill Road") == []
    assert distance(*bare.gazetteer.resolve(address.id).position, address.lat, address.lon) < 1


def test_any_town_will_do_on_a_map_that_names_none(tmp_path):
    drawn = Drawing()
    drawn.way((0, 0), (0, 6000), highway="residential")
    drawn.house(20, 100, "12", "Mill Road")
    feed, streets = write_town(tmp_path, drawn.text())
    assert Planner.open(feed, streets=streets).gazetteer.resolve("12 Mill Road, Ashby").place.name == "12 Mill Road"


def test_the_number_comes_last_where_that_is_usual(tmp_path):
    feed, streets = write_town(tmp_path, town_map().text(), "Europe/Helsinki")
    assert Planner.open(feed, streets=streets).stops("12 Mill Road")[0].name == "Mill Road 12"


def test_other_names_keep_their_language(city):
    names = city.timetable.streets.places.names
    assert names.language[names.name.all().index("Heol y Felin")] == "cy"


def test_geocoding_on_a_server(files, tmp_path):
    (tmp_path / "names.csv").write_text("name,stop_id\nHarbour,A\n")
    sources = Sources.of([str(files[0])], streets=str(files[1]), places=str(tmp_path / "names.csv"))
    client = create_app(sources, refresh=0, state=str(tmp_path)).test_client()
    assert client.get("/api/v1/geocode?text=Harbour").json[0]["name"] == "Quay"
    first = client.get("/api/v1/geocode?text=12 mill rd").json[0]
    assert (first["type"], first["name"], first["areas"][0]["name"]) == ("ADDRESS", "12 Mill Road", "Ashby")
    plan = client.get(f"/api/v6/plan?fromPlace={first['id']}&toPlace=B&time=2026-03-04T08:00:00Z").json
    assert plan["from"]["name"] == "12 Mill Road"
    around = "/api/v1/reverse-geocode?place={},{}&numResults=3".format(*at(20, 90))
    assert [each["type"] for each in client.get(around).json] == ["ADDRESS", "PLACE", "STOP"]
    assert [each["name"] for each in client.get(around + "&type=STOP").json] == ["Quay", "Heath"]
    assert [each["kind"] for each in client.get("/api/stops?q=mill&kinds=street").json["stops"]] == ["street"] * 3


def city_of(folder, drawn, zone="Europe/London", trips=(), **stops):
    """A planner on the map, with a street to walk on. Each stop is its name and its metres east and north."""
    drawn.way((0, 0), (0, 6000), highway="residential")
    rows = {"A": stop_at(0, 0, stop_name="Quay"), "B": stop_at(0, 6000, stop_name="Heath")}
    rows |= {stop: stop_at(east, north, stop_name=name) for stop, (name, east, north) in stops.items()}
    trip = "1: " + ", ".join(f"{stop} 8:{30 + n}" for n, stop in enumerate(rows))
    (folder / "town.osm").write_text(drawn.text(), "utf-8")
    return Planner.open(write_feed(folder / "feed", trip, *trips, stops=rows, zone=zone), streets=folder / "town.osm")


def lands_at(city, text, east, north):
    return distance(*city.gazetteer.resolve(text).position, *at(east, north)) < 1


@pytest.fixture(scope="module")
def borough(tmp_path_factory):
    drawn = Drawing()
    drawn.node(0, 300, place="town", name="Ashby")
    crossing = drawn.node(500, 1000)
    drawn.way((100, 1000), crossing, (900, 1000), highway="residential", name="Oak Street")
    drawn.way((500, 600), crossing, (500, 1400), highway="residential", name="Elm Avenue")
    drawn.way((100, 3000), (900, 3000), highway="residential", name="Cardiff Road")
    drawn.house(200, 1020, "5", "Oak Street", addr__postcode="AB1 2CD")
    drawn.house(250, 1020, "8, Floor 6", "Oak Street", addr__postcode="AB1 2CD")
    drawn.house(300, 1020, "9 A", "Oak Street")
    drawn.house(350, 1020, "38 - 72", "Oak Street")
    drawn.house(400, 1020, "101-141", "Oak Street")
    drawn.house(200, 3020, "1", "Cardiff Road", addr__postcode="AB9 9ZZ")
    drawn.house(700, 2000, "C 74", "Suomenlinna")
    drawn.house(900, 2000, "B 74", "Suomenlinna")
    drawn.node(520, 1300, shop="supermarket", name="Bagwell Extra")
    drawn.node(880, 3030, shop="supermarket", name="Bagwell Express")
    drawn.node(300, 4000, shop="dry_cleaning", name="Bristol Cleaners")
    lane = drawn.way((100, 5000), (900, 5000), highway="residential", name="Rue Basse")
    house = drawn.node(300, 5020, addr__housenumber="3")
    drawn.relation(("way", lane, "street"), ("node", house, "house"), type="associatedStreet")
    return city_of(tmp_path_factory.mktemp("borough"), drawn)


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("AB1 2CD 5 Oak Street", (200, 1020)),
        ("5 oak st ab12cd ashby", (200, 1020)),
        ("5 Oak Street, Ashby AB1 7XY", (200, 1020)),
        ("Pellam Ltd, 5 Oak Street, Ashby", (200, 1020)),
        ("5 Oak Street, 2nd floor", (200, 1020)),
        ("Oak Street 5 A 12", (200, 1020)),
        ("Oak Street 9 A 12", (300, 1020)),
        ("Oak Street 9 A as. 12", (300, 1020)),
        ("8 Oak Street", (250, 1020)),
        ("40 Oak Street", (350, 1020)),
        ("ab99zz", (200, 3020)),
        ("AB9", (200, 3020)),
        ("Suomenlinna C 74", (700, 2000)),
        ("3 Rue Basse", (300, 5020)),
        ("corner of Elm Ave and Oak St", (500, 1000)),
        ("Oak at Elm", (500, 1000)),
        ("Bagwell on Cardiff Road", (880, 3030)),
        ("bagwell elm avenue ashby", (520, 1300)),
    ],
)
def test_addresses_as_people_say_them(borough, text, where):
    assert lands_at(borough, text, *where)
    end = borough.gazetteer.resolve(text)
    assert borough.gazetteer.resolve(end.id).place == end.place


@pytest.mark.parametrize(
    "text",
    [
        "6 Oak Street",  # only a floor has that number
        "121 Oak Street",  # 101-141 may be one house's number
        "Oak Street 9 B 12",
        "5 Oak Street AB9 9ZZ",  # the postcode of another street
        "Suomenlinna A 74",
        "Oak Street & Cardiff Road",  # they do not meet
        "Bagwell, Rue Basse",
        "Cardiff",
        "Bristol",
        "AB1 \ud800 7",
    ],
)
def test_what_the_map_lacks_is_not_guessed(borough, text):
    with pytest.raises((UnknownPlace, AmbiguousPlace)):
        borough.gazetteer.resolve(text)


def test_two_streets_in_a_list_are_not_their_corner(borough):
    streets = ["Oak Street", "Elm Avenue"]
    assert [end.place.name for end in borough.gazetteer.resolve_list(streets)] == streets


def test_a_hospital_is_entered_by_the_main_entrance_in_its_grounds(tmp_path):
    drawn = Drawing()
    corner = drawn.node(100, 100)
    drawn.way(corner, (900, 100), (900, 900), (100, 900), corner, amenity="hospital", name="County Hospital")
    drawn.node(200, 300, entrance="main")
    drawn.node(950, 500, entrance="main")  # a neighbour's
    city = city_of(tmp_path, drawn)
    assert lands_at(city, "County Hospital", 200, 300)
    saved = MapId.of("landmark", *at(500, 500), "County Hospital")  # from a map without the entrance
    assert city.gazetteer.resolve(str(saved)).id == city.stops("County Hospital")[0].id


def test_an_airport_is_its_largest_passenger_terminal(tmp_path):
    drawn = Drawing()

    def square(east, north, side, **tags):
        corner = drawn.node(east, north)
        drawn.way(corner, (east + side, north), (east + side, north + side), (east, north + side), corner, **tags)

    square(100, 100, 3000, aeroway="aerodrome", name="Ashby Airport", iata="ZZQ")
    square(200, 200, 400, aeroway="terminal", name="Cargo Terminal")
    square(200, 1000, 100, aeroway="terminal", name="Terminal 2")
    square(200, 2000, 200, aeroway="terminal", name="Terminal 1")
    city = city_of(tmp_path, drawn)
    assert lands_at(city, "Ashby Airport", 300, 2100) and lands_at(city, "ZZQ", 300, 2100)
    assert lands_at(city, "Ashby Airport Terminal 2", 250, 1050)


def test_a_stop_and_its_namesakes_on_the_map(tmp_path):
    drawn = Drawing()
    drawn.way((100, 200), (600, 200), highway="residential", name="High Street")
    drawn.way((100, 3000), (1900, 3000), highway="residential", name="Long Lane")
    drawn.node(100, 100, shop="supermarket", name="Bagwell")
    stops = {"H": ("High Street", 0, 22_000), "L": ("Long Lane", 1900, 3000), "S": ("Bagwell", 0, 4000)}
    city = city_of(tmp_path, drawn, trips=[f"2: S 9:{n:02}, B 10:{n:02}" for n in range(30)], **stops)
    assert city.route("Quay", "High Street").destination.kind == "street"
    assert city.route("High Street", "Quay").origin.kind == "street"
    assert city.route(at(0, 21_000), "High Street").destination.stop_id == "H"
    assert city.route("Quay", "Long Lane").destination.stop_id == "L"  # the stop is named after that street
    with pytest.raises(AmbiguousPlace, match=r"Bagwell.*140 m away \(landmark\)"):
        city.route("Quay", "Bagwell")  # however busy the stop by the other branch is


def test_newport(real_feed):
    city = Planner.open(real_feed("newport-wales"), streets=SHARED / "walking" / "newport-wales.osm.pbf")
    for name in json.loads((SHARED / "places" / "newport-addresses.json").read_text("utf-8"))["names"]:
        assert distance(*city.gazetteer.resolve(name["typed"]).position, name["lat"], name["lon"]) <= 60, name
    centre = 51.5879, -2.9951
    for street in ("High Street", "Bridge Street", "Devon Place"):
        assert distance(*city.gazetteer.resolve(street, near=centre).position, *centre) < 1000
    with pytest.raises(AmbiguousPlace) as raised:
        city.gazetteer.resolve("Cardiff", near=centre)
    assert all(distance(each["lat"], each["lon"], 51.48, -3.18) < 2000 for each in raised.value.extra["candidates"])
