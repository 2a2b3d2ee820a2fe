"""The pages at /learn and /docs in real Chromium, with a wide font. The tests share one server and one tab."""

import json
import re
from itertools import combinations

import pytest

from tests.browsing import AXE, expect, needs_chromium

pytestmark = needs_chromium
JOURNEY = "problem=journey&from=Hakaniemi&to=Pasila&depart=2027-03-03T08:00"


@pytest.fixture(scope="module")
def tab(browser, home, sample):
    sample.warm_up()
    page = browser.new_page(timezone_id="America/Los_Angeles")
    page.goto(f"{home}learn")
    settled(page)
    return page


@pytest.fixture
def page(tab):
    """Fails a test that leaves an error in the console, other than the browser's note of a refusal by the API."""
    errors = []

    def note(entry):
        if entry.type == "error" and not re.search("status of 4(00|04|22)", entry.text):
            errors.append(entry.text)

    def crash(error):
        errors.append(error)

    tab.on("console", note)
    tab.on("pageerror", crash)
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.emulate_media(color_scheme="light")
    yield tab
    tab.remove_listener("console", note)
    tab.remove_listener("pageerror", crash)
    assert errors == []


def settled(page):
    page.wait_for_function("() => document.querySelector('main').ariaBusy === 'false'")


def show(page, query):
    """As by the browser's Back or Forward, which is far quicker than loading the page again."""
    page.evaluate("query => { history.pushState(null, '', query); dispatchEvent(new Event('popstate')) }", f"?{query}")
    settled(page)
    page.evaluate("scrollTo(0, 0)")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settled(page)


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def text(page, selector):
    (only,) = texts(page, selector)
    return only


def test_dynamic_programming_fills_a_table_backward(page):
    show(page, "algorithm=dp")
    assert text(page, ".headline") == "Step 1: Settle Bucharest"
    assert text(page, ".account thead") == "city cost to go decides go next to"
    assert texts(page, ".account tbody tr")[:2] == ["Bucharest 0 the goal", "Urziceni ≤ 85 Bucharest"]
    show(page, "algorithm=dp&step=6")
    assert "That is 97 to Pitesti, plus the table's 101 from there." in text(page, ".why")
    press(page, "Last step")
    assert text(page, ".headline") == "Step 21: Follow the table from the start"
    assert texts(page, "tr.route")[-2:] == ["Sibiu 278 Rimnicu Vilcea", "Arad 418 Sibiu"]


def test_a_journey_that_does_not_exist_gets_the_reason_and_a_way_on(page):
    show(page, "problem=journey&from=Hakaniemi&to=Pasila&depart=2010-01-01T08:00")
    assert re.search("There is no journey.* The timetable covers 2020", text(page, "#messages"))
    assert (text(page, "#stage"), page.locator("#player").is_visible()) == ("", False)
    page.get_by_role("button", name="Search with depart").click()
    expect(page.locator(".headline").first).to_contain_text("Take (Hakaniemi, 08:00:00)")


def test_a_journey_keeps_to_the_settings_in_the_address(page, sample):
    arrivals = []
    for modes in (None, "tram"):
        (journey,) = sample.route("Hakaniemi", "Pasila", depart="2027-03-03T08:00", modes=modes).journeys
        arrivals.append(f"{journey.arrival:%H:%M:%S}")
        show(page, f"{JOURNEY}&modes={modes or ''}&versus=astar-line&step=last")
        assert texts(page, ".outcome .chain li:last-child b") == [f"(Pasila, {arrivals[-1]})"] * 2
    assert arrivals[0] != arrivals[1]
    (ride,) = [leg for leg in journey.legs if leg.line]
    assert f"tram {ride.line} towards {ride.direction}" in text(page, ".legs")
    assert f"{ride.line} towards {ride.direction}" in texts(page, ".outcome .transition")
    assert texts(page, "#about tbody th") == ["Landmarks", "Straight line", "None"]
    assert "modes = tram" in text(page, "#setup")


