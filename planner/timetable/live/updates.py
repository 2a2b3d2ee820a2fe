"""Reads trip updates into live runs (late, removed, replaced or added), and finds the vehicle of each run.

An *extra* run is one that the timetable does not have.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from google.transit.gtfs_realtime_pb2 import TripDescriptor, VehicleDescriptor, VehiclePosition

from planner.feeds.realtime import STALE, decoded
from planner.timetable.live.added import Detours, copied_run, detoured, listed_run
from planner.timetable.live.calls import CallReader
from planner.timetable.live.finder import RunFinder, parse_day, parse_start
from planner.timetable.live.runs import LiveRun, RunDay, Sender, Tally, Unmatched, as_timetabled, counting
from planner.timetable.rules import ACCESSIBLE, NOT_ACCESSIBLE
from planner.timetable.runs import run_key

_REMOVALS = (TripDescriptor.CANCELED, TripDescriptor.DELETED)
EXTRA = (TripDescriptor.ADDED, TripDescriptor.NEW, TripDescriptor.DUPLICATED)
# The order in which a message's updates are applied.
_NEW, _ADDED, _UNKNOWN_ID, _TIMETABLED, _DETOURED = range(5)
_WHEELCHAIR = {
    VehicleDescriptor.UNKNOWN: 0,
    VehicleDescriptor.WHEELCHAIR_ACCESSIBLE: ACCESSIBLE,
    VehicleDescriptor.WHEELCHAIR_INACCESSIBLE: NOT_ACCESSIBLE,
}


class Updates:
    """The live runs that the trip updates of some messages describe."""

    def __init__(self, finder: RunFinder, detours: Detours, tally: Tally) -> None:
        self._finder, self._timetable, self._detours, self._tally = finder, finder.timetable, detours.of_run, tally
        self.timetabled: dict[RunDay, LiveRun | None] = {}  # None for a deleted run
        self._extra: dict[str, dict[tuple[int, int], LiveRun]] = defaultdict(dict)  # by trip id, then day and start
        self._copies: set[tuple[str, int, int]] = set()  # NEW and DUPLICATED runs, by trip id, day and start
        self.vehicles: list[tuple[LiveRun, Any, Sender]] = []  # the updates that name a vehicle

    def add(self, updates: Sequence[Any], sender: Sender) -> None:
        """Applies the trip updates of one message."""
        named = [each.trip for each in updates if each.trip.trip_id and each.trip.schedule_relationship not in EXTRA]
        any_is_running = any(trip.schedule_relationship not in _REMOVALS for trip in named)
        # Some producers use trip ids that are not the timetable's. Their runs are found by route and start time.
        has_foreign_ids = any_is_running and not any(self._is_known(trip, sender) for trip in named)
        for update in sorted(updates, key=lambda each: self._precedence(each.trip, sender)):
            with counting(self._tally.unmatched):
                self._tally.count_match(self._apply(update, sender, has_foreign_ids))

    def finish(self) -> None:
        """Applies the detours of the runs that have no trip update."""
        for key, detour in self._detours.items():
            if key not in self.timetabled:
                self.timetabled[key] = detoured(as_timetabled(self._timetable, *key), detour)

    def runs(self) -> list[LiveRun]:
        extra = (run for runs in self._extra.values() for run in runs.values())
        return [*filter(None, self.timetabled.values()), *extra]

    def extra_run(self, trip_id: str, start_date: str, start_time: str) -> LiveRun | None:
        """The extra run that these fields name, or None if there is not exactly one.

        If it has the id of a timetabled trip, its start must match too, since only that tells it from the trip.
        """
        day, start = parse_day(start_date), parse_start(start_time)
        runs = [run for run in self._extra.get(trip_id, {}).values() if day in (None, run.day)]
        if len(runs) > 1 or trip_id in self._finder.trips or not trip_id:
            runs = [run for run in runs if run.start == start]
        return runs[0] if len(runs) == 1 else None

    def _precedence(self, trip: Any, sender: Sender) -> int:
        """The sort key of an update. The last update applied to a run wins, so the more exact ones sort later.

        Extra runs come first, so that a removal finds the run that it removes.
        """
        if trip.HasField("modified_trip"):
            return _DETOURED
        if trip.schedule_relationship in EXTRA:
            return _ADDED if trip.schedule_relationship == TripDescriptor.ADDED else _NEW
        return _TIMETABLED if not trip.trip_id or self._is_known(trip, sender) else _UNKNOWN_ID

    def _is_known(self, trip: Any, sender: Sender) -> bool:
        return sender.prefix + decoded(trip.trip_id) in self._finder.trips

    def _apply(self, update: Any, sender: Sender, has_foreign_ids: bool) -> list[str]:
        """Applies one trip update, and returns the message codes of the parts that were left out."""
        trip, kind = update.trip, update.trip.schedule_relationship
        if kind in _REMOVALS and self._removes_extra_run(update, sender, has_foreign_ids):
            self._remove_extra(update, sender)
            return []
        if kind in EXTRA or self._is_extra_headway_run(trip, sender):
            return self._add_extra(update, sender)
        key = self._finder.find(trip, sender)
        run, detour = as_timetabled(self._timetable, *key), self._detours.get(key)
        left_out: list[str] = []
        if kind == TripDescriptor.REPLACEMENT:
            run, left_out = listed_run(self._finder, sender, update, replaced=run)
        elif kind in _REMOVALS:
            run.cancelled = True
        elif trip.HasField("modified_trip"):
            if detour is None:
                raise Unmatched("unknown_detour")
            run = detoured(run, detour)
            left_out = self._read_calls(run, update, sender)
        else:
            left_out = self._read_calls(run, update, sender)
            run = detoured(run, detour) if detour else run
        if key in self.timetabled and not detour:  # a detoured run is sent twice, for readers that know no detours
            self._tally.not_applied["repeated_update"] += 1
        self._read_trip(run, update, sender)
        self.timetabled[key] = None if kind == TripDescriptor.DELETED else run
        return left_out

    def _add_extra(self, update: Any, sender: Sender) -> list[str]:
        trip, kind = update.trip, update.trip.schedule_relationship
        trip_id = sender.full_id(trip.trip_id)
        is_old_form = kind == TripDescriptor.ADDED
        if kind == TripDescriptor.NEW or (is_old_form and not (trip.start_time and trip_id in self._finder.trips)):
            run, left_out = listed_run(self._finder, sender, update, replaced=None)
        else:
            run = copied_run(self._finder, sender, update)
            left_out = self._read_calls(run, update, sender)
        if is_old_form and self._is_sent_in_new_form(run, trip_id, trip):
            return []
        if kind in (TripDescriptor.NEW, TripDescriptor.DUPLICATED):
            self._copies.add((trip_id, run.day, run.start))
        run.added = kind in EXTRA
        self._read_trip(run, update, sender)
        runs = self._extra[run.trip_id(self._timetable)]
        if (run.day, run.start) in runs:
            self._tally.not_applied["repeated_update"] += 1
        runs[run.day, run.start] = run
        return left_out

    def _is_sent_in_new_form(self, run: LiveRun, trip_id: str, trip: Any) -> bool:
        """An ADDED run may also be there as NEW or DUPLICATED, under its own id or under that of its model."""
        if (trip_id, run.day, run.start) in self._copies:
            return True
        if trip_id in self._finder.trips:
            return not trip.start_time and any(each[:2] == (trip_id, run.day) for each in self._copies)
        return bool(trip.trip_id) and any(day == run.day for day, _ in self._extra.get(trip_id, {}))

    def _removes_extra_run(self, update: Any, sender: Sender, has_foreign_ids: bool) -> bool:
        """Whether a removal is about an extra run, rather than a timetabled one.

        An extra run has an id that the timetable lacks, or a known id with another start. If all the message's ids are
        foreign, an unknown id counts only if an extra run has it.
        """
        trip = update.trip
        if update.trip_properties.trip_id not in ("", trip.trip_id):
            return True
        known = self._finder.trips.get(sender.full_id(trip.trip_id))
        if known is None:
            return bool(trip.trip_id) and (not has_foreign_ids or sender.full_id(trip.trip_id) in self._extra)
        if (start := parse_start(trip.start_time)) is None:
            return False
        return not self._finder.starts_at(known, start)

    def _remove_extra(self, update: Any, sender: Sender) -> None:
        named = update.trip_properties if update.trip_properties.trip_id else update.trip
        trip_id = sender.full_id(named.trip_id)
        run = self.extra_run(trip_id, named.start_date, named.start_time)
        if run is None:
            raise Unmatched("unknown_extra_run")
        run.cancelled = True
        if update.trip.schedule_relationship == TripDescriptor.DELETED:
            del self._extra[trip_id][run.day, run.start]

    def _is_extra_headway_run(self, trip: Any, sender: Sender) -> bool:
        """Whether a trip with inexact headways, which may start at any time, has a start that none of its runs has."""
        if not trip.start_time or trip.schedule_relationship not in (trip.SCHEDULED, trip.UNSCHEDULED):
            return False
        if (known := self._finder.trips.get(sender.full_id(trip.trip_id))) is None:
            return False
        runs = self._finder.trip_runs[known]
        inexact = len(runs) > 1 and self._timetable.runs["headway"][runs].any()
        return bool(inexact) and parse_start(trip.start_time) not in self._finder.starts[runs]

    def _read_calls(self, run: LiveRun, update: Any, sender: Sender) -> list[str]:
        index = self._finder.trip_index(run.trip) if run.origins is None else self._finder.index_calls(run.calls)
        reader = CallReader(self._finder, sender, run, index)
        reader.read(update)
        return reader.left_out

    def _read_trip(self, run: LiveRun, update: Any, sender: Sender) -> None:
        """Reads what an update says of the whole run: its headsign, short name, vehicle and wheelchair access."""
        if update.HasField("trip_properties"):
            properties = update.trip_properties
            texts = {"headsign": properties.trip_headsign, "short_name": properties.trip_short_name}
            run.own |= {name: decoded(text) for name, text in texts.items() if text}
        if update.HasField("vehicle"):
            self.vehicles.append((run, update, sender))
            if update.vehicle.wheelchair_accessible in _WHEELCHAIR:
                run.own["wheelchair"] = _WHEELCHAIR[update.vehicle.wheelchair_accessible]


def read_vehicles(
    finder: RunFinder, updates: Updates, positions: list[tuple[Any, Sender]], tally: Tally
) -> dict[str, dict[str, Any]]:
    """The fields of each run's `Vehicle`, by `run_key`, with the time as an instant.

    A trip update can give the label. Everything else comes from a vehicle position.
    """
    vehicles: dict[str, dict[str, Any]] = {}
    for run, update, sender in updates.vehicles:
        if update.vehicle.label:
            key = run_key(run.trip_id(finder.timetable), run.day, run.start)
            vehicles[key] = {"label": decoded(update.vehicle.label), "time": int(sender.as_of)}
    for entry, sender in positions:
        with counting(tally.not_applied):
            time = entry.timestamp or int(sender.as_of)
            if abs(time - sender.as_of) > STALE:
                raise Unmatched("vehicle_stale")
            vehicles.setdefault(_vehicle_run_key(finder, updates, entry.trip, sender), {}).update(
                _vehicle_fields(entry), time=time
            )
    return vehicles


def _vehicle_run_key(finder: RunFinder, updates: Updates, trip: Any, sender: Sender) -> str:
    if trip.trip_id and (extra := updates.extra_run(sender.full_id(trip.trip_id), trip.start_date, trip.start_time)):
        return run_key(extra.trip_id(finder.timetable), extra.day, extra.start)
    if trip.schedule_relationship in EXTRA:
        raise Unmatched("vehicle_without_run")
    try:
        run, day = finder.find(trip, sender)
    except Unmatched:
        raise Unmatched("vehicle_without_run") from None
    return run_key(finder.timetable.trips.id[finder.timetable.runs["trip"].item(run)], day, finder.starts.item(run))


def _vehicle_fields(entry: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    position = entry.position
    if entry.vehicle.label:
        fields["label"] = decoded(entry.vehicle.label)
    if abs(position.latitude) <= 90 and abs(position.longitude) <= 180 and (position.latitude or position.longitude):
        fields["lat"], fields["lon"] = round(position.latitude, 6), round(position.longitude, 6)
    if position.HasField("bearing") and math.isfinite(position.bearing):
        fields["bearing"] = round(position.bearing, 1) % 360
    if entry.HasField("occupancy_status") and entry.occupancy_status != VehiclePosition.NO_DATA_AVAILABLE:
        fields["occupancy"] = VehiclePosition.OccupancyStatus.Name(entry.occupancy_status).lower()
    if entry.HasField("occupancy_percentage"):
        fields["occupancy_percent"] = entry.occupancy_percentage
    return fields
