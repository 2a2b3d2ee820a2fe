"""The classic problems, through the command line where a user would meet them."""

import json
import operator
import random
import re
from random import Random

import networkx as nx
import pytest

from planner import Planner
from planner.options import Options
from planner.routing.problem import riding_story
from planner.search import Budget, alpha_beta, check_heuristic, cost_to_go, minimax, monte_carlo, solve
from planner.toys.game_tree import search_tree
from planner.toys.games import ConnectFour, TicTacToe
from planner.toys.mazes import EXAMPLE, Junctions, Maze
from planner.toys.missionaries import Missionaries
from planner.toys.sudoku import Sudoku
from planner.toys.vacuum import Vacuum
from tests.conftest import SHARED
from tests.reference.tables import write
from tests.support import MORNING, feed_tables, planner, write_feed

INKALA = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
published = pytest.mark.skipif(not (SHARED / "search").is_dir(), reason="the published benchmarks are absent")


def solved(*arguments):
    return json.loads(planner("solve", *arguments, "--json").stdout)


@pytest.mark.parametrize(
    ("arguments", "cost"),
    [
        (["puzzle", "867254301"], 31),
        (["puzzle", "6 4 7 8 5 _ 3 2 1", "--algorithm", "idastar"], 31),
        (["puzzle", "724506831", "--goal", "012345678"], 26),
        (["puzzle", "14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15", "--goal", list(range(16)), "--algorithm", "idastar"], 45),
        (["missionaries"], 11),
        (["missionaries", "--missionaries", 5, "--cannibals", 5, "--boat", 3], 11),
        (["missionaries", "--missionaries", 4, "--cannibals", 4], None),
        (["vacuum"], 3),
        (["sudoku", "1... ..2. .3.. ...4", "--order", "first"], 12),
    ],
)
def test_known_costs(arguments, cost):
    assert solved(*arguments)["cost"] == cost


def test_sizes_of_the_small_spaces():
    assert len(cost_to_go(Missionaries()).cost) == 16
    assert sorted(cost_to_go(Vacuum()).cost.values()) == [0, 0, 1, 1, 2, 2, 3, 3]


def test_a_hard_sudoku():
    assert solved("sudoku", INKALA)["path"][-1].startswith("812753649943682175675491283")


@published
def test_published_sudokus():
    for line in (SHARED / "search" / "sudoku_tdoku.txt").read_text().split():
        digits, count, *solution = line.split(":")
        result = solve(Sudoku(digits), "dfs")
        assert result.status == ("exhausted" if count == "0" else "solved")
        assert count != "1" or result.path[-1:] == solution


@published
def test_moving_ai_lengths():
    text, (_, *lines) = ((SHARED / "search" / "arena.map").read_text(), (SHARED / "search" / "arena.map.scen").open())
    assert len(lines) == 160
    for *_, x, y, to_x, to_y, length in map(str.split, lines):
        assert solve(Maze(text, (int(x), int(y)), (int(to_x), int(to_y)))).cost == pytest.approx(
            float(length), abs=1e-4
        )


def test_junctions_give_the_same_way_for_less_work():
    maze = Maze(EXAMPLE)
    cells, junctions = solve(maze, "ucs"), solve(Junctions(maze), "ucs")
    assert junctions.cost == cells.cost == Junctions(maze).draw(junctions.path).count("o") + 1
    assert junctions.expanded * 4 < cells.expanded


def test_a_maze_is_drawn(tmp_path):
    (tmp_path / "maze.txt").write_bytes("S#G\r\n.#.\r\n...\r\n".encode("utf-16"))
    assert planner("solve", "maze", tmp_path / "maze.txt").stdout.startswith("S#G\no#o\nooo\n")


@pytest.mark.parametrize(
    "content",
    [
        "source,target,weight\nA,B,1.5\nB,Ö,1\nA,Ö,3\n",
        "Roads\n\nFrom;To;Cost\r\nA;B;1,5\r\nB;Ö;1\r\nA;Ö;3\r\nA;B;9\r\n",
        "from,to,km,from_x,from_y,to_x,to_y\nA,B,1.5,0,0,10,0\nB,Ö,1,10,0,10,10\nA,Ö,3,0,0,10,10\n",
    ],
)
def test_a_csv_of_edges(content, tmp_path):
    (tmp_path / "g.csv").write_text(content, encoding="utf-8-sig")
    arguments = ["graph", tmp_path / "g.csv", "--from", "a", "--to", "Ö"]
    assert (solved(*arguments)["path"], solved(*arguments)["cost"]) == (["A", "B", "Ö"], 2.5)
    assert solved(*arguments, "--check")["consistent"]
    assert solved(*arguments[:2], "--from", "B", "--to", "A", "--directed")["status"] == "exhausted"


