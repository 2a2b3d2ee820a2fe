"""A position in a list of journeys, and the cursor text from which any server can continue the list."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from planner.base.arrays import NEVER
from planner.base.errors import InputError
from planner.base.messages import message
from planner.timetable.tables import Direction

# Depart or arrive, next or previous, "w" if the direct journey is passed, the asked instant, each Pareto point as
# "_<time>x<transfers>", and the rows passed. For example: "dn1700000000_61x0_301x".
_CURSOR = re.compile(
    r"(?P<direction>[da])(?P<side>[np])(?P<walked>w?)(?P<instant>-?\d{1,12})"
    r"(?P<points>(?:_-?\d{1,8}x\d{0,4}){1,40})(?:_r(?P<rows_passed>\d{1,2}))?",
    re.ASCII,
)


class ParetoPoint(NamedTuple):
    """A point that allows the journeys that start at `time` or later, with at most these `transfers`."""

    time: int
    transfers: int


class ParetoFront:
    """A Pareto front of starts and transfers: the more transfers a journey has, the later it must start.

    For example, the points (0, 0) and (301, NEVER) allow a direct journey from time 0, and any journey from time 301.
    """

    def __init__(self, points: Iterable[ParetoPoint]) -> None:
        """Dominated points are dropped, so both time and transfers rise from point to point."""
        self.points: list[ParetoPoint] = []
        for point in sorted(points, key=lambda point: (point.time, -point.transfers)):
            if not self.points or point.transfers > self.points[-1].transfers:
                self.points.append(point)

    @classmethod
    def starting(cls, time: int, max_transfers: int = NEVER) -> "ParetoFront":
        return cls([ParetoPoint(time, max_transfers)])

    @property
    def earliest(self) -> ParetoPoint:
        return self.points[0]

    @property
    def latest(self) -> ParetoPoint:
        """The point with the latest time, which allows the most transfers."""
        return self.points[-1]

    def allows(self, time: int, transfers: int) -> bool:
        return any(point.time <= time and transfers <= point.transfers for point in self.points)

    def after(self, time: int, transfers: int) -> "ParetoFront":
        """The front once a journey with this start is listed: the rest must start later, or have fewer transfers."""
        points = [ParetoPoint(max(point.time, time + 1), point.transfers) for point in self.points]
        if transfers > 0:
            points += [ParetoPoint(point.time, min(point.transfers, transfers - 1)) for point in self.points]
        return ParetoFront(points)


class ListPosition(NamedTuple):
    """A position between two rows of a list. The rows after it are the journeys that its front allows."""

    front: ParetoFront
    rows_passed: int = 0  # in the best list: how many rows that start exactly at the front's time have been listed
    is_direct_passed: bool = False  # in the fastest list: the journey all the way has been listed


class Cursor(NamedTuple):
    instant: int  # the asked instant, kept so that "now" means the same on every page
    direction: Direction  # forward for `depart`
    position: ListPosition
    is_onward: bool  # true for the page after the position, false for the page before it

    def __str__(self) -> str:
        front, rows_passed, is_direct_passed = self.position
        flags = ("d" if self.direction.is_forward else "a") + ("n" if self.is_onward else "p")
        points = [f"_{each.time}x{'' if each.transfers == NEVER else each.transfers}" for each in front.points]
        rows = f"_r{rows_passed}" if rows_passed else ""
        return f"{flags}{'w' if is_direct_passed else ''}{self.instant}{''.join(points)}{rows}"

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        if not (match := _CURSOR.fullmatch(text)):
            raise InputError(message("bad_cursor"))
        pairs = (pair.split("x") for pair in match["points"].removeprefix("_").split("_"))
        front = ParetoFront(ParetoPoint(int(time), int(transfers or NEVER)) for time, transfers in pairs)
        return cls(
            instant=int(match["instant"]),
            direction=Direction(match["direction"] == "d"),
            position=ListPosition(front, int(match["rows_passed"] or 0), is_direct_passed=match["walked"] == "w"),
            is_onward=match["side"] == "n",
        )
