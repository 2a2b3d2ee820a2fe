"""Results as a timetable app prints them."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any

from msgspec import UNSET

from planner.base.amounts import duration_text, first_few
from planner.base.messages import said
from planner.base.printing import as_text
from planner.base.terminal import printable
from planner.results.fares.text import fare_lines
from planner.results.live_text import platform_change, vehicle_lines
from planner.results.ride_text import lateness, line_text, other_day, time_between
from planner.results.types import Call, Journey, Leg, Result, Trip, WalkResult
from planner.timetable.entities import Stop

LONG_WAIT = 30 * 60
_INDENT = " " * 11


@as_text.register
def result_text(result: Result, stops: bool = False) -> str:
    """`stops` lists those that each ride passes and the turns of each walk, where the result has them."""
    code = "journeys_arriving" if result.arrive_by else "journeys_leaving"
    title = said(code, origin=result.origin.name, destination=result.destination.name, time=result.time)
    blocks = ["\n".join([title, *result.advice])]
    blocks += [
        journey_text(journey, result.time, result.wheelchair, stops, result.arrive_by) for journey in result.journeys
    ]
    if result.reason:
        blocks.append(said("no_journey", reason=result.reason.message) + _fix(result.reason.fix))
    is_listed = any(journey.legs and not journey.has_rides for journey in result.journeys)
    if (walk := result.walk) and walk.duration and not is_listed:
        code = "direct_walk_estimated" if walk.estimated else "direct_walk"
        blocks.append(said(code, seconds=walk.duration, metres=walk.distance))
    return printable("\n\n".join([*blocks, *result.notes]))


def _fix(fix: dict[str, Any]) -> str:
    def advice(name: str, value: Any) -> str:
        flag = f"--{name.replace('_', '-')}"
        if value is None:
            return said("try_without", flag=flag)
        if name in ("from", "to"):
            return said(f"try_{name}", place=value)
        return said("try_with", flag=flag, value=",".join(value) if isinstance(value, list) else value)

    return "\n" + said("try_it", changes=[advice(*each) for each in fix.items()]) if fix else ""


def journey_text(
    journey: Journey, asked: datetime, wheelchair: bool, stops: bool = False, arrive_by: bool = False
) -> str:
    times = " - ".join(f"{moment:%H:%M}{other_day(moment, asked)}" for moment in (journey.departure, journey.arrival))
    longest = max((_wait(before, leg) for before, leg in pairwise(journey.legs) if not before.ends_at_via), default=0)
    warning = ", " + said("with_long_wait", seconds=longest) if longest >= LONG_WAIT else ""
    kind = said("transfers", count=journey.transfers) if journey.has_rides else said("on_foot")
    labels = ", ".join(_label(label, arrive_by) for label in journey.labels)
    is_one_walk = len(journey.legs) == 1 and not journey.has_rides  # then its leg gives the same time again
    taken = duration_text(journey.duration) if is_one_walk else time_between(journey.departure, journey.arrival)
    headline = f"{times}   {taken}, {kind}{warning}"
    lines = [f"{headline}   [{labels}]" if labels else headline]
    if journey.remark:
        lines.append(f"  {journey.remark}")
    shown = asked
    for before, leg, after in zip([None, *journey.legs], journey.legs, [*journey.legs[1:], None], strict=False):
        if pause := _pause(before, leg, journey) if before else "":
            lines.append(_INDENT + pause)
        if not before or pause or not _ends_on_a_stop_line(before) or before.destination != leg.origin:
            lines.append(_stop_line(leg.departure, leg.origin, shown))
            shown = leg.departure
        lines += [_INDENT + line for line in _leg_lines(leg, wheelchair)]
        if stops:
            lines += [f"{_INDENT}  {call.departure:%H:%M}  {call.name}" for call in leg.stops or ()]
            lines += [f"{_INDENT}  {step.text}" for step in leg.steps or ()]
        if leg.run or leg.via or not after:
            lines.append(_stop_line(leg.arrival, leg.destination, shown))
            shown = leg.arrival
    if not journey.legs:
        lines.append("  " + said("already_there"))
    return "\n".join([*lines, *fare_lines(journey)])


def _label(label: str, arrive_by: bool) -> str:
    """The fastest journey need not be the shortest, so its label says what it is first in."""
    if label == "fastest" and arrive_by:
        return said("label_fastest_arriving")
    return said(f"label_{label}")


def _ends_on_a_stop_line(leg: Leg) -> bool:
    """Where a walk ends is mostly left for the next leg to say."""
    return bool(leg.run) or leg.ends_at_via


@as_text.register
def trip_text(trip: Trip) -> str:
    shown = trip.departure
    lines = [
        said(
            "trip_title", line=line_text(trip), direction=trip.direction, day=shown, agency=trip.agency, id=trip.trip_id
        )
    ]
    if trip.headway:
        lines.append(said("trip_headway", seconds=trip.headway))
    lines += vehicle_lines(trip)
    lines += [f"! {alert.header}" for alert in trip.alerts]
    for call in trip.stops or ():
        line = _stop_line(call.arrival, call, shown)
        if (call.departure - call.arrival).total_seconds() >= 60:
            line += ", " + said("leaves_at", time=call.departure)
        state = "; ".join(filter(None, [_state(call), platform_change(call, call.scheduled_stop)]))
        lines.append(f"{line} ({state})" if state else line)
        shown = call.arrival
    return printable("\n\n".join(["\n".join(lines), *trip.notes]))


@as_text.register
def walk_text(walk: WalkResult) -> str:
    code = "walk_title_estimated" if walk.estimated else "walk_title"
    ends = {"origin": walk.origin.name, "destination": walk.destination.name}
    lines = [said(code, **ends, metres=walk.distance or 0, seconds=walk.duration)]
    lines += [f"  {step.text}" for step in walk.steps]
    blocks = ["\n".join(lines)]
    if walk.search:
        blocks.append(said("expanded", algorithm=walk.search.algorithm, count=walk.search.expanded))
    return printable("\n\n".join([*blocks, *walk.notes]))


def _state(call: Call) -> str:
    if call.cancelled:
        return said("cancelled")
    return lateness(call.departure, call.scheduled_departure) if call.scheduled_departure else ""


def _wait(before: Leg, leg: Leg) -> float:
    return 0 if leg.stay_seated else (leg.departure - before.arrival).total_seconds()


def _pause(before: Leg, leg: Leg, journey: Journey) -> str:
    wait, change, parts = _wait(before, leg), leg.change, []
    if wait >= 60:
        kind = "long_wait" if wait >= LONG_WAIT else "wait"
        parts.append(said("stay" if before.ends_at_via else kind, seconds=wait))
    if change and change.timed:
        parts.append(said("timed_change"))
    elif change:
        if wait < LONG_WAIT:
            parts.append(said("to_spare" if change.spare else "none_to_spare", seconds=change.spare))
        if missed := change.missed_arrival:
            when = f"{missed:%H:%M}{other_day(missed, journey.arrival)}"
            code = "if_missed" if missed > journey.arrival else "if_missed_no_loss"
            parts.append(said(code, time=when, later=time_between(journey.arrival, missed)))
        elif leg.geometry is not UNSET:  # else there are no details, and a later way was not looked for
            parts.append(said("if_missed_no_way"))
    return "; ".join(parts)


def _stop_line(moment: datetime, stop: Stop, shown: datetime) -> str:
    """`shown` is the last time printed: the date and the offset appear where they differ from it."""
    detail = f" ({stop.code})" if stop.code else ""
    if stop.platform:
        detail = ", " + said("platform", platform=stop.platform)
    offset = f" ({moment.tzname()})" if moment.utcoffset() != shown.utcoffset() else ""
    return f"  {moment:%H:%M}  {stop.name}{detail}{other_day(moment, shown)}{offset}"


def _walk_line(leg: Leg) -> str:
    is_inside = leg.origin.station and leg.origin.station == leg.destination.station
    inside = " " + said("to_another_platform") if is_inside else ""
    if not leg.distance:
        return said("leg_short_walk", inside=inside)
    code = "leg_walk_estimated" if leg.estimated else "leg_walk"
    return said(code, metres=leg.distance, inside=inside, seconds=leg.duration)


def _leg_lines(leg: Leg, wheelchair: bool) -> Iterator[str]:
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
    yield from vehicle_lines(leg)
    yield from (f"! {alert.header}" for alert in leg.alerts)
    if leg.headway:
        yield said("ride_headway", seconds=leg.headway)
    for action, arrangement in (("board", leg.pickup), ("get_off", leg.drop_off)):
        if arrangement:
            advice = said(f"arrange_{action}_{arrangement}")
            yield f"{advice} ({leg.agency_phone})" if arrangement == "phone_agency" and leg.agency_phone else advice
    if wheelchair and leg.wheelchair == "unknown":
        yield said("wheelchair_unknown")
