"""The open and closed lists at each step, as a lecture shows them."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypedDict

from planner.base.printing import about
from planner.base.terminal import number_text
from planner.search.effort import Node
from planner.search.problem import Problem

USUAL_STEPS = 200
_KEPT, _PRINTED = 100, 12  # nodes of a list


class OpenNode(TypedDict):
    state: str
    g: Annotated[float, about("The cost so far.")]
    h: Annotated[float, about("The heuristic's estimate of the rest.")]
    f: Annotated[float, about("Their sum.")]


class Step(TypedDict):
    open: Annotated[list[OpenNode], about(f"The next {_KEPT} nodes, from the one that is taken.")]
    closed: Annotated[list[str], about(f"The last {_KEPT} states.")]
    open_size: int
    closed_size: int
    depth: Annotated[int, about("Of the node that is taken.")]


class Trace:
    """An observer for `solve`. It keeps the first steps; in each, the node taken heads the open list."""

    def __init__(self, problem: Problem[Any, Any], most_steps: int = USUAL_STEPS) -> None:
        self.problem, self.most_steps = problem, most_steps
        self.steps: list[Step] = []
        self.omitted = 0

    def __call__(self, node: Node, rest: Callable[[], Iterable[Node]], closed: Callable[[], Iterable[Node]]) -> None:
        if len(self.steps) >= self.most_steps:
            self.omitted += 1
            return
        opened, done = [node, *rest()], list(closed())
        step = Step(
            open=[self._entry(each) for each in opened[:_KEPT]],
            closed=[self.problem.show(each.state) for each in done[-_KEPT:]],
            open_size=len(opened),
            closed_size=len(done),
            depth=node.depth,
        )
        self.steps.append(step)

    def _entry(self, node: Node) -> OpenNode:
        h = self.problem.heuristic(node.state)
        return OpenNode(state=self.problem.show(node.state), g=node.cost, h=h, f=node.cost + h)

    def to_dict(self) -> dict[str, Any]:
        return {"trace": self.steps, "omitted_steps": self.omitted}

    def __str__(self) -> str:
        lines = []
        for number, step in enumerate(self.steps, 1):
            shown = step["open"][:_PRINTED]
            width = max(len(entry["state"]) for entry in shown)
            lines.append(f"Step {number}: take {shown[0]['state']}")
            for index, entry in enumerate(shown):
                g, h, f = number_text(entry["g"]), number_text(entry["h"]), number_text(entry["f"])
                figures = f"g {g:<6}  h {h:<6}  f {f}"
                lines.append(f"  {'' if index else 'open':<8}{entry['state']:<{width}}  {figures}")
            if more := step["open_size"] - len(shown):
                lines.append(f"{'':<10}and {more:,} more")
            closed = step["closed"][-_PRINTED:]
            if step["closed_size"] > _PRINTED:
                closed = ["...", *closed]
            lines.append(f"  closed  {'; '.join(closed) or '-'}")
        if self.omitted:
            lines.append(f"... and {self.omitted:,} more steps.")
        return "\n".join(lines)
