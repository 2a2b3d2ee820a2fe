"""Results as a timetable app prints them."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any

from msgspec import UNSET

from planner.base.printing import as_text
from planner.base.terminal import day_text, distance_text, duration_text, first_few, plural, printable
from planner.journeys.results import Also, Call, Journey, Leg, Result, Trip, WalkResult
from planner.text.fares import fare_lines
from planner.text.live import platform_change, vehicle_lines
from planner.text.rides import lateness, line_text, other_day, time_between
from planner.timetable.entities import Stop

LONG_WAIT = 30 * 60
_ARRANGEMENTS = {"phone_agency": "phone the operator ahead", "tell_driver": "tell the driver"}
_INDENT = " " * 11


@as_text.register
def result_text(result: Result, stops: bool = False) -> str:
    """`stops` lists those that each ride passes and the turns of each walk, where the result has them."""
    when = f"{'arriving by' if result.arrive_by else 'leaving'} {result.time:%H:%M} on {day_text(result.time)}"
    blocks = ["\n".join([f"{result.origin.name} to {result.destination.name}, {when}", *result.advice])]
    blocks += [journey_text(journey, result.time, result.wheelchair, stops) for journey in result.journeys]
    if result.reason:
        blocks.append(f"No journey. {result.reason.message}{_fix(result.reason.fix)}")
    is_listed = any(journey.legs and not any(leg.run for leg in journey.legs) for journey in result.journeys)
    if (walk := result.walk) and walk.duration and not is_listed:
        time, length = duration_text(walk.duration), distance_text(walk.distance)
        blocks.append(
            f"On foot: about {time} ({length} in a straight line)."
            if walk.estimated
            else f"On foot: {time} ({length})."
        )
    return printable("\n\n".join([*blocks, *result.notes]))


def _fix(fix: dict[str, Any]) -> str:
    def advice(name: str, value: Any) -> str:
        flag = f"--{name.replace('_', '-')}"
        if value is None:
            return f"without {flag}"
        if name in ("from", "to"):
            return f"{name} {value}"
        return f"with {flag} {','.join(value) if isinstance(value, list) else value}"

    return f"\nTry it {' and '.join(advice(*each) for each in fix.items())}." if fix else ""


def journey_text(journey: Journey, asked: datetime, wheelchair: bool, stops: bool = False) -> str:
    times = " - ".join(f"{moment:%H:%M}{other_day(moment, asked)}" for moment in (journey.departure, journey.arrival))
    longest = max((_wait(before, leg) for before, leg in pairwise(journey.legs) if not before.ends_at_via), default=0)
    warning = f", with a long wait of {duration_text(longest)}" if longest >= LONG_WAIT else ""
    kind = plural(journey.transfers, "transfer") if any(leg.run for leg in journey.legs) else "on foot"
    labels = ", ".join(label.replace("_", " ") for label in journey.labels)
    lines = [
        f"{times}   {time_between(journey.departure, journey.arrival)}, {kind}{warning}{labels and f'   [{labels}]'}"
    ]
    if journey.remark:
        lines.append(f"  {journey.remark}")
    shown = asked
    for before, leg, after in zip([None, *journey.legs], journey.legs, [*journey.legs[1:], None], strict=False):
        wait = _wait(before, leg) if before else 0
        if pause := _pause(before, leg, journey) if before else "":
            lines.append(_INDENT + pause)
        if (
            not before
            or pause
            or wait >= 60
            or (not before.run and not before.ends_at_via)
            or before.destination != leg.origin
        ):
            lines.append(_stop_line(leg.departure, leg.origin, shown))
            shown = leg.departure
        lines += [_INDENT + line for line in _leg_lines(leg, wheelchair)]
        lines += [f"{_INDENT}  {call.departure:%H:%M}  {call.name}" for call in (stops and leg.stops) or ()]
        lines += [f"{_INDENT}  {step.text}" for step in (stops and leg.steps) or ()]
        if leg.run or leg.via or not after:
            lines.append(_stop_line(leg.arrival, leg.destination, shown))
            shown = leg.arrival
    if journey.also:
        lines.append(f"  Also at {' and '.join(_also(each, journey) for each in journey.also)}.")
    if not journey.legs:
        lines.append("  You are already there.")
    return "\n".join([*lines, *fare_lines(journey)])


def _also(other: Also, journey: Journey) -> str:
    is_same = other.lines == [leg.line for leg in journey.legs if leg.run]
    lines = "" if is_same else f" ({', '.join(other.lines)})"
    return f"{other.departure:%H:%M}{other_day(other.departure, journey.departure)}{lines}"


@as_text.register
def trip_text(trip: Trip) -> str:
    shown = trip.departure
    lines = [f"{line_text(trip)} towards {trip.direction}, {day_text(shown)} ({trip.agency}, trip {trip.trip_id})"]
    if trip.headway:
        lines.append(f"Times are approximate: it runs every {duration_text(trip.headway)}.")
    lines += vehicle_lines(trip)
    lines += [f"! {alert.header}" for alert in trip.alerts]
    for call in trip.stops or ():
        pause = f", leaves {call.departure:%H:%M}" if (call.departure - call.arrival).total_seconds() >= 60 else ""
        state = "; ".join(filter(None, [_state(call), platform_change(call, call.scheduled_stop)]))
        lines.append(_stop_line(call.arrival, call, shown) + pause + (state and f" ({state})"))
        shown = call.arrival
    return printable("\n\n".join(["\n".join(lines), *trip.notes]))


@as_text.register
def walk_text(walk: WalkResult) -> str:
    time, length = duration_text(walk.duration), distance_text(walk.distance or 0)
    summary = f"{length}, {time}"
    if walk.estimated:
        summary = f"about {length}, {time}. This is an estimate from the straight line, and there may be no way."
    lines = [f"{walk.origin.name} to {walk.destination.name} on foot: {summary}"]
    lines += [f"  {step.text}" for step in walk.steps]
    blocks = ["\n".join(lines)]
    if walk.search:
        blocks.append(f"{walk.search.algorithm} expanded {plural(walk.search.expanded, 'state')}.")
    return printable("\n\n".join([*blocks, *walk.notes]))


def _state(call: Call) -> str:
    if call.cancelled:
        return "CANCELLED"
    return lateness(call.departure, call.scheduled_departure) if call.scheduled_departure else ""


def _wait(before: Leg, leg: Leg) -> float:
    return 0 if leg.stay_seated else (leg.departure - before.arrival).total_seconds()


def _pause(before: Leg, leg: Leg, journey: Journey) -> str:
    wait, change, parts = _wait(before, leg), leg.change, []
    if wait >= 60:
        parts.append(
            f"{'stay' if before.ends_at_via else 'LONG wait' if wait >= LONG_WAIT else 'wait'} {duration_text(wait)}"
        )
    if change and change.timed:
        parts.append("the next vehicle waits for this one")
    elif change:
        if wait < LONG_WAIT:
            parts.append(f"{duration_text(change.spare) if change.spare else 'no time'} to spare")
        if missed := change.missed_arrival:
            when = f"{missed:%H:%M}{other_day(missed, journey.arrival)}"
            later = f"arrive {when} ({time_between(journey.arrival, missed)} later)"
            parts.append(f"if missed, {later if missed > journey.arrival else 'no time is lost'}")
        elif leg.geometry is not UNSET:
            parts.append("if missed, there is NO later way")
    return "; ".join(parts)


def _stop_line(moment: datetime, stop: Stop, shown: datetime) -> str:
    """`shown` is the last time printed: the date and the offset appear where they differ from it."""
    detail = f", platform {stop.platform}" if stop.platform else f" ({stop.code})" if stop.code else ""
    offset = f" ({moment.tzname()})" if moment.utcoffset() != shown.utcoffset() else ""
    return f"  {moment:%H:%M}  {stop.name}{detail}{other_day(moment, shown)}{offset}"


def _walk_line(leg: Leg) -> str:
    inside = " to another platform" if leg.origin.station and leg.origin.station == leg.destination.station else ""
    if not leg.distance:
        return f"walk{inside}"
    if leg.estimated:
        return f"walk about {distance_text(leg.distance)}{inside}, {duration_text(leg.duration)} (estimated)"
    return f"walk {distance_text(leg.distance)}{inside}, {duration_text(leg.duration)}"


def _leg_lines(leg: Leg, wheelchair: bool) -> Iterator[str]:
    if not leg.run:
        yield _walk_line(leg)
        if leg.exit:
            yield f"leave by {leg.exit.name}"
        if leg.entrance:
            yield f"enter by {leg.entrance.name}"
        return
    lead = "stay on board: it goes on as " if leg.stay_seated else ""
    length = f"{plural(leg.stop_count or 0, 'stop')}, {duration_text(leg.duration)}"
    others = f" (or {', '.join(first_few(leg.other_lines, 6))})" if leg.other_lines else ""
    yield f"{lead}{line_text(leg)} towards {leg.direction}{others}, {length}"
    yield from (f"stay on board through {stop.name}" for stop in leg.via_stops)
    if leg.scheduled_departure:
        yield f"live: {lateness(leg.departure, leg.scheduled_departure)}"
    elif leg.scheduled_arrival:
        yield f"live: arrives {lateness(leg.arrival, leg.scheduled_arrival)}"
    if leg.scheduled_origin:
        yield f"to board: {platform_change(leg.origin, leg.scheduled_origin)}"
    if leg.scheduled_destination:
        yield f"on arrival: {platform_change(leg.destination, leg.scheduled_destination)}"
    yield from vehicle_lines(leg)
    yield from (f"! {alert.header}" for alert in leg.alerts)
    if leg.headway:
        yield f"times are approximate: it runs every {duration_text(leg.headway)}"
    for action, arrangement in (("board", leg.pickup), ("get off", leg.drop_off)):
        if arrangement:
            phone = (leg.agency_phone or "") if arrangement == "phone_agency" else ""
            yield f"to {action}, {_ARRANGEMENTS[arrangement]}{phone and f' ({phone})'}"
    if wheelchair and leg.wheelchair == "unknown":
        yield "wheelchair access is unknown"