@pytest.mark.parametrize(("encoding", "options"), [("cp1252", []), ("cp850", ["--encoding", "cp850"])])
def test_a_graph_that_is_not_unicode(encoding, options, tmp_path):
    (tmp_path / "g.csv").write_text("source,target,weight\nMünchen,Köln,575\n", encoding=encoding)
    done = planner("solve", "graph", tmp_path / "g.csv", "--from", "München", "--to", "Köln", *options)
    assert (done.exit_code, "575" in done.stdout) == (0, True)
    assert f"read as {encoding} (line 2: source 'München')" in done.stderr


def test_graphml_gives_no_edge_a_cost_that_it_lacks(tmp_path):
    nx.write_graphml(nx.Graph([("A", "B", {"weight": 5}), ("B", "C", {})]), tmp_path / "g.graphml")
    done = planner("solve", "graph", tmp_path / "g.graphml", "--from", "A", "--to", "C")
    assert "from B to C has no weight" in done.stderr


@pytest.mark.parametrize(("cost", "status"), [(10**30, 0), (10**400, 2)], ids=["large", "past any float"])
def test_graphml_with_a_huge_whole_cost(cost, status, tmp_path):
    nx.write_graphml(nx.Graph([("A", "B", {"weight": cost})]), tmp_path / "g.graphml")
    assert planner("solve", "graph", tmp_path / "g.graphml", "--from", "A", "--to", "B", "--json").exit_code == status


