"""Where a rider can meet an on-demand vehicle.

In a zone, the *meeting point* is the rider's own place. Otherwise the rider walks: to a stop that a call names, to the
nearest stop inside a zone, or to the nearest point of a hop on which the vehicle can be hailed. The same points serve
for getting off.
"""

from functools import cached_property
from typing import Any

import numpy as np
import shapely

from planner.base.arrays import NEVER, NONE, Lists, concatenated, layout, records
from planner.base.geo import METRES_PER_DEGREE
from planner.feeds.gtfs.codes import ZONE
from planner.kernels.streets.graph import JOIN
from planner.streets.pedestrian import BEYOND_NEAREST, LONGEST_ACCESS
from planner.streets.rides.stands import car_joins
from planner.streets.walker import Walk, Walker, pairs_from_fewer, pairs_within
from planner.streets.walks import FOOTPATH, Footpath, Location, Locations
from planner.timetable.directory import Directory

_BESIDE_A_STOP = 30  # metres along a hop. Any nearer to a stop than this, the rider uses the stop

MEETING_POINT = layout(
    area="i4",
    owner="i4",  # the location from which the rider comes, or to which they go
    member="i4",  # the stop or zone of the area that is used; NONE on a hop
    share="f8",  # of a hop: how much of it lies before the point
    stop="i4",  # this field and the next four are the point's `Location`
    lat="f8",
    lon="f8",
    station="i4",
    street="i4",
    walking="i4",  # seconds
    footpath=FOOTPATH,
    road=JOIN,  # where a car stops for the point. It is set only if `Areas.has_drives`, and never on a hop
)


def location_of(point: np.void) -> Location:
    return Location(*(point[name].item() for name in Location._fields))


def walk_of(walker: Walker, origin: Location, destination: Location, point: np.void) -> Walk | None:
    """The walk between a meeting point and its owner, which are the two locations. None if they are one place."""
    footpath = Footpath._make(point["footpath"].item())
    return None if origin == destination or not footpath.source else walker.walk_by(origin, destination, footpath)


