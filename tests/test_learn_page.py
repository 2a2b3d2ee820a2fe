"""The pages at /learn and /docs in real Chromium, with a wide font. The tests share one server and one tab."""

import json
import re
import time
from contextlib import contextmanager
from itertools import combinations
from urllib.parse import parse_qsl, urlsplit

import pytest

from planner.search import Budget
from tests.browsing import AXE, expect, needs_chromium, visits

pytestmark = needs_chromium
JOURNEY = "problem=journey&from=Hakaniemi&to=Pasila&depart=2027-03-03T08:00"


@pytest.fixture(scope="module")
def tab(browser, home, sample):
    sample.warm_up()
    page = browser.new_page(timezone_id="America/Los_Angeles", locale="en-US")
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


@contextmanager
def answers_held(page, path):
    """Keeps back the API's answers from `path`. Gives a function that lets them through, and waits for the page."""
    held, pattern = [], re.compile(f"api/{path}")

    def release():
        deadline = time.monotonic() + 20
        while page.locator("main").get_attribute("aria-busy") == "true":
            assert time.monotonic() < deadline
            while held:
                held.pop().continue_()

    page.route(pattern, lambda route: held.append(route))
    try:
        yield release
    finally:
        page.unroute(pattern)


def type_slowly(page, keys):
    """Each key waits for the answer to the one before."""
    for key in keys:
        page.keyboard.press(key)
        settled(page)


def address(page):
    return dict(parse_qsl(urlsplit(page.url).query))


@pytest.mark.parametrize("query", ["problem=journey", JOURNEY])
@pytest.mark.parametrize("path", ["explore", "stops"])
def test_from_and_then_to_are_both_searched_for(page, query, path):
    show(page, f"{query}&versus=none")
    page.get_by_label("From", exact=True).select_text()
    with answers_held(page, path) as release:
        page.keyboard.type("Kamppi")
        page.keyboard.press("Tab")
        page.keyboard.type("Kum")
        if path == "stops":  # the form has not been redrawn for From when To is entered
            page.keyboard.type("pula\n")
        release()
    if path == "explore":
        type_slowly(page, [*"pula", "Enter"])
    assert (address(page)["from"], address(page)["to"]) == ("Kamppi", "Kumpula")
    assert [page.locator(name).input_value() for name in ("#from", "#to")] == ["Kamppi", "Kumpula"]
    assert "Kamppi" in text(page, ".headline")


@pytest.mark.parametrize("name", ["depart", "arrive_by"])
def test_a_time_is_typed_digit_by_digit_and_is_one_step_back(page, name):
    show(page, f"problem=journey&from=Hakaniemi&to=Pasila&{name}=2026-03-03T08:00&versus=none")
    field = page.locator("[type=datetime-local]")
    field.click(position={"x": 15, "y": 18})  # on the month
    type_slowly(page, [*"11122027", *"1125"])
    assert field.input_value() == address(page)[name] == "2027-11-12T11:25"
    page.go_back()
    expect(field).to_have_value("2026-03-03T08:00")
    settled(page)
    type_slowly(page, ["Backspace"])
    assert address(page)[name] == "2026-03-03T08:00"
    field.blur()
    expect(field).to_have_value("2026-03-03T08:00")


@pytest.mark.parametrize(
    ("query", "first", "second"),
    [
        ("problem=puzzle&algorithm=dls", ("limit", "10"), ("tiles", "413726058")),
        ("problem=puzzle", ("tiles", "724506831"), ("goal", "012345678")),
        ("problem=missionaries", ("missionaries", "5"), ("cannibals", "4")),
        ("problem=game", ("leaves", "1,2,3,4,5,6,7,8,19"), ("branching", "3")),
        ("problem=romania", ("start", "Timisoara"), ("goal", "Urziceni")),
    ],
)
def test_an_answer_does_not_disturb_the_next_field(page, query, first, second):
    show(page, query)
    controls = page.locator("#setup :is(input, select)").element_handles()
    page.locator(f"#{first[0]}").focus()
    page.keyboard.press("Control+a")
    with answers_held(page, "(solve|game-tree)") as release:
        page.keyboard.type(first[1])
        page.keyboard.press("Tab")
        release()
    type_slowly(page, [*second[1], "Tab"])
    for name, typed in (first, second):
        assert page.locator(f"#{name}").input_value() == typed
    assert all(control.evaluate("control => control.isConnected") for control in controls)
    assert text(page, "#messages") == ""


