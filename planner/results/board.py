"""A board of departures or arrivals: its fields and its text."""

from collections import Counter
from datetime import datetime
from typing import Annotated

from msgspec import field

from planner.base.declared import Declared, about
from planner.base.messages import distance_text, said, time_in_column
from planner.base.terminal import printable
from planner.results.on_demand import OnDemandService, service_lines
from planner.results.on_vehicle import (
    Cautions,
    Clock,
    Cursors,
    Delay,
    ExpectedDeparture,
    Language,
    Notes,
    OnVehicle,
    Paged,
    Scheduled,
    ScheduledStop,
    Units,
    UsedLive,
    clock_or_unset,
    language_or_unset,
    lateness,
    line_text,
    other_day,
    platform_change,
    run_cells,
    table_of_cells,
    units_or_unset,
    vehicle_details,
)
from planner.timetable.entities import Stop
from planner.timetable.live.alerts import Alert


class Departure(OnVehicle, kw_only=True):
    """A row of a board."""

    stop: Annotated[Stop, about("The stop or platform at which it calls.")]
    origin: Annotated[Stop, about("Where the trip begins.")]
    terminus: Annotated[Stop, about("Where the trip ends.")]
    arrival: Annotated[datetime, about("When it arrives here, by live data if there is any.")]
    scheduled_arrival: Scheduled
    arrival_delay: Delay
    departure: Annotated[datetime, about("When it leaves here, by live data if there is any.")]
    expected_departure: ExpectedDeparture
    scheduled_departure: Scheduled
    delay: Delay
    scheduled_stop: ScheduledStop


class ClosureNotice(Declared):
    """A closed stop, line, mode or agency."""

    message: Annotated[str, about("What is closed and until when, in words for a rider.")]
    start: Annotated[datetime | None, about("When the closure begins. Null if it is in force at the page's start.")]
    end: Annotated[datetime | None, about("When it ends. Null if that is not known.")]
    alerts: Annotated[list[Alert], about("The notices of live data that state it.")]


class NearbyStop(Stop, frozen=True, kw_only=True):
    """A stop near a point, with the walk to it."""

    distance: Annotated[int, about("Metres on foot from the point.")]
    duration: Annotated[int, about("Seconds on foot.")]
    estimated: Annotated[bool, about("The walk is estimated from the straight line.")]


class Board(Paged, Declared, kw_only=True):
    """What leaves a place, or arrives there."""

    stop: Annotated[Stop, about("The place, as it was understood.")]
    time: Annotated[datetime, about("The time that was asked.")]
    arrivals: Annotated[bool, about("The rows are arrivals, in order of arrival time.")]
    nearby: Annotated[list[NearbyStop], about("For a point: the stops that the board covers, the nearest first.")]
    departures: Annotated[list[Departure], about("The rows, in the order of time.")]
    cancelled: Annotated[
        list[Departure],
        about("The cancelled rows of the same span of time: at most count of them, or 20 if that is more."),
    ]
    more_cancelled: Annotated[int, about("How many cancelled rows that limit leaves out.")]
    closures: Annotated[list[ClosureNotice], about("The closures in that span of time. Their calls have no rows.")]
    on_demand: Annotated[list[OnDemandService], about("The lines that serve the place on demand, each once.")]
    message: Annotated[str | None, about("Why there are no departures.")]
    cursors: Annotated[Cursors, about("The way to earlier and later rows.")]
    live: UsedLive
    cautions: Cautions
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)
    units: Units = field(default_factory=units_or_unset)
    clock: Clock = field(default_factory=clock_or_unset)

    def as_text(self, is_first_page: bool = True) -> str:
        listed = sorted([*self.departures, *self.cancelled], key=lambda each: _row_time(self, each))
        start = self.time if is_first_page or not listed else _row_time(self, listed[0])
        blocks = [said("arrivals_title" if self.arrivals else "departures_title", place=self.stop.name, time=start)]
        blocks += ["\n".join([each.message, *(f"! {alert.header}" for alert in each.alerts)]) for each in self.closures]
        if listed:
            blocks.append(_table(self, listed, start))
        if self.more_cancelled:
            blocks.append(said("more_cancelled", count=self.more_cancelled))
        if self.message:
            blocks.append(self.message)
        blocks += ["\n  ".join([each.summary, *service_lines(each)]) for each in self.on_demand]
        if any(each.headway for each in listed):
            blocks.append(said("approximate_mark"))
        shown = {alert for each in self.closures for alert in each.alerts}
        alerts = dict.fromkeys(f"! {alert.header}" for each in listed for alert in each.alerts if alert not in shown)
        return printable("\n\n".join([*blocks, *alerts, *self.notes]))


def _row_time(board: Board, row: Departure) -> datetime:
    return row.arrival if board.arrivals else row.departure


def _table(board: Board, listed: list[Departure], start: datetime) -> str:
    runs = Counter(row.run for row in listed)
    return table_of_cells([_cells(board, row, start, is_repeated=runs[row.run] > 1) for row in listed])


def _cells(board: Board, row: Departure, start: datetime, is_repeated: bool) -> dict[str, str | None]:
    """A row's cells, by column."""
    time, scheduled = _row_time(board, row), row.scheduled_arrival if board.arrivals else row.scheduled_departure
    state = lateness(time, scheduled) if scheduled else ""
    if row in board.cancelled:
        state = said("cancelled")
    stop = _stop_text(board, row, is_repeated)
    places = {"origin": row.origin.name, "at": stop} if board.arrivals else {"towards": row.direction, "from": stop}
    return {
        "time": time_in_column(time, "~" if row.headway else "") + other_day(time, start),
        "line": line_text(row),
        **places,
        "walk": next((distance_text(each.distance) for each in board.nearby if each.stop_id == row.stop.stop_id), None),
        "live": "; ".join(filter(None, [state, *live_remarks(row)])),
        "train": row.trip_short_name if row.mode == "rail" and row.trip_short_name != row.trip_id else None,
        **run_cells(row, start.date()),
    }


def _stop_text(board: Board, row: Departure, is_repeated: bool) -> str:
    """Which stop or platform the row is for, without repeating the name in the board's title.

    A run that is listed more than once (`is_repeated`) may call at several stops that only their ids tell apart.
    """
    stop = row.stop
    detail = said("platform", platform=stop.platform) if stop.platform else stop.code or ""
    if board.stop.stop_id is None or stop.name != board.stop.name:
        return f"{stop.name} {detail}".strip()
    return detail or (said("stop_by_id", id=stop.stop_id) if is_repeated else "")


def live_remarks(departure: Departure) -> list[str]:
    """What live data says of a row, apart from its delay. A remark that does not apply is an empty string."""
    vehicle = vehicle_details(departure.vehicle) if departure.vehicle else []
    return [
        said("may_leave_late", time=departure.expected_departure) if departure.expected_departure else "",
        platform_change(departure.stop, departure.scheduled_stop),
        said("extra_run") if departure.added else "",
        *vehicle,
    ]
