"""Made-up inputs for the benchmark, at sizes that no public capture has."""

from datetime import date
from random import Random

import numpy as np
from google.transit.gtfs_realtime_pb2 import FeedMessage

from planner import Planner
from planner.transit.calendar import day_start
from planner.transit.runs import call_times, run_times, trip_calls


def trip_updates(city: Planner, day: date, count: int) -> bytes:
    """Runs spread over the day, each with absolute times at every call. Delays wander, so some time is made up."""
    timetable, random = city.timetable, Random(1)
    running = np.flatnonzero(timetable.calendar.running(day.toordinal())[timetable.forward.run_service])
    hour = call_times(timetable, running, 0) / 3600
    message = FeedMessage()
    message.header.gtfs_realtime_version = "2.0"
    message.header.timestamp = day_start(day.toordinal(), timetable.calendar.zones[0]) + 12 * 3600
    for run in random.sample(running[(hour > 7) & (hour < 19)].tolist(), count):
        trip, delay = timetable.runs["trip"].item(run), random.randint(-60, 600)
        update = message.entity.add(id=str(run)).trip_update
        update.trip.trip_id, update.trip.start_date = timetable.trips.id[trip], f"{day:%Y%m%d}"
        arrivals, departures, zero = run_times(timetable, run, day.toordinal())
        for call, arrival, departure in zip(
            trip_calls(timetable, trip), arrivals.tolist(), departures.tolist(), strict=True
        ):
            delay += random.randint(-15, 20)
            event = update.stop_time_update.add(stop_sequence=int(call["sequence"]))
            event.arrival.time, event.departure.time = zero + arrival + delay, zero + departure + delay
    return message.SerializeToString()
