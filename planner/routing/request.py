"""What a rider asks: places, a time and options. A request never changes, and holds nothing that was searched for."""

import time
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from planner.base.arrays import NEVER
from planner.base.clock import riders_day, start_of_riders_day
from planner.base.errors import LimitError
from planner.base.messages import message
from planner.feeds.gbfs.system import System
from planner.options import MOST_VIA, Options
from planner.places.gazetteer import End, Gazetteer, Place
from planner.routing.cursor import Cursor
from planner.timetable.tables import Direction, asked_direction


class AskedDay(NamedTuple):
    """The rider's day whose first or last journeys are asked for. It begins at the request's `instant`."""

    date: date
    seconds: int  # its length, which is not 24 hours if the clocks change
    wants_last: bool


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
    day: AskedDay | None = None
    needs_transit: bool = False  # going all the way on foot, or by a street ride, is not a journey

    @property
    def ends(self) -> list[End]:
        return [self.origin, *self.via, self.destination]

    @property
    def asked_end(self) -> End:
        """The place at which the asked time applies."""
        return self.origin if self.direction.is_forward else self.destination

    @property
    def limit(self) -> int:
        """The latest time at which a journey may end. With an asked day, `within` counts from that day's end."""
        return self.options.within_seconds + (self.day.seconds if self.day else 0)

    def instants(self, start: int, end: int) -> tuple[int, int]:
        """The instants of a start and an end in the request's time, the earlier instant first."""
        if self.direction.is_forward:
            return self.instant + start, self.instant + end
        return self.instant - end, self.instant - start

    @property
    def instant_nearest_now(self) -> int:
        """The asked instant or, of an asked day, the instant nearest to now. It tells whether the request is past."""
        return _nearest_now(self.instant, self.day)

    @property
    def max_transfers(self) -> int:
        return NEVER if self.options.max_transfers is None else self.options.max_transfers


def make_request(gazetteer: Gazetteer, origin: Place, destination: Place, options: Options) -> Request:
    start, end = gazetteer.resolve_ends(origin, destination)
    via = tuple(gazetteer.resolve_list(options.via, near=start.position)) if options.via else ()
    if len(via) > MOST_VIA:
        raise LimitError(message("too_many_vias", most=MOST_VIA, count=len(via)))
    cursor = Cursor.parse(options.cursor) if options.cursor else None
    direction = cursor.direction if cursor else asked_direction(options)
    timezone = (start if direction.is_forward else end).place.timezone
    if cursor:
        instant = options.instant_of_cursor(cursor.instant, not direction.is_forward, timezone)
    else:
        instant = options.instant(timezone)
    day = None
    if options.asks_for_day:
        asked = riders_day(instant, timezone)
        seconds = start_of_riders_day(asked + timedelta(days=1), timezone) - instant
        day = AskedDay(asked, seconds, wants_last=options.last_on is not None)
    booked_at = options.booking_instant(_nearest_now(instant, day), start.place.timezone)
    return Request(
        start, end, instant, direction, options, via, cursor, booked_at=booked_at, day=day, needs_transit=bool(day)
    )


def _nearest_now(instant: int, day: AskedDay | None) -> int:
    if day is None:
        return instant
    return min(max(int(time.time()), instant), instant + day.seconds)
