"""Matches each stop time update to a call of its run, and reads its times and properties."""

from typing import Any

from google.transit.gtfs_realtime_pb2 import TripUpdate

from planner.base.arrays import NONE
from planner.base.clock import DAY_SECONDS
from planner.feeds.realtime import decoded
from planner.timetable.live.finder import CallIndex, RunFinder
from planner.timetable.live.runs import LiveRun, Sender, Unmatched

SKIPPED, NO_DATA = TripUpdate.StopTimeUpdate.SKIPPED, TripUpdate.StopTimeUpdate.NO_DATA
_MOST_DELAY = DAY_SECONDS


class CallReader:
    """Puts the stop time updates of one trip update into its run."""

    def __init__(self, finder: RunFinder, sender: Sender, run: LiveRun, index: CallIndex) -> None:
        self._finder, self._sender, self._run, self._index = finder, sender, run, index
        day_start = finder.day_start(run.day, run.line)
        self._instants = (run.scheduled + day_start).tolist()
        run.reported = sender.as_of - day_start
        self.left_out: list[str] = []  # codes

    def read(self, update: Any) -> None:
        calls, last = update.stop_time_update, NONE
        by_sequence, stop_ids = self._index.by_sequence, self._index.stop_ids
        for number, call in enumerate(calls):
            sequence, stop_id = call.stop_sequence, call.stop_id
            position = by_sequence.get(sequence, NONE) if sequence or call.HasField("stop_sequence") else NONE
            if position == NONE or (stop_id and stop_id != stop_ids[position]) or call.HasField("stop_time_properties"):
                position = self._position(calls, number, position, last)
                if position == NONE:
                    self.left_out.append("call_not_on_trip")
                    continue
                self.read_properties(call, position)
            self.read_times(call, position)
            last = position
        if calls and last == NONE:
            raise Unmatched("no_call_named")
        self._run.delay = update.delay if update.HasField("delay") else None
        self.check_delays()

    def check_delays(self) -> None:
        if max(map(abs, filter(None, (self._run.delay, *self._run.delays.values()))), default=0) > _MOST_DELAY:
            raise Unmatched("far_off_timetable")

    def read_times(self, call: Any, position: int) -> None:
        """An absolute time wins over a delay.

        If only the arrival or the departure is given, its delay applies to both.
        """
        event, kind, delays = 2 * position, call.schedule_relationship, self._run.delays
        if kind == SKIPPED:
            self._run.skipped.append(position)
        elif kind == NO_DATA:
            delays[event] = None
        else:
            instants = self._instants
            arrival = time - instants[event] if (time := call.arrival.time) else _delay(call.arrival)
            departure = time - instants[event + 1] if (time := call.departure.time) else _delay(call.departure)
            if departure is not None:
                delays[event], delays[event + 1] = departure if arrival is None else arrival, departure
            elif arrival is not None:
                delays[event] = arrival

    def read_properties(self, call: Any, position: int) -> None:
        properties, edits = call.stop_time_properties, self._run.edits
        stop_id = properties.assigned_stop_id or call.stop_id
        if stop_id and stop_id != self._index.stop_ids[position]:
            platform = self._finder.platform(self._sender.full_id(stop_id))
            if platform is not None and position in self._at_station(stop_id):
                edits["stop", position] = platform
            elif properties.assigned_stop_id:
                self.left_out.append("platform_elsewhere")
        if not call.HasField("stop_time_properties"):
            return
        if properties.HasField("pickup_type"):
            edits["pickup", position] = properties.pickup_type
        if properties.HasField("drop_off_type"):
            edits["drop_off", position] = properties.drop_off_type
        if properties.stop_headsign:
            edits["headsign", position] = decoded(properties.stop_headsign)

    def _position(self, calls: Any, number: int, by_sequence: int, last: int) -> int:
        """The position of the call that `calls[number]` means, or NONE.

        `by_sequence` is the position that its stop_sequence gives, and `last` that of the previous update. Some
        producers' sequences count points that are not stops, so a sequence is used only if no stop id contradicts it.
        """
        call = calls[number]
        for stop_id in filter(None, (call.stop_id, call.stop_time_properties.assigned_stop_id)):
            at_stop = self._index.by_stop.get(stop_id, [])
            if by_sequence == NONE and len(at_stop) == 1 and at_stop[0] > last:
                return at_stop[0]
            at_station = self._at_station(stop_id)
            if by_sequence in at_station:
                return by_sequence
            ahead = [each for each in at_stop if each > last] or [each for each in at_station if each > last]
            if ahead:
                return self._nearest(self._before_next_stop(ahead, calls[number + 1 : number + 2]), call)
            if len(at_station) == 1:  # the updates are out of order
                return at_station[0]
        if call.stop_id and any(self._stop(each.stop_id) is not None for each in calls):
            return NONE
        return by_sequence

    def _before_next_stop(self, positions: list[int], following: list[Any]) -> list[int]:
        """The positions after which the trip still calls at the next update's stop; or all, if there are none."""
        onward = [position for call in following for position in self._at_station(call.stop_id)]
        return [each for each in positions if each < max(onward, default=NONE)] or positions

    def _nearest(self, positions: list[int], call: Any) -> int:
        """The position whose timetabled time is nearest to the predicted time, or else to the message's time."""
        delay = call.arrival.delay or call.departure.delay
        instant = call.arrival.time or call.departure.time or self._sender.as_of - delay
        return min(positions, key=lambda position: abs(self._instants[2 * position] - instant))

    def _at_station(self, stop_id: str) -> list[int]:
        """The positions of the run's calls at this stop's station."""
        stop = self._stop(stop_id)
        return [] if stop is None else self._index.by_station.get(self._finder.station(stop), [])

    def _stop(self, stop_id: str) -> int | None:
        return self._finder.directory.stop_index.get(self._sender.full_id(stop_id))


def _delay(event: Any) -> int | None:
    return event.delay if event.HasField("delay") else None
