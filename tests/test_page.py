"""The page in real Chromium, with tiles off and a wide font."""

import base64
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from scripts.serving import serving
from tests.conftest import NODE_PACKAGES
from tests.live import late, message, update
from tests.reference.tables import write
from tests.riverside import EAST, EAST_STREET, OFF_THE_MAP, WEST, write_town
from tests.support import MORNING, feed_tables

CHROMIUM, AXE = shutil.which("chromium"), NODE_PACKAGES / "axe-core" / "axe.min.js"
pytestmark = pytest.mark.skipif(not (CHROMIUM and AXE.exists()), reason="Chromium or axe-core is not installed")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=20_000)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        fonts = {"FONTCONFIG_FILE": str(Path(__file__).with_name("wide-font.conf"))}
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET, env=os.environ | fonts)


@pytest.fixture(scope="module", params=["sample", "helsinki"])
def site(request, sample):
    """A server, and a day that its feed covers."""
    real = request.param == "helsinki"
    feed = ["--feed", request.getfixturevalue("real_feed")("helsinki-hsl-2022-central")] if real else []
    with serving("--tiles", "none", "--workers", 1, *feed) as server:
        yield server, "2022-02-22" if real else "2027-03-03"


@contextmanager
def visit(browser, url, width=1280, refusals=0):
    """Far from Helsinki's time zone. The browser logs each refusal of the API as an error."""
    position = {"geolocation": {"latitude": 60.169, "longitude": 24.932}, "permissions": ["geolocation"]}
    with browser.new_context(
        viewport={"width": width, "height": 800}, timezone_id="America/Los_Angeles", **position
    ) as context:
        page, errors = context.new_page(), []
        page.on("console", lambda entry: entry.type == "error" and errors.append(entry.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
        assert len(errors) == refusals, errors


def assert_usable(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    page.wait_for_function("() => document.getAnimations().length === 0")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("() => axe.run({preload: false})")["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")] == []
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("width", [360, 1280])
def test_search_choose_page_and_share_by_keyboard(browser, site, width):
    server, day = site
    with visit(browser, f"{server.url}/?depart={day}T08:00", width) as page:
        expect(page.locator("#results")).to_contain_text("Choose where")
        for field, text in (("from", "lauttas"), ("to", "kumpulan kam")):
            while page.evaluate("() => document.activeElement.id") != field:
                page.keyboard.press("Tab")
            page.keyboard.type(text)
            expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(text, ignore_case=True)
            assert_usable(page)
            page.keyboard.press("ArrowDown")
            page.keyboard.press("Enter")
        options = page.locator(".option")
        expect(options).to_have_count(5)
        expect(options.first).to_contain_text("08:0")
        while "Later" not in page.evaluate("() => document.activeElement.closest('button')?.textContent ?? ''"):
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(options).to_have_count(10)
        page.keyboard.press("Enter")
        expect(page.locator(".steps")).to_contain_text("If you miss it")
        assert_usable(page)
        page.get_by_text("Earlier").click()
        expect(options).to_have_count(15)
        assert len(set(options.all_inner_texts())) == 15
        with visit(browser, page.url) as shared:
            expect(shared.locator(".steps")).to_have_text(page.locator(".steps").text_content())
            expect(shared.locator("#to")).to_have_value("Kumpulan kampus")


def test_swap_back_position_and_the_map(browser, site):
    server, day = site
    with visit(browser, f"{server.url}/?from=Hakaniemi&to=Lauttasaari&depart={day}T08:00") as page:
        first = page.locator(".option").first
        expect(first).to_contain_text("from Hakaniemi")
        page.get_by_label("Swap").click()
        expect(first).to_contain_text("from Lauttasaari")
        page.go_back()
        expect(first).to_contain_text("from Hakaniemi")
        page.get_by_label("Start from my position").click()
        expect(page.locator("#from")).to_have_value("My position")
        expect(page.locator("#status")).to_contain_text("from 60.169")
        page.locator("#map").click(position={"x": 700, "y": 300})
        page.get_by_text("To here").click()
        expect(page.locator("#to")).not_to_have_value("Lauttasaari")


def test_no_journey_has_a_fix_and_an_ambiguous_name_a_choice(browser, site):
    server, day = site
    with visit(
        browser, f"{server.url}/?from=kamp&to=Kumpulan kampus&modes=ferry&depart={day}T08:00", refusals=1
    ) as page:
        page.locator(".choices button").first.click()
        expect(page.locator(".empty")).to_contain_text("It is possible with")
        assert_usable(page)
        page.get_by_text("Allow that").click()
        expect(page.locator(".option")).to_have_count(5)


def test_the_sample_is_marked_and_an_old_feed_offers_its_date(browser, site):
    server, day = site
    with visit(browser, f"{server.url}/?from=Hakaniemi&to=Lauttasaari") as page:
        expect(page.locator("#banners")).to_contain_text("Sample" if day > "2027" else "does not cover today")
        if day < "2027":
            page.locator("#banners button").click()
        expect(page.locator(".option")).to_have_count(5)
        expect(page.locator("#results")).not_to_contain_text("built-in")  # the banner stands for the sample's note


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("view=departures&from=Hakaniemi", "Towards"),
        ("view=reach&from=Hakaniemi", "Within 30 minutes of Hakaniemi"),
        ("view=search&problem=journey&from=Hakaniemi&to=Lauttasaari", "Uniform cost:"),
        ("view=search&problem=maze&algorithm=bfs", "take 1,1"),
    ],
)
def test_other_views(browser, site, query, text):
    server, day = site
    with visit(browser, f"{server.url}/?{query}&depart={day}T08:00", 360) as page:
        expect(page.locator("#results")).to_contain_text(text)
        assert_usable(page)


