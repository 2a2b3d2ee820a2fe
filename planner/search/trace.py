"""The open and closed lists at each step, as a lecture shows them."""

from collections.abc import Callable, Iterable
from typing import Any

from planner.base.terminal import number_text
from planner.search.effort import Node
from planner.search.problem import Problem

USUAL_STEPS = 200
_KEPT, _PRINTED = 100, 12  # nodes of a list


class Trace:
    """An observer for `solve`. It keeps the first steps; in each, the node taken heads the open list."""

    def __init__(self, problem: Problem[Any, Any], most_steps: int = USUAL_STEPS) -> None:
        self.problem, self.most_steps = problem, most_steps
        self.steps: list[dict[str, Any]] = []
        self.omitted = 0

    def __call__(self, node: Node, rest: Callable[[], Iterable[Node]], closed: Callable[[], Iterable[Node]]) -> None:
        if len(self.steps) >= self.most_steps:
            self.omitted += 1
            return
        opened, done = [node, *rest()], list(closed())
        step = {
            "open": [self._entry(each) for each in opened[:_KEPT]],
            "closed": [self.problem.show(each.state) for each in done[-_KEPT:]],
        }
        self.steps.append(step | {"open_size": len(opened), "closed_size": len(done), "depth": node.depth})

    def _entry(self, node: Node) -> dict[str, Any]:
        h = self.problem.heuristic(node.state)
        return {"state": self.problem.show(node.state), "g": node.cost, "h": h, "f": node.cost + h}

    def to_dict(self) -> dict[str, Any]:
        return {"trace": self.steps, "omitted_steps": self.omitted}

    def __str__(self) -> str:
        lines = []
        for number, step in enumerate(self.steps, 1):
            shown = step["open"][:_PRINTED]
            width = max(len(entry["state"]) for entry in shown)
            lines.append(f"Step {number}: take {shown[0]['state']}")
            for index, entry in enumerate(shown):
                figures = "  ".join(f"{name} {number_text(entry[name]):<6}" for name in "ghf").rstrip()
                lines.append(f"  {'' if index else 'open':<8}{entry['state']:<{width}}  {figures}")
            if more := step["open_size"] - len(shown):
                lines.append(f"{'':<10}and {more:,} more")
            earlier = ["..."] * (step["closed_size"] > _PRINTED)
            lines.append(f"  closed  {'; '.join(earlier + step['closed'][-_PRINTED:]) or '-'}")
        return "\n".join(lines + [f"... and {self.omitted:,} more steps."] * bool(self.omitted))
