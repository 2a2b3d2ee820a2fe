"""Times as people say them: what they mean, what is refused, and how answers, cursors and caches treat them."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from planner import InputError, Planner
from planner.base.clock import local, parse_date, parse_instant
from planner.base.language import using_language
from planner.options import Options
from planner.web import create_app
from tests.support import planner, write_feed

ZONE = "Europe/Helsinki"
MONDAY = datetime(2027, 1, 4, 10, 7, tzinfo=ZoneInfo(ZONE))


def read(text, language=None, now=MONDAY):
    with using_language(language):
        return f"{local(parse_instant(text, ZONE, now=now), ZONE):%Y-%m-%d %H:%M}"


MEANINGS = [
    (None, "5pm", "01-04 17:00"),
    (None, "8.15am", "01-04 08:15"),
    (None, "8:15 P.M.", "01-04 20:15"),
    (None, "12am", "01-04 00:00"),
    (None, "noon", "01-04 12:00"),
    (None, "midnight", "01-05 00:00"),
    (None, "tonight 9pm", "01-04 21:00"),
    (None, "tonight at 8", "01-04 20:00"),
    (None, "tonight 1am", "01-05 01:00"),
    (None, "tomorrow 8am", "01-05 08:00"),
    (None, "tomorrow 8.15", "01-05 08:15"),
    (None, "tomorrow at 8", "01-05 08:00"),
    (None, "friday at 8", "01-08 08:00"),
    (None, "monday 08:00", "01-04 08:00"),
    (None, "next monday 08:00", "01-11 08:00"),
    (None, "5 Jan 8am", "01-05 08:00"),
    (None, "Fri, Jan 8th, 2027 at 17:30", "01-08 17:30"),
    (None, "2027-01-08 8am", "01-08 08:00"),
    (None, "2027-01-08 08.15", "01-08 08:15"),
    (None, "2027-01-08", "01-08 00:00"),
    (None, "25/12 8am", "12-25 08:00"),
    (None, "in 20 min", "01-04 10:27"),
    (None, "in 1 hour", "01-04 11:07"),
    (None, "in 1h30", "01-04 11:37"),
    (None, "10 minutes ago", "01-04 09:57"),
    (None, "1730", "01-04 17:30"),
    (None, "weds 6p", "01-06 18:00"),
    (None, "8 tonight", "01-04 20:00"),
    (None, "half past 3 this afternoon", "01-04 15:30"),
    (None, "quarter to 11", "01-04 10:45"),
    ("fi", "huomenna puoli kahdeksan", "01-05 07:30"),
    ("sv", "kvart i 8 i kväll", "01-04 19:45"),
    ("es", "mañana a las 8 y media de la noche", "01-05 20:30"),
    ("de", "am Freitag um 18.15 Uhr", "01-08 18:15"),
    ("fr", "vendredi à 17h30", "01-08 17:30"),
    ("fr", "dans 2h", "01-04 12:07"),
    ("pt", "sexta-feira às 18h30", "01-08 18:30"),
    ("pt", "daqui a 20 minutos", "01-04 10:27"),
    ("it", "domani 8:00", "01-05 08:00"),
    ("en-gb", "03/04 8am", "04-03 08:00"),
    ("en-us", "03/04 8am", "03-04 08:00"),
    ("fi", "huomenna klo 8", "01-05 08:00"),
    ("fi", "huomenna klo 5", "01-05 05:00"),
    ("fi", "perjantaina 8.15", "01-08 08:15"),
    ("fi", "pe 8.1. klo 8.10", "01-08 08:10"),
    ("fi", "20 min päästä", "01-04 10:27"),
    ("fi", "tunnin päästä", "01-04 11:07"),
    ("fi", "2 tunnin päästä", "01-04 12:07"),
    ("fi", "tomorrow 8am", "01-05 08:00"),
    ("sv-fi", "i morgon kl. 8", "01-05 08:00"),
    ("sv", "om 20 min", "01-04 10:27"),
    ("sv", "5/1 kl 8", "01-05 08:00"),
    ("es", "mañana a las 8:30", "01-05 08:30"),
    ("es", "mañana a las 8 de la mañana", "01-05 08:00"),
    ("es", "a las 8 de la mañana", "01-04 08:00"),
    ("es", "el viernes 17:00", "01-08 17:00"),
    ("es", "en 20 minutos", "01-04 10:27"),
    ("xx,de", "morgen 8:00", "01-05 08:00"),
]


@pytest.mark.parametrize(("language", "text", "meaning"), MEANINGS)
def test_meaning(language, text, meaning):
    assert read(text, language) == f"2027-{meaning}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tomorrow", "no time of day"),
        ("friday evening", "no time of day"),
        ("8", "an hour or a date"),
        ("friday the 8th", "an hour or a date"),
        ("tomorrow at 5", "05:00 or 17:00"),
        ("20 min", "length of time"),
        ("03/04 8am", "Sat 3 Apr 2027 or Thu 4 Mar 2027"),
        ("next friday 8:00", "Fri 8 Jan 2027 or Fri 15 Jan 2027"),
        ("tomorrow 8 Jan 8am", "Tue 5 Jan 2027 or Fri 8 Jan 2027"),
        ("thu 8 Jan 8am", "which is Fri 8 Jan 2027"),
        ("13pm", "that a clock shows"),
        ("tomorrow 8:75", "that a clock shows"),
        ("tomorrow morning 9pm", "that a clock shows"),
        ("30 Feb 8am", "that the calendar has"),
        ("9999-12-31 midnight", "The year must be"),
        *((text, "is not a time") for text in ("in 1:30", "in -5 min", "8-9am", "8am 9am", "8am EST", "", "\0")),
        ("in 20 min at 8", "is not a time"),
        ("huomenna klo 8", "is not a time"),
        ("tomorrow " * 10_000, r"\.\.\.' is not a time"),
    ],
    ids=lambda value: value[:20],
)
def test_refusal(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("days_later", [4, 5, 6])
def test_next_friday_has_one_meaning_from_friday_on(days_later):
    assert read("next friday 8:00", now=MONDAY + timedelta(days=days_later)) == "2027-01-15 08:00"


def test_tonight_in_the_small_hours_is_the_night_under_way():
    assert read("tonight 2am", now=MONDAY.replace(hour=0, minute=30)) == "2027-01-04 02:00"


@pytest.mark.parametrize("utc", ["2027-03-28T00:50Z", "2027-10-31T00:50Z", "2027-10-31T01:10Z"])
def test_a_time_from_now_is_right_across_a_clock_change(utc):
    now = datetime.fromisoformat(utc)
    assert parse_instant("in 20 min", ZONE, now=now) == now.timestamp() + 1200


def test_a_day_is_counted_on_the_clock_of_the_place():
    instant = parse_instant("tomorrow 8am", "America/Los_Angeles", now=MONDAY.replace(hour=5))
    assert local(instant, "America/Los_Angeles").isoformat() == "2027-01-04T08:00:00-08:00"


def test_a_date_needs_no_time():
    assert parse_date("8 January 2027", ZONE) == parse_date("8 January 2027 5pm", ZONE) == date(2027, 1, 8)
    assert parse_date("friday", ZONE).weekday() == 4


def test_jumbled_words_are_read_or_refused():
    chance = random.Random(1)
    words = [word for _, text, _ in MEANINGS for word in text.split()] + list("0.:/,'@٣²ß時") + ["99999", "0000"]
    read_count = 0
    for _ in range(2000):
        text = chance.choice([" ", ""]).join(chance.choices(words, k=chance.randint(1, 5)))
        try:
            read(text, chance.choice([None, "fi", "sv", "es", "ja", "ar"]))
            read_count += 1
        except InputError as error:
            assert str(error)
    assert 0 < read_count < 1000


def test_threads_keep_their_own_languages():
    # Wider spaces make texts that no cache has seen.
    worded = [(language, text, meaning) for language, text, meaning in MEANINGS if not text.startswith("2027")]
    cases = [(each, text.replace(" ", " " * width), meaning) for width in (2, 3, 4) for each, text, meaning in worded]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda case: read(case[1], case[0]), cases))
    assert found == [f"2027-{meaning}" for _, _, meaning in cases]


def test_dateparser_is_loaded_only_when_needed():
    script = """