def test_long_names_fit_a_phone_in_the_wide_font(browser, tmp_path):
    name = "Donaudampfschifffahrtsgesellschaftshauptanlegestelle"
    stops = {stop: {"stop_name": f"{name} {stop}", "platform_code": f"Ersatzhaltestelle_{stop}"} for stop in "ABC"}
    tables = feed_tables(f"{name}: A 8:00, B 8:10", f"{name}2: B 8:20, C 8:30", stops=stops)
    tables["agency"][0]["agency_name"] = name
    views = {
        "view=departures": "Towards",
        "view=reach&minutes=120": "minutes of",
        "view=search&problem=journey&to=C": "Uniform cost:",
        "to=C&pick=0": "08:30",
    }
    with serving("--feed", write(tables, tmp_path), "--tiles", "none", "--workers", 1) as server:
        for query, text in views.items():
            with visit(browser, f"{server.url}/?{query}&from=A&depart={MORNING}", 360) as page:
                expect(page.locator("#results")).to_contain_text(text)
                assert_usable(page)
                assert fonts_in_use(page, "h1") == {"DejaVu Sans"}


def fonts_in_use(page, selector):
    tools = page.context.new_cdp_session(page)
    tools.send("DOM.enable")
    tools.send("CSS.enable")
    root = tools.send("DOM.getDocument")["root"]["nodeId"]
    node = tools.send("DOM.querySelector", {"nodeId": root, "selector": selector})
    return {font["familyName"] for font in tools.send("CSS.getPlatformFontsForNode", node)["fonts"]}


def test_stepping_through_romania(browser, site):
    with visit(browser, f"{site[0].url}/?view=search") as page:
        page.get_by_role("button", name="Step").click()
        expect(page.locator("tbody tr").first).to_have_text("Sibiu140253393")
        page.get_by_role("button", name="Play").click()
        expect(page.locator("#results")).to_contain_text("Solved at a cost of 418")


