"""Where a page of journeys starts, as text that any server can read."""

import re
from typing import NamedTuple

from planner.base.errors import InputError
from planner.base.messages import message
from planner.kernels.network import NEVER
from planner.routing.front import Corner, Front
from planner.timetable.direction import Direction

_CURSOR = re.compile(
    r"(?P<asked>[da])(?P<searching>[fb])(?P<side>[ot])(?P<walked>w?)(?P<instant>-?\d{1,12})"
    r"(?P<corners>(?:_-?\d{1,8}x\d{0,4}){1,20})",
    re.ASCII,
)


class Cursor(NamedTuple):
    instant: int  # that was asked, since "now" moves on
    asked: Direction  # forward for `depart`
    searching: Direction  # that of the search whose front this is
    front: Front
    turns_back: bool  # it stands for the journeys that came before the front, and not for those to come
    walked: bool = False  # the walk alone has been listed

    def __str__(self) -> str:
        asked = "d" if self.asked.is_forward else "a"
        searching = "f" if self.searching.is_forward else "b"
        side = "t" if self.turns_back else "o"
        corners = [f"_{each.time}x{'' if each.transfers == NEVER else each.transfers}" for each in self.front.corners]
        return f"{asked}{searching}{side}{'w' if self.walked else ''}{self.instant}{''.join(corners)}"

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        if not (match := _CURSOR.fullmatch(text)):
            raise InputError(message("bad_cursor"))
        pairs = (pair.split("x") for pair in match["corners"].removeprefix("_").split("_"))
        return cls(
            instant=int(match["instant"]),
            asked=Direction(match["asked"] == "d"),
            searching=Direction(match["searching"] == "f"),
            front=Front(Corner(int(time), int(transfers or NEVER)) for time, transfers in pairs),
            turns_back=match["side"] == "t",
            walked=match["walked"] == "w",
        )
