"""Alerts, and which of them bear on a ride. They are shown, and never change a route."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from planner.base.printing import Frozen, about
from planner.sources.realtime import as_text
from planner.timetable.entities import Run, Stop

# Each alert under the most telling field of each of its selectors. It is plain JSON, so that workers can share it.
AlertIndex = dict[str, list[dict[str, Any]]]


class Alert(Frozen, frozen=True):
    header: str
    description: str
    url: str
    effect: Annotated[str, about("GTFS-Realtime's, in lower case.")]


def index_alert(index: AlertIndex, alert: Any, prefix: str) -> None:
    header, description, url = _text(alert.header_text), _text(alert.description_text), _text(alert.url)
    fields = Alert(
        header=header or description,
        description=description if header else "",
        url=url if url.lower().startswith(("http://", "https://")) else "",
        effect=alert.Effect.Name(alert.effect).lower(),
    ).to_dict()
    periods = [(period.start, period.end or 2**62) for period in alert.active_period]
    for entity in alert.informed_entity:
        trip = entity.trip
        ids = {
            "stop": entity.stop_id,
            "trip": trip.trip_id,
            "line": entity.route_id or trip.route_id,
            "agency": entity.agency_id,
        }
        selector: dict[str, Any] = {name: f"{prefix}{value}" for name, value in ids.items() if value}
        selector |= {"date": as_text(trip.start_date)} if trip.start_date else {}
        selector |= {"start": str(trip.start_time).zfill(8)} if trip.start_time else {}
        for part in (trip, entity):
            selector |= {"direction": part.direction_id} if part.HasField("direction_id") else {}
        selector |= {"type": entity.route_type} if entity.HasField("route_type") else {}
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
        Alert(**entry["fields"])
        for key in (*(f"stop {each}" for each in ids), f"trip {run.trip_id}", f"line {line.id}", "")
        for entry in index.get(key, ())
        if line.id.startswith(entry["prefix"])
        and all(facts.get(name) in (value, None) for name, value in entry["selector"].items())
        and any(a <= end.timestamp() and start.timestamp() < b for a, b in entry["periods"] or [(0, 2**62)])
    )
    return list(dict.fromkeys(found))


def _text(translated: Any) -> str:
    """In English, the language of all our other text, where there is a choice."""
    texts = sorted(translated.translation, key=lambda each: not str(each.language).lower().startswith("en"))
    return as_text(texts[0].text).strip() if texts else ""
