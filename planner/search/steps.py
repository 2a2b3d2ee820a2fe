"""What a trace holds. These fields are its JSON."""

from typing import Annotated, Literal, NotRequired, TypedDict

from planner.base.printing import about
from planner.search.observer import Ending, Fate
from planner.search.problem import Point

KEPT = 100  # nodes of a list
LONGEST_PATH = 300
_WHERE = "x and y in the picture; for a journey, longitude and latitude in degrees"

Reason = Literal["only", "best", "lower_h", "older"]


class OpenNode(TypedDict):
    """A node of the search. Its costs are in the problem's unit."""

    state: Annotated[str, about("Its state, as text.")]
    g: Annotated[float, about("The cost so far; with dp, the cost to go.")]
    h: Annotated[float, about("The heuristic's estimate of the rest, whether the strategy uses it or not; with dp, 0.")]
    f: Annotated[float, about("The sum of g and h.")]
    depth: Annotated[int, about("How many actions lead to it from the start; with dp, from it to a goal.")]
    parent: Annotated[str | None, about("The state before it; with dp, the one to go to next. Null at the root.")]
    action: Annotated[str | None, about("The action between it and its parent. Null at the root.")]
    at: Annotated[Point | None, about(f"Where to draw it: {_WHERE}. Null where it has no place.")]


class Successor(OpenNode):
    """A node made from the one that is taken. With dp, it is a state that leads to that one."""

    fate: Annotated[
        Fate,
        about(
            "added: to the open list. cheaper: added in place of a dearer way to its state. The rest are dropped."
            " known: its state was reached before. on_path: it would make a loop. over_bound: its f is too high."
        ),
    ]


class Step(TypedDict):
    """One node is taken from the open list."""

    number: Annotated[int, about("Its place in the whole search, from 1.")]
    open: Annotated[list[OpenNode], about(f"The next {KEPT} nodes, from the one that is taken.")]
    closed: Annotated[list[str], about(f"The last {KEPT} closed states; in a search with rounds, those of the path.")]
    open_size: Annotated[int, about("How many nodes are open, with the one that is taken.")]
    closed_size: Annotated[int, about("How many nodes are closed.")]
    depth: Annotated[int, about("The depth of the node that is taken.")]
    reason: Annotated[
        Reason,
        about(
            "Why this node. only: no other is open. best: the rule's figure decides."
            " lower_h: it ties, and has the lower h. older: it ties, and was made first."
        ),
    ]
    path: Annotated[list[OpenNode], about(f"From the root to the node that is taken: the last {LONGEST_PATH} nodes.")]
    successors: Annotated[list[Successor], about(f"The first {KEPT} nodes that it leads to.")]
    successor_count: Annotated[int, about("How many nodes it leads to.")]
    ending: Annotated[
        Ending,
        about("What became of it: expanded, found to be a goal, left at_limit of depth, or cutoff by the budget."),
    ]
    settled: NotRequired[Annotated[list[OpenNode], about(f"With dp: the last {KEPT} finished rows of its table.")]]


class Round(TypedDict):
    """One search from the start, within a bound."""

    bound: Annotated[float, about("The greatest depth or f that it allows, as the rule's bound says.")]
    first_step: Annotated[int, about("The number of its first step.")]


class Footprint(TypedDict):
    """The first time that the search took a node at some point of the picture."""

    step: Annotated[int, about("The number of that step.")]
    at: Annotated[Point, about(f"The point: {_WHERE}.")]
    parent_at: Annotated[Point | None, about("The point of the node's parent. Null at the root.")]
    value: Annotated[float, about("The node's deciding figure, which the rule names.")]
