"""The fields that legs, trips and boards share, most of them about a vehicle, and the text for those fields.

In every result, the fields are the JSON. Their `about` texts and the class docstrings become the API's description.
"""

from datetime import date, datetime
from typing import Annotated, Literal, NamedTuple

from msgspec import UNSET, UnsetType

from planner.base.conventions import chosen_conventions
from planner.base.declared import Declared, about
from planner.base.language import asked_language
from planner.base.messages import duration_text, said
from planner.base.terminal import table
from planner.timetable.entities import Stop, Vehicle
from planner.timetable.live.alerts import Alert

Scheduled = Annotated[datetime | None, about("The timetable's time, beside a live one.")]
ScheduledStop = Annotated[Stop | None, about("The timetabled platform, where live data has changed it.")]
ExpectedDeparture = Annotated[
    datetime | None,
    about("When a vehicle that is late from its previous trip may leave. Another may stand in, so board by departure."),
]
Delay = Annotated[int | None, about("Seconds by which the live time is later than the timetable's.")]
Notes = Annotated[list[str], about("Remarks on the data behind the answer.")]
Cautions = Annotated[
    list[str],
    about("The notes that are meant for riders: the day lacks its usual service, or lies outside the timetable."),
]
Language = Annotated[str, about("The language that was asked for, if any was.")] | UnsetType
Units = Annotated[str, about("The units that were chosen for its texts, if any were. Numbers stay metric.")] | UnsetType
Clock = Annotated[int, about("The clock that was chosen for its texts, if one was: 12 or 24 hours.")] | UnsetType
UsedLive = Annotated[bool, about("Live data was used.")]


class RunId(NamedTuple):
    """What identifies one run of a trip: the arguments of `Planner.trip`."""

    trip_id: str
    service_date: date
    start: str


class Call(Stop, frozen=True, kw_only=True):
    """A vehicle at a stop."""

    arrival: Annotated[datetime, about("When the vehicle arrives, by live data if there is any.")]
    departure: Annotated[datetime, about("When it leaves, by live data if there is any.")]
    scheduled_arrival: Scheduled = None
    scheduled_departure: Scheduled = None
    arrival_delay: Delay = None
    delay: Delay = None
    scheduled_stop: ScheduledStop = None
    cancelled: Annotated[bool, about("Live data says that the vehicle does not call here.")] = False


class OnVehicle(Declared, kw_only=True):
    """The fields that describe the run of a leg or a departure. On the streets, all but `mode` keep their defaults."""

    mode: Annotated[
        str,
        about(
            "walk, bicycle, scooter or car; on_demand; or tram, subway, rail, bus, coach, ferry, air, lift, funicular"
            " or other."
        ),
    ] = "walk"
    submode: Annotated[Literal["trolleybus"] | None, about("A kind of vehicle within the mode.")] = None
    line: Annotated[str | None, about("The name that riders know. It is usually the short name.")] = None
    line_short_name: Annotated[str | None, about("The feed's route_short_name, where it gives one.")] = None
    line_long_name: Annotated[str | None, about("The feed's route_long_name, where it gives one.")] = None
    line_id: Annotated[str | None, about("The feed's route_id.")] = None
    direction: Annotated[str | None, about("Where the vehicle says that it is going: its headsign.")] = None
    direction_id: Annotated[int | None, about("The feed's 0 or 1, which tells a line's two directions apart.")] = None
    colour: Annotated[str | None, about("The line's colour as #RRGGBB, where the feed gives one.")] = None
    text_colour: Annotated[str | None, about("The colour for text on the line's colour, as #RRGGBB.")] = None
    agency: Annotated[str | None, about("The operator's name.")] = None
    agency_phone: Annotated[str | None, about("The operator's telephone number, where the feed gives one.")] = None
    trip_id: Annotated[str | None, about("The feed's id of the trip. If it has a trip_start, /api/trip gives it.")] = (
        None
    )
    trip_short_name: Annotated[str | None, about("The trip's public name, such as a train's number.")] = None
    service_date: Annotated[
        date | None, about("The day in whose timetable the run is. After midnight it may be the day before.")
    ] = None
    trip_start: Annotated[str | None, about("HH:MM:SS of the service day. It tells a headway trip's runs apart.")] = (
        None
    )
    headway: Annotated[int | None, about("Seconds between runs, where the times are only approximate.")] = None
    live: Annotated[bool, about("The run has live data.")] = False
    added: Annotated[bool, about("The run is an extra one, which the timetable does not have.")] = False
    vehicle: Annotated[Vehicle | None, about("The vehicle that makes the run, where live data names it.")] = None
    alerts: Annotated[list[Alert], about("The notices of live data that concern it.")] = []

    @property
    def run(self) -> RunId | None:
        """The id of the run, or None on the streets and for an on-demand trip with no timetable."""
        if self.trip_id is None or self.service_date is None or self.trip_start is None:
            return None
        return RunId(self.trip_id, self.service_date, self.trip_start)


