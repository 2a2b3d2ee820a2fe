"""Measures footpaths: along pathways where the feed has them, else along streets, else by an estimate."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, Lists, offsets, ranges
from planner.kernels.streets.footpaths import Side, choose_pairs, set_street_footpaths
from planner.kernels.streets.graph import JOIN, NO_PATH
from planner.kernels.streets.search import ARRIVAL
from planner.streets.joins import join_point, join_points
from planner.streets.pedestrian import USUAL_SPEED
from planner.streets.search import street_arrivals, warm_up_streets
from planner.streets.tables import Streets
from planner.streets.walks import (
    FOOTPATH,
    IMPOSSIBLE,
    Location,
    Locations,
    Pathways,
    are_together,
    as_counted_metres,
    estimates,
)

_ENTRANCE_MARGIN = 1000  # extra metres to search, since the quickest entrance may not be the nearest


class Doors(NamedTuple):
    """Where some locations reach the open air: at the entrances that pathways join them to.

    A location with no pathway to an entrance is its own door.
    """

    first: np.ndarray  # per location: CSR offsets into the doors
    outside: Locations  # per door
    rows: np.ndarray  # per door: the row of `Pathways` that joins it to its location, or NONE


class Terrain:
    """The streets and pathways that can be walked, either by anyone or in a wheelchair."""

    def __init__(self, stops: Locations, streets: Streets, pathways: Pathways, step_free: bool) -> None:
        """With a map, `stops` must have their joins."""
        self.stops, self.streets, self.pathways, self.step_free = stops, streets, pathways, step_free
        self.profile, self.has_map = streets.profile(step_free), streets.exist
        self.is_all_estimated = not (streets.exist or pathways.exist)  # every walk is an estimate

    def joined(self, locations: Locations) -> Locations:
        """The same locations, with their joins to the streets looked up."""
        if locations.joins is not None or self.stops.joins is None:
            return locations
        points = (locations.stop == NONE).nonzero()[0]
        if len(points) == len(locations):
            joins = self._join_points(locations)
        else:
            joins = self.stops.joins.take(locations.stop)
            if len(points):
                joins.put(points, self._join_points(locations.take(points)))
        return Locations(locations.stop, locations.lat, locations.lon, locations.station, joins=joins)

    def locations_of(self, location: Location) -> Locations:
        """One location, with its join to the streets."""
        if not location.is_point:
            return self.stops.take(np.array([location.stop]))
        point = Locations.of([location])
        if self.stops.joins is not None:
            point.joins = join_point(self.streets, location)
        return point

    def _join_points(self, points: Locations) -> np.ndarray:
        street = NONE if points.street is None else points.street
        return join_points(self.streets, points.lat, points.lon, street=street)

    def footpaths(self, here: Locations, there: Locations, metres: float, inward: bool = False) -> np.ndarray:
        """A FOOTPATH record for each pair: from `here` to `there`, or if `inward` from `there` to `here`.

        `here` may be one location for all pairs. Streets are searched up to `metres`, and consecutive pairs with the
        same `here` share one search.
        """
        here, there = self.joined(here), self.joined(there)
        if not self.pathways.exist:
            return self._outdoors(here, there, metres, inward)
        if len(here) == 1:
            here = here.take(np.zeros(len(there), int))
        footpaths = estimates(here, there, self.has_map)
        starts, ends = (there, here) if inward else (here, there)
        rows = self.pathways.rows(starts.stop, ends.stop)
        leaves, enters = _counts(self.pathways.exits, starts.stop) > 0, _counts(self.pathways.entrances, ends.stop) > 0
        together, is_inside = are_together(here, there), rows != NONE
        # A walk within a station may go round by the street only if both platforms are connected to the street.
        on_street = self.pathways.on_street
        both_reach_street = (
            (leaves | on_street[starts.stop]) & (enters | on_street[ends.stop]) & (here.stop != there.stop)
        )
        by_doors = (leaves | enters) & (~together | both_reach_street) & ~is_inside

        found = self.pathways.inside(self.step_free).footpaths[np.where(is_inside, rows, 0)]
        found["first_inside"] = rows
        if (pairs := np.flatnonzero(by_doors)).size:
            found[pairs] = self._through_doors(here.take(pairs), there.take(pairs), metres, inward)
        # Pathways may lack lengths, and no walk is shorter than the straight line.
        found["counted_metres"] = np.maximum(found["counted_metres"], as_counted_metres(footpaths["metres"]))
        # Without a map, and within a station, the estimate counts against the limits, whatever path is taken.
        keeps_counted_metres = (together | (not self.has_map)) & (found["source"] != NO_PATH)
        found["counted_metres"] = np.where(keeps_counted_metres, footpaths["counted_metres"], found["counted_metres"])
        pairs = np.flatnonzero(~is_inside & ~by_doors)
        found[pairs] = self._outdoors(here.take(pairs), there.take(pairs), metres, inward)
        return found

    def doors(self, locations: Locations, leaving: bool) -> Doors:
        """The doors by which each location is left, or entered if not `leaving`."""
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

    def add_inside(self, footpaths: np.ndarray, rows: np.ndarray) -> None:
        """Lengthen each footpath, in place, by the walk in its row of `Pathways`. A row of NONE adds nothing."""
        pairs = np.flatnonzero(rows != NONE)
        inside = self.pathways.inside(self.step_free).footpaths[rows[pairs]]
        for name in ("metres", "walk_seconds", "lift_seconds", "counted_metres"):
            footpaths[name][pairs] += inside[name]
        footpaths["source"][pairs[inside["source"] == NO_PATH]] = NO_PATH

    def _through_doors(self, here: Locations, there: Locations, metres: float, inward: bool) -> np.ndarray:
        """For each pair, try every door of one end with every door of the other, and keep the quickest footpath."""
        near, far = self.doors(here, leaving=not inward), self.doors(there, leaving=inward)
        near_counts, far_counts = np.diff(near.first), np.diff(far.first)
        pair = np.repeat(np.arange(len(here)), near_counts * far_counts)
        choice = ranges(np.zeros(len(here), int), near_counts * far_counts)
        near_door, far_door = near.first[pair] + choice // far_counts[pair], far.first[pair] + choice % far_counts[pair]
        order = np.argsort(near.outside.stop[near_door], kind="stable")  # so that each door is searched from once
        pair, near_door, far_door = pair[order], near_door[order], far_door[order]

        a, b = near.outside.take(near_door), far.outside.take(far_door)
        footpaths = self._outdoors(a, b, metres + _ENTRANCE_MARGIN, inward, searches_in_stations=True)
        first, last = (
            (far.rows[far_door], near.rows[near_door]) if inward else (near.rows[near_door], far.rows[far_door])
        )
        footpaths["first_inside"], footpaths["last_inside"] = first, last
        self.add_inside(footpaths, first)
        self.add_inside(footpaths, last)
        footpaths["counted_metres"] = as_counted_metres(footpaths["counted_metres"])
        footpaths[footpaths["source"] == NO_PATH] = IMPOSSIBLE
        seconds = np.where(
            footpaths["source"] == NO_PATH, np.inf, footpaths["walk_seconds"] + footpaths["lift_seconds"]
        )
        return footpaths[np.lexsort((seconds, pair))[offsets(near_counts * far_counts)[:-1]]]

    def _outdoors(
        self, here: Locations, there: Locations, metres: float, inward: bool, searches_in_stations: bool = False
    ) -> np.ndarray:
        """Footpaths along streets. Pairs that are off the map or at one position get estimates.

        So do two stops of one station, unless `searches_in_stations`.
        """
        if here.joins is None or there.joins is None:
            return estimates(here, there, self.has_map)
        starts, targets = here.joins, there.joins
        footpaths, chosen = np.empty(len(targets), FOOTPATH), np.empty(len(targets), np.int64)
        sides = _as_side(here, starts), _as_side(there, targets)
        count = choose_pairs(*sides, searches_in_stations, USUAL_SPEED, footpaths, chosen)
        if count < len(targets):
            chosen = chosen[:count]
            starts, targets = starts.take(chosen) if len(starts) > 1 else starts, targets.take(chosen)
        if count:
            arrivals = street_arrivals(self.streets.graph, self.profile, starts, targets, metres, inward)
            set_street_footpaths(chosen, arrivals, USUAL_SPEED, footpaths)
        return footpaths


def _as_side(locations: Locations, joins: np.ndarray) -> Side:
    """The arrays always get the same types, since numba would compile the kernel again for each mix."""
    return Side(
        np.ascontiguousarray(locations.stop, np.int64),
        np.ascontiguousarray(locations.station, np.int64),
        np.ascontiguousarray(locations.lat),
        np.ascontiguousarray(locations.lon),
        np.ascontiguousarray(joins),
    )


def warm_up_footpaths(streets: Streets) -> None:
    """Compile or load the kernels that a rider's walks use, by running each on empty input."""
    warm_up_streets(streets)
    nothing, footpaths = np.empty(0, np.int64), np.empty(0, FOOTPATH)
    side = Side(nothing, nothing, np.empty(0), np.empty(0), np.empty(0, JOIN))
    choose_pairs(side, side, False, USUAL_SPEED, footpaths, nothing)
    set_street_footpaths(nothing, np.empty(0, ARRIVAL), USUAL_SPEED, footpaths)


def _counts(lists: Lists, stops: np.ndarray) -> np.ndarray:
    """The length of each stop's list, or 0 for a point."""
    return np.where(stops == NONE, 0, lists.first[stops + 1] - lists.first[stops])
