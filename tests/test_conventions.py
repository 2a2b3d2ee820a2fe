"""Units, clocks and dates follow the rider's region, unless the rider or the site chooses them."""

import json
import re
from datetime import datetime

import pytest

from planner import AmbiguousPlace, InputError, Planner
from planner.base.conventions import Conventions, using_wording
from planner.base.english import ENGLISH
from planner.base.messages import distance_text, said
from planner.web import create_app
from planner.web.site_file import read_site
from tests.support import planner, write_feed

ASKED = {"depart": "2027-01-08T09:55"}
ROUTE = ["route", "Kamppi", "Kumpula", "--depart", ASKED["depart"]]
AMERICAN_LOCALE = {"LANGUAGE": "", "LC_ALL": "", "LC_MESSAGES": "", "LANG": "en_US.UTF-8"}
# The timetable's nearest stop is too far, so the reason has a distance. The other question's reason has a time.
FAR = "/api/route?from=60.175,24.90&to=Kumpula&max_access=50&depart=2027-01-08T08:00"
EARLY = "/api/route?from=Kamppi&to=Kumpula&within=1&depart=2027-01-08T03:00"


@pytest.mark.parametrize(
    ("lang", "time", "distance"),
    [
        (None, "13:05", "1.5 km"),
        ("en", "13:05", "1.5 km"),
        ("en-us", "1:05 pm", "0.9 mi"),
        ("en-gb", "13:05", "1.5 km"),
        ("en-ca", "1:05 pm", "1.5 km"),
        ("fr-ca", "13:05", "1.5 km"),
        ("es", "13:05", "1,5 km"),
        ("es-us", "1:05 p.m.", "0.9 mi"),
        ("es-mx", "1:05 p.m.", "1.5 km"),
        ("fi-fi", "13:05", "1,5 km"),
        ("de-us", "1:05 pm", "0.9 mi"),
        ("zh-hans-us", "1:05 pm", "0.9 mi"),
        ("en,en-us", "13:05", "1.5 km"),
        ("en-xx", "13:05", "1.5 km"),
    ],
)
def test_the_region_decides(lang, time, distance):
    with using_wording(lang, Conventions()):
        assert said("leaves_at", time=datetime(2027, 1, 8, 13, 5)).endswith(f" {time}")
        assert distance_text(1500) == distance


@pytest.mark.parametrize(("hour", "text"), [(0, "12:05 am"), (11, "11:05 am"), (12, "12:05 pm"), (23, "11:05 pm")])
def test_midnight_and_noon(hour, text):
    with using_wording(None, Conventions(clock=12)):
        assert said("leaves_at", time=datetime(2027, 1, 8, hour, 5)) == f"leaves {text}"


@pytest.mark.parametrize(
    ("metres", "text"), [(0, "0 ft"), (2, "7 ft"), (34, "110 ft"), (303, "990 ft"), (304, "0.2 mi"), (16093, "10.0 mi")]
)
def test_short_distances_are_in_feet(metres, text):
    with using_wording(None, Conventions(units="imperial")):
        assert distance_text(metres) == text


def test_a_sentence_that_ends_in_a_time_has_one_full_stop():
    with using_wording("es-us", Conventions()):
        assert said("nothing_leaves_until", time=datetime(2027, 1, 8, 5)).endswith("5:00 a.m.")


def test_no_message_fixes_the_clock():
    assert [code for code, text in ENGLISH.items() if "%H" in text] == []


def test_dates_are_in_the_regions_order(sample):
    titles = {lang: str(sample.route("Kamppi", "Kumpula", **ASKED, lang=lang)) for lang in ("en", "en-US", "en-GB")}
    assert "leaving 09:55 on Fri 8 Jan 2027" in titles["en"]
    assert "leaving 9:55 am on Fri, Jan 8, 2027" in titles["en-US"]
    assert re.search("leaving 09:55 on Fri,? 8 Jan 2027", titles["en-GB"])


def test_every_printed_answer_follows(sample):
    board = sample.departures("Kamppi", **ASKED, lang="en-US")
    answers = [
        sample.route("Kamppi", "Kumpula", **ASKED, count=3, details=True, lang="en-US"),
        sample.trip(*board.departures[0].run, lang="en-US"),
        sample.reach("Kamppi", **ASKED, lang="en-US"),
        sample.walk("Kamppi", "Pasila", lang="en-US"),
    ]
    for text in map(str, answers):
        assert re.search(r"\d (am|mi)\b", text)
        assert not re.search(r"\d:\d\d(?! [ap]m)|\d k?m\b", text)


def test_columns_line_up_across_ten_oclock(sample):
    journey = str(sample.route("Kamppi", "Kumpula", depart="2027-01-08T09:50", clock=12))
    stops = re.findall(r"^ +\d+:\d\d am  ", journey, re.MULTILINE)
    assert {stop.split(":")[0].strip() for stop in stops} == {"9", "10"}
    assert len(set(map(len, stops))) == 1
    board = str(sample.departures("Kamppi", **ASKED, count=30, clock=12))
    assert {line.index(" am") for line in board.splitlines() if "-wee" in line} == {5}


