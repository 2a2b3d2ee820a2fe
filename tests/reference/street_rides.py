"""Journeys that start or end by bicycle, car or shared vehicle, found by trying every stand with every other.

It knows no pathways. Nor does it leave a vehicle at the border of a parking ban, since the rules fix no exact spot.
"""

from collections import namedtuple
from dataclasses import dataclass
from functools import cache
from itertools import combinations, product
from math import inf

from shapely import LineString, Point

from .brute import rides
from .query import Query
from .roads import Cycling, Driving
from .streets import map_node
from .timetable import Timetable

# A system has one type of vehicle. `bans` has a shape, in latitude and longitude, under "start", "end" and "through".
System = namedtuple("System", "name docks vehicles return_constraint bans is_fresh")
Dock = namedtuple("Dock", "position vehicles spaces is_renting is_returning")
Vehicle = namedtuple("Vehicle", "position range is_usable")
# Where a vehicle is taken or left, the seconds of the walk there or from there, and those of the taking or leaving.
Stand = namedtuple("Stand", "position join walking handling range", defaults=[None])
# A way between two locations with no transit. `riding` has the seconds of its street ride, and `metres` what its
# riding time would cover at full speed.
Way = namedtuple("Way", "seconds walking riding metres mode", defaults=[0, 0, "walk"])

LONGEST_END = 1800  # seconds
LONGEST_TO_KERB = 1000  # metres
NEAREST = 4  # docks or vehicles that are tried
SHARED_SPEED = 4  # m/s


class RideReference:
    def __init__(self, town):
        self.town, self.timetable = town, Timetable(town.tables, town.map)
        self.streets = self.timetable.walks[False].streets
        self.cycling, self.driving = cache(self.cycling), cache(self.driving)
        self.systems = {system.name: system for system in town.systems}

    def query(self, origin, destination, **options):
        return RideQuery(self.timetable, origin, destination, reference=self, **options)

    def cycling(self, speed, walk_speed, system_name=None):
        def bans_riding(segment):
            line = LineString([self.town.map.nodes[map_node(node)] for node in segment[:2]])
            return system_name and self.systems[system_name].bans["through"].intersects(line)

        return Cycling(self.town.map, self.streets, speed, walk_speed, bans_riding)

    def driving(self, walk_speed):
        return Driving(self.town.map, self.streets, self.town.restrictions, walk_speed)


class Fleet:
    """`stands(location, taking, is_stop)` has the stands for a place or, if `is_stop`, for a stop on the way."""

    def __init__(self, query, mode, roads):
        self.query, self.mode, self.roads, self.stands = query, mode, roads, cache(self.stands)

    def ways(self, a, b, from_stop=False, to_stop=False):
        for taken, left in product(self.stands(a, True, from_stop), self.stands(b, False, to_stop)):
            path = taken.join and left.join and self.roads.between(taken.join, left.join)
            if path and taken.position != left.position and (taken.range is None or path.length <= 1000 * taken.range):
                walking, riding = (
                    taken.walking + left.walking,
                    taken.handling + self.roads.seconds(path) + left.handling,
                )
                yield Way(walking + riding, walking, riding, path.ticks / 1000, self.mode)

    def door(self, location, handling):
        return Stand(self.query.stops.position(location), self.query.walks.join(location), 0, handling)

    def within(self, location, positions, metres, taking, handling):
        """A bicycle's Stand at each of the positions that is within this walk, the nearest first."""
        query, found = self.query, []
        for position in positions:
            ends = (location, position) if taking else (position, location)
            if query.is_within(*ends, metres) and (join := query.walks.join(position)):
                found.append((query.walks.between(*ends).paced, Stand(position, join, query.walk(*ends), handling)))
        return [stand for _, stand in sorted(found, key=lambda pair: pair[0])]


class OwnBicycle(Fleet):
    def stands(self, location, taking, is_stop):
        if not is_stop or self.query.bicycle_on_board:
            return [self.door(location, 0)]
        parking = self.within(location, self.query.reference.town.bicycle_parking, 150, taking, 60)
        return parking[:1] or [self.door(location, 60)]


class OwnCar(Fleet):
    def stands(self, location, taking, is_stop):
        if is_stop and self.mode == "car":
            parks = self.within(location, self.query.reference.town.car_parks, self.query.max_access, taking, 120)
            return [each._replace(join=self.roads.join(each.position)) for each in parks]
        position, handling = self.query.stops.position(location), 60 if is_stop else 0
        join = self.roads.join(position)
        if join is None or join.metres <= 30:
            return [Stand(position, join, 0, handling)]
        kerbs = self.within(location, [join.position], LONGEST_TO_KERB, taking, handling)
        return [each._replace(join=join._replace(metres=0)) for each in kerbs]


class Shared(Fleet):
    def __init__(self, query, system):
        super().__init__(query, "shared", query.reference.cycling(SHARED_SPEED, query.walk_speed, system.name))
        self.system = system

    def stands(self, location, taking, is_stop):
        metres = self.query.max_walk if is_stop else self.query.max_access
        return self.to_take(location, metres) if taking else self.to_leave(location, metres)

    def to_take(self, location, metres):
        system = self.system
        docks = [each.position for each in system.docks if (each.is_renting and each.vehicles) or not system.is_fresh]
        ranges = {
            each.position: each.range
            for each in system.vehicles
            if system.is_fresh and each.is_usable and not system.bans["start"].intersects(Point(each.position))
        }
        loose = [each._replace(range=ranges[each.position]) for each in self.within(location, ranges, metres, True, 60)]
        tried = [
            each for n, each in enumerate(loose) if n < NEAREST or all(each.range > other.range for other in loose[:n])
        ]
        return self.within(location, docks, metres, True, 60)[:NEAREST] + tried

    def to_leave(self, location, metres):
        system, door, found = self.system, self.door(location, 30), []
        if system.return_constraint != "free_floating":
            docks = [each for each in system.docks if (each.is_returning and each.spaces) or not system.is_fresh]
            found += self.within(location, [each.position for each in docks], metres, False, 30)[:NEAREST]
        if system.return_constraint != "any_station" and not system.bans["end"].intersects(Point(door.position)):
            found.append(door)
        return found