class Areas:
    """The areas of a timetable's on-demand trips, indexed by position. Each part is made when it is first needed."""

    def __init__(self, directory: Directory) -> None:
        self._directory, self._service = directory, directory.timetable.on_demand
        stops, stop = np.unique(self._service.change_stops["stop"], return_inverse=True)
        self._stops = directory.locations.take(stops)
        self._change_stops_at = Lists.of(stop, np.arange(len(stop)), len(stops))  # for each of `_stops`
        self._paths: dict[int, shapely.LineString] = {}
        # Whether some rides are timed by a car's way on the map.
        self.has_drives = directory.timetable.streets.exist and not self._service.trips["is_scheduled"].all()

    def locations_by_car(self, points: np.ndarray) -> Locations:
        """The locations of meeting points, as `driving_seconds` takes them."""
        joins = np.ascontiguousarray(points["road"]) if self.has_drives else None
        return Locations(points["stop"], points["lat"], points["lon"], points["station"], joins=joins)

    @cached_property
    def outlines(self) -> np.ndarray:
        """The polygons of each zone."""
        outlines = self._service.outlines
        return shapely.from_wkb(np.array([outlines[zone].tobytes() for zone in range(len(outlines))], object))

    def outlines_of(self, zone_stops: list[int]) -> np.ndarray:
        return self.outlines[self._service.zones["stop"].searchsorted(zone_stops)]

    def nearest_in_zones(self, location: Location) -> np.ndarray:
        """The longitude and latitude of each zone's nearest point."""
        scale = np.array([_scale(location.lat), 1])
        zones = shapely.transform(self.outlines, lambda corners: corners * scale)
        lines = shapely.shortest_line(zones, shapely.points(scale * (location.lon, location.lat)))
        return shapely.get_coordinates(lines)[::2] / scale

    @cached_property
    def change_stops(self) -> np.ndarray:
        """The meeting points at which a rider can change to or from the timetable's trips. Each stop owns its own."""
        stops = self._service.change_stops
        locations = self._directory.locations.take(stops["stop"])
        return self._points_on_roads(locations, stops["stop"], stops["area"], stops["member"])

    def meeting_points(self, walker: Walker, owners: Locations, inward: bool) -> np.ndarray:
        """MEETING_POINT records, sorted by area. With `inward`, the walks lead from the points to their owners."""
        pedestrian, is_point = walker.pedestrian, owners.stop == NONE
        parts = [
            self._in_zones(owners),
            self._within_a_walk(walker, owners, np.flatnonzero(is_point), pedestrian.max_access, inward),
            self._within_a_walk(walker, owners, np.flatnonzero(~is_point), pedestrian.max_walk, inward),
        ]
        points = concatenated(parts, MEETING_POINT)
        if pedestrian.widens and is_point.any():
            points = concatenated([points, self._beyond_the_limit(walker, owners, points, inward)], MEETING_POINT)
        points["walking"] = walker.seconds(points["footpath"])
        points = self._one_for_each_zone(points)
        return points.take(points["area"].argsort(kind="stable"))

    def _one_for_each_zone(self, points: np.ndarray) -> np.ndarray:
        """Keeps each owner's nearest point in each zone. That is the owner's own place, if it lies in the zone."""
        is_in_zone = (points["member"] != NONE) & (self._directory.timetable.stops.kind[points["member"]] == ZONE)
        in_zones = points.compress(is_in_zone)
        in_zones = in_zones.take(in_zones["footpath"]["walk_seconds"].argsort(kind="stable"))
        keys = np.c_[in_zones["owner"], in_zones["area"], in_zones["member"]]
        nearest = in_zones[np.unique(keys, axis=0, return_index=True)[1]]
        return concatenated([points.compress(~is_in_zone), nearest], MEETING_POINT)

    def _in_zones(self, owners: Locations) -> np.ndarray:
        placed = np.flatnonzero(~np.isnan(owners.lat))
        owner, zone = self._zone_tree.query(shapely.points(owners.lon[placed], owners.lat[placed]), "intersects")
        member = self._service.zones["stop"][zone]
        row, area = self._service.areas_of.of_each(member)
        owner = placed[owner[row]]
        return self._points_on_roads(owners.take(owner), owner, area, member[row])

    def _points_on_roads(
        self, locations: Locations, owner: np.ndarray, area: np.ndarray, member: np.ndarray
    ) -> np.ndarray:
        points = _points(locations, owner, area, member)
        if self.has_drives:
            points["road"] = car_joins(self._directory.timetable.streets, locations)
        return points

    def _within_a_walk(
        self, walker: Walker, owners: Locations, chosen: np.ndarray, metres: int, inward: bool
    ) -> np.ndarray:
        """The points at stops and on hops, for the `chosen` owners."""
        if not len(chosen):
            return np.empty(0, MEETING_POINT)
        owners = owners.take(chosen)
        owner, stop, footpaths = pairs_from_fewer(walker.terrain, owners, self._stops, metres, inward)
        row, change_stop = self._change_stops_at.of_each(stop)
        at_stops = self.change_stops.take(change_stop)
        at_stops["owner"], at_stops["footpath"] = owner[row], footpaths[row]
        points = concatenated([at_stops, self._on_hops(walker, owners, metres, inward)], MEETING_POINT)
        points["owner"] = chosen[points["owner"]]
        return points

    def _beyond_the_limit(self, walker: Walker, owners: Locations, known: np.ndarray, inward: bool) -> np.ndarray:
        """More points for the owners that have no stop within `max_access`, since `Walker.around` lets them walk on.

        They may walk a little farther than to the nearest stop or, with none in reach, to the nearest meeting point.
        """
        terrain, served, usual = walker.terrain, self._directory.served, walker.pedestrian.max_access
        lone = np.flatnonzero(owners.stop == NONE)
        lone = np.delete(lone, pairs_within(terrain, owners.take(lone), served, usual, inward).centres)
        points = self._within_a_walk(walker, owners, lone, LONGEST_ACCESS, inward)
        lone = np.unique(points["owner"])
        to_stops = pairs_within(terrain, owners.take(lone), served, LONGEST_ACCESS, inward)
        nearest_stop, nearest_point = np.full(len(owners), NEVER), np.full(len(owners), NEVER)
        np.minimum.at(nearest_stop, lone[to_stops.centres], to_stops.footpaths["counted_metres"])
        for each in (known, points):
            np.minimum.at(nearest_point, each["owner"], each["footpath"]["counted_metres"])
        limit = np.where(nearest_stop < NEVER, nearest_stop, nearest_point) + BEYOND_NEAREST
        walked = points["footpath"]["counted_metres"]
        return points[(usual < walked) & (walked <= limit[points["owner"]])]

    def _on_hops(self, walker: Walker, owners: Locations, metres: int, inward: bool) -> np.ndarray:
        hops, placed = self._service.hops, np.flatnonzero(~np.isnan(owners.lat))
        lat, lon, high = owners.lat[placed], owners.lon[placed], metres / METRES_PER_DEGREE
        wide = high / _scale(lat)
        owner, hop = self._hop_tree.query(shapely.box(lon - wide, lat - high, lon + wide, lat + high))
        if not len(hop):
            return np.empty(0, MEETING_POINT)
        owner, scale = placed[owner], _scale(hops["south"][hop])
        paths = np.array([self._path(each) for each in hop.tolist()], object)
        here = shapely.points(owners.lon[owner] * scale, owners.lat[owner])
        share = shapely.line_locate_point(paths, here, normalized=True)
        is_between_stops = np.minimum(share, 1 - share) * (hops["end"] - hops["start"])[hop] > _BESIDE_A_STOP
        kept = np.flatnonzero(is_between_stops & (shapely.distance(paths, here) <= high * 1.01))
        owner, none = owner[kept], np.full(len(kept), NONE)
        x, y = shapely.get_coordinates(shapely.line_interpolate_point(paths[kept], share[kept], normalized=True)).T
        roadsides = Locations(none, y.round(7), (x / scale[kept]).round(7), none)
        points = _points(roadsides, owner, hops["area"][hop[kept]], none)
        points["share"] = share[kept]
        if len(points):
            terrain = walker.terrain
            points["footpath"] = terrain.footpaths(terrain.joined(owners).take(owner), roadsides, metres, inward)
        return points[points["footpath"]["counted_metres"] <= metres]

    def _path(self, hop: int) -> shapely.LineString:
        """A hop's path, with its longitudes scaled so that a degree is as long in both directions."""
        if hop not in self._paths:
            record = self._service.hops[hop]
            path = self._directory.along(int(record["shape"]), record["start"], record["end"])
            self._paths[hop] = shapely.linestrings(path * [_scale(record["south"]), 1])
        return self._paths[hop]

    @cached_property
    def _zone_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.outlines)

    @cached_property
    def _hop_tree(self) -> shapely.STRtree:
        hops = self._service.hops
        return shapely.STRtree(shapely.box(hops["west"], hops["south"], hops["east"], hops["north"]))


def _scale(lat: Any) -> Any:
    """The length of a degree of longitude at this latitude, in degrees of latitude."""
    return np.cos(np.radians(lat))


def _points(locations: Locations, owner: np.ndarray, area: np.ndarray, member: np.ndarray) -> np.ndarray:
    return records(
        MEETING_POINT,
        area=area,
        owner=owner,
        member=member,
        stop=locations.stop,
        lat=locations.lat,
        lon=locations.lon,
        station=locations.station,
        street=NONE if locations.street is None else locations.street,
    )
