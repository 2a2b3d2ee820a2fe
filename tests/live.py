"""GTFS-Realtime messages for tests."""

from datetime import datetime

from google.protobuf.json_format import ParseDict
from google.transit.gtfs_realtime_pb2 import FeedMessage

TRIPS = (
    "1: A 8:00, B 8:10, C 8:20, D 8:30",
    "1: A 9:00, B 9:10, C 9:20, D 9:30",
    "2: B 8:15, E 8:25",
    "2: B 9:15, E 9:25",
)


def at(clock, day="2026-03-04"):
    return int(datetime.fromisoformat(f"{day}T{clock}+02:00").timestamp())


def message(*updates, alerts=(), detours=(), vehicles=(), stops=(), timestamp=None):
    kinds = {"trip_update": updates, "alert": alerts, "trip_modifications": detours, "vehicle": vehicles, "stop": stops}
    entities = [{kind: each} for kind, entries in kinds.items() for each in entries]
    header = {"gtfs_realtime_version": "2.0", "timestamp": timestamp or at("07:55")}
    content = {"header": header, "entity": [entity | {"id": str(n)} for n, entity in enumerate(entities)]}
    return ParseDict(content, FeedMessage()).SerializeToString()


def update(trip_id, *calls, **descriptor):
    return {"trip": {"trip_id": trip_id, **descriptor}, "stop_time_update": list(calls)}


def late(stop, seconds):
    return {"stop_id": stop, "arrival": {"delay": seconds}}


def timed(stop, clock, **more):
    return {"stop_id": stop, "departure": {"time": at(clock)}, **more}


def closure(*periods, **selector):
    return {"effect": "NO_SERVICE", "informed_entity": [selector], "active_period": list(periods)}


def times(city, trip_id="t1", day="2026-03-04"):
    return " ".join("-" if call.cancelled else f"{call.departure:%H:%M}" for call in city.trip(trip_id, day).stops)