class Cursors(Declared):
    """The cursors of the pages before and after this page."""

    earlier: Annotated[str | None, about("To give as cursor, for the page before. Null if there is none.")]
    later: Annotated[str | None, about("To give as cursor, for the page after. Null if there is none.")]


class Paged:
    """A mixin that lets `result.later` stand for `result.cursors.later`, and likewise `earlier`."""

    __slots__ = ()
    cursors: Cursors

    @property
    def earlier(self) -> str | None:
        return self.cursors.earlier

    @property
    def later(self) -> str | None:
        return self.cursors.later


def language_or_unset() -> str | UnsetType:
    return asked_language() or UNSET


def units_or_unset() -> str | UnsetType:
    return chosen_conventions().units or UNSET


def clock_or_unset() -> int | UnsetType:
    return chosen_conventions().clock or UNSET


def time_between(start: datetime, end: datetime) -> str:
    """The time from `start` to `end` in words, in agreement with clock times that are printed without seconds.

    So 08:00:50 to 08:02:10 is "2 min". Seconds count only if both times are in the same minute.
    """
    printed = end.replace(second=0) - start.replace(second=0)
    return duration_text((printed or end - start).total_seconds())


def lateness(live: datetime, scheduled: datetime) -> str:
    if live.replace(second=0) == scheduled.replace(second=0):
        return said("on_time")
    return said(
        "late" if live > scheduled else "early", time=time_between(*sorted((live, scheduled))), scheduled=scheduled
    )


def other_day(moment: datetime, known: datetime) -> str:
    """A remark that gives the date of `moment`, or "" if that is the date of `known`."""
    return said("other_day", day=moment) if moment.date() != known.date() else ""


def line_text(ride: OnVehicle) -> str:
    if ride.mode == "other":
        return said("line", line=ride.line)
    return said("line_of_mode", mode=ride.submode or ride.mode, line=ride.line)


def run_cells(ride: OnVehicle, known: date) -> dict[str, str | None]:
    """A run's cells in a printed table, which are the arguments of the `trip` command. The `known` date is left out."""
    return {
        "trip": ride.trip_id,
        "date": None if ride.service_date == known else str(ride.service_date),
        "start": ride.trip_start and ride.trip_start.removesuffix(":00"),
    }


def table_of_cells(rows: list[dict[str, str | None]]) -> str:
    """A table of rows that have their cells by column. A column that is empty in every row is left out."""
    titles = [title for title in rows[0] if any(row[title] for row in rows)]
    return table(
        [said(f"column_{title}") for title in titles], [[row[title] or "" for title in titles] for row in rows]
    )


def long_name_lines(ride: OnVehicle) -> list[str]:
    """A line of text with the line's long name, or no line if that says no more than its name."""
    return [ride.line_long_name] if ride.line_long_name and ride.line_long_name != ride.line else []


def platform_change(stop: Stop, scheduled: Stop | None) -> str:
    if scheduled is None:
        return ""
    return said("platform_changed", platform=_platform(stop), scheduled=_platform(scheduled))


def _platform(stop: Stop) -> str:
    return stop.platform or stop.code or said("stop_by_id", id=stop.stop_id)


def vehicle_lines(ride: OnVehicle) -> list[str]:
    """A line of text with what live data says of the vehicle, or no line if it says nothing."""
    parts, vehicle = [said("extra_run")] if ride.added else [], ride.vehicle
    if vehicle:
        parts += vehicle_details(vehicle)
        if vehicle.lat is not None and vehicle.time:
            parts.append(said("vehicle_seen", point=f"{vehicle.lat:.5f},{vehicle.lon:.5f}", time=vehicle.time))
    return [", ".join(parts)] if parts else []


def vehicle_details(vehicle: Vehicle) -> list[str]:
    parts = [said("vehicle", label=vehicle.label)] if vehicle.label else []
    if vehicle.occupancy:
        parts.append(said(f"occupancy_{vehicle.occupancy}"))
    elif vehicle.occupancy_percent is not None:
        parts.append(said("percent_full", percent=vehicle.occupancy_percent))
    return parts
