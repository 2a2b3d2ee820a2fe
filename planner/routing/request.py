"""What a rider asks: places, a time and options. A request never changes, and holds nothing that was searched for."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from planner.base.arrays import NEVER
from planner.base.errors import LimitError
from planner.base.messages import message
from planner.feeds.gbfs.system import System
from planner.options import MOST_VIA, Options
from planner.places.gazetteer import End, Gazetteer, Place
from planner.routing.cursor import Cursor
from planner.timetable.tables import Direction, asked_direction


class Request(NamedTuple):
    """A request whose places have been resolved.

    Searches count *time* in seconds from the asked `instant`, in the request's `direction`. So with `arrive_by`, time
    runs backward: a journey *starts* with its arrival and *ends* with its departure.
    """

    origin: End
    destination: End
    instant: int
    direction: Direction
    options: Options
    via: tuple[End, ...] = ()
    cursor: Cursor | None = None
    systems: Sequence[System] = ()  # of shared vehicles, if the options ask for them
    booked_at: int | None = None  # when on-demand rides are booked. With None, no ride is too late to book

    @property
    def ends(self) -> list[End]:
        return [self.origin, *self.via, self.destination]

    @property
    def asked_end(self) -> End:
        """The place at which the asked time applies."""
        return self.origin if self.direction.is_forward else self.destination

    @property
    def limit(self) -> int:
        """The latest time at which a journey may end."""
        return math.floor(self.options.within * 3600)

    @property
    def max_transfers(self) -> int:
        return NEVER if self.options.max_transfers is None else self.options.max_transfers


def make_request(gazetteer: Gazetteer, origin: Place, destination: Place, options: Options) -> Request:
    (start, end), via = gazetteer.resolve_ends(origin, destination), gazetteer.resolve_list(options.via)
    if len(via) > MOST_VIA:
        raise LimitError(message("too_many_vias", most=MOST_VIA, count=len(via)))
    cursor = Cursor.parse(options.cursor) if options.cursor else None
    direction = cursor.direction if cursor else asked_direction(options)
    timezone = (start if direction.is_forward else end).place.timezone
    if cursor:
        instant = options.instant_of_cursor(cursor.instant, not direction.is_forward, timezone)
    else:
        instant = options.instant(timezone)
    return Request(
        start,
        end,
        instant,
        direction,
        options,
        tuple(via),
        cursor,
        booked_at=options.booking_instant(instant, start.place.timezone),
    )
