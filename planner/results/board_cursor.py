"""Where a page of a board starts, as text that any server can read."""

import re
from typing import NamedTuple

from planner.base.clock import checked_instant
from planner.base.errors import InputError
from planner.base.messages import message
from planner.options import Options
from planner.timetable.direction import FORWARD, Direction

_CURSOR = re.compile(
    r"(?P<kind>[da])(?P<way>[el])(?P<asked>-?\d{1,12})_(?P<offset>-?\d{1,8})_(?P<rank>\d{1,6})", re.ASCII
)


class Mark(NamedTuple):
    """A place among a board's rows: just before the one of this rank among those of an instant."""

    instant: int
    rank: int


class BoardCursor(NamedTuple):
    asked: int  # an instant, since "now" moves on
    arriving: bool
    direction: Direction
    mark: Mark

    def __str__(self) -> str:
        kind, way = "a" if self.arriving else "d", "l" if self.direction.is_forward else "e"
        return f"{kind}{way}{self.asked}_{self.mark.instant - self.asked}_{self.mark.rank}"

    @classmethod
    def of(cls, options: Options, arriving: bool, timezone: str) -> "BoardCursor":
        """That which the options give, or else the first page's."""
        if not options.cursor:
            asked = options.instant(timezone)
            return cls(asked, arriving, FORWARD, Mark(asked, 0))
        if not (match := _CURSOR.fullmatch(options.cursor)):
            raise InputError(message("bad_board_cursor"))
        asked = options.instant_of_cursor(int(match["asked"]), is_arrival=False, timezone=timezone)
        if arriving and match["kind"] == "d":
            raise InputError(message("cursor_of_departures"))
        mark = Mark(checked_instant(asked + int(match["offset"])), int(match["rank"]))
        return cls(asked, match["kind"] == "a", Direction(match["way"] == "l"), mark)
