"""A leg of a journey, a whole trip and a walk by itself: their fields and their text."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal

from msgspec import UNSET, UnsetType, field

from planner.base.declared import Declared, about
from planner.base.messages import first_few, said, time_in_column
from planner.base.terminal import printable
from planner.results.on_demand import OnDemandService, service_lines
from planner.results.on_vehicle import (
    Call,
    Clock,
    Delay,
    ExpectedDeparture,
    Language,
    Notes,
    OnVehicle,
    Scheduled,
    ScheduledStop,
    Units,
    clock_or_unset,
    language_or_unset,
    lateness,
    line_text,
    long_name_lines,
    other_day,
    platform_change,
    units_or_unset,
    vehicle_lines,
)
from planner.timetable.entities import Stop

Estimated = Annotated[bool, about("A walk, or its part outdoors, is a straight line, and may not be possible.")]
Geometry = Annotated[list[list[float]], about("Its path, as longitudes and latitudes in degrees.")]
Exit = Annotated[Stop | None, about("The entrance by which a walk leaves a station.")]
Entrance = Annotated[Stop | None, about("The entrance by which a walk enters a station.")]
Arrangement = Literal["phone_agency", "tell_driver", "hail"] | None


class Change(Declared):
    """A change of vehicle."""

    spare: Annotated[int, about("Seconds beyond what the change needs.")]
    timed: Annotated[bool, about("The onward vehicle waits.")]
    missed_arrival: Annotated[
        datetime | None, about("With details: the arrival of a rider who misses it. Null if there is no later way.")
    ] = None


class WalkStep(Declared):
    """One direction of a walk, a cycle or a drive."""

    turn: Annotated[
        str,
        about("start, straight, left or right (also with slight_ or sharp_); at a station, inside, enter or exit."),
    ]
    kind: Annotated[
        str,
        about(
            "street, path, pavement, crossing, square, steps, platform, pier, lift, gate, walkway, stairs, escalator,"
            " entrance or estimate."
        ),
    ]
    name: Annotated[str | None, about("The name of the street or the entrance, or the sign to follow.")]
    distance: Annotated[int, about("Metres from here to the next step.")]
    lat: Annotated[float | None, about("Latitude of its start, in degrees.")]
    lon: Annotated[float | None, about("Longitude of its start, in degrees.")]
    text: Annotated[str, about("The step in words.")]
    pushed: Annotated[bool, about("A bicycle or scooter is pushed or carried here.")] = False


class Rental(Declared, kw_only=True):
    """The use of a shared bicycle or scooter."""

    system: Annotated[str, about("The name of the system that rents it out.")]
    url: Annotated[str | None, about("A link to rent it, where the system gives one.")]
    as_of: Annotated[datetime | None, about("The time of the counts. Null if too far from the ride's time.")] = None
    vehicles: Annotated[int | None, about("How many such vehicles the first dock has.")] = None
    spaces: Annotated[int | None, about("How many free spaces the last dock has.")] = None
    range: Annotated[int | None, about("The metres that a loose vehicle can still go.")] = None
    amount: Annotated[Decimal | None, about("The ride's price, where the system gives one.")] = None
    currency: Annotated[str | None, about("The price's currency, such as EUR.")] = None


class Leg(OnVehicle, kw_only=True):
    """A ride on transit or on demand, a walk, or a ride by bicycle, scooter or car."""

    origin: Annotated[Stop, about("Where it starts.")] = field(name="from")
    destination: Annotated[Stop, about("Where it ends.")] = field(name="to")
    departure: Annotated[datetime, about("When it starts, by live data if there is any.")]
    arrival: Annotated[datetime, about("When it ends, by live data if there is any.")]
    duration: Annotated[int, about("Seconds from its departure to its arrival.")]
    distance: Annotated[
        int | None,
        about("Metres along its path; for an estimate, in a straight line. Null if too far to walk in its time."),
    ]
    estimated: Estimated = False
    exit: Exit = None
    entrance: Entrance = None
    stay_seated: Annotated[bool, about("It is entered by staying on board.")] = False
    stop_count: Annotated[int | None, about("Stops to ride, the last included.")] = None
    pickup: Annotated[Arrangement, about("What the rider must do to board. Null if nothing.")] = None
    drop_off: Annotated[Arrangement, about("What the rider must do to get off. Null if nothing.")] = None
    wheelchair: Annotated[
        Literal["yes", "no", "unknown"] | None,
        about("Whether the feed says that a wheelchair can make this ride. Null on a walk."),
    ] = None
    bicycles: Annotated[
        Literal["yes", "no", "unknown"] | None,
        about("Whether the feed says that this trip takes a bicycle. Null on the streets."),
    ] = None
    approximate: Annotated[bool, about("Its times are approximate. That is so for a car, and on demand.")] = False
    pushed: Annotated[int | None, about("The metres for which a bicycle or scooter is pushed or carried.")] = None
    rental: Annotated[Rental | None, about("The shared vehicle that it is made on.")] = None
    on_demand: Annotated[OnDemandService | None, about("The service that an on-demand ride is made on.")] = None
    advice: Annotated[list[str], about("What to do, such as where to leave a bicycle, or when to be ready.")] = []
    change: Annotated[Change | None, about("The change into this ride. Null for the first ride, or on a walk.")] = None
    via: Annotated[bool, about("It ends at or goes through a place that the journey was asked to go by.")] = False
    via_stops: Annotated[list[Stop], about("Where it goes through such a place, with the rider on board.")] = []
    other_lines: Annotated[
        list[str],
        about("With prefer=best: other lines between the same two stops, with which the journey is the same."),
    ] = []
    expected_departure: ExpectedDeparture = None
    scheduled_departure: Scheduled = None
    scheduled_arrival: Scheduled = None
    delay: Delay = None
    arrival_delay: Delay = None
    scheduled_origin: ScheduledStop = field(name="scheduled_from", default=None)
    scheduled_destination: ScheduledStop = field(name="scheduled_to", default=None)
    stops: Annotated[list[Call], about("With details: the calls passed.")] | UnsetType = UNSET
    geometry: (
        Annotated[list[list[float]], about("With details: its path, as longitudes and latitudes.")] | UnsetType
    ) = UNSET
    steps: Annotated[list[WalkStep], about("With details, on the streets: directions.")] | UnsetType = UNSET

    @property
    def ends_at_via(self) -> bool:
        """Whether the leg ends at a via place, as opposed to passing one with the rider on board."""
        return self.via and not self.via_stops


class Trip(Leg, kw_only=True):
    """One run from end to end. Its `stops` include both ends."""

    cancelled: Annotated[bool, about("Live data says that the whole run is cancelled.")]
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)
    units: Units = field(default_factory=units_or_unset)
    clock: Clock = field(default_factory=clock_or_unset)

    def as_text(self) -> str:
        previous_time = self.departure
        lines = [
            said(
                "trip_title",
                line=line_text(self),
                direction=self.direction,
                day=previous_time,
                agency=self.agency,
                id=self.trip_id,
            )
        ]
        lines += long_name_lines(self)
        if self.headway:
            lines.append(said("trip_headway", seconds=self.headway))
        lines += vehicle_lines(self)
        lines += [f"! {alert.header}" for alert in self.alerts]
        for call in self.stops or ():
            line = stop_line(call.arrival, call, previous_time) + _wait_remark(call)
            state = "; ".join(filter(None, [_live_status(call), platform_change(call, call.scheduled_stop)]))
            lines.append(f"{line} ({state})" if state else line)
            previous_time = call.arrival
        return printable("\n\n".join(["\n".join(lines), *self.notes]))


class Search(Declared):
    """The work behind an answer."""

    algorithm: Annotated[str, about("The strategy that was run, such as astar.")]
    expanded: Annotated[int, about("How many states it expanded.")]


class WalkResult(Declared, kw_only=True):
    """One walk between two places."""

    origin: Annotated[Stop, about("The origin, as it was understood.")] = field(name="from")
    destination: Annotated[Stop, about("The destination, as it was understood.")] = field(name="to")
    distance: Annotated[int | None, about("Metres along its path; for an estimate, in a straight line.")]
    duration: Annotated[int, about("Seconds at the rider's speed.")]
    estimated: Estimated
    exit: Exit
    entrance: Entrance
    geometry: Geometry
    steps: Annotated[list[WalkStep], about("Its directions, in order.")]
    search: Annotated[Search | None, about("The work that the search took, if an algorithm was named.")]
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)
    units: Units = field(default_factory=units_or_unset)
    clock: Clock = field(default_factory=clock_or_unset)

    def as_text(self) -> str:
        ends = {"origin": self.origin.name, "destination": self.destination.name}
        lines = [said(self._title_code(), **ends, metres=self.distance or 0, seconds=self.duration)]
        lines += [f"  {step.text}" for step in self.steps]
        blocks = ["\n".join(lines)]
        if self.search:
            blocks.append(said("expanded", algorithm=self.search.algorithm, count=self.search.expanded))
        return printable("\n\n".join([*blocks, *self.notes]))

    def _title_code(self) -> str:
        return "walk_title_estimated" if self.estimated else "walk_title"


class StreetRideResult(WalkResult, kw_only=True):
    """One cycle or drive between two places. A drive's time takes no account of traffic."""

    mode: Annotated[str, about("bicycle or car.")]
    walking: Annotated[int, about("How many of its seconds are walks to and from the vehicle.")]
    pushed: Annotated[int, about("The metres for which the bicycle is pushed or carried.")]

    def _title_code(self) -> str:
        return "drive_title" if self.mode == "car" else "cycle_title"


