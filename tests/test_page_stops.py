"""Saved stops and lines, a board's lines and nearby stops, a stop's timetable, and the disruptions."""

import json
import re
from datetime import datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.browsing import PHONE, assert_usable, button, expect, field, needs_chromium
from tests.live import at, message, update
from tests.support import feed_tables

pytestmark = needs_chromium
NOW = "2026-03-04T07:55:10+02:00"
# As the first release of the page wrote them.
PLACES_OF_VERSION_1 = (
    '{"version":1,"saved":[{"id":"B","name":"Stop B","kind":"stop","lat":60.027,"lon":25},'
    '{"id":"gone","name":"Old mill","kind":"stop","lat":61,"lon":25}],"recent":[]}'
)


def alert(header, *periods, **selector):
    text = {"translation": [{"text": header}]}
    return {"header_text": text, "effect": "DETOUR", "informed_entity": [selector], "active_period": list(periods)}


@pytest.fixture(scope="module")
def town(sites):
    trips = (
        "1: A 8:00, B 8:10, C 8:20",
        "1: A 8:30, B 8:40, C 8:50",
        "1: A 13:00, B 13:10",
        "1: A 24:20, B 24:30, C 24:40",
        "2: B 8:15, D 8:25",
        "3: C 9:00, D 9:10",
    )
    alerts = [
        alert("<i>Bridge</i> shut", {"end": at("18:00")}, route_id="2"),
        alert("Parade", {"start": at("10:00", "2026-03-07"), "end": at("14:00", "2026-03-07")}, stop_id="D"),
    ]
    return sites.of_tables(feed_tables(*trips), message(update("t2", schedule_relationship="CANCELED"), alerts=alerts))


@pytest.fixture
def visit_town(visit, town):
    """Opens the page at NOW, by the browser's clock and by the server's."""

    def at_now(route):
        name = "time" if "api/alerts" in route.request.url else "depart"
        route.continue_(url=f"{route.request.url}&{name}={NOW[:19]}")

    def open_page(address="", **stored):
        here = {"latitude": 60.0225, "longitude": 25}  # 500 m from B
        page = visit("about:blank", PHONE, now=datetime.fromisoformat(NOW), geolocation=here)
        page.route(re.compile(r"api/(departures|line|alerts)\?"), at_now)
        for name, text in stored.items():
            key = json.dumps(f"planner:{urlsplit(town).path}:{name}")
            page.add_init_script(f"localStorage[{key}] ??= {json.dumps(text)}")
        page.goto(town + address)
        return page

    return open_page


def stored_text(page, name):
    return page.evaluate("(name) => localStorage.getItem(`planner:${location.pathname}:${name}`)", name)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def parameters(page, name):
    return {key: value for key, [value] in parse_qs(urlsplit(link(page, name).get_attribute("href")).query).items()}


def test_saved_stops_and_lines_show_their_next_departures(visit_town, town, sites):
    lines = '{"version": 1, "saved": [{"id": "gone", "name": "77", "mode": "bus"}]}'
    page = visit_town("?view=line&line=1", places=PLACES_OF_VERSION_1, lines=lines)
    button(page, "Save line 1").click()
    page.goto(town)
    stop, old_stop, old_line, line = (page.locator(".own-places > li").nth(index) for index in range(4))
    expect(stop.locator(".next-call")).to_have_text(
        ["08:101 Stop C14 min", "08:152 Stop D Alert19 min", "08:401 Stop CCancelled"]
    )
    expect(line.locator(".next-call")).to_have_text(["08:10Stop Cfrom Stop B14 min"])
    expect(old_stop).to_have_text("Old millThis stop is not in the present timetable.")
    expect(old_line).to_contain_text("This line is not in the present timetable.")
    assert_usable(page)
    assert stored_text(page, "places") == PLACES_OF_VERSION_1
    assert [each["id"] for each in json.loads(stored_text(page, "lines"))["saved"]] == ["gone", "1"]

    sites.is_down = True
    page.clock.fast_forward(30_000)
    expect(page.locator(".next, .failure")).to_have_count(0)
    sites.is_down = False
    page.clock.fast_forward(30_000)
    expect(line).to_contain_text("13 min")

    later_version = '{"version": 2, "saved": []}'
    page.evaluate("(text) => localStorage.setItem(`planner:${location.pathname}:lines`, text)", later_version)
    line.get_by_role("link").first.click()
    button(page, "Save line 1").click()
    expect(button(page, "Save line 1")).to_have_attribute("aria-pressed", "true")  # for this visit
    assert stored_text(page, "lines") == later_version


