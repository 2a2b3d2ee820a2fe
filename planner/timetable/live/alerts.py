"""Indexes service alerts, finds those that apply to a ride, and translates them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Any, NamedTuple, TypedDict

from planner.base.declared import Frozen, about
from planner.base.language import asked_language, closest
from planner.feeds.realtime import decoded
from planner.feeds.urls import web_link
from planner.timetable.entities import Run, Stop
from planner.timetable.live.runs import Sender
from planner.timetable.live.scopes import Scope, ScopeReader, direction_of

AlertFields = dict[str, Any]  # what an `Alert` is made from, with each text in all its languages
_NO_END = 2**62
_ALWAYS = [(0, _NO_END)]
Periods = Sequence[Sequence[int]]  # pairs of instants: a start, and an end that is not included


class Period(NamedTuple):
    start: int  # an instant
    end: int  # the first instant after it


class StoredAlert(TypedDict):
    """An alert as the timetable keeps it. It is plain JSON, so that workers can share it."""

    fields: AlertFields
    prefix: str  # the prefix of its feed's ids
    shown: Periods  # when a ride shows it
    impact: Periods  # empty if the alert does not say
    has_communication_period: bool
    scopes: list[Scope]


# Under "alerts", each `StoredAlert`. Under "selectors", each selector with its alert's number, filed under its stop, or
# else its trip, or else its line, or else "". The index is empty if there are no alerts.
AlertIndex = dict[str, Any]


class Alert(Frozen, frozen=True):
    """A notice from live data."""

    header: Annotated[str, about("A short summary. It may be empty.")]
    description: Annotated[str, about("The whole text. It may be empty.")]
    url: Annotated[str, about("A page with more. It may be empty.")]
    effect: Annotated[str, about("GTFS-Realtime's effect in lower case, such as detour or no_service.")]


def impact_periods(alert: Any) -> list[tuple[int, int]]:
    """When the service is affected. Empty if the alert does not say."""
    return _periods(alert.impact_period or alert.active_period)


def period_between(periods: Periods, first: int, last: int) -> Period | None:
    """The first period that overlaps `first` to `last`, joined with any that follow it without a gap."""
    met: Period | None = None
    for start, end in sorted(map(tuple, periods)):
        if met is None and start <= last and first < end:
            met = Period(start, end)
        elif met is not None and start <= met.end:
            met = Period(met.start, max(met.end, end))
    return met


def period_to_announce(alert: StoredAlert, now: int, last: int) -> Period | None:
    """The period in which the alert is in force now, or else next will be by `last`. None if there is none to tell of.

    An alert with a communication period is announced only within that period, or while it is in force.
    """
    if alert["has_communication_period"] and not period_between(alert["shown"], now, now):
        return None
    return period_between([(start, end) for start, end in alert["impact"] or _ALWAYS if start < end], now, last)


def alert_fields(alert: Any, sender: Sender) -> AlertFields:
    texts = {"header": alert.header_text, "description": alert.description_text, "url": alert.url}
    fields: AlertFields = {name: _translations(text) for name, text in texts.items()}
    return fields | {"effect": alert.Effect.Name(alert.effect).lower(), "default_language": sender.default_language}


def index_alerts(reader: ScopeReader, alerts: Sequence[tuple[Any, Sender]]) -> AlertIndex:
    stored, selectors = [], defaultdict(list)
    for number, (alert, sender) in enumerate(alerts):
        stored.append(
            StoredAlert(
                fields=alert_fields(alert, sender),
                prefix=sender.prefix,
                shown=_periods([*alert.communication_period, *alert.impact_period] or alert.active_period) or _ALWAYS,
                impact=impact_periods(alert),
                has_communication_period=bool(alert.communication_period),
                scopes=reader.of_alert(alert, sender, left_out=Counter()),
            )
        )
        for selector in _selectors(alert, sender.prefix):
            key = next((f"{name} {selector[name]}" for name in ("stop", "trip", "line") if name in selector), "")
            selectors[key].append((number, selector))
    return {"alerts": stored, "selectors": dict(selectors)} if stored else {}


def stored_alerts(index: AlertIndex) -> list[StoredAlert]:
    return index.get("alerts", [])


def _selectors(alert: Any, prefix: str) -> Iterator[dict[str, Any]]:
    """Each selector as the facts that a ride must have."""
    for entity in alert.informed_entity:
        trip = entity.trip
        ids = {
            "stop": entity.stop_id,
            "trip": trip.trip_id,
            "line": entity.route_id or trip.route_id,
            "agency": entity.agency_id,
        }
        selector: dict[str, Any] = {name: f"{prefix}{value}" for name, value in ids.items() if value}
        if trip.start_date:
            selector["date"] = decoded(trip.start_date)
        if trip.start_time:
            selector["start"] = decoded(trip.start_time).zfill(8)
        if (direction := direction_of(entity)) is not None:
            selector["direction"] = direction
        if entity.HasField("route_type"):
            selector["type"] = entity.route_type
        if selector:
            yield selector


def find_alerts(index: AlertIndex, run: Run, stops: Sequence[Stop], start: datetime, end: datetime) -> list[Alert]:
    if not index:
        return []
    line, ids = run.line, [each for stop in stops for each in (stop.stop_id, stop.station) if each]
    facts = {"trip": run.trip_id, "line": line.id, "agency": line.agency.id or None, "type": line.route_type}
    facts |= {"date": f"{run.service_date:%Y%m%d}", "start": run.start, "direction": run.direction_id}
    selected = (
        index["alerts"][number]
        for key in (*(f"stop {each}" for each in ids), f"trip {run.trip_id}", f"line {line.id}", "")
        for number, selector in index["selectors"].get(key, ())
        if all(facts.get(name) in (value, None) for name, value in selector.items())
    )
    found = (
        translated_alert(alert["fields"])
        for alert in selected
        if line.id.startswith(alert["prefix"])
        and period_between(alert["shown"], int(start.timestamp()), int(end.timestamp()))
    )
    return list(dict.fromkeys(found))


def _periods(ranges: Any) -> list[tuple[int, int]]:
    return [(min(each.start, _NO_END), min(each.end or _NO_END, _NO_END)) for each in ranges]


def _translations(translated: Any) -> dict[str, str]:
    """A TranslatedString's texts by language, in the feed's order."""
    found: dict[str, str] = {}
    for each in translated.translation:
        if text := decoded(each.text).strip():
            found.setdefault(decoded(each.language).lower(), text)
    return found


def translated_alert(fields: AlertFields) -> Alert:
    """The alert in the rider's language; or else, as GTFS-Realtime orders, in the feed's default one or in English."""
    languages: list[str] = []
    for tags in (asked_language(), fields["default_language"], "en"):
        if tags:
            languages += tags.split(",")
    header, description, url = (_chosen(fields[name], languages) for name in ("header", "description", "url"))
    return Alert(
        header=header or description,
        description=description if header else "",
        url=web_link(url),
        effect=fields["effect"],
    )


def _chosen(translations: dict[str, str], languages: list[str]) -> str:
    """The text in the first of these languages that has one; or else the text with no language; or else the first."""
    for language in languages:
        if tag := closest(language, translations):
            return translations[tag]
    return translations.get("") or next(iter(translations.values()), "")
