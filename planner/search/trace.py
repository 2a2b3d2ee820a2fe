"""A search step by step, as a lecture shows it: the lists, why each node is taken, and what becomes of it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from planner.search.observer import Ending, Fate, Node, OpenList, Rule
from planner.search.problem import Point, Problem
from planner.search.steps import KEPT, LONGEST_PATH, Footprint, OpenNode, Reason, Round, Step, Successor
from planner.search.trace_text import trace_text

USUAL_STEPS = 200
_MOST_FOOTPRINTS = 20_000


class Trace:
    """An observer for `solve`. It keeps `most_steps` steps from `first_step` on, and every round.

    In each step, the node taken heads the open list.
    """

    def __init__(self, problem: Problem[Any, Any], most_steps: int = USUAL_STEPS, first_step: int = 1) -> None:
        self.problem, self._wanted = problem, range(first_step, first_step + most_steps)
        self.rule = Rule("f")
        self.steps: list[Step] = []
        self.rounds: list[Round] = []
        self.footprints: dict[Point, Footprint] = {}  # up to the last step that is kept
        self.total = 0  # steps, kept or not
        self.spent_budget = False
        self._show, self._position = cache(problem.show), cache(problem.position)

    @property
    def omitted(self) -> int:
        """The steps after those that are kept."""
        return max(self.total + 1 - self._wanted.stop, 0)

    def begin(self, rule: Rule) -> None:
        self.rule = rule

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
        h = 0 if self.rule.backward else self.problem.heuristic(node.state)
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
        at = self.problem.position(node.state)
        if at is None or at in self.footprints or len(self.footprints) >= _MOST_FOOTPRINTS:
            return
        parent_at = self._position(node.parent.state) if node.parent else None
        value = self._entry(node)[self.rule.figure]
        self.footprints[at] = Footprint(step=self.total, at=at, parent_at=parent_at, value=value)