import sys
import planner.cli
from planner.base.clock import parse_instant
for text in ("now", "8.15", "2027-01-08T08:00", "2027-01-08", "5pm"):
    parse_instant(text, "UTC")
    print("dateparser" in sys.modules)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["False"] * 4 + ["True"]


@pytest.mark.parametrize("text", ["in 20 min", "tomorrow 8am", "friday 8:00", "midnight", "next monday 8:00"])
def test_a_cursor_outlives_the_moment_of_asking(text):
    instant = parse_instant(text, ZONE, now=MONDAY.replace(year=2021))
    assert Options(depart=text).instant_of_cursor(instant, False, ZONE) == instant


@pytest.mark.parametrize("text", ["tomorrow 9am", "thursday 8:00"])
def test_a_cursor_refuses_another_time(text):
    with pytest.raises(InputError, match="The cursor belongs to"):
        Options(depart=text).instant_of_cursor(parse_instant("2027-01-08T08:00", ZONE), False, ZONE)


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    return write_feed(tmp_path_factory.mktemp("feed"), "1: A 8:00, B 8:10", "1: A 9:00, B 9:10")


def test_a_board_turns_its_page(feed):
    city, asked = Planner.open(feed), {"depart": "4 maaliskuuta 2026 klo 7", "count": 1, "lang": "fi"}
    later = city.departures("A", cursor=city.departures("A", **asked).later, **asked)
    assert later.departures[0].departure.isoformat() == "2026-03-04T09:00:00+02:00"