def leg_lines(leg: Leg, wheelchair: bool, names_agency: bool) -> Iterator[str]:
    """The lines of text that stand between a leg's first stop and its last."""
    agency_lines = [said("operated_by", agency=leg.agency)] if names_agency and leg.agency else []
    if leg.on_demand:
        yield leg.on_demand.summary
        yield from agency_lines
        yield from leg.advice
        yield from service_lines(leg.on_demand)
        yield from _notices(leg, wheelchair)
        return
    if not leg.run and leg.mode != "walk":
        yield said(f"leg_by_{leg.mode}", metres=leg.distance or 0, seconds=leg.duration)
        yield from leg.advice
        if leg.rental and leg.rental.url:
            yield leg.rental.url
        return
    if not leg.run:
        yield _walk_line(leg)
        if leg.exit:
            yield said("step_exit", way=leg.exit.name)
        if leg.entrance:
            yield said("step_enter", way=leg.entrance.name)
        return
    others = " " + said("or_lines", lines=first_few(leg.other_lines, 6)) if leg.other_lines else ""
    ride = said(
        "ride",
        line=line_text(leg),
        direction=leg.direction,
        others=others,
        stops=leg.stop_count or 0,
        seconds=leg.duration,
    )
    yield said("stay_seated", ride=ride) if leg.stay_seated else ride
    yield from agency_lines
    yield from (said("stay_through", stop=stop.name) for stop in leg.via_stops)
    if leg.expected_departure:
        yield said("leaves_live", state=said("may_leave_late", time=leg.expected_departure))
    if leg.scheduled_departure:
        yield said("leaves_live", state=lateness(leg.departure, leg.scheduled_departure))
    elif leg.scheduled_arrival:
        yield said("arrives_live", state=lateness(leg.arrival, leg.scheduled_arrival))
    if leg.scheduled_origin:
        yield said("change_to_board", change=platform_change(leg.origin, leg.scheduled_origin))
    if leg.scheduled_destination:
        yield said("change_on_arrival", change=platform_change(leg.destination, leg.scheduled_destination))
    yield from _notices(leg, wheelchair)
    for action, arrangement in (("board", leg.pickup), ("get_off", leg.drop_off)):
        if arrangement:
            advice = said(f"arrange_{action}_{arrangement}")
            yield f"{advice} ({leg.agency_phone})" if arrangement == "phone_agency" and leg.agency_phone else advice
    yield from leg.advice


