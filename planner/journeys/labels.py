"""What sets a page's journeys apart from each other."""

from planner.base.messages import Message, Say, message
from planner.journeys.results import Journey
from planner.routing.burden import USUAL
from planner.routing.plan import Plan
from planner.routing.query import Query

_NOTICEABLE = 60  # seconds on foot


def add_labels(query: Query, plans: list[Plan], journeys: list[Journey], say: Say) -> None:
    """For the first page, whose first journey is the preferred one."""
    if not query.options.prefers_best:
        journeys[0].labels = [] if query.options.algorithm else ["fastest"]
        return
    best, indices = plans[0], range(len(plans))
    journeys[0].labels.append("best")
    if query.options.count == 1:  # then nothing is known of the others
        return
    ends = [query.span(plan).end for plan in plans]
    quickest = min(indices, key=lambda index: ends[index])
    journeys[quickest].labels.append("fastest")
    if quickest != 0:
        journeys[quickest].remark = say(_trade(query, plans[quickest], best, ends[0] - ends[quickest]))
    fewest = min(indices, key=lambda index: plans[index].transfers)
    if plans[fewest].transfers < best.transfers:
        journeys[fewest].labels.append("fewest_transfers")
    least = min(indices, key=lambda index: plans[index].walking)
    if plans[least].walking + _NOTICEABLE <= best.walking:
        journeys[least].labels.append("least_walking")


def _trade(query: Query, quickest: Plan, best: Plan, seconds: int) -> Message:
    costs = []
    if quickest.transfers > best.transfers:
        costs.append(message("more_transfers", count=quickest.transfers - best.transfers))
    elif not best.rides:
        costs.append(message("a_ride"))
    if quickest.walking >= best.walking + _NOTICEABLE:
        costs.append(message("more_walking", seconds=quickest.walking - best.walking))
    if (spare := min(quickest.spares, default=USUAL.comfortable)) < USUAL.comfortable:
        costs.append(message("little_to_spare" if spare else "nothing_to_spare", seconds=spare))
    gain = message("arrives_sooner" if query.direction.is_forward else "leaves_later", seconds=seconds)
    return message("gain_at_a_cost", gain=gain, costs=costs) if costs else message("gain", gain=gain)
