"""The list of disruptions: its fields and its text."""

from collections import defaultdict
from datetime import date, datetime
from textwrap import indent
from typing import Annotated

from msgspec import field

from planner.base.declared import Declared, about
from planner.base.messages import first_few, said, time_in_column
from planner.base.spelling import natural
from planner.base.terminal import printable, table
from planner.results.lines import LineInfo
from planner.results.on_vehicle import (
    Clock,
    Language,
    Notes,
    OnVehicle,
    Units,
    UsedLive,
    clock_or_unset,
    language_or_unset,
    line_text,
    other_day,
    units_or_unset,
)
from planner.timetable.entities import Stop
from planner.timetable.live.alerts import Alert

_MOST_NAMED = 12  # lines, stops or runs in one line of text


class DisruptedRun(Declared):
    """A trip that an alert names, or one run of it."""

    trip_id: Annotated[str, about("The feed's id of the trip.")]
    service_date: Annotated[date | None, about("The run's service day. Null if the alert names none.")]
    trip_start: Annotated[str | None, about("The run's start, as HH:MM:SS. Null if the alert names none.")]


class Disruption(Alert, frozen=True, kw_only=True):
    """An alert, with when it is in force and what it is about. Ids that the feed lacks are left out."""

    start: Annotated[datetime | None, about("When its current or next period begins. Null if that is not known.")]
    end: Annotated[datetime | None, about("When that period ends. Null if that is not known.")]
    lines: Annotated[list[LineInfo], about("The lines that it names, and those of its runs.")]
    stops: Annotated[list[Stop], about("The stops and stations that it names.")]
    runs: Annotated[list[DisruptedRun], about("The trips that it names.")]
    agencies: Annotated[list[str], about("The names of the operators that it is about as a whole.")]
    modes: Annotated[list[str], about("The modes that it is about as a whole.")]


class CancelledRun(OnVehicle, kw_only=True):
    """A run that live data has cancelled."""

    origin: Annotated[Stop, about("Where it would have begun.")]
    terminus: Annotated[Stop, about("Where it would have ended.")]
    departure: Annotated[datetime, about("When it would have left its origin.")]


class Disruptions(Declared, kw_only=True):
    """What is wrong on the network, and what will be."""

    time: Annotated[datetime, about("The time that was asked.")]
    alerts: Annotated[list[Disruption], about("The alerts in force, by line and stop.")]
    coming: Annotated[list[Disruption], about("The alerts that come into force later, the soonest first.")]
    cancelled: Annotated[
        list[CancelledRun], about("The first 100 cancelled runs that have not yet ended and start within a week.")
    ]
    more_cancelled: Annotated[int, about("How many cancelled runs that limit leaves out.")]
    message: Annotated[str | None, about("Why all the lists are empty.")]
    live: UsedLive
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)
    units: Units = field(default_factory=units_or_unset)
    clock: Clock = field(default_factory=clock_or_unset)

    def as_text(self) -> str:
        blocks = [said("disruptions_title", time=self.time), *alert_blocks(self.alerts, self.coming)]
        if self.cancelled:
            blocks += [said("disruptions_cancelled"), indent(_cancelled_table(self.cancelled, self.time), "  ")]
        if self.more_cancelled:
            blocks.append(said("more_cancelled", count=self.more_cancelled))
        if self.message:
            blocks.append(self.message)
        return printable("\n\n".join([*blocks, *self.notes]))


def alert_blocks(in_force: list[Disruption], coming: list[Disruption]) -> list[str]:
    """The alerts as blocks of text, under a title for those in force and another for those to come."""
    blocks = []
    for title, listed in (("disruptions_in_force", in_force), ("disruptions_coming", coming)):
        if listed:
            blocks += [said(title), *_by_subject(listed)]
    return blocks


def subject_order(disruption: Disruption) -> tuple[bool, bool, bool, list[str], list[str]]:
    """A sort key: whole agencies and modes first, then lines, then stops, and last what the feed does not know."""
    lines, stops = [natural(line.name) for line in disruption.lines], [natural(stop.name) for stop in disruption.stops]
    return not (disruption.agencies or disruption.modes), not lines, not stops, lines, stops


def _by_subject(disruptions: list[Disruption]) -> list[str]:
    """A block of text for each subject, with its alerts under it."""
    groups = defaultdict(list)
    for disruption in disruptions:
        groups[_subject(disruption)].append(indent(_alert_text(disruption), "    "))
    return ["\n".join([f"  {subject}", *texts]) for subject, texts in groups.items()]


def _subject(disruption: Disruption) -> str:
    services = [
        *disruption.agencies,
        *(said(f"mode_{mode}") for mode in disruption.modes),
        *(line.title for line in disruption.lines),
    ]
    parts = [_listed(names) for names in (services, [stop.name for stop in disruption.stops]) if names]
    return ": ".join(parts) or said("disruption_elsewhere")


def _listed(names: list[str]) -> str:
    return ", ".join(first_few(list(dict.fromkeys(names)), _MOST_NAMED))


def _alert_text(disruption: Disruption) -> str:
    header = disruption.header or said("alert_no_service" if disruption.effect == "no_service" else "alert_no_text")
    runs = [
        " ".join(map(str, filter(None, (run.trip_id, run.service_date, run.trip_start)))) for run in disruption.runs
    ]
    details = [
        _period_text(disruption.start, disruption.end),
        said("disrupted_trips", trips=_listed(runs)) if runs else "",
        *disruption.description.splitlines(),
        disruption.url,
    ]
    return "\n  ".join([f"! {' '.join(header.split())}", *filter(None, details)])


def _period_text(start: datetime | None, end: datetime | None) -> str:
    if start and end:
        return said("period_between", start=start, end=end)
    if start:
        return said("period_from", start=start)
    return said("period_until", end=end) if end else ""


def _cancelled_table(runs: list[CancelledRun], asked: datetime) -> str:
    titles = [said(f"column_{title}") for title in ("time", "line", "from", "towards", "trip")]
    rows = [
        [
            time_in_column(run.departure) + other_day(run.departure, asked),
            *(line_text(run), run.origin.name, run.direction, run.trip_id),
        ]
        for run in runs
    ]
    return table(titles, rows)
