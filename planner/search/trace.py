"""A search step by step, as a lecture shows it: the lists, why each node is taken, and what becomes of its successors.

The typed dictionaries here are the trace's JSON.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from planner.base.declared import about
from planner.base.messages import number_text
from planner.search.nodes import Ending, Fate, Node, OpenList, Rule
from planner.search.problem import Heuristic, Point, Problem

USUAL_STEPS = 200
_MOST_FOOTPRINTS = 20_000
_PRINTED = 12  # the most nodes of a list that are printed
KEPT = 100  # the most nodes of a list that a step keeps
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


class Trace:
    """An observer for `solve`. It keeps `most_steps` steps from `first_step` on, and every round.

    In each step, the node taken heads the open list.
    """

    def __init__(self, problem: Problem[Any, Any], most_steps: int = USUAL_STEPS, first_step: int = 1) -> None:
        self.problem, self._wanted = problem, range(first_step, first_step + most_steps)
        self.rule = Rule("f")
        self._heuristic: Heuristic = problem.heuristic
        self.steps: list[Step] = []
        self.rounds: list[Round] = []
        self.footprints: dict[Point, Footprint] = {}  # up to the last step that is kept
        self.total = 0  # steps, kept or not
        self.spent_budget = False
        self._show, self._position = cache(problem.show), cache(problem.position)

    @property
    def omitted(self) -> int:
        """How many steps the search took after the last one that is kept."""
        return max(self.total + 1 - self._wanted.stop, 0)

    def begin(self, rule: Rule, heuristic: Heuristic) -> None:
        self.rule, self._heuristic = rule, heuristic

    def begin_round(self, bound: float) -> None:
        self.rounds.append(Round(bound=bound, first_step=self.total + 1))

    def take(self, node: Node, rest: OpenList, closed: Callable[[], Sequence[Node]]) -> None:
        self.total += 1
        if not self.omitted:
            self._leave_footprint(node)
        if self.total not in self._wanted:
            return
        (others, waiting), done = rest(KEPT - 1), closed()
        opened = [self._entry(each) for each in (node, *others)]
        step = Step(
            number=self.total,
            open=opened,
            closed=[self._show(each.state) for each in done[-KEPT:]],
            open_size=waiting + 1,
            closed_size=len(done),
            depth=node.depth,
            reason=self._reason(opened),
            path=[self._entry(each) for each in node.lineage(LONGEST_PATH)],
            successors=[],
            successor_count=0,
            ending="cutoff",
        )
        if self.rule.backward:
            step["settled"] = [self._entry(each) for each in done[-KEPT:]]
        self.steps.append(step)

    def successor(self, node: Node, fate: Fate) -> None:
        if self.total in self._wanted:
            step = self.steps[-1]
            step["successor_count"] += 1
            if step["successor_count"] <= KEPT:
                step["successors"].append(Successor(**self._entry(node), fate=fate))

    def end_step(self, ending: Ending) -> None:
        if self.total in self._wanted:
            self.steps[-1]["ending"] = ending

    def run_out(self) -> None:
        self.spent_budget = True

    def to_dict(self) -> dict[str, Any]:
        return {"trace": self.steps, "omitted_steps": self.omitted}

    def __str__(self) -> str:
        return trace_text(self.steps, self.rounds, self.rule, self.omitted)

    def _entry(self, node: Node) -> OpenNode:
        h = 0 if self.rule.backward else self._heuristic(node.state)
        return OpenNode(
            state=self._show(node.state),
            g=node.cost,
            h=h,
            f=node.cost + h,
            depth=node.depth,
            parent=self._show(node.parent.state) if node.parent else None,
            action=str(node.action) if node.parent else None,
            at=self._position(node.state),
        )

    def _reason(self, opened: list[OpenNode]) -> Reason:
        if len(opened) == 1:
            return "only"
        taken, runner_up, figure = opened[0], opened[1], self.rule.figure
        if taken[figure] != runner_up[figure]:
            return "best"
        return "lower_h" if figure == "f" and taken["h"] < runner_up["h"] else "older"

    def _leave_footprint(self, node: Node) -> None:
        """Record the first visit to each position, so that a page can draw the area searched in steps that it lacks."""
        at = self.problem.position(node.state)
        if at is None or at in self.footprints or len(self.footprints) >= _MOST_FOOTPRINTS:
            return
        parent_at = self._position(node.parent.state) if node.parent else None
        value = self._entry(node)[self.rule.figure]
        self.footprints[at] = Footprint(step=self.total, at=at, parent_at=parent_at, value=value)


def trace_text(steps: list[Step], rounds: list[Round], rule: Rule, omitted: int) -> str:
    lines = ["The table of costs to go is filled backward from the goal."] if rule.backward and steps else []
    headings = {
        each["first_step"]: f"Round {number}: from the start, with {rule.bound} at most {number_text(each['bound'])}"
        for number, each in enumerate(rounds, 1)
    }
    for step in steps:
        if step["number"] in headings:
            lines.append(headings[step["number"]])
        lines += _step_lines(step, rule)
    if omitted:
        lines.append(f"... and {omitted:,} more steps.")
    elif rule.backward and steps:
        lines.append("The table is complete. The route follows it from the start.")
    return "\n".join(lines)


def _step_lines(step: Step, rule: Rule) -> list[str]:
    shown = step["open"][:_PRINTED]
    width = max(len(entry["state"]) for entry in shown)
    lines = [f"Step {step['number']}: {'settle' if rule.backward else 'take'} {shown[0]['state']}"]
    for index, entry in enumerate(shown):
        lines.append(f"  {'' if index else 'open':<8}{entry['state']:<{width}}  {_figures(entry, rule)}")
    if more := step["open_size"] - len(shown):
        lines.append(f"{'':<10}and {more:,} more")
    closed = step["closed"][-_PRINTED:]
    if step["closed_size"] > _PRINTED:
        closed = ["...", *closed]
    return [*lines, f"  {'settled' if rule.backward else 'closed':<8}{'; '.join(closed) or '-'}"]


def _figures(entry: OpenNode, rule: Rule) -> str:
    """The node's cost so far, and the other figures that the strategy uses."""
    g, h, f = number_text(entry["g"]), number_text(entry["h"]), number_text(entry["f"])
    if rule.backward:
        return f"cost to go {g:<6}  " + ("a goal" if entry["parent"] is None else f"next {entry['parent']}")
    if "f" in (rule.figure, rule.bound):
        return f"g {g:<6}  h {h:<6}  f {f}"
    if rule.figure == "h":
        return f"g {g:<6}  h {h}"
    return f"g {g:<6}  depth {entry['depth']}" if rule.figure == "depth" else f"g {g}"
