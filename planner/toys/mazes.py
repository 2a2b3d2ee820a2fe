"""Mazes: text, or the grid maps of the Moving AI benchmarks."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from planner.base.errors import InputError, LimitError
from planner.search import Problem

Cell = tuple[int, int]  # x and y, from the top left

_MOST_CELLS = 10**8
_COSTLY = "123456789"
EXAMPLE = """\
#####################
#S....#.......#.....#
#.###.#.#####.#.###.#
#...#...#...#...#...#
###.#####.#.#####.#.#
#.........#.......#.#
#.#######.####.####.#
#.......#...........#
#.#####.#####.#####.#
#.....#............G#
#####################
"""
# Rounded so that sums are exact. Otherwise equal costs differ in their last bit, and states are reopened needlessly.
_ROOT_TWO = round(math.sqrt(2) * 2**32) / 2**32
# Each step's action, dx, dy and cost.
_STRAIGHT = [("up", 0, -1, 1), ("down", 0, 1, 1), ("left", -1, 0, 1), ("right", 1, 0, 1)]
_DIAGONAL = [
    ("up-left", -1, -1, _ROOT_TWO),
    ("up-right", 1, -1, _ROOT_TWO),
    ("down-left", -1, 1, _ROOT_TWO),
    ("down-right", 1, 1, _ROOT_TWO),
]


class Maze(Problem[Cell, str]):
    """In text, `#` is a wall, `.` or a space is open, `S` is the start and `G` the goal.
    A step costs 1, but entering a cell marked with a digit costs that digit.

    On a Moving AI map a diagonal step costs √2 and may not cut a corner, and no step leads between land and water.
    """

    def __init__(self, text: str, start: Cell | None = None, goal: Cell | None = None) -> None:
        self.rows = re.sub(r"^(\s*\n)+", "", text.rstrip()).splitlines()
        self.octile = bool(re.match(r"\s*type\s", text))
        if self.octile:
            self.rows = _map_rows(self.rows)
        land, walls = (".GS", "@OTW") if self.octile else (". SGsg" + _COSTLY, "#█*+-|X%")
        for y, row in enumerate(self.rows):
            if odd := set(row) - set(land + walls):
                x = min(map(row.index, odd))
                raise InputError(f"The maze has {row[x]!r} at {x},{y}. Walls are {walls[0]} and open cells are dots.")
        # The grid has "#" for a wall, " " for land, "~" for water and digits for costly ground, with a wall all round.
        terrain = str.maketrans(dict.fromkeys(walls, "#") | dict.fromkeys(". SGsg", " ") | {"W": "~"})
        width = max(map(len, self.rows), default=0) + 2
        if width * len(self.rows) > _MOST_CELLS:
            raise LimitError(f"A maze may have {_MOST_CELLS:,} cells.")
        self._grid = [f"#{row.translate(terrain)}".ljust(width, "#") for row in ("", *self.rows, "")]
        self.start, self.goal = self._end(start, "start"), self._end(goal, "goal")

    def is_goal(self, state: Cell) -> bool:
        return state == self.goal

    def successors(self, state: Cell) -> list[tuple[str, Cell, float]]:
        x, y = state
        above, row, below = self._grid[y : y + 3]
        steps = _steps(above[x : x + 3] + row[x : x + 3] + below[x : x + 3], self.octile)
        return [(action, (x + dx, y + dy), cost) for action, dx, dy, cost in steps]

    def heuristic(self, state: Cell) -> float:
        (x, y), (goal_x, goal_y) = state, self.goal
        dx, dy = abs(x - goal_x), abs(y - goal_y)
        return dx + dy + (_ROOT_TWO - 2) * min(dx, dy) if self.octile else dx + dy

    def show(self, state: Cell) -> str:
        x, y = state
        return f"{x},{y}"

    def draw(self, path: Sequence[Cell]) -> str:
        marks = dict.fromkeys(path, "o") | {self.start: "S", self.goal: "G"}
        rows = (enumerate(self._grid[y + 1][1 : len(row) + 1]) for y, row in enumerate(self.rows))
        return "\n".join("".join(marks.get((x, y), mark) for x, mark in row) for y, row in enumerate(rows))

    def picture(self) -> dict[str, Any]:
        return {"rows": self.draw([]).splitlines()}

    def position(self, state: Cell) -> Cell:
        return state

    def _end(self, cell: Cell | None, name: str) -> Cell:
        if cell is None:
            letter = name[0].upper()
            marked = [
                (mark.start(), y)
                for y, row in enumerate(() if self.octile else self.rows)
                for mark in re.finditer(letter, row, re.IGNORECASE)
            ]
            if len(marked) != 1:
                raise InputError(
                    f"The maze needs one {name}, and has {len(marked)}. Mark it {letter}, or give its x,y."
                )
            return marked[0]
        x, y = cell
        if not (0 <= y < len(self.rows) and 0 <= x < len(self.rows[y])) or self._grid[y + 1][x + 1] == "#":
            raise InputError(f"The {name} {self.show(cell)} is in a wall or outside the maze.")
        return cell


class Junctions(Problem[Cell, str]):
    """A maze as a graph of its junctions and dead ends: one action follows a whole corridor."""

    def __init__(self, maze: Maze) -> None:
        self.maze, self.start = maze, maze.start

    def is_goal(self, state: Cell) -> bool:
        return self.maze.is_goal(state)

    def successors(self, state: Cell) -> Iterator[tuple[str, Cell, float]]:
        return ((action, cells[-1], cost) for action, cells, cost in self._corridors(state))

    def heuristic(self, state: Cell) -> float:
        return self.maze.heuristic(state)

    def show(self, state: Cell) -> str:
        return self.maze.show(state)

    def draw(self, path: Sequence[Cell]) -> str:
        walked = []
        for a, b in pairwise(path):
            _, cheapest = min((cost, cells) for _, cells, cost in self._corridors(a) if cells[-1] == b)
            walked += cheapest
        return self.maze.draw(walked)

    def picture(self) -> dict[str, Any]:
        return self.maze.picture()

    def position(self, state: Cell) -> Cell:
        return state

    def _corridors(self, junction: Cell) -> Iterator[tuple[str, list[Cell], float]]:
        for action, cell, cost in self.maze.successors(junction):
            cells = [junction, cell]
            while cells[-1] not in (junction, self.start, self.maze.goal):
                onward = [(cell, step) for _, cell, step in self.maze.successors(cells[-1]) if cell != cells[-2]]
                if len(onward) != 1:
                    break
                cell, step = onward[0]
                cells.append(cell)
                cost += step
            yield action, cells, cost


@lru_cache(4096)
def _steps(block: str, octile: bool) -> list[tuple[str, int, int, float]]:
    """The legal steps from the middle of `block`, which is 3x3 cells, row by row.

    A step's start, its end and any corners that it passes must all be the same terrain.
    """
    terrain = re.sub(f"[{_COSTLY}]", " ", block)
    steps = []
    for action, dx, dy, cost in _STRAIGHT + _DIAGONAL if octile else _STRAIGHT:
        entered = 4 + dx + 3 * dy
        if terrain[4] == terrain[4 + dx] == terrain[4 + 3 * dy] == terrain[entered]:
            steps.append((action, dx, dy, int(block[entered]) if block[entered] in _COSTLY else cost))
    return steps


def parse_cell(text: str | None) -> Cell | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[, ]\s*(\d{1,9})\s*", text)):
        raise InputError(f"A cell is x,y, counted from 0,0 at the top left, not {text!r}.")
    return int(match[1]), int(match[2])


def _map_rows(lines: list[str]) -> list[str]:
    header = re.fullmatch(r"type octile height (\d{1,9}) width (\d{1,9}) map", " ".join(" ".join(lines[:4]).split()))
    if not header:
        raise InputError("A Moving AI map starts with the lines `type octile`, `height N`, `width N` and `map`.")
    rows, (height, width) = [line.rstrip() for line in lines[4:]], map(int, header.groups())
    if len(rows) != height or any(len(row) != width for row in rows):
        raise InputError(f"The map's header promises {height} rows of {width} cells, and its rows differ.")
    return rows
