"""Whole messages, applied in the order in which their entries build on each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from planner.base.arrays import read_only
from planner.timetable.live.alerts import AlertIndex, index_alert
from planner.timetable.live.closed import with_closures
from planner.timetable.live.closure_alerts import read_closures
from planner.timetable.live.detours import Detours
from planner.timetable.live.finder import Finder
from planner.timetable.live.overlay import overlay
from planner.timetable.live.runs import Sender
from planner.timetable.live.tally import Tally
from planner.timetable.live.unserved import Unserved
from planner.timetable.live.updates import Updates
from planner.timetable.live.vehicles import read_vehicles
from planner.timetable.store import leaves
from planner.timetable.tables import Timetable


def apply_messages(
    finder: Finder, unserved: Unserved, messages: Sequence[tuple[Any, Sender]], tally: Tally
) -> Timetable:
    def entries(kind: str) -> list[tuple[Any, Sender]]:
        return [(entry, sender) for message, sender in messages for entry in _entries(message, kind)]

    detours = Detours(finder, tally)
    for entry, sender in entries("trip_modifications"):
        detours.add(entry, sender)
    updates = Updates(finder, detours, tally)
    for message, sender in messages:
        updates.add(_entries(message, "trip_update"), sender)
    updates.finish()
    timetable = overlay(finder, updates, unserved)

    alerts, index = entries("alert"), AlertIndex()
    for alert, sender in alerts:
        index_alert(index, alert, sender)
    if closures := read_closures(finder, timetable, alerts, tally):
        timetable = with_closures(timetable, closures)
    vehicles = read_vehicles(finder, updates, entries("vehicle"), tally)
    tally.not_applied.update(["new_stop"] * len(entries("stop")) + ["new_shape"] * len(entries("shape")))
    for _, value in leaves(timetable):
        if isinstance(value, np.ndarray):
            read_only(value)
    return timetable._replace(live=timetable.live._replace(alerts=index, vehicles=vehicles))


def _entries(message: Any, kind: str) -> list[Any]:
    return [getattr(entity, kind) for entity in message.entity if entity.HasField(kind) and not entity.is_deleted]
