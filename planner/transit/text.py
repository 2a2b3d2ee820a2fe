"""Results as a timetable app prints them."""

from collections.abc import Iterator
from datetime import date, datetime

from planner.terminal import duration_text, plural, printable
from planner.transit.journey import Journey, Leg, Result, Stop

_ARRANGEMENTS = {"phone_agency": "phone the operator ahead", "tell_driver": "tell the driver"}
_INDENT = " " * 11


def day_text(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b %Y}"


def distance_text(metres: float) -> str:
    return f"{metres / 1000:.1f} km" if metres >= 995 else f"{round(metres, -1 if metres >= 10 else 0):.0f} m"


def result_text(result: Result) -> str:
    when = f"{'arriving by' if result.arrive_by else 'leaving'} {result.time:%H:%M} on {day_text(result.time)}"
    blocks = [f"{result.origin.name} to {result.destination.name}, {when}"]
    blocks += [journey_text(journey, result.time, result.wheelchair) for journey in result.journeys]
    if result.reason:
        blocks.append(f"No journey. {result.reason.message}")
    if result.walk and result.walk.duration:
        walk = result.walk
        blocks.append(
            f"On foot: about {duration_text(walk.duration)} ({distance_text(walk.distance)} in a straight line)."
        )
    return printable("\n\n".join([*blocks, *result.notes]))


def journey_text(journey: Journey, asked: datetime, wheelchair: bool) -> str:
    return "\n".join(_journey_lines(journey, asked, wheelchair))


def _journey_lines(journey: Journey, asked: datetime, wheelchair: bool) -> Iterator[str]:
    times = " - ".join(f"{moment:%H:%M}{_other_day(moment, asked)}" for moment in (journey.departure, journey.arrival))
    yield f"{times}   {duration_text(journey.duration)}, {plural(journey.transfers, 'transfer')}"
    if not journey.legs:
        yield "  You are already there."
    shown = asked
    for before, leg, after in zip([None, *journey.legs], journey.legs, [*journey.legs[1:], None], strict=False):
        wait = (leg.departure - before.arrival).total_seconds() if before else 0
        if wait >= 60 and not leg.stay_seated:
            yield f"{_INDENT}wait {duration_text(wait)}"
        if not before or wait >= 60 or before.mode == "walk" or before.destination != leg.origin:
            yield _stop_line(leg.departure, leg.origin, shown)
            shown = leg.departure
        yield from (_INDENT + line for line in _leg_lines(leg, wheelchair))
        if not (leg.mode == "walk" and after):
            yield _stop_line(leg.arrival, leg.destination, shown)
            shown = leg.arrival


def _stop_line(moment: datetime, stop: Stop, shown: datetime) -> str:
    """`shown` is the last time printed: the date and the offset appear where they differ from it."""
    detail = f", platform {stop.platform}" if stop.platform else f" ({stop.code})" if stop.code else ""
    offset = f" ({moment.tzname()})" if moment.utcoffset() != shown.utcoffset() else ""
    return f"  {moment:%H:%M}  {stop.name}{detail}{_other_day(moment, shown)}{offset}"


def _other_day(moment: datetime, known: datetime) -> str:
    return f" ({moment:%a} {moment.day} {moment:%b})" if moment.date() != known.date() else ""


def _leg_lines(leg: Leg, wheelchair: bool) -> Iterator[str]:
    if leg.mode == "walk":
        yield "walk" + (f" about {distance_text(leg.distance)}, {duration_text(leg.duration)}" if leg.distance else "")
        return
    vehicle = f"{leg.mode} {leg.line}" if leg.mode != "other" else f"line {leg.line}"
    lead = "stay on board: it goes on as " if leg.stay_seated else ""
    length = f"{plural(leg.stop_count or 0, 'stop')}, {duration_text(leg.duration)}"
    yield f"{lead}{vehicle} towards {leg.direction}, {length}"
    if leg.headway:
        yield f"times are approximate: it runs every {duration_text(leg.headway)}"
    if leg.pickup:
        yield f"to board, {_ARRANGEMENTS[leg.pickup]}"
    if leg.drop_off:
        yield f"to get off, {_ARRANGEMENTS[leg.drop_off]}"
    if wheelchair and leg.wheelchair == "unknown":
        yield "wheelchair access is unknown"
