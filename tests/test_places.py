import json
from pathlib import Path

import pytest

from planner import AmbiguousPlace, InputError, Planner, PlannerError, UnknownPlace
from planner.base.geo import distance
from planner.web import create_app
from tests.conftest import SHARED
from tests.maps import at, stop_at
from tests.support import MORNING, feed_tables, planner, write, write_feed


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
    passed = [stop.name for leg in result.journeys[0].legs if leg.via for stop in leg.via_stops or [leg.destination]]
    assert passed == ["60.05400,25.00000", "Zug, Metalli"]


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


def named_city(folder, *stops, trips=(), **extra):
    """Each stop is a name, or a name and its metres north. Those with none lie 3 km apart. One line calls at all."""
    rows = {}
    for n, stop in enumerate(stops):
        name, north = stop if isinstance(stop, tuple) else (stop, 3000 * n + 10_000)
        rows[f"S{n:02}"] = stop_at(0, north, stop_name=name)
    trip = "1: " + ", ".join(f"{stop} 8:{n:02}" for n, stop in enumerate(rows))
    return Planner.open(write_feed(folder, trip, *trips, stops=rows, **extra))


def meant(city, text, **options):
    return [city.timetable.stops.id[stop] for stop in city.gazetteer.resolve(text, **options).platforms]


@pytest.mark.parametrize("folder", sorted((Path(__file__).parent / "reports").glob("names-*")), ids=lambda f: f.name)
def test_reported_names(folder):
    city, names = Planner.open(folder), json.loads((folder / "report.json").read_text("utf-8"))["names"]
    assert {name["typed"]: meant(city, name["typed"]) for name in names} == {n["typed"]: n["means"] for n in names}


SPELLINGS = {
    "Times Sq-42 St": ["Times Square", "times squ", "Times Sqaure", "times square station", "forty-second street"],
    "Twenty First Avenue": ["21st Ave"],
    "Mt Vernon TC": ["Mount Vernon Transit Centre"],
    "Länsiterm. T2": ["Länsiterminaali 2"],
    "Rautatientori": ["Rautatient."],
    "Hakaniemi (M)": ["Hakaniemen metroasema"],
    "Finkenkruger Str.": ["Finkenkrugerstraße"],
    "Mühlenstraße": ["Muehlenstr.", "Mühlen Straße"],
    "L'Hôtel-Dieu": ["hotel dieu", "lhotel dieu"],
    "Av. Dr. Flores": ["Avenida Doutor Flores"],
    "Oak Park & Ride": ["Oak Park and Ride", "Oak P+R"],
    "Щёлковская": ["Shchyolkovskaya", "Schelkovskaja"],
    "Ευαγγελισμός": ["Evangelismos"],
    "Σύνταγμα": ["Sintagma", "ΣΥΝΤΑΓΜΑ"],
    "Nevsky Prospekt": ["Невский пр."],
    "北二十四条": ["北24条"],
    "さくら台": ["ｻｸﾗ台"],
}


@pytest.fixture(scope="module")
def babel(tmp_path_factory):
    return named_city(tmp_path_factory.mktemp("feed"), *SPELLINGS)


@pytest.mark.parametrize(("name", "typed"), [(name, text) for name, texts in SPELLINGS.items() for text in texts])
def test_spellings(babel, name, typed):
    assert babel.gazetteer.resolve(typed).place.name == babel.stops(typed)[0].name == name


@pytest.mark.parametrize("text", ["Times Road", "Vermon", "北25条", "?", "\ud800", "the " * 100, "9" * 400])
def test_what_is_only_like_a_name_is_not_taken(babel, text):
    with pytest.raises(UnknownPlace):
        babel.gazetteer.resolve(text)


@pytest.mark.parametrize(
    "marks",
    [(" A", " B"), ("", " (Stand 2)"), (" 01", " 02"), ("_1", "_1_2"), (" (NB)", " - Bay 4"), (" Nord", " Süd")],
)
def test_a_hub_is_one_place_and_one_row(tmp_path, marks):
    first, second = ("Market" + mark for mark in marks)
    city = named_city(tmp_path, (first, 0), (second, 200), "Elm")
    (hub,) = city.stops("mark")
    assert (hub.name, hub.kind, hub.id[:4]) == ("Market", "stop", "hub:")
    assert meant(city, "Market") == meant(city, hub.id) == meant(city, "market", exactly=True) == ["S00", "S01"]
    assert [match.id for match in city.stops(at(0, 0))] == [hub.id, "S02"]
    assert meant(city, second) == meant(city, "place:S01") == ["S01"]
    assert city.stops(second)[0].id == "S01"