@pytest.mark.parametrize(
    ("query", "third", "found"),
    [
        ("algorithm=idastar&start=Arad&goal=Neamt", "bound f ≤ 213 km", "a route of 824 km"),
        ("problem=maze&algorithm=ids", "depth limit 2", "a route of 18 steps"),
    ],
)
def test_rounds_show_their_bounds_and_reach_the_goal(page, query, third, found):
    show(page, query)
    press(page, f"Round 3, {third}")
    assert re.fullmatch(rf"Round 3 of \d+, with {third}", text(page, ".round"))
    assert "starts again" in text(page, ".why")
    press(page, "Last step")
    assert found in text(page, ".outcome")
    assert int(page.locator("#slider").input_value()) > 900
    assert re.match(r"Round (\d+) of \1,", text(page, ".round"))


def test_the_depth_limit_is_shown_and_can_be_set(page):
    show(page, "problem=maze&algorithm=dls&step=last")
    assert "No route within the depth limit of 15" in text(page, ".outcome")
    page.get_by_label("Depth limit").fill("18")
    page.keyboard.press("Enter")
    expect(page.locator(".round")).to_contain_text("depth limit 18")
    press(page, "Last step")
    assert "a route of 18 steps" in text(page, ".outcome")


@pytest.mark.parametrize(("fooled", "best"), [("greedy", "astar"), ("bfs", "ucs")])
def test_strategies_differ_on_the_maze_and_keep_one_pace(page, fooled, best):
    show(page, f"problem=maze&algorithm={fooled}&versus={best}&step=19")
    press(page, "Step")
    assert [headline[:8] for headline in texts(page, ".headline")] == ["Step 20:"] * 2
    press(page, "Last step")
    assert re.findall(r"(\d+) steps that costs (\d+)", text(page, "#stage")) == [("18", "34"), ("22", "22")]
    assert [maze.locator(".mud.route").count() for maze in page.locator(".maze").all()] == [4, 0]


@pytest.mark.parametrize(
    ("algorithm", "columns", "why"),
    [
        ("ucs", "city g decides", "g = 75 is the lowest of the open nodes. The runner-up is Timisoara, with 118."),
        ("astar", "city g so far h estimate f decides", "f = 140 + 253 = 393 is the lowest"),
        ("bfs", "city depth decides", "It ties with Timisoara, and was added first."),
    ],
)
def test_the_deciding_column_is_marked_and_each_step_announced(page, algorithm, columns, why):
    show(page, f"algorithm={algorithm}")
    press(page, "Step")
    assert text(page, ".account thead") == columns
    assert why in text(page, ".why")
    assert why in page.get_by_role("status").text_content()
    assert page.url.endswith("step=2")


def test_playing_ends_on_the_route_in_km(page):
    show(page, "")
    page.get_by_label("Pace").select_option("Fast")
    press(page, "Play")
    route = "Arad → 140 km → Sibiu → 80 km → Rimnicu Vilcea → 97 km → Pitesti → 101 km → Bucharest"
    expect(page.locator(".written")).to_have_text(route)
    assert (page.locator("line.route").count(), text(page, "#play")) == (4, "Play")
    page.get_by_label("Goal").select_option("Neamt")
    expect(page.locator("#about")).to_contain_text("h(Arad) = |366 − 234| = 132 km")


def test_on_a_phone_names_are_readable_and_buttons_stay_put(page):
    page.set_viewport_size({"width": 360, "height": 740})
    show(page, "algorithm=greedy")
    boxes = page.locator(".graph .name").evaluate_all("names => names.map(each => each.getBoundingClientRect())")
    assert len(boxes) == 20
    assert all(box["height"] >= 12 and 0 <= box["left"] < box["right"] <= 360 for box in boxes)
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    back = page.get_by_role("button", name="Back")
    place = back.bounding_box()
    for name in ("Step", "Last step", "Back"):
        press(page, name)
        assert back.bounding_box() == place
    assert page.locator(".headline").bounding_box()["y"] < page.locator("#player").bounding_box()["y"]


