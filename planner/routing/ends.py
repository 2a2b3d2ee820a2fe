"""The first and last walks of a journey, as the kernels read them."""

import numpy as np

from planner.base.arrays import read_only
from planner.kernels.network import CHANGE
from planner.places.gazetteer import End
from planner.timetable.direction import Direction
from planner.timetable.directory import Directory
from planner.walking.walker import Walker


def end_walks(directory: Directory, walker: Walker, end: End, direction: Direction) -> np.ndarray:
    """CHANGE records: forward, the walks from an end to the berths around it; backward, those to the end."""
    timetable = directory.timetable
    if end.is_point:
        near, ways = walker.around(end.locations[0], directory.served, inward=not direction.is_forward)
        walks = timetable.spots.changes_to(timetable.stops.spot[directory.served.stop[near]], ways)
        walks["radius"] = 0  # they are within `max_access`, so `max_walk` must not rule them out
        return read_only(walks)
    # A stop's walks were worked out with the timetable.
    changes = timetable.walks.footing(walker.pedestrian.step_free).changes.towards(direction)
    berths = {timetable.stops.berth.item(stop) for stop in end.platforms}
    first, end_change = changes.lists["first_change"], changes.lists["end_change"]
    lists = (changes.items[first.item(berth) : end_change.item(berth)].data for berth in berths)
    return np.frombuffer(b"".join(lists), CHANGE)  # far quicker than concatenating records