def test_choices_outrank_the_region_and_a_result_keeps_them(sample):
    result = sample.route("Kamppi", "Kumpula", **ASKED, lang="en-US", units="metric", clock=24)
    with using_wording("en-us", Conventions("imperial", 12)):
        text = str(result)
    assert "leaving 09:55 on Fri, Jan 8, 2027" in text and re.search(r"walk about \d+ m,", text)
    assert "9:55 am" in str(sample.reach("Kamppi", **ASKED, clock=12))
    assert " mi, " in str(sample.walk("Kamppi", "Pasila", units="imperial"))


def test_an_error_keeps_the_units(tmp_path):
    twins = {"B": {"stop_name": "Church"}, "C": {"stop_name": "Church"}}
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10, C 8:20", stops=twins))
    with pytest.raises(AmbiguousPlace, match=r"1\.9 mi away"):
        city.route("A", "Church", units="imperial")


@pytest.mark.parametrize("option", [{"units": "miles"}, {"clock": 13}, {"clock": "am"}])
def test_other_values_are_refused(sample, option):
    with pytest.raises(InputError, match=next(iter(option))):
        sample.departures("Kamppi", **option)


def test_a_command_follows_the_locale_but_its_json_does_not():
    assert "9:55 am" in planner(*ROUTE, env=AMERICAN_LOCALE).stdout
    chosen = planner(*ROUTE, "--clock", "24", env=AMERICAN_LOCALE).stdout
    assert "09:55" in chosen and " ft," in chosen
    assert planner(*ROUTE, "--json", "--details", env=AMERICAN_LOCALE).stdout == (
        planner(*ROUTE, "--json", "--details").stdout
    )


def test_json_stays_metric():
    plain, american = (json.loads(planner(*ROUTE, "--json", *more).stdout) for more in ([], ["--lang", "en-US"]))
    assert american["journeys"] == plain["journeys"]
    assert not plain.keys() & {"units", "clock"}


def test_an_options_value_stays_in_metres_and_says_so(sample):
    result = sample.route("60.175,24.90", "Kumpula", **ASKED, max_access=50, lang="en-US")
    assert "0.4 mi away" in result.reason.message
    assert f"--max-access {result.reason.fix['max_access']} (in metres)" in str(result)


def test_saved_maps_follow(sample):
    drawn = sample.route("Kamppi", "Kumpula", **ASKED, details=True, lang="en-US").to_map().get_root().render()
    assert re.search(r"\d:\d\d am", drawn) and re.search(r"\d ft", drawn)
    assert "From Kamppi at 9:55 am" in sample.reach("Kamppi", **ASKED, minutes=5, clock=12).to_map().get_root().render()


HELSINKI, CHICAGO = 'units = "metric"\nclock = 24', 'units = "imperial"\nclock = 12'


@pytest.mark.parametrize(
    ("site", "header", "parameters", "is_american"),
    [
        ("", "en-US", "", True),
        ("", "en-US", "&lang=en", False),
        ("", None, "&units=imperial&clock=12", True),
        (HELSINKI, "en-US", "", False),
        (HELSINKI, "en-GB", "&lang=en-US", True),
        (CHICAGO, "en-GB", "", True),
        (CHICAGO, None, "&lang=en", True),
        (CHICAGO, None, "&lang=en-GB", False),
        (CHICAGO, "en-US", "&units=metric&clock=24", False),
        (CHICAGO, None, "", False),
    ],
)
def test_the_order_of_choices_over_http(sample, tmp_path, site, header, parameters, is_american):
    (tmp_path / "site.toml").write_text(site, encoding="utf-8")
    client = create_app(sample, site=tmp_path / "site.toml").test_client()
    headers = {"Accept-Language": header} if header else {}
    far, early = (client.get(path + parameters, headers=headers) for path in (FAR, EARLY))
    assert (" mi away" in far.json["reason"]["message"]) == is_american
    assert (" am on " in early.json["reason"]["message"]) == is_american
    assert ("Accept-Language" in far.vary) == ("lang=" not in parameters)


def test_one_riders_conventions_do_not_reach_the_next(sample):
    client = create_app(sample).test_client()
    before = client.get(FAR).data
    assert client.get(f"{FAR}&units=imperial").data != before
    assert client.get(FAR, headers={"Accept-Language": "en-US"}).data != before
    assert client.get(FAR).data == before


@pytest.mark.parametrize("line", ['units = "miles"', 'clock = "12"', "clock = 13", "clock = 12.0"])
def test_a_site_file_with_another_value_is_refused(tmp_path, line):
    (tmp_path / "site.toml").write_text(line, encoding="utf-8")
    with pytest.raises(InputError, match=f"{line.split()[0]} must be"):
        read_site(tmp_path / "site.toml")
