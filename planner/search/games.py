"""Two-player games, and three ways to choose a move: minimax, alpha-beta pruning and Monte Carlo tree search."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any, Generic

from planner.search.game_trace import GameTrace
from planner.search.nodes import CutOff, Meter
from planner.search.problem import UNLIMITED, Action, Budget, State, Status

USUAL_BUDGET = Budget(nodes=10_000)  # of Monte Carlo tree search
_EXPLORATION = math.sqrt(2)  # the constant of the UCB1 formula


class Game(ABC, Generic[State, Action]):
    """Players take turns, and one's gain is the other's loss. Values are for the player to move."""

    start: State

    @abstractmethod
    def moves(self, state: State) -> Sequence[Action]:
        """The legal moves. The list is empty once the game is over."""

    @abstractmethod
    def play(self, state: State, move: Action) -> State: ...

    @abstractmethod
    def score(self, state: State) -> float:
        """The value of a finished game: 1 or more for a win, 0 for a draw, -1 or less for a loss."""

    def evaluate(self, state: State) -> float:
        """A guess at an unfinished game, between -1 and 1."""
        return 0


@dataclass(frozen=True)
class Choice(Generic[Action]):
    status: Status  # after a cutoff, the move is the best of those searched
    move: Action | None  # None if the game is over
    value: float
    nodes: int  # how many positions were visited, counting the first


def minimax(
    game: Game[State, Action],
    state: State,
    depth: float = math.inf,
    budget: Budget = UNLIMITED,
    observer: GameTrace | None = None,
) -> Choice[Action]:
    return _choose(game, state, depth, budget, observer, prune=False)


def alpha_beta(
    game: Game[State, Action],
    state: State,
    depth: float = math.inf,
    budget: Budget = UNLIMITED,
    observer: GameTrace | None = None,
) -> Choice[Action]:
    return _choose(game, state, depth, budget, observer, prune=True)


def _choose(
    game: Game[State, Action], root: State, depth: float, budget: Budget, observer: GameTrace | None, prune: bool
) -> Choice[Action]:
    meter = Meter(budget)

    def negamax(state: State, depth: float, alpha: float, beta: float) -> Generator[Any, float, float]:
        """Minimax from the view of the player to move. `_run` makes the recursive calls, which this yields."""
        meter.check_budget()
        meter.generated += 1
        moves = game.moves(state)
        if not moves or depth <= 0:
            value = game.evaluate(state) if moves else game.score(state)
            if observer:
                observer.leaf(value)
            return value
        if observer:
            observer.enter(alpha, beta, len(moves))
        best = -math.inf
        for tried, move in enumerate(moves, 1):
            if observer:
                observer.descend(move)
            value = -(yield negamax(game.play(state, move), depth - 1, -beta, -max(alpha, best)))
            best = max(best, value)
            is_refuted = prune and best >= beta
            if observer:
                observer.back_up(value, cut=moves[tried:] if is_refuted else ())
            if is_refuted:
                break
        return best

    # Moves that end the game come first, so that a win at once is preferred to a later one.
    moves = sorted(game.moves(root), key=lambda move: bool(game.moves(game.play(root, move))))
    if not moves:
        return Choice("solved", None, game.score(root), 1)
    if observer:
        observer.begin(prune)
        observer.enter(-math.inf, math.inf, len(moves))
    chosen, best = moves[0], -math.inf
    try:
        for move in moves:
            if observer:
                observer.descend(move)
            value = -_run(negamax(game.play(root, move), depth - 1, -math.inf, -best))
            if observer:
                observer.back_up(value, cut=())
            if value > best:
                chosen, best = move, value
    except CutOff:
        return Choice("cutoff", chosen, best if best > -math.inf else game.evaluate(root), meter.generated + 1)
    return Choice("solved", chosen, best + 0, meter.generated + 1)  # the sum turns -0.0 into 0.0


def _run(call: Generator[Any, Any, float]) -> float:
    """Run a recursive generator on a stack of its own, so that a deep game never meets Python's recursion limit."""
    stack, value = [call], None
    while True:
        try:
            stack.append(stack[-1].send(value))
            value = None
        except StopIteration as done:
            stack.pop()
            value = done.value
            if not stack:
                return done.value


@dataclass(slots=True)
class _Node:
    state: Any
    move: Any
    untried: list[Any]
    children: list["_Node"] = field(default_factory=list)
    visits: int = 0
    gain: float = 0  # for the player who moved here: 1 for each win, -1 for each loss

    def most_promising(self) -> "_Node":
        width = _EXPLORATION * math.sqrt(math.log(self.visits))
        return max(self.children, key=lambda child: child.gain / child.visits + width / math.sqrt(child.visits))


def monte_carlo(
    game: Game[State, Action], state: State, random: Random, budget: Budget = USUAL_BUDGET
) -> Choice[Action]:
    """Plays random games, one for each node of the budget, and takes the most visited move."""
    root, meter = _Node(state, None, list(game.moves(state))), Meter(budget)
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
            meter.generated += 1
            meter.check_budget()
    best = max(root.children, key=lambda child: child.visits)
    return Choice("cutoff", best.move, best.gain / best.visits, meter.generated + 1)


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
    """Play a random game to its end, and return its score for the player who is to move now."""
    own_turn = True
    while moves := game.moves(state):
        state, own_turn = game.play(state, random.choice(moves)), not own_turn
    score = max(-1, min(1, game.score(state)))
    return score if own_turn else -score