@dataclass
class RideQuery(Query):
    """To `brute.rides`, the quickest way to a stop or from it is just another walk."""

    reference: object = None
    first: str = "walk"
    last: str = "walk"
    bicycle_on_board: bool = False
    bicycle_speed: float = 5

    def __post_init__(self):
        super().__post_init__()
        if self.bicycle_on_board:
            self.first = self.last = "bicycle"
        for name in ("fleets", "first_ways", "last_ways", "is_sensible"):
            setattr(self, name, cache(getattr(self, name)))

    def fleets(self, mode):
        if mode == "bicycle":
            return [OwnBicycle(self, mode, self.reference.cycling(self.bicycle_speed, self.walk_speed))]
        if mode in ("car", "drop_off"):
            return [OwnCar(self, mode, self.reference.driving(self.walk_speed))]
        return [Shared(self, system) for system in self.reference.town.systems if mode == "shared"]

    def allows(self, trip):
        said = self.timetable.trips[trip].get("bikes_allowed")
        takes_bicycles = said == "1" or (said != "2" and self.timetable.mode(trip) in ("rail", "subway", "ferry"))
        return super().allows(trip) and (takes_bicycles or not self.bicycle_on_board)

    def by_street(self, mode, sources, targets, **ends):
        triples = product(self.fleets(mode), sources, targets)
        return [way for fleet, a, b in triples for way in fleet.ways(a, b, **ends)]

    def first_ways(self, stop):
        ways = self.by_street(self.first, self.sources, [stop], to_stop=True)
        return walked(super().first_walk(stop)) + [way for way in ways if way.seconds <= LONGEST_END]

    def last_ways(self, stop):
        ways = self.by_street(self.last, [stop], self.targets, from_stop=True)
        return walked(super().last_walk(stop)) + [way for way in ways if way.seconds <= LONGEST_END]

    def whole_ways(self):
        modes = {self.first} if self.first not in ("car", "drop_off") or self.modes == ["none"] else set()
        modes |= {"shared"} & {self.last}
        ways = [way for mode in sorted(modes) for way in self.by_street(mode, self.sources, self.targets)]
        return walked(self.whole_walk()) + ways

    def first_walk(self, stop):
        return min((way.seconds for way in self.first_ways(stop)), default=None)

    def last_walk(self, stop):
        return min((way.seconds for way in self.last_ways(stop)), default=None)

    def travel_time(self):
        """The fastest journey's seconds from or to the asked time, or None."""
        start, end = self.window(self.within)
        found = [way.seconds for way in self.whole_ways() if way.seconds <= end - start]
        for departure, arrival, *_ in rides(self, start, end, self.max_transfers):
            found.append(arrival - start if self.depart else end - departure)
        return min(found, default=None)

    def burdens(self):
        """For `prefer="best"` between two points: (burden, ways) of each journey with no change of vehicle."""
        start, end = self.window(self.within)
        for way in filter(self.is_worth_renting, self.whole_ways()):
            if way.seconds <= end - start:
                yield 10 * way.seconds + self.penalty(way), [way]
        for run in self.timetable.runs_between(start, end):
            for on, off in combinations(run.calls, 2) if self.allows(run.trip) else ():
                firsts = filter(self.is_sensible, self.first_ways(on.stop))
                lasts = filter(self.is_sensible, self.last_ways(off.stop))
                for first, last in product(firsts, lasts):
                    departure, arrival = on.departure - first.seconds, off.arrival + last.seconds
                    if start <= departure and arrival <= end:
                        seconds = arrival - start if self.depart else end - departure
                        yield 10 * seconds + 3000 + self.penalty(first) + self.penalty(last), [first, last]

    def penalty(self, way):
        """What a way adds to the burden beyond its time, in tenths of a second."""
        is_parked = way.mode in ("car", "shared") or (way.mode == "bicycle" and not self.bicycle_on_board)
        return 8 * way.walking + (20 if way.mode in ("car", "drop_off") else 7) * way.riding + 1200 * is_parked

    def is_worth_renting(self, way):
        return way.mode != "shared" or way.metres >= way.walking * self.walk_speed

    def is_sensible(self, way):
        """A car, or a bicycle that could go all the way, must leave a good part of the way to transit."""
        if way.mode in ("walk", "shared") or (way.mode == "bicycle" and self.first != "bicycle"):
            return self.is_worth_renting(way)
        share, enough = (0.5, 600) if way.mode == "drop_off" else (0.25, 300)
        whole = min((each.seconds for each in self.by_street(way.mode, self.sources, self.targets)), default=inf)
        handling = 120 if way.mode == "car" else 0 if self.bicycle_on_board else 60
        return way.riding - handling <= whole - min(share * whole, enough)


def walked(seconds):
    return [] if seconds is None else [Way(seconds, seconds)]
