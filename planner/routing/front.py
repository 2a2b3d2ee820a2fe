"""Which journeys are still to come, in a search for several. Times are those of the searching side.

Journeys are found in the order of their arrival. Each beats those to come that leave no later with as many transfers,
so what remains is a staircase: the more transfers, the later a journey must leave. A cursor is such a staircase.
"""

import re
from typing import NamedTuple

from planner.errors import InputError
from planner.kernels.network import NEVER


class Stair(NamedTuple):
    time: int  # a journey that leaves then or later,
    transfers: int  # with at most these, is still to come


Stairs = list[Stair]  # rising in both
_CURSOR = re.compile(r"([da])([fb])([ot])(-?\d{1,12})((?:_-?\d{1,8}x\d{0,4}){1,20})", re.ASCII)


def allows(stairs: Stairs, time: int, transfers: int) -> bool:
    return any(stair.time <= time and transfers <= stair.transfers for stair in stairs)


def raised(stairs: Stairs, time: int, transfers: int) -> Stairs:
    """Journeys with these transfers or more must now leave at `time` or later."""
    lower = [Stair(stair.time, min(stair.transfers, transfers - 1)) for stair in stairs if transfers]
    return tidied([*lower, *(Stair(max(stair.time, time), stair.transfers) for stair in stairs)])


def tidied(stairs: Stairs) -> Stairs:
    kept: Stairs = []
    for stair in sorted(stairs, key=lambda stair: (stair.time, -stair.transfers)):
        if not kept or stair.transfers > kept[-1].transfers:
            kept.append(stair)
    return kept


class Cursor(NamedTuple):
    instant: int  # that was asked, since "now" moves on
    arrive_by: bool  # what was asked
    sign: int  # of the side that `stairs` are on
    stairs: Stairs
    turn: bool  # it stands for the journeys before the stairs, which the other side finds

    def __str__(self) -> str:
        stairs = "".join(f"_{time}x{'' if transfers == NEVER else transfers}" for time, transfers in self.stairs)
        asked = "a" if self.arrive_by else "d"
        return f"{asked}{'f' if self.sign > 0 else 'b'}{'t' if self.turn else 'o'}{self.instant}{stairs}"

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        if not (match := _CURSOR.fullmatch(text)):
            raise InputError("cursor must be one that an earlier result gave, unchanged.")
        pairs = (pair.split("x") for pair in match[5].split("_")[1:])
        stairs = [Stair(int(time), int(transfers or NEVER)) for time, transfers in pairs]
        return cls(int(match[4]), match[1] == "a", 1 if match[2] == "f" else -1, stairs, match[3] == "t")