def test_a_name_is_typed_into_a_list_of_choices(page):
    show(page, "")
    page.get_by_label("Strategy", exact=True).focus()
    page.keyboard.type("dy", delay=150)
    page.get_by_label("Goal").focus()
    page.keyboard.type("Ur", delay=150)  # by itself, R is Rimnicu Vilcea
    assert address(page) == {"algorithm": "dp", "goal": "Urziceni"}


def test_the_click_that_leaves_a_field_is_not_lost(page):
    show(page, f"{JOURNEY}&versus=none")
    page.get_by_label("To", exact=True).select_text()
    page.keyboard.type("Kamppi")
    with answers_held(page, "explore") as release:
        page.get_by_role("link", name="Greedy may arrive later").click()
        release()
    assert (address(page)["algorithm"], address(page)["to"]) == ("greedy", "Kamppi")
    page.get_by_label("To", exact=True).select_text()
    page.keyboard.type("Pasila")
    page.get_by_role("link", name="Maze").click(delay=100)
    assert address(page) == {"problem": "maze"}
    settled(page)


def test_the_riders_form_is_typed_key_by_key(browser, home):
    with visits(browser) as visit:
        page = visit(f"{home}?from=Hakaniemi&to=Pasila&depart=2026-03-03T08:00", locale="en-US")

        def type_in(selector, keys):
            page.locator(selector).focus()
            for key in keys:
                page.keyboard.press(key, delay=100)  # long enough for suggestions to be asked for
                expect(page.locator("#results")).to_have_attribute("aria-busy", "false")

        expect(page.locator(".option").first).to_be_visible()
        type_in("#from", "Kamppi")
        type_in("#to", "Kumpula")
        type_in("#time", "111220271125")
        assert address(page) == {"from": "Kamppi", "to": "Kumpula", "depart": "2027-11-12T11:25"}
        expect(page.locator("#time")).to_have_value("2027-11-12T11:25")


def point_at(page, x, y, maze=0):
    """Moves the mouse to a cell in one jump, as a quick hand does."""
    columns = int(page.locator(".maze").nth(maze).evaluate("maze => maze.style.getPropertyValue('--columns')"))
    box = page.locator(".maze").nth(maze).locator(".cell").nth(y * columns + x).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def drag(page, first, *others, maze=0):
    point_at(page, *first, maze)
    page.mouse.down()
    for cell in others:
        point_at(page, *cell, maze)
    page.mouse.up()


@pytest.mark.parametrize(
    ("brush", "cells", "drawn"),
    [
        ("Start", [(0, 0), (1, 0), (2, 0), (3, 0)], ".#5S./.#.../.#..G"),
        ("Goal", [(4, 2), (1, 2), (0, 2)], "S#5../.#.../G#..."),
        ("Wall", [(0, 0), (1, 1), (2, 1)], ".#5../.#S../.#..G"),  # the start is dragged whatever the brush
        ("Start", [(0, 0), (0, 1), (1, 1)], ".#5../S#.../.#..G"),  # and it stops short of a wall
        ("Wall", [(2, 1), (4, 1)], "S#5../.####/.#..G"),
        ("Wall", [(1, 0), (1, 2)], "S.5../...../....G"),
        ("Mud", [(2, 2), (4, 0)], "S#555/.#55./.#5.G"),
    ],
)
def test_a_drag_changes_what_it_should_and_no_more(page, brush, cells, drawn):
    show(page, "problem=maze&maze=S%235../.%23.../.%23..G")
    page.get_by_label(brush, exact=True).check()
    drag(page, *cells)
    settled(page)
    page.get_by_label("Wall", exact=True).check()
    assert address(page)["maze"] == drawn