def test_every_command_says_how_the_time_was_read(feed, tmp_path):
    stops = tmp_path / "stops.csv"
    stops.write_text("stop_id\nA\nB\n")
    for command in (
        ["route", "A", "B"],
        ["route", "B", "A"],
        ["route", "A", "B", "--geojson"],
        ["departures", "A"],
        ["reach", "A"],
        ["reach", "A", "--csv"],
        ["matrix", stops, "-o", tmp_path / "times.csv"],
        ["access", stops],
    ):
        assert "07:00 on Wed 4 Mar 2026" in planner(*command, "--feed", feed, "--depart", "4 March 2026 7am").output


def test_http_caches_only_a_stated_date_and_motis_keeps_to_iso(feed):
    client = create_app(Planner.open(feed), tiles="none").test_client()

    def is_cached(when):
        answer = client.get(f"/api/route?from=A&to=B&{when}")
        assert answer.status_code == 200
        return "max-age" in answer.headers.get("Cache-Control", "")

    assert is_cached("depart=2026-03-04T07:00") and is_cached("last_on=2026-03-04")
    assert not any(map(is_cached, ["depart=in 20 min", "last_on=today", "depart=2026-03-04&booked_at=in 1 hour"]))
    assert client.get("/api/v6/plan?fromPlace=A&toPlace=B&time=2026-03-04T07:00Z").status_code == 200
    assert client.get("/api/v6/plan?fromPlace=A&toPlace=B&time=5pm").status_code == 400
    assert client.get("/api/v6/stoptimes?stopId=A&n=1&time=5pm").status_code == 400


def test_an_early_hour_needs_am_or_pm_only_where_the_clock_has_them():
    for text in ("2:30", "tomorrow 2:30"):
        with pytest.raises(InputError, match="could be 02:30 or 14:30"):
            read(text, "en-us")
    assert read("2:30", "en-gb") == read("02:30", "en-us") == "2027-01-04 02:30"