@pytest.mark.parametrize(
    ("first", "second", "metres"),
    [("Mill A", "Mill B", 900), ("Mill Road 47", "Mill Road 61", 300), ("Mill/Avenue J", "Mill/Avenue K", 200)],
)
def test_what_is_no_hub(tmp_path, first, second, metres):
    city = named_city(tmp_path, (first, 0), (second, metres))
    assert {match.id for match in city.stops("Mill") if not match.id.startswith("district:")} == {"S00", "S01"}


def test_a_hub_never_takes_the_name_of_another_stop(tmp_path):
    stops = ("Mill A", 0), ("Mill B", 50), "Mill", "Oak", "Ash", "Fir"
    assert meant(named_city(tmp_path / "even", *stops), "Mill") == ["S02"]
    busy = named_city(tmp_path / "busy", *stops, trips=[f"2: S00 9:{n:02}, S03 10:{n:02}" for n in range(10)])
    assert meant(busy, "Mill", exactly=True) == ["S02"]
    with pytest.raises(AmbiguousPlace, match="hub:"):
        meant(busy, "Mill")


def test_service_makes_a_place_evident(tmp_path):
    names = "Grand Central-42 St", "Grand Central Pkwy/Elm St", "Oak", "Ash", "Fir"
    with pytest.raises(AmbiguousPlace):
        named_city(tmp_path / "even", *names).gazetteer.resolve("Grand Central")
    busy = named_city(tmp_path / "busy", *names, trips=[f"2: S00 9:{n:02}, S02 10:{n:02}" for n in range(10)])
    assert meant(busy, "Grand Central") == ["S00"]


def test_a_namesake_with_several_times_the_service_is_not_yet_evident(tmp_path):
    trips = [f"2: S00 9:{n:02}, S02 10:{n:02}" for n in range(7)]
    with pytest.raises(AmbiguousPlace):
        meant(named_city(tmp_path, "Springfield", "Springfield", "Oak", "Ash", "Fir", trips=trips), "Springfield")


def test_a_part_of_a_name_does_not_hide_its_rival(tmp_path):
    city = named_city(tmp_path, "New York State Fair", "NY Moynihan Train Hall")
    with pytest.raises(AmbiguousPlace):
        city.gazetteer.resolve("New York")


def test_nearness_decides_only_where_it_is_plain(tmp_path):
    city = named_city(tmp_path, ("Church", 0), ("Church", 200_000), ("Elm", 2000), ("Oak", 190_000), ("Fir", 90_000))
    assert city.route("Church", "Elm", depart=MORNING).origin.stop_id == "S00"
    assert city.route("Oak", "Church", depart=MORNING).destination.stop_id == "S01"
    for origin in ("Fir", "Church"):
        with pytest.raises(AmbiguousPlace):
            city.route(origin, "Church")
    client = create_app(city).test_client()
    for near, first in ((at(0, 0), "S00"), (at(0, 150_000), "S01")):
        point = "{},{}".format(*near)
        assert city.stops("chur", near=near)[0].id == first
        assert client.get(f"/api/stops?q=chur&near={point}").json["stops"][0]["id"] == first
        assert client.get(f"/api/v1/geocode?text=chur&place={point}").json[0]["id"].endswith(first)


@pytest.mark.parametrize("text", ["Kangasala", "Koivu", "Bath", "Cardiff", "Leeds"])
def test_a_name_is_not_taken_for_what_is_only_named_after_it(tmp_path, text):
    city = named_city(tmp_path, "Kangasalantie", "Koivutie", "Bathgate", "Cardiff Road", "Leeds Airport")
    with pytest.raises(UnknownPlace, match=f"Did you mean {text}"):
        city.gazetteer.resolve(text)
    assert city.stops(text)[0].name.startswith(text)


def test_a_word_is_not_split_to_drop_its_end(tmp_path):
    with pytest.raises(UnknownPlace):
        named_city(tmp_path, "Port Road", "Stow on Sea").gazetteer.resolve("Porton Road")


def test_a_number_alone_does_not_make_a_terminal(tmp_path):
    with pytest.raises(UnknownPlace):
        named_city(tmp_path, "1 Mill", "Oak").gazetteer.resolve("Terminal 1")


@pytest.mark.parametrize(("text", "stop"), [("Rautatieasemalle", "S00"), ("Kamppiin", "S01"), ("Matkukseen", "S02")])
def test_finnish_cases(tmp_path, text, stop):
    assert meant(named_city(tmp_path, "Rautatieasema", "Kamppi", "Matkus"), text) == [stop]


