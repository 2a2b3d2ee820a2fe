"""Builds one page of a place's departures or arrivals, with cursors to the pages before and after."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from planner.base.clock import checked_instant, local
from planner.base.effort import Effort
from planner.base.errors import InputError
from planner.base.messages import Message, message, say
from planner.options import Options
from planner.places.ends import End
from planner.results.board import Board, Departure
from planner.results.build_runs import run_fields
from planner.results.closures import closure_notices
from planner.results.coverage import AROUND_A_POINT, Coverage
from planner.results.on_vehicle import Cursors
from planner.results.stop_events import DatedCall, StopEvent, StopEvents
from planner.timetable.directory import Directory
from planner.timetable.tables import BACKWARD, FORWARD, Direction, Timetable

_CANCELLED_ROWS = 20  # the most cancelled rows that a page lists, unless its `count` is larger
# Departures or arrivals, earlier or later, the asked instant, the mark's seconds from that instant, and its rank.
_CURSOR = re.compile(
    r"(?P<kind>[da])(?P<side>[el])(?P<asked>-?\d{1,12})_(?P<offset>-?\d{1,8})_(?P<rank>\d{1,6})", re.ASCII
)


class Mark(NamedTuple):
    """A position between two rows of a board: just before row number `rank`, from 0, of the rows at `instant`."""

    instant: int
    rank: int


class BoardCursor(NamedTuple):
    """Where a page starts. Its text holds all the state, so any server can continue from it."""

    asked: int  # the asked instant, kept so that "now" means the same on every page
    arriving: bool
    direction: Direction  # forward for the rows after the mark, backward for the rows before it
    mark: Mark

    def __str__(self) -> str:
        kind, side = "a" if self.arriving else "d", "l" if self.direction.is_forward else "e"
        return f"{kind}{side}{self.asked}_{self.mark.instant - self.asked}_{self.mark.rank}"

    @classmethod
    def of(cls, options: Options, arriving: bool, timezone: str) -> "BoardCursor":
        """The cursor that the options give, or else the cursor of the first page."""
        if not options.cursor:
            asked = options.instant(timezone)
            return cls(asked, arriving, FORWARD, Mark(asked, 0))
        if not (match := _CURSOR.fullmatch(options.cursor)):
            raise InputError(message("bad_board_cursor"))
        asked = options.instant_of_cursor(int(match["asked"]), is_arrival=False, timezone=timezone)
        if arriving and match["kind"] == "d":
            raise InputError(message("cursor_of_departures"))
        mark = Mark(checked_instant(asked + int(match["offset"])), int(match["rank"]))
        return cls(asked, match["kind"] == "a", Direction(match["side"] == "l"), mark)


class _Row(NamedTuple):
    before: Mark
    due: DatedCall
    is_cancelled: bool

    @property
    def after(self) -> Mark:
        return Mark(self.before.instant, self.before.rank + 1)


def board(
    timetable: Timetable,
    directory: Directory,
    end: End,
    cursor: BoardCursor,
    options: Options,
    lines: Sequence[str],
    effort: Effort,
    notes: list[str],
) -> Board:
    directory = directory.under(timetable)
    covered = Coverage.of(directory, end, options, lines)
    events = covered.events(timetable, effort, cursor.arriving)
    window = options.within_seconds

    def rows_from(mark: Mark, direction: Direction) -> Iterator[_Row]:
        return _rows_beyond(events, mark, direction.instant(window, cursor.asked), direction)

    def cursor_at(mark: Mark, direction: Direction) -> str | None:
        has_bits_outside = next(rows_from(mark, direction), None) is not None
        return str(cursor._replace(mark=mark, direction=direction)) if has_bits_outside else None

    rows = cursor.direction.ordered(_take_page(rows_from(cursor.mark, cursor.direction), options.count))
    first, last = (rows[0].before, rows[-1].after) if rows else (cursor.mark, cursor.mark)
    departures = [departure_row(events.event(row.due)) for row in rows if not row.is_cancelled]
    cancelled = [row.due for row in rows if row.is_cancelled]
    listed_cancelled = cancelled[: max(options.count, _CANCELLED_ROWS)]
    page_end = cursor.direction.instant(window, cursor.asked)
    if len(departures) == options.count:
        page_end = last.instant if cursor.direction.is_forward else first.instant
    since, until = cursor.direction.ordered([cursor.mark.instant, page_end])
    time = local(cursor.asked, end.place.timezone)
    services = []
    if timetable.on_demand.exists:
        from planner.results.build_on_demand import services_at  # it needs shapely, which is slow to import

        services = services_at(timetable, directory, end, options, cursor.asked, cursor.arriving, AROUND_A_POINT)
        if covered.lines is not None:
            services = [each for each in services if directory.line_index[each.line_id] in covered.lines]
    why = None if departures else say(_why_empty(covered, cursor.arriving, time, bool(services)))
    shown = local(first.instant, end.place.timezone) if options.cursor else time
    cautions = [*map(say, timetable.calendar.remarks_on(shown, modes_at(directory, covered.stops)))]
    return Board(
        stop=end.place,
        time=time,
        arrivals=cursor.arriving,
        nearby=covered.nearby,
        departures=departures,
        cancelled=[departure_row(events.event(due)) for due in listed_cancelled],
        more_cancelled=len(cancelled) - len(listed_cancelled),
        closures=closure_notices(timetable, directory, end, events.closed_calls, since, until),
        on_demand=services,
        message=why,
        cursors=Cursors(cursor_at(first, BACKWARD), cursor_at(last, FORWARD)),
        live=timetable.live.in_use,
        cautions=cautions,
        notes=[*cautions, *notes],
    )


def modes_at(directory: Directory, stops: list[int]) -> set[str]:
    return {directory.line(line).mode for line in directory.timetable.stops.lines_at(stops)}


def _rows_beyond(events: StopEvents, mark: Mark, end: int, direction: Direction) -> Iterator[_Row]:
    """The rows after the mark, or backward the rows before it, as far as the instant `end`. The nearest comes first."""
    for instant, calls in events.by_instant(mark.instant, end, direction):
        for rank, due in direction.ordered(enumerate(calls)):
            row = _Row(Mark(instant, rank), due, events.is_cancelled(due))
            if (row.before >= mark) == direction.is_forward:
                yield row


def _take_page(rows: Iterator[_Row], count: int) -> list[_Row]:
    """The next `count` rows that are not cancelled, with the cancelled rows among them."""
    page, running = [], 0
    for row in rows:
        page.append(row)
        if not row.is_cancelled:
            running += 1
        if running == count:
            break
    return page


def _why_empty(covered: Coverage, arriving: bool, day: datetime, is_served_on_demand: bool) -> Message:
    directory, options, calendar = covered.directory, covered.options, covered.directory.timetable.calendar
    if unserved := covered.why_unserved(is_served_on_demand):
        return unserved
    lines = directory.timetable.stops.lines_at(covered.stops)
    lapsed = calendar.feeds_not_covering(day, set(map(directory.feed_of, lines)))
    if covered.has_filters and calendar.covers(day) and not lapsed:
        return message("nothing_allowed_arrives" if arriving else "nothing_allowed_leaves", hours=options.within)
    code = "nothing_arrives" if arriving else "nothing_leaves"
    return message(code, hours=options.within, covers=lapsed or calendar.covering())


def departure_row(event: StopEvent) -> Departure:
    call = event.call
    return Departure(
        **run_fields(event.run),
        direction=event.headsign,
        alerts=event.alerts,
        stop=event.stop,
        origin=event.origin,
        terminus=event.terminus,
        departure=call.departure,
        expected_departure=event.expected_departure,
        scheduled_departure=call.scheduled_departure,
        delay=call.delay,
        arrival=call.arrival,
        scheduled_arrival=call.scheduled_arrival,
        arrival_delay=call.arrival_delay,
        scheduled_stop=call.scheduled_stop,
    )
