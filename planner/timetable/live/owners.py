"""Which of several feeds a live source is about."""

from collections.abc import Container
from typing import Any

from planner.feeds.realtime import LiveSource
from planner.timetable.live.finder import Finder


def prefix_of(source: LiveSource, finder: Finder) -> str | None:
    """That of its feed's ids. Unless the user said which, it is the one that knows most of them: None on a tie."""
    prefixes = finder.directory.full_ids("")
    if not prefixes:
        return ""
    if source.feed:
        return f"{source.feed}:"
    named = _named_ids(source.message.entity, finder)
    scores = {prefix: sum(f"{prefix}{each}" in known for known, ids in named for each in ids) for prefix in prefixes}
    best, second, *_ = sorted(prefixes, key=scores.__getitem__, reverse=True)
    return best if scores[best] > scores[second] else None


def _named_ids(entities: Any, finder: Finder) -> list[tuple[Container[str], set[str]]]:
    """For each kind of id: the timetable's, and the message's."""
    selectors = [each for entity in entities for each in entity.alert.informed_entity]
    parts = (part for entity in entities for part in (entity.trip_update, entity.vehicle))
    trips = [each.trip for each in (*parts, *selectors)]
    detoured = [each for entity in entities for each in entity.trip_modifications.selected_trips]
    return [
        (finder.trips, {trip.trip_id or trip.modified_trip.affected_trip_id for trip in trips}),
        (finder.trips, {trip_id for each in detoured for trip_id in each.trip_ids}),
        (finder.lines, {each.route_id for each in (*trips, *selectors)}),
        (finder.directory.stop_index, {each.stop_id for each in selectors}),
        (finder.timetable.agencies.id.all(), {each.agency_id for each in selectors}),
    ]
