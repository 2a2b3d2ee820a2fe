"""Indexes service alerts, finds those that apply to a ride, and translates them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from planner.base.declared import Frozen, about
from planner.base.language import asked_language, closest
from planner.feeds.realtime import decoded
from planner.timetable.entities import Run, Stop
from planner.timetable.live.runs import Sender

# Each selector of each alert, filed under its stop, or else its trip, or else its line, or else "".
# It is plain JSON, so that workers can share it.
AlertIndex = dict[str, list[dict[str, Any]]]
AlertFields = dict[str, Any]  # what an `Alert` is made from, with each text in all its languages
_NO_END = 2**62


class Alert(Frozen, frozen=True):
    """A notice from live data."""

    header: Annotated[str, about("A short summary. It may be empty.")]
    description: Annotated[str, about("The whole text. It may be empty.")]
    url: Annotated[str, about("A page with more. It may be empty.")]
    effect: Annotated[str, about("GTFS-Realtime's effect in lower case, such as detour or no_service.")]


def impact_periods(alert: Any) -> list[tuple[int, int]]:
    """When the service is affected. Empty if the alert does not say."""
    return _periods(alert.impact_period or alert.active_period)


def direction_of(selector: Any) -> int | None:
    """The direction that a selector names, or else the direction of its trip."""
    return next((part.direction_id for part in (selector, selector.trip) if part.HasField("direction_id")), None)


def alert_fields(alert: Any, sender: Sender) -> AlertFields:
    texts = {"header": alert.header_text, "description": alert.description_text, "url": alert.url}
    fields: AlertFields = {name: _translations(text) for name, text in texts.items()}
    return fields | {"effect": alert.Effect.Name(alert.effect).lower(), "default_language": sender.default_language}


def index_alert(index: AlertIndex, alert: Any, sender: Sender) -> None:
    fields, prefix = alert_fields(alert, sender), sender.prefix
    periods = _periods([*alert.communication_period, *alert.impact_period] or alert.active_period)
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
        key = next((f"{name} {selector[name]}" for name in ("stop", "trip", "line") if name in selector), "")
        if selector:
            index.setdefault(key, []).append(
                {"selector": selector, "prefix": prefix, "periods": periods, "fields": fields}
            )


def find_alerts(index: AlertIndex, run: Run, stops: Sequence[Stop], start: datetime, end: datetime) -> list[Alert]:
    line, ids = run.line, [each for stop in stops for each in (stop.stop_id, stop.station) if each]
    facts = {"trip": run.trip_id, "line": line.id, "agency": line.agency.id or None, "type": line.route_type}
    facts |= {"date": f"{run.service_date:%Y%m%d}", "start": run.start, "direction": run.direction_id}
    found = (
        translated_alert(entry["fields"])
        for key in (*(f"stop {each}" for each in ids), f"trip {run.trip_id}", f"line {line.id}", "")
        for entry in index.get(key, ())
        if line.id.startswith(entry["prefix"])
        and all(facts.get(name) in (value, None) for name, value in entry["selector"].items())
        and any(a <= end.timestamp() and start.timestamp() < b for a, b in entry["periods"] or [(0, _NO_END)])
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
        url=url if url.lower().startswith(("http://", "https://")) else "",
        effect=fields["effect"],
    )


def _chosen(translations: dict[str, str], languages: list[str]) -> str:
    """The text in the first of these languages that has one; or else the text with no language; or else the first."""
    for language in languages:
        if tag := closest(language, translations):
            return translations[tag]
    return translations.get("") or next(iter(translations.values()), "")
