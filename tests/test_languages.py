"""Messages, names and alerts in the language that is asked for."""

import json
import re
import subprocess
import sys

import pytest

from planner import InputError, Planner, UnknownPlace
from planner.web import create_app
from tests.maps import stop_at
from tests.reference.tables import write
from tests.support import MORNING, feed_tables, planner, write_feed
from tests.test_addresses import Drawing

ASKED = {"depart": "2026-03-04T08:00"}
ROUTE = ["route", "Kamppi", "Pasila", "--depart", ASKED["depart"]]


def row(field, translation, **more):
    table, name = field.split(".")
    return {"table_name": table, "field_name": name, "language": "sv", "translation": translation, **more}


def first_ride(city, origin="A", destination="B", **options):
    leg = city.route(origin, destination, depart=MORNING, **options).journeys[0].legs[0]
    return leg.origin.name, leg.destination.name, leg.line, leg.direction


def test_a_result_prints_in_its_language(sample):
    finnish, swedish = (sample.route("Kamppi", "Pasila", **ASKED, fares=True, lang=lang) for lang in ("fi", "sv"))
    assert str(finnish).startswith("Kamppi – Pasila, lähtö ke 4.3.2026 klo 08:00\n")
    assert str(swedish).startswith("Kampen till Böle, avgång ons 4 mars 2026 kl. 08:00\n")
    assert f"Hinta: {str(finnish.journeys[0].fare.amount).replace('.', ',')}\xa0€" in str(finnish)
    assert finnish.notes[0].startswith("Tämä on Helsingin esimerkkiaineisto")
    plain = sample.route("Kamppi", "Pasila", **ASKED)
    assert str(plain).startswith("Kamppi to Pasila, leaving 08:00 on Wed 4 Mar 2026\n")
    assert (swedish.to_dict()["lang"], "lang" in plain.to_dict()) == ("sv", False)


@pytest.mark.parametrize("lang", ["sv", "SV", "sv-FI", "sv_FI.UTF-8", "sv_FI@euro", "sv,fi"])
def test_tags_and_locales(sample, lang):
    assert sample.stops("Kamppi", lang=lang)[0].name == "Kampen"


@pytest.mark.parametrize("lang", ["es", "es-MX", "es-US", "es-419", "es_ES.UTF-8"])
def test_spanish_serves_every_region(sample, lang):
    heading = "De Kamppi a Pasila, saliendo el mié, 4 "
    assert str(sample.route("Kamppi", "Pasila", **ASKED, lang=lang)).startswith(heading)
    assert planner(*ROUTE, env={"LANGUAGE": "", "LC_ALL": lang}).stdout.startswith(heading)


def test_every_question_takes_a_language(sample):
    board = sample.departures("Kamppi", **ASKED, lang="sv")
    assert str(board).startswith("Avgångar från Kampen, ons 4 mars 2026")
    run = board.departures[0]
    trip = sample.trip(run.trip_id, run.service_date, run.trip_start, lang="sv")
    assert " mot " in str(trip).splitlines()[0] and "Kampen" in str(trip)
    assert "hållplatser inom 10 min från Kampen" in str(sample.reach("Kamppi", **ASKED, minutes=10, lang="sv"))
    assert re.search(r" till fots: cirka \d,\d km", str(sample.walk("Kamppi", "Pasila", lang="sv")))


def test_errors_keep_their_language(sample):
    with pytest.raises(UnknownPlace, match="Pysäkkiä 'Qqqqq' ei löydy"):
        sample.route("Qqqqq", "Pasila", lang="fi")
    with pytest.raises(InputError, match="count ska vara ett heltal"):
        sample.route("Kamppi", "Pasila", count="x", lang="sv")
    with pytest.raises(InputError, match="lang must be a language"):
        sample.route("Kamppi", "Pasila", lang="../fi")


def test_a_command_follows_the_locale_but_its_json_does_not():
    swedish = {"LANGUAGE": "", "LC_ALL": "", "LC_MESSAGES": "sv_FI.UTF-8", "LANG": "fi_FI.UTF-8"}
    assert planner(*ROUTE, env=swedish).stdout.startswith("Kampen till Böle")
    assert planner(*ROUTE, "--lang", "fi", env=swedish).stdout.startswith("Kamppi – Pasila")
    assert planner(*ROUTE, "--json", env=swedish).stdout == planner(*ROUTE, "--json").stdout
    assert json.loads(planner(*ROUTE, "--json", "--lang", "sv").stdout)["from"]["name"] == "Kampen"
    assert planner("route", "Qqqqq", "Pasila", env=swedish).stderr.startswith("Fel: Ingen hållplats heter")
    assert planner("stops", "Kamppi", env={"LANGUAGE": "de:fi"}).stdout.startswith("nimi")