def test_a_line_tells_namesakes_apart(tmp_path):
    city = named_city(tmp_path, "Fulton St", "Fulton St", "Oak", trips=["G: S01 9:00, S02 9:10"])
    assert meant(city, "Fulton St G") == meant(city, "fulton street G train") == ["S01"]


def test_a_district_is_the_stops_that_it_leads_and_that_lie_together(tmp_path):
    stops = ("Ashby Library", 0), ("Ashby, Green", 900), ("Oak-Ashby", 1200), ("Ashby Road", 600), ("Elm-Ashby", 9000)
    city = named_city(tmp_path, *stops, "Fir")
    district = city.stops("ashb")[0]
    assert (district.name, district.id) == ("Ashby", "district:S01")
    for text in ("Ashby", "district:S00", "district:S01"):
        assert meant(city, text) == ["S00", "S01", "S02"]
    assert meant(city, "Ashby Library") == ["S00"]
    assert city.route("Fir", "Ashby", arrive_by="2026-03-04T12:00").destination.name == "Ashby"
    client = create_app(city).test_client()
    found = client.get("/api/v1/geocode?text=ashby").json[0]
    assert client.get(f"/api/v6/plan?fromPlace={found['id']}&toPlace=S05&time=2026-03-04T05:00:00Z").json["itineraries"]


@pytest.mark.parametrize(
    "stops",
    [
        [("Ashby Library", 0), ("Ashby Green", 9000)],
        [("Ashby Library", 0), ("Ashby Green", 900), ("Ashby", 1800)],
        [("Ashby 12", 0), ("Ashby 80", 900)],
    ],
)
def test_what_is_no_district(tmp_path, stops):
    assert not any(match.id.startswith("district:") for match in named_city(tmp_path, *stops).stops("Ashby"))


def test_an_airport_is_one_place_under_its_code_and_its_names(tmp_path):
    rows = [
        ("SFO Airport Terminal 2-Lower Level", 37.6168, -122.3837),
        ("San Francisco International Airport", 37.6161, -122.3920),
        ("Airport Blvd & Oak Ave", 37.6300, -122.4000),
        ("Airport Hotel", 37.6050, -122.3760),
        ("Millbrae-SFO Airport", 37.5500, -122.3100),
        ("Oakland International Airport Station", 37.7133, -122.2122),
    ]
    stops = {f"S{n}": {"stop_name": name, "stop_lat": lat, "stop_lon": lon} for n, (name, lat, lon) in enumerate(rows)}
    trip = "1: " + ", ".join(f"{stop} 8:{n}0" for n, stop in enumerate(stops))
    city = Planner.open(write_feed(tmp_path, trip, stops=stops))
    for text in ("SFO", "sfo airport", "San Francisco Airport"):
        assert meant(city, text) == ["S0", "S1"]
    assert (meant(city, "San Francisco International Airport"), meant(city, "OAK")) == (["S1"], ["S5"])
    with pytest.raises(AmbiguousPlace):
        city.gazetteer.resolve("airport")


def test_a_headsign_offers_its_termini_and_is_never_taken_for_them(tmp_path):
    names = "Oak", "Cardiff Road", "Kingsway", "Sophia Gardens"
    stops = {f"S{n}": stop_at(0, 3000 * n, stop_name=name) for n, name in enumerate(names)}
    tables = feed_tables("30: S0 9:00, S1 9:10, S2 9:30", "X30: S0 9:00, S3 9:30", stops=stops)
    tables["trips"] = [trip | {"trip_headsign": "Cardiff"} for trip in tables["trips"]]
    with pytest.raises(AmbiguousPlace, match="Kingsway, last stop towards Cardiff, 6.0 km away") as raised:
        Planner.open(write(tables, tmp_path)).route("Oak", "cardiff")
    assert [each["id"] for each in raised.value.extra["candidates"]] == ["S2", "S3"]

    tables = feed_tables("1: A 9:00, B 9:10", "2: A 9:00, B 9:30")
    tables["trips"][0]["trip_headsign"], tables["trips"][1]["trip_headsign"] = "Leeds", "LEEDS"
    with pytest.raises(UnknownPlace, match=r"Stop B \(last stop towards"):
        Planner.open(write(tables, tmp_path / "one")).route("A", "leeds")


def test_a_choice_is_located_by_a_close_stop_whose_name_is_unique(tmp_path):
    stops = ("Fulton St", 0), ("Canal St", 300), ("City Hall", 400), ("Fulton St", 20_000), ("Canal St", 30_000)
    assert {match.near for match in named_city(tmp_path, *stops).stops("Fulton St")} == {"City Hall", None}


