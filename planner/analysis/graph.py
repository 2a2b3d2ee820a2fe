"""The time-expanded graph of a window of time, as a networkx graph. docs/analysis.md names its nodes and edges."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from itertools import pairwise
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from planner.base.arrays import NEVER
from planner.base.clock import DAY_SECONDS, local
from planner.base.errors import InputError, LimitError
from planner.feeds.gtfs.codes import ZONE
from planner.kernels.transit.changes import all_changes
from planner.kernels.transit.rules import may_alight, may_board, may_ride
from planner.kernels.transit.runs import linked_days
from planner.options import Options
from planner.streets.walks import Locations
from planner.timetable.directory import Directory
from planner.timetable.runs import call_times, headsign, run_pattern, run_record, run_stops, run_times

MOST_CALLS = 300_000
Node = tuple[Any, ...]


class _Call(NamedTuple):
    run: int
    day: int
    position: int


def time_expanded_graph(directory: Directory, start: int, end: int, options: Options) -> nx.DiGraph:
    if end <= start:
        raise InputError("The window must end after it starts.")
    if end - start > 31 * DAY_SECONDS:
        raise LimitError("The window may be at most 31 days long.")
    builder = _Builder(directory, start, end, options)
    runs = list(builder.runs())
    if (calls := sum(len(positions) for *_, positions in runs)) > MOST_CALLS:
        raise LimitError(f"The window has {calls:,} calls, and a graph may have {MOST_CALLS:,}. Choose a shorter one.")
    for run, day, positions in runs:
        builder.add_run(run, day, positions)
    builder.add_waits()
    builder.add_changes()
    builder.add_links()
    builder.add_ends()
    return builder.graph


class _Builder:
    def __init__(self, directory: Directory, start: int, end: int, options: Options) -> None:
        self.directory, timetable = directory, directory.timetable
        self.timetable, self.start, self.end, self.options = timetable, start, end, options
        self.network, self.days = timetable.forward, timetable.calendar.service_days(start, end)
        self.rules = directory.rules(timetable.calendar, options, self.days, start)
        self.changes = timetable.walks.changes(options.wheelchair).forward
        self.graph = nx.DiGraph(start=self._moment(start), end=self._moment(end))
        self.arrivals: dict[_Call, Node] = {}
        self.departures: dict[_Call, Node] = {}
        # The departure nodes that can be boarded, by boarding point and time.
        self.boardings: dict[int, dict[int, list[Node]]] = defaultdict(lambda: defaultdict(list))
        self.alightings: dict[int, list[tuple[int, Node]]] = defaultdict(list)  # by stop, with the boarding point
        self.stop_boarding_points: dict[int, set[int]] = defaultdict(set)
        self.times: dict[int, list[int]] = {}  # the sorted times of departure, by boarding point

    def runs(self) -> Iterator[tuple[int, int, range]]:
        """Each allowed run and day, with the positions of its calls in the window."""
        network, calendar = self.network, self.timetable.calendar
        pattern = network.patterns[self.timetable.runs["pattern"]]
        leaves = call_times(self.timetable, np.arange(len(pattern)), 0)
        arrives = call_times(self.timetable, np.arange(len(pattern)), pattern["calls"] - 1, arriving=True)
        allowed = may_ride(self.rules.vehicles, pattern)
        for day in self.days:
            base = calendar.starts(day)[pattern["timezone"]]
            under_way = (base + leaves <= self.end) & (base + arrives >= self.start)
            for run in np.flatnonzero(allowed & under_way & calendar.running(day, network.run_service)).tolist():
                times = run_times(self.timetable, run, day)
                first = times.departures.searchsorted(self.start - times.day_start)
                yield run, day, range(first, times.arrivals.searchsorted(self.end - times.day_start, "right"))

    def add_run(self, run: int, day: int, positions: range) -> None:
        timetable = self.timetable
        trip = run_record(timetable, run).trip
        times, stops = run_times(timetable, run, day), run_stops(timetable, run).tolist()
        calls = self.network.calls[run_pattern(timetable, run).first_call :]
        name = (timetable.trips.id[trip], date.fromordinal(day).isoformat(), times.departures.item(0))
        about = {"trip_id": timetable.trips.id[trip], "line": self.directory.line(timetable.trips.line.item(trip)).name}
        for position in positions:
            key = _Call(run, day, position)
            stop, boarding_point = stops[position], calls["boarding_point"].item(position)
            if position > positions[0]:
                node = self.arrivals[key] = self._add(
                    ("arrival", *name, position), stop, times.day_start + times.arrivals.item(position)
                )
                heading = headsign(self.directory, timetable, trip, position - 1)
                self._join(self.departures[_Call(run, day, position - 1)], node, "ride", direction=heading, **about)
                if may_alight(self.rules.vehicles, calls[position]):
                    self.alightings[stop].append((boarding_point, node))
            if position < positions[-1]:
                time = times.day_start + times.departures.item(position)
                node = self.departures[key] = self._add(("departure", *name, position), stop, time)
                if key in self.arrivals:
                    self._join(self.arrivals[key], node, "dwell")
                if may_board(self.rules.vehicles, calls[position]):
                    self.boardings[boarding_point][time - self.start].append(node)
                    self.stop_boarding_points[stop].add(boarding_point)

    def add_waits(self) -> None:
        for boarding_point, leaving in self.boardings.items():
            self.times[boarding_point] = sorted(leaving)
            for time, nodes in leaving.items():
                self.graph.add_node(("wait", boarding_point, time), **self.graph.nodes[nodes[0]] | {"kind": "wait"})
                for node in nodes:
                    self._join(("wait", boarding_point, time), node, "board")
            for time, later in pairwise(self.times[boarding_point]):
                self._join(("wait", boarding_point, time), ("wait", boarding_point, later), "wait")

    def add_changes(self) -> None:
        changes = all_changes(self.changes, self.rules.changing)
        for alighted in self.alightings.values():
            for boarding_point, node in alighted:
                own = changes.items[changes.first[boarding_point] : changes.first[boarding_point + 1]]
                for there, seconds in zip(own["boarding_point"].tolist(), own["seconds"].tolist(), strict=True):
                    self._wait_at(node, there, seconds, "change")

    def add_links(self) -> None:
        network, found = self.network, np.empty(len(self.days), np.int32)
        position = np.arange(len(network.calls)) - network.patterns["first_call"][network.calls["pattern"]]
        for index, link in enumerate(network.links):
            link_group = network.link_groups[link["link_group"]]
            for number, day in enumerate(self.days):
                node = self.arrivals.get(_Call(link["run"], day, position[link_group["call"]]))
                if node is None:
                    continue
                count = linked_days(network, self.changes, self.rules, index, number, found)
                for onward_day in found[:count].tolist():
                    onward = _Call(link["to_run"], self.days[onward_day], position[link_group["to_call"]])
                    if onward in self.departures:
                        self._join(node, self.departures[onward], "stay" if link_group["seated"] else "change")

    def add_ends(self) -> None:
        stops = self.timetable.stops
        ids = {stop: stop_id for stop, stop_id in enumerate(stops.id.all()) if stops.kind[stop] != ZONE}
        for stop, stop_id in ids.items():
            origin, destination = self._add(("from", stop_id), stop, self.start), ("to", stop_id)
            self.graph.add_node(destination, **self.graph.nodes[origin] | {"kind": "to", "time": None, "seconds": None})
        for stop, stop_id in ids.items():
            platforms = stops.platforms[stop].tolist()
            for platform in set(platforms) - {stop}:
                self.graph.add_edge(("from", stop_id), ("from", stops.id[platform]), kind="platform", weight=0)
                self.graph.add_edge(("to", stops.id[platform]), ("to", stop_id), kind="platform", weight=0)
            if stop in platforms:
                self._add_walks(stop)

    def _add_walks(self, stop: int) -> None:
        stops, walker = self.timetable.stops, self.directory.walker(self.options)
        here, everywhere, window = self.directory.location(stop), self.directory.locations, self.end - self.start
        near, footpaths = walker.around(here, everywhere)
        for other, seconds in zip(near.tolist(), walker.seconds(footpaths).tolist(), strict=True):
            for boarding_point in self.stop_boarding_points[other]:
                self._wait_at(("from", stops.id[stop]), boarding_point, seconds, "walk")
            for _, node in self.alightings[stop]:
                if other in stops.platforms[other] and self._seconds(node) + seconds <= window:
                    self.graph.add_edge(node, ("to", stops.id[other]), kind="walk", weight=seconds)
        alone = walker.seconds_alone(Locations.of([here]), everywhere, window)[0]
        for other in np.flatnonzero(alone < NEVER).tolist():
            if other in stops.platforms[other]:
                self.graph.add_edge(
                    ("from", stops.id[stop]), ("to", stops.id[other]), kind="walk", weight=alone.item(other)
                )

    def _wait_at(self, node: Node, boarding_point: int, seconds: int, kind: str) -> None:
        """Add an edge from the node to the boarding point's first wait node that is at least `seconds` later."""
        times = self.times.get(boarding_point, [])
        if (index := bisect_left(times, self._seconds(node) + seconds)) < len(times):
            self._join(node, ("wait", boarding_point, times[index]), kind)

    def _add(self, node: Node, stop: int, time: int) -> Node:
        stops = self.timetable.stops
        place = {
            "stop_id": stops.id[stop],
            "name": stops.name[stop],
            "lat": stops.lat.item(stop),
            "lon": stops.lon.item(stop),
        }
        self.graph.add_node(
            node, kind=node[0], time=local(time, stops.timezone[stop]), seconds=time - self.start, **place
        )
        return node

    def _join(self, node: Node, later: Node, kind: str, **about: str) -> None:
        self.graph.add_edge(node, later, kind=kind, weight=self._seconds(later) - self._seconds(node), **about)

    def _seconds(self, node: Node) -> int:
        return self.graph.nodes[node]["seconds"]

    def _moment(self, instant: int) -> datetime:
        return local(instant, self.timetable.calendar.timezones[0])