def _notices(leg: Leg, wheelchair: bool) -> Iterator[str]:
    yield from vehicle_lines(leg)
    yield from (f"! {alert.header}" for alert in leg.alerts)
    if leg.headway:
        yield said("ride_headway", seconds=leg.headway)
    if wheelchair and leg.wheelchair == "unknown":
        yield said("wheelchair_unknown")


def _walk_line(leg: Leg) -> str:
    is_inside = leg.origin.station and leg.origin.station == leg.destination.station
    inside = " " + said("to_another_platform") if is_inside else ""
    if not leg.distance:
        return said("leg_short_walk", inside=inside)
    code = "leg_walk_estimated" if leg.estimated else "leg_walk"
    return said(code, metres=leg.distance, inside=inside, seconds=leg.duration)


def stop_line(moment: datetime, stop: Stop, previous_time: datetime, is_approximate: bool = False) -> str:
    """A line with a time and a stop. It adds the date or time zone if that differs from the previous time's."""
    detail = f" ({stop.code})" if stop.code else ""
    if stop.platform:
        detail = ", " + said("platform", platform=stop.platform)
    offset = f" ({moment.tzname()})" if moment.utcoffset() != previous_time.utcoffset() else ""
    mark = "~" if is_approximate else " "
    return f" {time_in_column(moment, mark)}  {stop.name}{detail}{other_day(moment, previous_time)}{offset}"


def passed_call_line(call: Call) -> str:
    """A line for a call that a ride passes. It has both times if the vehicle waits there."""
    wait = _wait_remark(call)
    return f"{time_in_column(call.arrival if wait else call.departure)}  {call.name}{wait}"


def _wait_remark(call: Call) -> str:
    """When the vehicle leaves, to follow a line with its arrival. Empty if it stands for under a minute."""
    if (call.departure - call.arrival).total_seconds() < 60:
        return ""
    return ", " + said("leaves_at", time=call.departure) + other_day(call.departure, call.arrival)


def _live_status(call: Call) -> str:
    """Whether the call is cancelled, late, early or on time, in words. Empty if live data does not say."""
    if call.cancelled:
        return said("cancelled")
    return lateness(call.departure, call.scheduled_departure) if call.scheduled_departure else ""
