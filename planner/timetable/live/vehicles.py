"""The vehicle of each run: its label from a trip update, and the rest from its position."""

import math
from typing import Any

from google.transit.gtfs_realtime_pb2 import VehiclePosition

from planner.feeds.realtime import STALE, as_text
from planner.timetable.live.finder import Finder
from planner.timetable.live.runs import Sender
from planner.timetable.live.tally import Tally, Unmatched, counting
from planner.timetable.live.updates import EXTRA, Updates
from planner.timetable.runs import run_key


def read_vehicles(
    finder: Finder, updates: Updates, positions: list[tuple[Any, Sender]], tally: Tally
) -> dict[str, dict[str, Any]]:
    """The fields of a `Vehicle` by `run_key`, with the time as an instant."""
    vehicles: dict[str, dict[str, Any]] = {}
    for run, update, sender in updates.vehicles:
        if update.vehicle.label:
            key = run_key(run.trip_id(finder.timetable), run.day, run.start)
            vehicles[key] = {"label": as_text(update.vehicle.label), "time": int(sender.as_of)}
    for entry, sender in positions:
        with counting(tally.not_applied):
            time = entry.timestamp or int(sender.as_of)
            if abs(time - sender.as_of) > STALE:
                raise Unmatched("vehicle_stale")
            vehicles.setdefault(_key(finder, updates, entry.trip, sender), {}).update(_fields(entry), time=time)
    return vehicles


def _key(finder: Finder, updates: Updates, trip: Any, sender: Sender) -> str:
    if trip.trip_id and (extra := updates.extra_run(sender.full_id(trip.trip_id), trip.start_date, trip.start_time)):
        return run_key(extra.trip_id(finder.timetable), extra.day, extra.start)
    if trip.schedule_relationship in EXTRA:
        raise Unmatched("vehicle_without_run")
    try:
        run, day = finder.find(trip, sender)
    except Unmatched:
        raise Unmatched("vehicle_without_run") from None
    return run_key(finder.timetable.trips.id[finder.timetable.runs["trip"].item(run)], day, finder.starts.item(run))


def _fields(entry: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    position = entry.position
    if entry.vehicle.label:
        fields["label"] = as_text(entry.vehicle.label)
    if abs(position.latitude) <= 90 and abs(position.longitude) <= 180 and (position.latitude or position.longitude):
        fields["lat"], fields["lon"] = round(position.latitude, 6), round(position.longitude, 6)
    if position.HasField("bearing") and math.isfinite(position.bearing):
        fields["bearing"] = round(position.bearing, 1) % 360
    if entry.HasField("occupancy_status") and entry.occupancy_status != VehiclePosition.NO_DATA_AVAILABLE:
        fields["occupancy"] = VehiclePosition.OccupancyStatus.Name(entry.occupancy_status).lower()
    if entry.HasField("occupancy_percentage"):
        fields["occupancy_percent"] = entry.occupancy_percentage
    return fields
