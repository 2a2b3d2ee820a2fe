"""The one rule for a walk's length: pathways where they know, else streets, else an estimate."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planner.base.arrays import offsets, ranges
from planner.base.columns import Lists
from planner.kernels.network import NEVER, NONE
from planner.kernels.street_graph import MILLIMETRES
from planner.streets.search import LONGEST, ball_around, find_joins, lengths_from_each, street_search
from planner.streets.tables import Streets
from planner.walking.estimates import are_together, estimates, radius_of
from planner.walking.locations import Locations
from planner.walking.pathways import Pathways
from planner.walking.pedestrian import POINT_JOIN, STOP_JOIN, USUAL_SPEED
from planner.walking.ways import IMPOSSIBLE, NO_WAY, STREETS

_MANY_STARTS = 64  # from which it pays to search from several at once
_ROUND_A_STATION = 1000  # metres by which the quickest entrance may lie farther than the nearest


class Doors(NamedTuple):
    """The ways between some locations and the open air. One with no pathway to an entrance is its own door."""

    first: np.ndarray  # per location
    outside: Locations
    rows: np.ndarray  # of `Pathways`, or NONE


class Terrain:
    """What there is to walk on, for anyone or for a wheelchair."""

    def __init__(self, stops: Locations, streets: Streets, pathways: Pathways, step_free: bool) -> None:
        """Unless the stops come with their joins, those are looked up."""
        self.streets, self.pathways, self.step_free = streets, pathways, step_free
        self.has_map = streets.exist
        self.is_flat = not (streets.exist or pathways.exist)  # every walk is an estimate
        if stops.joins is None and self.has_map:
            joins = find_joins(streets, stops.lat, stops.lon, step_free, STOP_JOIN)
            stops = Locations(stops.stop, stops.lat, stops.lon, stops.station, joins)
        self.stops = stops

    def joined(self, locations: Locations) -> Locations:
        """The same, with their joins."""
        if locations.joins is not None or self.stops.joins is None:
            return locations
        joins, is_point = self.stops.joins.take(locations.stop), locations.stop == NONE
        if is_point.any():
            lat, lon = locations.lat[is_point], locations.lon[is_point]
            joins[is_point] = find_joins(self.streets, lat, lon, self.step_free, POINT_JOIN)
        return Locations(locations.stop, locations.lat, locations.lon, locations.station, joins)

    def ways(self, here: Locations, there: Locations, metres: float, inward: bool = False) -> np.ndarray:
        """A WAY record for each pair: from `here` to `there`, or if `inward` the other way.

        Streets are searched for `metres`, and once for all the consecutive pairs with the same `here`.
        """
        here, there = self.joined(here), self.joined(there)
        if not self.pathways.exist:
            return self._outdoors(here, there, metres, are_together(here, there))
        ways = estimates(here, there, self.has_map)
        starts, ends = (there, here) if inward else (here, there)
        rows = self.pathways.rows(starts.stop, ends.stop)
        leaves, enters = _counts(self.pathways.exits, starts.stop) > 0, _counts(self.pathways.entrances, ends.stop) > 0
        together, is_inside = are_together(here, there), rows != NONE
        # Within a station, the way round by the street counts only if both platforms have a way to it.
        by_doors = np.where(together, leaves & enters & (here.stop != there.stop), leaves | enters) & ~is_inside

        found = self.pathways.inside(self.step_free).ways[np.where(is_inside, rows, 0)]
        found["first_inside"] = rows
        if (pairs := np.flatnonzero(by_doors)).size:
            found[pairs] = self._through_doors(here.take(pairs), there.take(pairs), metres, inward)
        # Pathways may lack lengths, and no walk is shorter than the straight line.
        found["radius"] = np.maximum(found["radius"], radius_of(ways["metres"]))
        # Without a map, and within a station, what is near does not depend on the way.
        keeps_radius = (together | (not self.has_map)) & (found["source"] != NO_WAY)
        found["radius"] = np.where(keeps_radius, ways["radius"], found["radius"])
        pairs = np.flatnonzero(~is_inside & ~by_doors)
        found[pairs] = self._outdoors(here.take(pairs), there.take(pairs), metres, np.asarray(together)[pairs])
        return found

    def doors(self, locations: Locations, leaving: bool) -> Doors:
        lists = self.pathways.exits if leaving else self.pathways.entrances
        counts = _counts(lists, locations.stop)
        owner = np.repeat(np.arange(len(locations)), np.maximum(counts, 1))
        outside, is_entrance = self.joined(locations).take(owner), counts[owner] > 0
        rows = np.full(len(owner), NONE)
        rows[is_entrance] = lists.items[ranges(lists.first[locations.stop], counts)]
        entrances = self.stops.take((self.pathways.target if leaving else self.pathways.source)[rows[is_entrance]])
        outside.stop[is_entrance], outside.lat[is_entrance] = entrances.stop, entrances.lat
        outside.lon[is_entrance] = entrances.lon
        if outside.joins is not None:
            outside.joins[is_entrance] = entrances.joins
        return Doors(offsets(np.maximum(counts, 1)), outside, rows)

    def add_inside(self, ways: np.ndarray, rows: np.ndarray) -> None:
        """Lengthen each way by the walk along pathways in its row, if it has one."""
        pairs = np.flatnonzero(rows != NONE)
        inside = self.pathways.inside(self.step_free).ways[rows[pairs]]
        for name in ("metres", "foot", "fixed", "radius"):
            ways[name][pairs] += inside[name]
        ways["source"][pairs[inside["source"] == NO_WAY]] = NO_WAY

    def _through_doors(self, here: Locations, there: Locations, metres: float, inward: bool) -> np.ndarray:
        """By the quickest pair of doors."""
        near, far = self.doors(here, leaving=not inward), self.doors(there, leaving=inward)
        near_counts, far_counts = np.diff(near.first), np.diff(far.first)
        pair = np.repeat(np.arange(len(here)), near_counts * far_counts)
        choice = ranges(np.zeros(len(here), int), near_counts * far_counts)
        near_door, far_door = near.first[pair] + choice // far_counts[pair], far.first[pair] + choice % far_counts[pair]
        order = np.argsort(near.outside.stop[near_door], kind="stable")  # so that each door is searched from once
        pair, near_door, far_door = pair[order], near_door[order], far_door[order]

        a, b = near.outside.take(near_door), far.outside.take(far_door)
        ways = self._outdoors(a, b, metres + _ROUND_A_STATION, (a.stop == b.stop) & (a.stop != NONE))
        first, last = (
            (far.rows[far_door], near.rows[near_door]) if inward else (near.rows[near_door], far.rows[far_door])
        )
        ways["first_inside"], ways["last_inside"] = first, last
        self.add_inside(ways, first)
        self.add_inside(ways, last)
        ways["radius"] = radius_of(ways["radius"])
        ways[ways["source"] == NO_WAY] = IMPOSSIBLE
        seconds = np.where(ways["source"] == NO_WAY, np.inf, ways["foot"] + ways["fixed"])
        return ways[np.lexsort((seconds, pair))[offsets(near_counts * far_counts)[:-1]]]

    def _outdoors(
        self, here: Locations, there: Locations, metres: float, keeps_estimate: np.ndarray | bool
    ) -> np.ndarray:
        ways = estimates(here, there, self.has_map)
        if here.joins is None or there.joins is None:
            return ways
        on_map = (here.joins["edge"] != NONE) & (there.joins["edge"] != NONE)
        pairs = np.flatnonzero(on_map & ~np.asarray(keeps_estimate) & (ways["metres"] > 0))
        if not len(pairs):
            return ways
        lengths = self._along_streets(here.joins.take(pairs), there.take(pairs), metres)
        walked = lengths / MILLIMETRES
        ways["metres"][pairs], ways["foot"][pairs] = walked, walked / USUAL_SPEED
        ways["radius"][pairs], ways["source"][pairs] = radius_of(walked), STREETS
        ways[pairs[lengths == NEVER]] = IMPOSSIBLE
        return ways

    def _along_streets(self, starts: np.ndarray, there: Locations, metres: float) -> np.ndarray:
        assert there.joins is not None
        first = np.concatenate([[0], np.flatnonzero(_differs(starts)) + 1, [len(starts)]])
        if len(first) > _MANY_STARTS and metres < LONGEST:
            return lengths_from_each(self.streets, self.step_free, starts.take(first[:-1]), there.joins, first, metres)
        lengths = np.empty(len(starts), np.int32)
        with street_search(self.streets, self.step_free) as search:
            for a, b in pairwise(first.tolist()):
                lengths[a:b] = search.lengths(starts[a : a + 1], there.joins[a:b], ball_around(there.xyz[a:b]), metres)
        return lengths


def _counts(lists: Lists, stops: np.ndarray) -> np.ndarray:
    return np.where(stops == NONE, 0, lists.first[stops + 1] - lists.first[stops])


def _differs(joins: np.ndarray) -> np.ndarray:
    """Each from the one before."""
    numbers = joins.view(np.int32).reshape(len(joins), -1)
    return (numbers[1:] != numbers[:-1]).any(axis=1)
