"""Monte Carlo tree search, by upper confidence bounds."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any

from planner.search.effort import CutOff, Effort
from planner.search.games import Choice, Game
from planner.search.problem import Action, Budget, State

USUAL_BUDGET = Budget(nodes=10_000)
_EXPLORATION = math.sqrt(2)


@dataclass(slots=True)
class _Node:
    state: Any
    move: Any
    untried: list[Any]
    children: list["_Node"] = field(default_factory=list)
    visits: int = 0
    gain: float = 0  # of the player who moved here: 1 for each win, -1 for each loss

    def most_promising(self) -> "_Node":
        width = _EXPLORATION * math.sqrt(math.log(self.visits))
        return max(self.children, key=lambda child: child.gain / child.visits + width / math.sqrt(child.visits))


def monte_carlo(
    game: Game[State, Action], state: State, random: Random, budget: Budget = USUAL_BUDGET
) -> Choice[Action]:
    """Plays random games, one for each node of the budget, and takes the most visited move."""
    root, effort = _Node(state, None, list(game.moves(state))), Effort(budget)
    if not root.untried:
        return Choice("solved", None, game.score(state), 1)
    with suppress(CutOff):
        while True:
            path = _descend(game, root, random)
            value = _play_out(game, path[-1].state, random)
            for node in reversed(path):
                value = -value
                node.visits += 1
                node.gain += value
            effort.generated += 1
            effort.check_budget()
    best = max(root.children, key=lambda child: child.visits)
    return Choice("cutoff", best.move, best.gain / best.visits, effort.generated + 1)


def _descend(game: Game[Any, Any], root: _Node, random: Random) -> list[_Node]:
    """Select a path through the tree, and grow it by one node."""
    path = [root]
    while path[-1].children and not path[-1].untried:
        path.append(path[-1].most_promising())
    if untried := path[-1].untried:
        move = untried.pop(random.randrange(len(untried)))
        state = game.play(path[-1].state, move)
        path[-1].children.append(child := _Node(state, move, list(game.moves(state))))
        path.append(child)
    return path


def _play_out(game: Game[Any, Any], state: Any, random: Random) -> float:
    """The end of a random game, for the player who is to move now."""
    own_turn = True
    while moves := game.moves(state):
        state, own_turn = game.play(state, random.choice(moves)), not own_turn
    score = max(-1, min(1, game.score(state)))
    return score if own_turn else -score