def test_graphml_with_positions_guides_the_search(tmp_path):
    grid = nx.grid_2d_graph(9, 9)
    nx.set_node_attributes(grid, {(x, y): {"x": x, "y": y} for x, y in grid})
    nx.write_graphml(nx.convert_node_labels_to_integers(grid), tmp_path / "g.graphml")
    result = solved("graph", tmp_path / "g.graphml", "--from", 0, "--to", 8)
    assert (result["cost"], result["expanded"]) == (8, 8)


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        (["puzzle", "123456870"], "", "unsolvable"),
        (["puzzle", "123456788"], "", "lacks 0"),
        (["puzzle", "12345"], "", "not 5"),
        (["sudoku", "11" + "." * 14], "", "1 twice in row 1"),
        (["sudoku", "5" + "." * 15], "", "'5' is not a digit from 1 to 4"),
        (["romania", "--to", "Bukarest"], "", "Bucharest"),
        (["vacuum", "--dirty", "3"], "", "no room 3"),
        (["maze", "f"], "S..", "one goal, and has 0"),
        (["maze", "f"], "S.?G", "'?' at 2,0"),
        (["maze", "f", "--from", "1,0"], "S#G", "in a wall"),
        (["maze", "f"], "type octile\nheight 2\nwidth 1\nmap\n.\n", "promises 2 rows"),
        (["maze", "missing"], "", "Cannot read missing"),
        (["graph", "f"], "source,target,weight\nA,B,-1\n", "line 2: weight '-1' must be given, and not negative"),
        (["graph", "f"], 'source,target,weight\nA,B,"1,200"\n', "thousands separator"),
        (["graph", "f"], "source,target,weight,road\nA,B,1,200,E60\n", "line 2: 5 values under 4 columns"),
        (["graph", "f"], "source,target,weight,road\nB,C,5,\nA,B,1,200,\n", "line 3: 5 values under 4 columns"),
        (["graph", "f"], "source,target,weight,\nB,C,5,\nA,B,1,200\n", "line 3: 4 values under 3 columns"),
        (["graph", "f"], "source,target,weight,lanes\nB,C,5,1\nA,B,2\n", "line 3: 3 values under 4 columns"),
        (["graph", "f"], "source,target,weight,road\nA,B,1,\n,,,E60\n", "line 3: source '' is empty"),
        (["graph", "f"], "from,to,from_x,to_x\nA,B,0,1\nB,C,2,3\n", "x of 'B' is 1.0, and elsewhere 2.0"),
        (["graph", "f", "--heuristic", "f"], "from,to,cost,node,h\nA,B,1,A,1\nB,C,1,A,2\n", "line 3: h of 'A' is 2"),
        (["graph", "f", "--encoding", "klingon"], "source,target\nA,B\n", "no text encoding named 'klingon'"),
        (["graph", "f"], "source;target;weight\nA;B;1.200\nB;C;900\n", "thousands separator"),
        (["graph", "f"], "source\ttarget\tweight\nA\tB\t1.200\nB\tC\t9,5\n", "thousands separator"),
        (["graph", "f"], "source,target,miles\nA,B,3\n", "a column miles"),
        (["graph", "f"], "A,B,3\nB,C,4\n", "no column source, target"),
        (["graph", "f.graphml"], "<graphml", "not GraphML"),
    ],
)
def test_bad_input_is_named(arguments, content, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("f", "f.graphml"):
        (tmp_path / name).write_text(content)
    done = planner("solve", *arguments, *["--from", "A", "--to", "B"] * (arguments[0] == "graph"))
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_game_tree_sizes():
    game = TicTacToe()
    assert [(c.nodes, c.value) for c in (minimax(game, game.start), alpha_beta(game, game.start))] == [
        (549_946, 0),
        (18_297, 0),
    ]
    assert minimax(game, game.start, budget=Budget(nodes=100)).status == "cutoff"


@pytest.mark.parametrize(
    "choose",
    [
        lambda game, state: minimax(game, state, 2),
        lambda game, state: alpha_beta(game, state, 4),
        lambda game, state: monte_carlo(game, state, Random(1), Budget(nodes=2000)),
    ],
)
@pytest.mark.parametrize(
    ("game", "played", "best"),
    [(TicTacToe(), "1425", 3), (TicTacToe(), "152", 3), (ConnectFour(), "121212", 1), (ConnectFour(), "11223", 4)],
)
def test_each_search_takes_a_win_and_blocks_a_loss(choose, game, played, best):
    state = game.start
    for move in played:
        state = game.play(state, int(move))
    assert choose(game, state).move == best
    assert choose(game, state) == choose(game, state)


@pytest.mark.parametrize("game", ["tictactoe", "connect4"])
def test_a_careless_player_loses(game):
    done = planner("play", game, "--depth", 4, input="x\n" + "\n".join("123456789" * 50))
    assert done.stdout.endswith("You lose.\n")


def test_the_cleaner_plans_again_after_a_spill():
    story = planner("agent", "vacuum").stdout
    assert story.count("plans:") == 1 + story.count("dirt falls") > 1
    assert "*" not in story.splitlines()[-2]


def test_a_rider_who_misses_a_connection_finds_another(tmp_path):
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10", "2: B 8:15, C 8:30", "3: B 8:25, C 8:45"))
    city.warm_up()
    story = "\n".join(riding_story(city.problem("A", "C", depart=MORNING), 600))
    assert re.findall(r"rides (\d)|reach Stop C (\S+)", story) == [
        ("", "08:30:00"),
        ("1", ""),
        ("", "08:45:00"),
        ("3", ""),
    ]


def test_every_strategy_on_a_journey(tmp_path):
    write_feed(tmp_path, "1: A 8:00, B 8:10", "2: B 8:15, C 8:30", "3: A 8:05, C 8:45")
    rows = solved("journey", "A", "C", "--feed", tmp_path, "--depart", "2026-03-04T08:00", "--compare")["comparison"]
    costs = {row["algorithm"]: row["cost"] for row in rows}
    assert [costs[name] for name in ("ucs", "astar", "idastar", "dp", "bfs")] == [1800] * 4 + [2700]


def test_a_digit_is_costly_ground():
    maze = Maze("S9G\n.2.")
    assert [solve(maze, algorithm).cost for algorithm in ("bfs", "astar")] == [10, 5]
    assert solve(Junctions(maze)).cost == 5
    assert maze.draw(solve(maze).path) == "S9G\nooo"


def test_alpha_beta_cuts_the_textbooks_tree():
    found = search_tree(["3", "12", "8", "2", "4", "6", "14", "5", "2"], 3, "alphabeta")
    (cut,) = [step for step in found.trace if step["cut"]]
    assert (found.move, found.value, found.nodes) == (1, 3, 11)
    assert (cut["moves"], cut["cut"], cut["relation"], cut["alpha"], cut["beta"]) == (
        ["2"],
        ["2", "3"],
        "at_most",
        3,
        2,
    )


@pytest.mark.parametrize(("branching", "depth"), [(2, 4), (2, 5), (3, 3)])
def test_what_a_game_trace_says_of_a_position_is_true(branching, depth):
    def truth(moves):
        if len(moves) == depth:
            return leaves[int("".join(str(int(move) - 1) for move in moves), branching)]
        return (min if len(moves) % 2 else max)(truth([*moves, move + 1]) for move in range(branching))

    holds, rng = {"exact": operator.eq, "at_least": operator.ge, "at_most": operator.le}, random.Random(depth)
    for _ in range(30):
        leaves = [rng.randint(-5, 5) for _ in range(branching**depth)]
        for algorithm, relations in (("minimax", {"exact"}), ("alphabeta", holds.keys())):
            found = search_tree(list(map(str, leaves)), branching, algorithm)
            finished = [step for step in found.trace if step["relation"] != "so_far"]
            assert len(finished) == found.nodes
            assert {step["relation"] for step in finished} <= relations
            assert all(holds[step["relation"]](truth(step["moves"]), step["value"]) for step in finished)
            assert all(step["alpha"] >= step["beta"] for step in finished if step["cut"])


@pytest.fixture
def ring(tmp_path):
    """Line P shows another headsign from B on, as a ring line does."""
    tables = feed_tables("P: A 8:00, B 8:10, C 8:20", "7: C 8:25, D 8:40")
    for call, headsign in zip(tables["stop_times"], ["Airport", "Centre", "Centre", "", ""], strict=True):
        call["stop_headsign"] = headsign
    return Planner.open(write(tables, tmp_path))


def test_a_journeys_states_are_stops_and_times_and_its_actions_lines_and_directions(ring):
    problem = ring.problem("B", "D", depart="2026-03-04T08:00")
    result = solve(problem)
    assert repr(result.path) == (
        "[(Stop B, 08:00:00), (Stop C, 08:20:00, alighted), (Stop C, 08:21:00, to board), (Stop D, 08:40:00)]"
    )
    assert repr(result.actions) == "[P towards Centre, walk, 7 towards Stop D]"
    assert (result.path[1].stop.stop_id, f"{result.path[1].time:%H:%M%z}") == ("C", "08:20+0200")
    assert problem.goal == result.path[-1].stop
    assert "bus P towards Centre" in problem.draw(result.path)


@pytest.mark.parametrize(("origin", "direction"), [("A", "Airport"), ("B", "Centre")])
@pytest.mark.parametrize("when", [{"depart": "2026-03-04T08:00"}, {"arrive_by": "2026-03-04T09:00"}])
def test_a_ride_goes_towards_the_headsign_at_the_stop_where_it_is_boarded(ring, origin, direction, when):
    problem = ring.problem_of(ring.router(origin, "C", Options.parse(when)))
    assert solve(problem).actions == [("P", direction)]


def test_the_start_of_a_journey_has_a_heuristic_like_any_other_state(ring):
    problem = ring.problem("B", "D", depart="2026-03-04T08:00")
    assert problem.heuristic(problem.start) == (10 + 15) * 60
    verdict = check_heuristic(problem)
    assert verdict.admissible and verdict.consistent


def test_a_journey_takes_a_heuristic_of_ones_own(ring):
    problem = ring.problem("A", "D", depart="2026-03-04T08:00")

    def minutes_per_stop(minutes):
        return lambda state: 60 * minutes * (ord("D") - ord(state.stop.stop_id))

    assert solve(problem, heuristic=minutes_per_stop(10)).cost == 40 * 60
    assert check_heuristic(problem, heuristic=minutes_per_stop(10)).admissible
    assert check_heuristic(problem, heuristic=minutes_per_stop(20)).inadmissible.startswith("h(Stop A 08:00:00) = 3600")


def test_a_rider_with_one_ride_arrives_late(ring):
    ring.warm_up()
    story = list(riding_story(ring.problem("B", "C", depart="2026-03-04T08:00"), 600))
    assert story[-2:] == ["    which arrives 10 min late", "Stop C 08:30:00\n    has arrived"]


def test_the_start_has_one_successor_for_a_stop_that_two_of_its_platforms_lead_to(tmp_path):
    platforms = {"A": {"stop_name": "Square"}, "B": {"stop_name": "Square", "stop_lat": "60.001"}}
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, C 8:12", "2: B 8:00, C 8:10", stops=platforms))
    problem = city.problem("Square", "C", depart="2026-03-04T08:00")
    assert [(action.line, cost) for action, _, cost in problem.successors(problem.start)] == [("2", 600)]
