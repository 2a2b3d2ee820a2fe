"""The classic problems by name, with their options, for the command line and HTTP alike.

A problem's module is imported only when the problem is made, to keep commands quick to start.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from planner.base.errors import InputError
from planner.base.parsing import Document, Option
from planner.search import Problem
from planner.toys.report import SEARCH_OPTIONS

Values = Mapping[str, Any]


class Toy(NamedTuple):
    help: str
    make: Callable[[Values], Problem[Any, Any]]
    own: dict[str, Option]  # the problem's options, besides the SEARCH_OPTIONS
    argument: str = ""  # the option that the command line takes by position
    algorithm: str = "astar"

    @property
    def options(self) -> dict[str, Option]:
        return self.own | SEARCH_OPTIONS | {"algorithm": replace(SEARCH_OPTIONS["algorithm"], default=self.algorithm)}


def _romania(given: Values) -> Problem[Any, Any]:
    from planner.toys.romania import Romania

    return Romania(given["from"], given["to"])


def _graph(given: Values) -> Problem[Any, Any]:
    from planner.toys.graph_files import read_estimates, read_graph
    from planner.toys.graphs import GraphProblem

    estimates = given["heuristic"] and read_estimates(given["heuristic"], given["encoding"])
    graph = read_graph(given["graph"], given["directed"], given["encoding"])
    return GraphProblem(graph, given["from"], given["to"], estimates)


def _maze(given: Values) -> Problem[Any, Any]:
    from planner.feeds.gtfs.streams import encoding_of
    from planner.toys.mazes import EXAMPLE, Junctions, Maze, parse_cell

    text = given["maze"].content.decode(encoding_of(given["maze"].content), "replace") if given["maze"] else EXAMPLE
    maze = Maze(text, parse_cell(given["from"]), parse_cell(given["to"]))
    return Junctions(maze) if given["junctions"] else maze


def _puzzle(given: Values) -> Problem[Any, Any]:
    from planner.toys.sliding import SlidingPuzzle

    return SlidingPuzzle(given["tiles"], given["goal"])


def _sudoku(given: Values) -> Problem[Any, Any]:
    from planner.toys.sudoku import Sudoku

    return Sudoku(given["digits"], fewest=given["order"] == "fewest")


def _missionaries(given: Values) -> Problem[Any, Any]:
    from planner.toys.missionaries import Missionaries

    return Missionaries(given["missionaries"], given["cannibals"], given["boat"])


def _vacuum(given: Values) -> Problem[Any, Any]:
    from planner.toys.vacuum import Vacuum

    if not all(room.isdecimal() for room in given["dirty"] or ()):
        raise InputError("dirty lists rooms by their numbers, such as 1,3.")
    return Vacuum(given["rooms"], given["at"], given["dirty"] and list(map(int, given["dirty"])))


TOYS = {
    "romania": Toy(
        "Drive between two cities of Romania.",
        _romania,
        {"from": Option(str, "The first city.", "Arad"), "to": Option(str, "The last city.", "Bucharest")},
    ),
    "graph": Toy(
        "Find the cheapest path in a graph: GraphML, or a CSV of source, target and weight.",
        _graph,
        {
            "graph": Option(Document, "The edges, as CSV with the columns source, target and weight.", required=True),
            "from": Option(str, "The first node.", required=True),
            "to": Option(str, "The last node.", required=True),
            "directed": Option(bool, "A CSV's edges lead one way.", False),
            "heuristic": Option(Document, "Your own estimates: a CSV of node and h."),
            "encoding": Option(str, "That of a CSV that is not Unicode, such as cp1250. Default: a guess."),
        },
        "graph",
    ),
    "maze": Toy(
        "Walk from S to G in a maze of # and dots, or on a Moving AI map. Without one, an example is used.",
        _maze,
        {
            "maze": Option(
                Document, "The maze, as text: a line for each row. A digit is ground that costs so much to enter."
            ),
            "from": Option(str, "The start, as x,y from 0,0 at the top left. Default: S."),
            "to": Option(str, "The goal, as x,y. Default: G."),
            "junctions": Option(bool, "Search the graph of junctions and dead ends.", False),
        },
        "maze",
    ),
    "puzzle": Toy(
        "Solve a sliding puzzle, such as 867254301. 0 is the blank; put commas between the tiles of a larger one.",
        _puzzle,
        {
            "tiles": Option(str, "The board, row by row.", required=True),
            "goal": Option(str, "The goal. Default: the tiles in order, and then the blank."),
        },
        "tiles",
    ),
    "sudoku": Toy(
        "Fill a 4x4 or 9x9 sudoku, given row by row with . or 0 for a blank.",
        _sudoku,
        {
            "digits": Option(str, "The cells, row by row.", required=True),
            "order": Option(
                str,
                "Which blank to fill next: the one with the fewest choices, or the first.",
                "fewest",
                choices=("fewest", "first"),
            ),
        },
        "digits",
        "dfs",
    ),
    "missionaries": Toy(
        "Ferry missionaries and cannibals over a river.",
        _missionaries,
        {
            "missionaries": Option(int, "How many missionaries must cross.", 3, 0, 10_000),
            "cannibals": Option(int, "How many cannibals must cross.", 3, 0, 10_000),
            "boat": Option(int, "How many seats the boat has.", 2, 1, 100),
        },
    ),
    "vacuum": Toy(
        "Clean a row of rooms.",
        _vacuum,
        {
            "rooms": Option(int, "How many rooms there are.", 2, 1, 30),
            "at": Option(int, "The room to start in.", 1, 1, 30),
            "dirty": Option(tuple, "The dirty rooms. Default: all.", most=30),
        },
    ),
}
