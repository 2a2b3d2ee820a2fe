"""What sets a page's journeys apart from each other."""

from planner.base.messages import Message, Say, message
from planner.kernels.transit.cost import COMFORTABLE
from planner.results.types import Journey
from planner.routing.plan import Candidate
from planner.routing.request import Request
from planner.routing.router import Router

_NOTICEABLE = 60  # seconds, on foot or in the time of arrival


def add_labels(router: Router, rows: list[Candidate], journeys: list[Journey], say: Say) -> None:
    """For the first page, whose first journey is the preferred one."""
    if not router.options.prefers_best:
        journeys[0].labels = [] if router.options.algorithm else ["fastest"]
        return
    request, best, indices = router.request, rows[0], range(len(rows))
    journeys[0].labels.append("best")
    if router.options.count == 1:  # then nothing is known of the others
        return
    # Times are shown to the minute, so a few seconds must not take the label from the best journey.
    first = min(indices, key=lambda index: request.direction.time(_minute(request, rows[index]), request.instant))
    journeys[first].labels.append("fastest")
    if rows[first].end + _NOTICEABLE <= best.end:
        journeys[first].remark = say(_trade(rows[first], best, request.direction.is_forward))
    rides = [index for index in indices if rows[index].vehicles] or [0]
    fewest = min(rides, key=lambda index: (rows[index].transfers, rows[index].cost))
    if rows[fewest].transfers < best.transfers:
        journeys[fewest].labels.append("fewest_transfers")
    least = min(rides, key=lambda index: (rows[index].walking, rows[index].cost))
    if rows[least].walking + _NOTICEABLE <= best.walking:
        journeys[least].labels.append("least_walking")


def _minute(request: Request, row: Candidate) -> int:
    """The instant of its end, as that is shown."""
    return request.direction.instant(row.end, request.instant) // 60 * 60


def _trade(first: Candidate, best: Candidate, is_departing: bool) -> Message:
    costs = []
    if first.transfers > best.transfers:
        costs.append(message("more_transfers", count=first.transfers - best.transfers))
    elif not best.vehicles:
        costs.append(message("a_ride"))
    if first.walking >= best.walking + _NOTICEABLE:
        costs.append(message("more_walking", seconds=first.walking - best.walking))
    if first.spare < COMFORTABLE:
        costs.append(message("little_to_spare" if first.spare else "nothing_to_spare", seconds=first.spare))
    gain = message("arrives_sooner" if is_departing else "leaves_later", seconds=best.end - first.end)
    return message("gain_at_a_cost", gain=gain, costs=costs) if costs else message("gain", gain=gain)