def test_a_slow_reply_never_overwrites_a_newer_one(browser, site):
    server, day = site
    with visit(browser, f"{server.url}/?from=Hakaniemi&depart={day}T08:00") as page:
        expect(page.locator("#results")).to_contain_text("Choose where")
        held = []
        page.route("**/api/route?*to=Lauttasaari*", lambda route: held.append(route))
        for name in ("Lauttasaari", "Kumpulan kampus"):
            page.fill("#to", name)
            page.keyboard.press("Enter")
        expect(page.locator("#status")).to_contain_text("to Kumpulan kampus")
        held[0].continue_()
        page.wait_for_load_state("networkidle")
        expect(page.locator("#status")).to_contain_text("to Kumpulan kampus")


def test_a_feeds_text_stays_text_and_live_data_shows(browser, tmp_path):
    evil = "<img src=x onerror=alert(1)>"
    tables = feed_tables("1: A 8:00, B 8:10, C 8:20", stops={stop: {"stop_name": f"{evil} {stop}"} for stop in "ABC"})
    tables["routes"][0]["route_short_name"] = tables["agency"][0]["agency_name"] = evil
    text = {"translation": [{"text": evil}]}
    alert = {
        "header_text": text,
        "url": {"translation": [{"text": "javascript:1"}]},
        "informed_entity": [{"route_id": "1"}],
    }
    (tmp_path / "live.pb").write_bytes(message(update("t1", late("A", 180)), alerts=[alert]))
    arguments = ["--feed", write(tables, tmp_path / "feed"), "--realtime", tmp_path / "live.pb", "--tiles", "none"]
    with serving(*arguments) as server, visit(browser, f"{server.url}/?from=A&to=C&pick=0&depart={MORNING}") as page:
        expect(page.locator(".steps")).to_contain_text(f"08:0308:00{evil} A")
        expect(page.locator(".steps .note")).to_have_text(evil)
        expect(page.locator(".leaflet-tooltip").first).to_have_text(f"{evil} A")
        page.fill("#to", "img")
        expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(evil)
        assert page.locator("img").count() == 0
        assert "script-src 'self';" in page.request.get(server.url).headers["content-security-policy"]


def test_with_tiles_unreachable_the_network_is_the_map(browser, server, sample):
    with serving("--tiles", f"{server.url}/{{z}}/{{x}}/{{y}}.png", "--workers", 1) as ours, browser.new_page() as page:
        page.goto(ours.url)
        expect(page.locator(".name").first).to_be_visible()
        page.wait_for_load_state("networkidle")
    assert server.seen[0][1]["Referer"] == f"{ours.url}/"


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    feed, streets = write_town(tmp_path_factory.mktemp("town"))
    with serving("--feed", feed, "--streets", streets, "--tiles", "none", "--workers", 1) as server:
        yield f"{server.url}/?depart={MORNING}"


def test_a_walk_follows_the_streets_and_their_names_stay_text(browser, town):
    with visit(browser, f"{town}&from={WEST}&to={EAST}&pick=0", 360) as page:
        expect(page.locator(".option").first).to_contain_text("Walk all the way, 670 m")
        expect(page.locator(".directions li").last).to_have_text(f"right onto {EAST_STREET}, 170 m")
        assert page.locator("img").count() == 0
        expect(page.locator("main")).not_to_contain_text("estimated", ignore_case=True)
        expect(page.locator("#results")).not_to_contain_text("On foot")
        expect(page.locator(".real-walk")).to_be_visible()
        assert page.locator(".real-walk").get_attribute("d").count("L") == 3
        credit = page.locator("#map").get_by_role("link", name="© OpenStreetMap contributors")
        expect(credit).to_have_attribute("href", "https://www.openstreetmap.org/copyright")
        assert_usable(page)
        page.get_by_role("link", name="Reach").click()
        expect(page.locator("#results")).to_contain_text("Walks follow the streets")
        expect(credit).to_be_visible()


