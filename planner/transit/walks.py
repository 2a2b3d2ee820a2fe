"""Walks at the ends of a journey."""

import math
from typing import NamedTuple

import numpy as np

from planner.geo import haversine
from planner.options import Options
from planner.transit.kernel.network import CHANGE, NONE
from planner.transit.places import End
from planner.transit.timetable import Stops, Timetable


class Walk(NamedTuple):
    origin: int  # stop
    destination: int
    metres: float  # NaN without a position
    seconds: int


def end_walks(timetable: Timetable, end: End) -> np.ndarray:
    """The walks between an end and the berths around it, as changes."""
    net = timetable.forward
    lists = net.berths[list(set(timetable.stops.berth[end.platforms].tolist()))].tolist()
    return np.frombuffer(b"".join(net.changes[first:end].tobytes() for first, end, *_ in lists), CHANGE)


def walk_seconds(metres: float, options: Options) -> int:
    return 0 if math.isnan(metres) else math.ceil(metres * options.pace)


def distances(stops: Stops, origins: np.ndarray, destinations: np.ndarray) -> np.ndarray:
    return haversine(
        stops.lat[origins, None], stops.lon[origins, None], stops.lat[destinations], stops.lon[destinations]
    )


def shortest_walk(stops: Stops, origins: np.ndarray, destinations: np.ndarray, options: Options) -> Walk | None:
    """Between two near stops, one of each set."""
    if shared := set(origins.tolist()).intersection(destinations.tolist()):
        return Walk(min(shared), min(shared), 0.0, 0)
    metres, near = _nearness(stops, origins, destinations, options)
    if not near.any():
        return None
    a, b = divmod(int(np.where(near, np.fmax(metres, 0), np.inf).argmin()), len(destinations))
    return Walk(origins.item(a), destinations.item(b), metres.item(a, b), walk_seconds(metres.item(a, b), options))


def near_stops(stops: Stops, stop: int, options: Options) -> list[tuple[int, int]]:
    """Each stop near this one, with the seconds to walk."""
    (metres,), (near,) = _nearness(stops, np.array([stop]), np.arange(len(stops.lat)), options)
    near[stop] = True
    return [(other, walk_seconds(metres[other], options)) for other in np.flatnonzero(near).tolist()]


def _nearness(
    stops: Stops, origins: np.ndarray, destinations: np.ndarray, options: Options
) -> tuple[np.ndarray, np.ndarray]:
    metres, parents = distances(stops, origins, destinations), stops.parent[origins, None]
    return metres, (metres <= options.max_walk) | ((parents == stops.parent[destinations]) & (parents != NONE))