def test_a_matrix_never_guesses(tmp_path):
    trips = [f"2: S00 9:{n:02}, S02 10:{n:02}" for n in range(20)]
    city = named_city(tmp_path, "Church", "Church", "Times Sq", "Ash", "Fir", trips=trips)
    assert meant(city, "Church") == ["S00"]
    for text, error in (("Church", AmbiguousPlace), ("Times", UnknownPlace)):
        with pytest.raises(error):
            city.matrix([text], depart=MORNING)


def test_translations_keep_their_language(city):
    names = city.timetable.places.names
    assert names.language[names.name.all().index("Kampen")] == "sv"


def test_only_at_a_terminal_a_place_is_picked_by_number(tmp_path, monkeypatch):
    named_city(tmp_path, "Church", "Church", "Elm")
    command = "route", "Church", "Elm", "--feed", tmp_path, "--depart", MORNING, "--json"
    assert planner(*command, input="2\n").exit_code == 2
    monkeypatch.setattr("planner.cli.arguments._is_watched", lambda: True)
    done = planner(*command, input="3\n2\n")
    assert "2. Church" in done.stderr
    assert json.loads(done.stdout[done.stdout.index("{") :])["from"]["stop_id"] == "S00"  # the further from Elm
    assert planner(*command, input="").exit_code == 130


def test_own_names(tmp_path, monkeypatch):
    named_city(tmp_path / "feed", "Church", "Church", ("Market A", 0), ("Market B", 50))
    file = tmp_path / "names.csv"
    lat, lon = at(100, 0)
    rows = f"Church,S01,,,\nThe Hub,hub:S02,,,\nHead Office,,{lat},{lon},ours\nOld Gate,gone,{lat},{lon},\n"
    file.write_text("name,stop_id,lat,lon,remark\n" + rows)
    city = Planner.open(tmp_path / "feed", places=file)
    assert (meant(city, "church"), meant(city, "hub")) == (["S01"], ["S02", "S03"])
    for text, name in (("head ofice", "Head Office"), ("Old Gate", "Old Gate")):
        end = city.gazetteer.resolve(text)
        assert (end.place.name, end.place.kind, end.position) == (name, "landmark", (lat, lon))
        assert city.gazetteer.resolve(end.id).place == end.place

    file.write_text("name,stop_id\nChurch,S00\n")
    assert Planner.open(tmp_path / "feed", places=file).version != city.version  # so a server swaps it in
    monkeypatch.setenv("PLANNER_PLACES", str(file))
    assert (
        json.loads(planner("stops", "Church", "--feed", tmp_path / "feed", "--json").stdout)["stops"][0]["id"] == "S00"
    )


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ("Home,,,", "line 2.*needs a stop_id"),
        (",S0,,", "is empty"),
        ("Home,nope,,", "'nope' is not in the feed"),
        ("Home,S0,,\nHOME,S1,,", "line 3.*earlier row"),
        ("Home,,25,60", "swapped"),
        ("Home,,60,", "lon '' must be degrees"),
        ("Home,,north,25", "not a number"),
        ("Home, sweet,S0,60,25", "line 2"),
    ],
)
def test_own_names_are_never_repaired(tmp_path, rows, fault):
    (tmp_path / "names.csv").write_text(f"name,stop_id,lat,lon\n{rows}\n")
    with pytest.raises(PlannerError, match=fault):
        Planner.open(write_feed(tmp_path / "feed", "1: S0 8:00, S1 8:10"), places=tmp_path / "names.csv")


@pytest.mark.parametrize("feed", ["tampere", "helsinki-hsl-2022-central", "washington-wmata"])
def test_names_on_real_feeds(feed, real_feed):
    city = Planner.open(real_feed(feed))
    for name in json.loads((SHARED / "places" / "names.json").read_text("utf-8"))["names"]:
        if name["feed"] == feed:
            assert distance(*city.gazetteer.resolve(name["typed"]).position, name["lat"], name["lon"]) <= 350, name


@pytest.mark.parametrize("text", ["Kumpulan kampus Dynamicumrakennuksenpääovi", "Oopperatalonviereinen Töölöntori"])
def test_a_place_with_an_unknown_word_beside_it_is_suggested(city, text):
    with pytest.raises(UnknownPlace) as error:
        city.departures(text, depart=MORNING)
    (suggestion,) = error.value.extra["suggestions"]
    assert suggestion["name"] in text


def test_a_search_lists_a_place_that_fits_but_for_a_word_and_nothing_takes_it(city):
    text = "Kumpulan kampus Dynamicumrakennus"
    assert [match.id for match in city.stops(text)] == ["S1"]
    with pytest.raises(UnknownPlace):
        city.route("S0", "S2", via=[text], depart=MORNING)
    with pytest.raises(UnknownPlace):
        city.matrix([text], depart=MORNING)