def test_strokes_outlast_the_answers_that_arrive_during_them(page):
    show(page, "problem=maze&maze=S..../...../..%23../....G&versus=bfs")
    with answers_held(page, "solve") as release:
        page.get_by_role("button", name="Clear").click()
        drag(page, (2, 0), (3, 0), maze=1)
        point_at(page, 0, 1)
        page.mouse.down()
        point_at(page, 1, 1)
        release()
    assert page.locator(".maze").first.locator(".wall").count() == 4
    point_at(page, 2, 1)
    page.mouse.up()
    settled(page)
    assert address(page)["maze"] == "S.##./###../...../....G"


OPEN_GRID = "/".join(["S" + "." * 11, *["." * 12] * 10, "." * 11 + "G"])


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr("planner.web.classics._MOST_NODES", 9000)


@pytest.mark.parametrize(
    ("query", "why", "advice", "button"),
    [
        (f"problem=maze&maze={OPEN_GRID}&algorithm=ids", "open ground has a great many paths", "more walls", "Try A*"),
        ("problem=puzzle&tiles=724506831&algorithm=bfs", "181,440", "fewer moves from the goal", "Try A*"),
        ("problem=puzzle&algorithm=dp", "must list every state", "2 × 2", "Try A*"),
        ("problem=puzzle&tiles=867254301", "h is too far below", "heuristic", "Try Greedy best-first"),
    ],
)
def test_a_spent_budget_is_explained_with_a_way_on(page, small_budget, query, why, advice, button):
    show(page, f"{query}&step=last")
    for words in ("limit of 9,000 generated nodes", why, advice):
        assert words in text(page, ".outcome")
        assert words in page.get_by_role("status").text_content()
    press(page, button)
    assert text(page, ".outcome.solved").startswith("Found")


def test_a_search_that_runs_out_of_time_says_so(page, monkeypatch):
    monkeypatch.setattr("planner.web.classics.search.Budget", lambda nodes, seconds: Budget(nodes, 0.05))
    show(page, f"problem=maze&maze={OPEN_GRID}&algorithm=ids")
    press(page, "See why")
    assert "time limit of 0.05 seconds" in text(page, ".outcome")
    assert "a great many paths" in text(page, ".outcome")


def test_the_comparison_explains_each_search_that_was_cut_off(page, small_budget):
    show(page, f"problem=maze&maze={OPEN_GRID}&limit=3")
    page.get_by_text("Compare all the strategies").click()
    expect(page.locator("details table")).to_be_visible()
    ids = text(page, "details tbody:has(th:text-is('Iterative deepening'))")
    dls = text(page, "details tbody:has(th:text-is('Depth-limited'))")
    assert re.search("limit of 1,000 generated nodes.*a great many paths", ids)
    assert "depth limit of 3" in dls
    assert "generated nodes" not in dls
    assert "more walls" in text(page, "details")
    press(page, "Run alone: Iterative deepening")
    assert "limit of 9,000 generated nodes" in text(page, ".outcome")


def test_the_puzzle_is_solved_for_the_goal_in_the_address(page):
    show(page, "problem=puzzle&tiles=724506831&goal=012345678&step=last")
    assert page.get_by_label("Goal", exact=True).input_value() == "012345678"
    assert "a solution of 26 moves" in text(page, ".outcome")  # as in Russell and Norvig
    show(page, "problem=puzzle&tiles=123456708&goal=213456780")
    assert "No moves lead from 123/456/7_8 to the goal 213/456/78_" in text(page, "#messages")
    press(page, "Swap 2 and 1 in the goal")
    assert (address(page)["goal"], text(page, "#messages")) == ("123456780", "")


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
        ("problem=puzzle&goal=12345678", "The goal is not a board. A board has 4, 9, 16 or 25 squares, not 8."),
        ("problem=puzzle&tiles=113456780&goal=012345678", "The tiles are not a board."),
        ("problem=puzzle&goal=1230", "The board has 9 squares, and the goal 4."),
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
