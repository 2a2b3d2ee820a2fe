"""A trace, for a terminal."""

from planner.base.messages import number_text
from planner.search.observer import Rule
from planner.search.steps import OpenNode, Round, Step

_PRINTED = 12  # nodes of a list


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
    """Those that the strategy uses, and the cost."""
    g, h, f = number_text(entry["g"]), number_text(entry["h"]), number_text(entry["f"])
    if rule.backward:
        return f"cost to go {g:<6}  " + ("a goal" if entry["parent"] is None else f"next {entry['parent']}")
    if "f" in (rule.figure, rule.bound):
        return f"g {g:<6}  h {h:<6}  f {f}"
    if rule.figure == "h":
        return f"g {g:<6}  h {h}"
    return f"g {g:<6}  depth {entry['depth']}" if rule.figure == "depth" else f"g {g}"