def test_walls_are_drawn_by_pointer_and_by_keyboard(page):
    show(page, "problem=maze&maze=S../.../..G")
    first, second = (page.locator(".cell").nth(index).bounding_box() for index in (1, 4))
    page.mouse.move(first["x"] + 9, first["y"] + 9)
    page.mouse.down()
    page.mouse.move(second["x"] + 9, second["y"] + 9)
    page.mouse.up()
    expect(page.locator(".written")).to_have_text("From S: down 2, right 2.")
    assert "maze=S%23./.%23./..G" in page.url
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    expect(page.locator(".outcome")).to_contain_text("There is no route")
    page.go_back()
    expect(page.locator(".outcome")).to_contain_text("Found a route of 4 steps")


@pytest.mark.parametrize("problem", ["romania", "maze", "puzzle", "missionaries", "game", "journey"])
def test_each_problem_and_each_thing_to_try_opens(page, problem):
    show(page, f"problem={problem}")
    tries = page.locator(".tries a").evaluate_all("links => links.map(link => link.search.slice(1))")
    assert len(tries) >= 3
    for query in tries:
        show(page, query)
        assert (text(page, "#messages"), texts(page, ".headline")[0][:7]) == ("", "Step 1:")


def test_alpha_beta_shows_its_cuts(page):
    show(page, "problem=game&step=12")
    assert text(page, ".headline") == "Step 12: Cut at C"
    assert "C is worth at most 2, but MAX is already sure of α = 3" in text(page, ".why")
    assert page.locator(".state.dropped").all_text_contents() == ["4", "6"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("problem=chess", "problem=chess, which is not one of romania, maze"),
        ("algorithm=constructor", "algorithm=constructor, which is not one of bfs"),
        ("goal=<b>Kiev", "no node '<b>Kiev'"),
        ("step=two", "step=two"),
        ("algorithm=dls&limit=-1", "limit must be at least 0"),
        ("problem=puzzle&tiles=213456780", "unsolvable"),
        (f"{JOURNEY}&modes=zeppelin", "modes has no 'zeppelin'"),
        ("via=Sibiu", "does not use via=Sibiu"),
    ],
)
def test_a_wrong_value_in_the_address_is_named(page, query, message):
    show(page, query)
    assert message in text(page, "#messages")


@pytest.mark.parametrize(
    ("query", "width", "scheme", "found"),
    [
        ("algorithm=idastar&versus=dp", 1280, "light", "418 km"),
        ("problem=maze&algorithm=ucs", 360, "dark", "costs 22"),
        ("problem=puzzle&versus=idastar", 360, "light", "The blank goes"),
        ("problem=missionaries", 360, "dark", "11 crossings"),
        ("problem=game", 360, "light", "7 of the 9 leaves"),
        (f"{JOURNEY}&versus=none", 360, "dark", "towards"),
    ],
)
def test_every_picture_is_accessible_and_fits(page, query, width, scheme, found):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    show(page, f"{query}&step=last")
    assert found in texts(page, ".outcome")[0]
    page.wait_for_function("() => document.getAnimations().length === 0")
    if not page.evaluate("() => 'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    faults = page.evaluate("async () => (await axe.run({preload: false, resultTypes: ['violations']})).violations")
    assert [(each["id"], each["nodes"][0]["html"]) for each in faults] == []
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def test_the_docs_send_a_maze_with_its_line_breaks_and_stay(browser, home):
    with browser.new_context() as context:
        docs, requests, errors = context.new_page(), [], []
        docs.on("request", lambda request: requests.append(request.url))
        docs.on("console", lambda entry: entry.type == "error" and errors.append(entry.text))
        docs.goto(f"{home}docs")
        docs.locator(".opblock-summary-control", has_text="/api/solve/maze").click()
        docs.locator("textarea").fill("S#G\n...")
        docs.locator("button.execute").click()
        answer = json.loads(docs.locator(".live-responses-table .highlight-code pre").inner_text())
        assert answer["actions"] == ["down", "right", "right", "up"]
        expect(docs.locator(".opblock.is-open")).to_contain_text("Successors made, kept or not.")
        assert docs.url.partition("#")[0] == f"{home}docs"
        assert (errors, [url for url in requests if not url.startswith((home, "data:", "blob:"))]) == ([], [])