def test_the_walking_limits_start_at_the_maps_defaults(browser, town):
    with visit(browser, f"{town}&from=60.004,25&to=C", 360) as page:
        expect(page.locator(".option").first).to_be_visible()
        page.locator("#settings summary").click()
        expect(page.locator("option:checked", has_text="Usual")).to_contain_text(["km/h", "1.5 km", "600 m"])
        assert_usable(page)
        page.get_by_label("Walk at each end").select_option("300")
        expect(page.locator("#results")).to_contain_text("No journey")


def test_an_estimate_is_marked_beside_a_real_walk(browser, town):
    with visit(browser, f"{town}&from={WEST}&to={OFF_THE_MAP}&pick=0") as page:
        expect(page.locator(".option").first).to_contain_text("(partly estimated)")
        expect(page.locator(".steps .walk").first).not_to_contain_text("estimated")
        expect(page.locator(".steps .walk").last).to_contain_text("estimated")
        expect(page.locator(".directions").first).to_be_hidden()
        page.get_by_text("Directions").first.click()
        expect(page.locator(".directions").first).to_be_visible()
        expect(page.locator(".estimated-walk")).to_have_count(1)
        expect(page.locator("#map")).to_contain_text("Estimated walk")
        assert_usable(page)


def test_without_a_map_nothing_is_promised_or_credited(browser, tmp_path):
    stops = {"B": {"stop_lat": "60.006"}, "C": {"stop_lat": "60.1"}}
    feed = write(feed_tables("1: A 8:00, B 8:02", "2: B 8:10, C 8:30", stops=stops), tmp_path)
    with serving("--feed", feed, "--tiles", "none", "--workers", 1) as server:
        with visit(browser, f"{server.url}/?from=A&to=B&depart={MORNING}") as page:
            expect(page.locator("#results")).to_contain_text("On foot: about 11 min, estimated")
            expect(page.locator("#map")).not_to_contain_text("OpenStreetMap")
            expect(page.locator("option:checked", has_text="Usual")).to_contain_text(["km/h", "1.0 km", "400 m"])
        with visit(browser, f"{server.url}/?from=A&to=60.12,25&depart={MORNING}") as page:
            page.get_by_role("button", name="Try with a longer walk").click()
            expect(page.locator(".option").first).to_contain_text("walk about 2.2 km (estimated)")
            expect(page.get_by_label("Walk at each end")).not_to_have_value("")


def test_the_entrance_and_its_lift_are_named(browser, tmp_path):
    inside = {"parent_station": "S", "stop_lat": "60"}
    stops = {
        "A": inside,
        "S": {"location_type": "1", "stop_lat": "60"},
        "E": inside | {"location_type": "2", "stop_name": "North door", "stop_lat": "60.0002"},
    }
    lift = {"pathway_id": "p", "from_stop_id": "E", "to_stop_id": "A", "pathway_mode": "5", "is_bidirectional": "1"}
    feed = write(feed_tables("1: A 8:00, B 8:02", stops=stops, pathways=[lift]), tmp_path)
    with (
        serving("--feed", feed, "--tiles", "none", "--workers", 1) as server,
        visit(browser, f"{server.url}/?from=59.999,25&to=B&wheelchair=true&pick=0&depart={MORNING}") as page,
    ):
        expect(page.locator(".steps")).to_contain_text("Enter by North doorTakes 1 lift.")


def test_tiles_and_streets_share_one_credit(browser, server, tmp_path):
    feed, streets = write_town(tmp_path)
    server.files["/tile.gif"] = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")  # a pixel
    tiles = [
        "--tiles",
        f"{server.url}/tile.gif?{{z}}/{{x}}/{{y}}",
        "--attribution",
        "© Us, © OpenStreetMap contributors",
    ]
    with (
        serving("--feed", feed, "--streets", streets, *tiles, "--workers", 1) as ours,
        visit(browser, ours.url) as page,
    ):
        expect(page.locator(".leaflet-control-attribution")).to_have_text("© Us, © OpenStreetMap contributors")