def test_plain_english_needs_no_babel():
    code = (
        "import sys; from planner.base.language import using_language; from planner.base.messages import said\n"
        "from datetime import time\n"
        "with using_language('en'): print(said('leaves_at', time=time(8)), 'babel' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "leaves 08:00 False\n"


def test_http_takes_the_parameter_else_the_header(sample):
    client, browser = create_app(sample).test_client(), {"Accept-Language": "fi;q=0.5, sv-FI, en;q=0.8"}
    by_header = client.get("/api/stops?q=Kamppi", headers=browser)
    assert by_header.json["stops"][0]["name"] == "Kampen" and "Accept-Language" in by_header.vary
    assert client.get("/api/stops?q=Kamppi&lang=fi", headers=browser).json["stops"][0]["name"] == "Kamppi"
    assert client.get("/api/stops?q=Kamppi").json["stops"][0]["name"] == "Kamppi"
    refused = client.get("/api/route?from=Kamppi", headers=browser)
    assert refused.json["error"]["message"] == "Ange to." and "Accept-Language" in refused.vary
    motis = client.get("/api/v1/geocode?text=Kamppi&language=sv")
    assert motis.json[0]["name"] == "Kampen" and "X-Warnings" not in motis.headers


def test_names_and_headsigns_by_record_and_by_value(tmp_path):
    rows = [
        row("stops.stop_name", "Ett", record_id="A"),
        row("stops.stop_name", "Fel", field_value="Stop A"),
        row("stops.stop_name", "Två", field_value="Stop B"),
        row("stops.stop_name", "Tre", record_id="C"),
        row("routes.route_short_name", "Ettan", record_id="1"),
        row("trips.trip_headsign", "Norrut", field_value="North"),
        row("stop_times.stop_headsign", "Nästan framme", record_id="t1", record_sub_id="2"),
    ]
    trips = [
        {"trip_id": "t1", "route_id": "1", "service_id": "daily", "trip_headsign": "North"},
        {"trip_id": "t2", "route_id": "2", "service_id": "daily", "trip_headsign": "Stop C"},
    ]
    tables = feed_tables("1: A 8:00, B 8:10, C 8:20", "2: D 8:00, C 8:10", translations=rows) | {"trips": trips}
    tables["stop_times"][1]["stop_headsign"] = "Nearly there"
    city = Planner.open(write(tables, tmp_path))
    assert first_ride(city, lang="sv") == ("Ett", "Två", "Ettan", "Norrut")
    assert first_ride(city, "B", "C", lang="sv")[3] == "Nästan framme"
    assert first_ride(city, "D", "C", lang="sv") == ("Stop D", "Tre", "2", "Tre")
    assert first_ride(city) == first_ride(city, lang="fi") == ("Stop A", "Stop B", "1", "North")
    assert not city.route("A", "B", depart=MORNING, avoid_lines="Ettan", lang="sv").journeys


def test_the_older_form_in_a_language_with_no_catalogue_and_among_several_feeds(tmp_path):
    rows = [{"trans_id": "Stop B", "lang": "fr-CA", "translation": "Arrêt B"}]
    one = write_feed(tmp_path / "one", "1: A 8:00, B 8:10", translations=rows)
    city = Planner.open(one, write_feed(tmp_path / "two", "1: C 8:00, B 8:10", stops={"C": {"stop_lat": "61"}}))
    assert first_ride(city, "one:A", "one:B", lang="fr") == ("Stop A", "Arrêt B", "1", "Arrêt B")
    assert first_ride(city, "two:C", "two:B", lang="fr") == ("Stop C", "Stop B", "1", "Stop B")
    assert str(city.route("one:A", "one:B", depart=MORNING, lang="fr")).startswith("Stop A to Arrêt B, leaving")


@pytest.mark.parametrize(
    ("offered", "default_lang", "lang", "shown"),
    [
        (["fil", "fi", "sv-FI", "en"], "", "fi", "fi"),
        (["fil", "fi", "sv-FI", "en"], "", "sv", "sv-FI"),
        (["fi", "sv", "en"], "", None, "en"),
        (["fi", "sv", "en"], "", "de", "en"),
        (["fi", "sv", "en"], "", "de,sv", "sv"),
        (["fi", "sv", "en"], "SV", "de", "sv"),
        (["fi", "sv", "en"], "sv", None, "sv"),
        (["fi", "sv", "en"], "sv", "fi", "fi"),
        (["fi", "", "en"], "sv", "de", "en"),
        (["fi", ""], "", "de", ""),
        (["fi", "sv"], "", "de", "fi"),
    ],
)
def test_the_language_of_an_alert(live, offered, default_lang, lang, shown):
    header = {"translation": [{"language": tag, "text": f"[{tag}]"} for tag in offered]}
    tables = feed_tables("1: A 8:00, B 8:10", feed_info=[{"feed_publisher_name": "Us", "default_lang": default_lang}])
    city = live(alerts=[{"header_text": header, "informed_entity": [{"route_id": "1"}]}], tables=tables)
    assert city.departures("A", depart=MORNING, lang=lang).departures[0].alerts[0].header == f"[{shown}]"


def test_the_maps_names(tmp_path):
    drawn = Drawing()
    drawn.way((0, 0), (500, 0), (1000, 0), highway="residential", name="Kirkkotie", name__sv="Kyrkvägen")
    drawn.house(300, 10, "5", "Kirkkotie")
    drawn.node(700, 10, amenity="library", name="Kirjasto", name__sv="Biblioteket")
    (tmp_path / "map.osm").write_text(drawn.text(), encoding="utf-8")
    feed = write_feed(tmp_path / "feed", "1: A 8:00, B 8:10", stops={"A": stop_at(0, 0), "B": stop_at(1000, 0)})
    city = Planner.open(feed, streets=tmp_path / "map.osm")
    walk = city.walk("Kirkkotie 5", "Kirjasto", lang="sv")
    assert (walk.origin.name, walk.destination.name) == ("Kyrkvägen 5", "Biblioteket")
    assert walk.steps[0].text.startswith("gå österut längs Kyrkvägen, ")
    swedish, plain = city.stops("Kirjasto", lang="sv")[0], city.stops("Kirjasto")[0]
    assert (plain.name, swedish.id) == ("Kirjasto", plain.id)


def test_real_feeds(real_feed):
    assert Planner.open(real_feed("tokyo-chiibus"), streets="none").stops("藻塩橋", lang="en")[0].name.isascii()