def test_a_board_near_me_leads_to_a_stop_its_lines_and_its_sheets(visit_town, town):
    page = visit_town(lines='{"version": 1, "saved": [{"id": "1", "name": "1", "mode": "bus"}]}')
    expect(page.locator(".own-lines")).to_contain_text("from Stop A")
    button(page, "Departures near me").click()
    expect(page.get_by_role("heading", name="My position")).to_be_visible()
    link(page, "Journey").click()
    expect(page.locator(".own-lines")).to_contain_text("from Stop B")  # the nearest, now that the position is known
    page.go_back()
    expect(page.locator(".call").first).to_contain_text(re.compile(r"Stop B · ~\d+\sm"))
    assert_usable(page)
    page.get_by_role("list", name="Nearest stops").get_by_role("link", name="Stop B").click()
    expect(page.get_by_role("heading", name="Stop B")).to_be_visible()
    button(page, "bus 2").click()
    expect(button(page, "bus 2")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".call").filter(has_not_text="Stop D")).to_have_count(0)
    asked = {"stop": "B", "lines": "2", "lang": "en", "clock": "24"}
    assert parameters(page, "Wall board") == asked
    assert parameters(page, "Poster") == asked | {"page": town, "format": "html", "units": "metric"}
    assert parameters(page, "Timetable") == {"view": "timetable", "from": "B", "lines": "2"}
    page.locator(".call").first.click()
    assert parameters(page, "The line's stops")["line"] == "2"
    assert parameters(page, "This run") == {"view": "run", "trip": "t5", "date": "2026-03-04", "start": "08:15:00"}


def test_a_stops_timetable_has_hours_and_minutes(visit_town):
    page = visit_town("?view=timetable&from=A&date=2026-03-04&clock=12")
    hours = ["8 am0030 Cancelled", "1 pm00a", "After midnight, Thu 5 Mar", "12 am20"]
    expect(page.locator(".hours tr")).to_have_text(hours)
    page.clock.fast_forward("02:00:00")
    expect(page.locator(".hours [aria-current] th")).to_have_text("9 am")  # an hour with no departures
    expect(page.locator(".footnotes li").first).to_contain_text("Stop B")
    expect(page.locator(".hours s")).to_have_text("30")
    assert parameters(page, "20").items() >= {"trip": "t4", "date": "2026-03-04"}.items()
    for name, kind in (("Print", "text/html"), ("Poster", "text/html"), ("CSV", "text/csv")):
        sheet = page.request.get(link(page, name).evaluate("(link) => link.href"))
        assert sheet.ok and sheet.headers["content-type"].startswith(kind)
    assert_usable(page)
    page.get_by_label("Date").fill("2026-12-31")
    button(page, "The day after").click()
    button(page, "Show Thu 31 Dec 2026").click()
    expect(page.locator(".minute")).to_have_count(4)
    expect(page.locator(".hours [aria-current]")).to_have_count(0)

    own_address = page.url.partition("?")[0]
    page.goto(f"{own_address}api/poster?stop=A&format=html&page=https://elsewhere.example/")
    expect(page.locator("figcaption")).to_contain_text(f"{own_address}?view=departures&from=A")


def test_disruptions_can_be_narrowed_to_a_line_or_a_stop(visit_town):
    page = visit_town("?view=disruptions")
    items = page.locator(".disruptions > li")
    expect(page.locator("#results h2")).to_have_text(["In force now", "Cancelled runs", "Coming"])
    expect(items).to_have_text(
        [
            "2Detour<i>Bridge</i> shutUntil Wed 4 Mar 18:00",
            "108:30Stop A – Stop C",
            "DetourParadeSat 7 Mar 10:00 – 14:001 stop:Stop D",
        ]
    )
    assert parameters(page, "Stop D") == {"view": "departures", "from": "D"}
    assert_usable(page)
    field(page, "Line").select_option("1")
    expect(page.locator("#results h2")).to_have_text(["Cancelled runs"])
    field(page, "Line").select_option("2")
    field(page, "Stop").fill("Stop A")
    field(page, "Stop").press("Enter")
    expect(page.locator(".empty h2")).to_have_text("No disruptions are reported")
    link(page, "Show all disruptions").click()
    expect(items).to_have_count(3)
