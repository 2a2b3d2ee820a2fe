"""A game given as a tree, as in textbooks: every position has the same number of moves, and each leaf a number."""

import re
from collections.abc import Sequence
from typing import Annotated

from planner.base.declared import Declared, about
from planner.base.errors import InputError
from planner.base.parsing import Option
from planner.search import Game, GameTrace, alpha_beta, minimax
from planner.search.game_trace import GameStep

_SEARCHES = {"alphabeta": alpha_beta, "minimax": minimax}
_TEXTBOOK = ("3", "12", "8", "2", "4", "6", "14", "5", "2")
TREE_OPTIONS = {
    "leaves": Option(tuple, "MAX's gain at each leaf, from the left: whole numbers, -99 to 99.", _TEXTBOOK, most=32),
    "branching": Option(int, "How many moves each position has.", 3, 2, 5),
    "algorithm": Option(str, "The search.", "alphabeta", choices=tuple(_SEARCHES)),
}


class NumberTree(Game[tuple[int, ...], int]):
    """A state is the moves so far, which count from 1 at the left. MAX begins."""

    start = ()

    def __init__(self, leaves: Sequence[float], branching: int) -> None:
        self.leaves, self.branching, self.depth = leaves, branching, 1
        while branching**self.depth < len(leaves):
            self.depth += 1
        if branching**self.depth != len(leaves):
            sizes = f"{branching}, {branching**2}, {branching**3} or another power of {branching}"
            raise InputError(f"With {branching} moves at each position there are {sizes} leaves, not {len(leaves)}.")

    def moves(self, state: tuple[int, ...]) -> range:
        return range(1, self.branching + 1) if len(state) < self.depth else range(0)

    def play(self, state: tuple[int, ...], move: int) -> tuple[int, ...]:
        return (*state, move)

    def score(self, state: tuple[int, ...]) -> float:
        index = 0
        for move in state:
            index = index * self.branching + move - 1
        return self.leaves[index] if self.depth % 2 == 0 else -self.leaves[index]


class TreeSearch(Declared):
    """The search of a game's tree."""

    leaves: Annotated[list[int], about("MAX's gain at each leaf, from the left.")]
    branching: Annotated[int, about("How many moves each position has.")]
    depth: Annotated[int, about("How many moves lead from the root to a leaf.")]
    move: Annotated[int | None, about("MAX's best first move, from 1 at the left.")]
    value: Annotated[float, about("MAX's gain if both play their best.")]
    nodes: Annotated[int, about("How many positions were visited, with the root.")]
    trace: Annotated[list[GameStep], about("Every step, in order.")]


def search_tree(leaves: Sequence[str], branching: int, algorithm: str) -> TreeSearch:
    """Searches the tree and traces each step. The arguments are the parsed TREE_OPTIONS."""
    if odd := [leaf for leaf in leaves if not re.fullmatch(r"-?[0-9]{1,2}", leaf)]:
        raise InputError(f"A leaf is a whole number from -99 to 99, not {odd[0]!r}.")
    numbers = list(map(int, leaves))
    tree, trace = NumberTree(numbers, branching), GameTrace()
    choice = _SEARCHES[algorithm](tree, tree.start, observer=trace)
    return TreeSearch(numbers, branching, tree.depth, choice.move, choice.value, choice.nodes, trace.steps)
