"""Walks at the ends of a journey."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planner.base.arrays import read_only, records
from planner.base.geo import distance, haversine
from planner.journeys.results import Stop
from planner.kernels.network import CHANGE, NONE, USUAL
from planner.options import Options
from planner.places.gazetteer import End
from planner.timetable.directory import Directory


class Walk(NamedTuple):
    far: bool  # too far for the options
    metres: float  # 0 without a position
    origin: Stop
    destination: Stop

    def seconds(self, options: Options) -> int:
        return math.ceil(self.metres * options.pace)

    @property
    def measured(self) -> bool:
        return self.origin.lat is not None and self.destination.lat is not None


def end_walks(directory: Directory, end: End, options: Options) -> np.ndarray:
    """The walks between an end and the berths around it, as changes."""
    timetable, point = directory.timetable, end.place
    if end.platforms or point.lat is None or point.lon is None:
        network, berths = timetable.forward, {timetable.stops.berth.item(stop) for stop in end.platforms}
        lists = (network.changes[first:last].data for first, last, *_ in map(network.berths.item, berths))
        return np.frombuffer(b"".join(lists), CHANGE)
    stops, metres = directory.around(point.lat, point.lon, options.max_access)
    berth = timetable.stops.berth[stops]
    berths = directory.spots.berths[directory.spots.berth.searchsorted(berth)]
    return read_only(records(CHANGE, metres=metres, berth=berth, berths=berths, rule=USUAL))


def range_option(origin: Stop, destination: Stop) -> str:
    """The option that limits this walk."""
    return "max_access" if (origin.stop_id is None) != (destination.stop_id is None) else "max_walk"


def walk(origin: Stop, destination: Stop, options: Options) -> Walk:
    together = origin.station is not None and origin.station == destination.station
    if origin.lat is None or origin.lon is None or destination.lat is None or destination.lon is None:
        return Walk(not together and origin != destination, 0.0, origin, destination)
    metres = distance(origin.lat, origin.lon, destination.lat, destination.lon)
    most = getattr(options, range_option(origin, destination))
    return Walk(metres > most and not together, metres, origin, destination)


def walks(origins: Sequence[Stop], destinations: Sequence[Stop], options: Options) -> Iterator[Walk]:
    if len(origins) * len(destinations) > 100:  # thousands of stops may share one spot
        shared = {*origins}.intersection(destinations)
        origins, destinations = (
            [*{(stop.lat, stop.lon, stop.station): stop for stop in (*stops, *shared)}.values()]
            for stops in (origins, destinations)
        )
    return (walk(origin, destination, options) for origin in origins for destination in destinations)


def shortest_walk(origins: Sequence[Stop], destinations: Sequence[Stop], options: Options) -> Walk:
    """Between near stops if there are any, and best of all from a stop to itself."""
    if len(origins) == len(destinations) == 1:
        return walk(origins[0], destinations[0], options)
    return min(walks(origins, destinations, options), key=lambda w: (*w[:2], w.origin.stop_id != w.destination.stop_id))


def walks_around(directory: Directory, start: Stop, options: Options) -> list[tuple[int, Walk]]:
    """To each stop that is near, with service or not."""
    stops = directory.timetable.stops
    metres = haversine(np.float64(start.lat), np.float64(start.lon), stops.lat, stops.lon)
    close = metres <= (options.max_access if start.stop_id is None else options.max_walk) + 1
    if start.stop_id is not None:
        own = directory.stop_index[start.stop_id]
        close |= (stops.parent == stops.parent[own]) & (stops.parent != NONE)
        close[own] = True
    found = ((stop, walk(start, directory.stop(stop), options)) for stop in np.flatnonzero(close).tolist())
    return [(stop, each) for stop, each in found if not each.far]
