"""Reach: the stops and the area that can be reached from one place within some minutes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from planner.analysis.street_rides import LastRides, ReachByRides, with_last_rides
from planner.analysis.sweeper import Sweeper, nearest_rank, window_delays
from planner.base.arrays import NEVER, NONE
from planner.base.clock import local
from planner.base.declared import Declared, about, wording_of
from planner.base.effort import Effort
from planner.base.geo import STREETS_CREDIT, FeatureCollection, feature, feature_collection
from planner.base.messages import duration_text, message, said, say
from planner.base.terminal import printable, table
from planner.feeds.gbfs.system import System
from planner.feeds.gtfs.codes import PLATFORM
from planner.options import BANDS, Options
from planner.places.gazetteer import End, Gazetteer
from planner.results.build_street_rides import shared_cautions
from planner.results.on_vehicle import (
    Cautions,
    Clock,
    Language,
    Notes,
    Units,
    clock_or_unset,
    language_or_unset,
    units_or_unset,
)
from planner.streets.walker import LastWalks, Walker, reachable
from planner.streets.walks import Locations
from planner.timetable.entities import Stop
from planner.timetable.tables import Direction, Timetable, asked_direction

if TYPE_CHECKING:
    import folium
    import geopandas as gpd
    import pandas as pd

    from planner.analysis.on_demand import ZoneCells


_PRINTED_STOPS = 30


class ReachedStop(Declared, kw_only=True):
    """A stop that is within the time."""

    stop_id: Annotated[str | None, about("The feed's id, which can be given as a place.")]
    name: Annotated[str, about("The name that riders see.")]
    lat: Annotated[float | None, about("Latitude in degrees. Null where it is not known.")]
    lon: Annotated[float | None, about("Longitude in degrees. Null where it is not known.")]
    arrival: Annotated[datetime, about("The earliest arrival there, unless arrive_by was asked.")] | UnsetType = UNSET
    departure: Annotated[datetime, about("The latest departure from there, if arrive_by was asked.")] | UnsetType = (
        UNSET
    )
    travel_time: Annotated[int, about("Seconds from the asked time.")]
    transfers: Annotated[int, about("How many changes of vehicle the way there has.")]


class ReachedStops(Declared, kw_only=True):
    """The stops within some minutes of a place."""

    origin: Annotated[Stop, about("The place, as it was understood.")] = msgspec.field(name="from")
    time: Annotated[datetime, about("The time that was asked.")]
    arrive_by: Annotated[bool, about("That time is one of arrival, so these stops are those to come from.")]
    minutes: Annotated[float, about("The longest travel time that was allowed, in minutes.")]
    window: Annotated[int | None, about("Minutes of setting out, over which each travel time is the median.")]
    stops: Annotated[list[ReachedStop], about("The nearest in time first.")]
    cautions: Cautions
    notes: Notes
    lang: Language = UNSET
    units: Units = UNSET
    clock: Clock = UNSET

    def as_text(self) -> str:
        code = "reach_arriving" if self.arrive_by else "reach_leaving"
        title = said(code, stops=len(self.stops), seconds=self.minutes * 60, place=self.origin.name, time=self.time)
        nearest_of_each_name = {stop.name: stop for stop in reversed(self.stops)}.values()
        farthest = sorted(nearest_of_each_name, key=lambda stop: stop.travel_time)[-_PRINTED_STOPS:]
        rows = [[stop.name, duration_text(stop.travel_time), stop.transfers] for stop in farthest]
        blocks = [title, table([said(f"column_{name}") for name in ("stop", "travel_time", "transfers")], rows)]
        if len(nearest_of_each_name) > _PRINTED_STOPS:
            blocks.append(said("only_the_farthest", count=_PRINTED_STOPS))
        return printable("\n\n".join([*blocks, *self.notes]))


class Reached(NamedTuple):
    stop: Stop
    travel_time: int  # seconds from the asked time
    transfers: int
    by_vehicle: bool
    number: int  # the stop's index in the timetable


@dataclass(slots=True)
class Reach:
    """The result of `Planner.reach`, which can be given as a list, a table, isochrones or a map."""

    origin: Stop
    time: datetime
    direction: Direction
    minutes: float
    window: int | None  # minutes, over which the travel times are medians
    stops: list[Reached]  # the nearest in time first
    walker: Walker
    last_walks: LastWalks
    last_rides: list[LastRides]
    zone_cells: "ZoneCells | None"
    cautions: list[str]
    notes: list[str]
    effort: Effort  # drawing the isochrones counts against the same time limit as the search
    gazetteer: Gazetteer
    lang: Language = field(default_factory=language_or_unset)
    units: Units = field(default_factory=units_or_unset)
    clock: Clock = field(default_factory=clock_or_unset)

    def listed(self) -> ReachedStops:
        instant, rows = int(self.time.timestamp()), []
        for each in self.stops:
            stop = each.stop
            row = ReachedStop(
                stop_id=stop.stop_id,
                name=stop.name,
                lat=stop.lat,
                lon=stop.lon,
                travel_time=each.travel_time,
                transfers=each.transfers,
            )
            setattr(row, self._time_name, local(self.direction.instant(each.travel_time, instant), stop.timezone))
            rows.append(row)
        return ReachedStops(
            origin=self.origin,
            time=self.time,
            arrive_by=not self.direction.is_forward,
            minutes=self.minutes,
            window=self.window,
            stops=rows,
            cautions=self.cautions,
            notes=self.notes,
            lang=self.lang,
            units=self.units,
            clock=self.clock,
        )

    def to_dict(self) -> dict[str, Any]:
        return self.listed().to_dict()

    def to_frame(self) -> "pd.DataFrame":
        """The stops as a DataFrame, with times in the origin's time zone."""
        import pandas as pd

        name = self._time_name
        columns = ["stop_id", "name", "lat", "lon", name, "travel_time", "transfers"]
        frame = pd.DataFrame(self.to_dict()["stops"], columns=columns)
        frame[name] = pd.to_datetime(frame[name], utc=True).dt.tz_convert(self.origin.timezone)
        return frame

    def to_geojson(self, bands: int = 1) -> FeatureCollection:
        """Isochrones for `bands` equal steps of the time, the largest first."""
        from planner.analysis.isochrones import as_geojson, isochrone

        bands, features = _checked_bands(bands), []
        for band in range(bands, 0, -1):
            minutes = self.minutes * band / bands
            self.effort.check()
            walked = reachable(self.walker, self.last_walks, minutes * 60)
            if self.zone_cells:
                walked = self.zone_cells.added_to(walked, minutes * 60)
            area = isochrone(with_last_rides(walked, self.last_rides, minutes * 60), self.effort)
            properties = {"minutes": round(minutes, 3), "places": self._places(area, minutes)}
            features.append(feature(as_geojson(area), properties))
        collection = feature_collection(features)
        collection["time"] = self.time.isoformat()
        if self.walker.terrain.has_map:
            collection["attribution"] = STREETS_CREDIT
        return collection

    def to_geodataframe(self, bands: int | None = None) -> "gpd.GeoDataFrame":
        """The stops as points; or with `bands`, the isochrones."""
        from planner.results.maps.frames import at_points, of_features

        return at_points(self.to_frame()) if bands is None else of_features(self.to_geojson(bands))

    def to_map(self, bands: int = 3, **settings: Any) -> "folium.Map":
        """A map of the isochrones and the stops. `settings` are passed to `folium.Map`."""
        from planner.analysis.maps import background_in, reach_map

        areas, stops = self.to_geodataframe(_checked_bands(bands)), self.to_geodataframe()
        with wording_of(self):
            code = "reach_map_leaving" if self.direction.is_forward else "reach_map_arriving"
            title = said(code, place=self.origin.name, time=self.time)
        return reach_map(
            self.origin, areas, stops, title, self.notes, partial(background_in, self.gazetteer), **settings
        )

    def _repr_html_(self) -> str:
        from planner.results.maps.drawing import with_text

        return with_text(self.to_map(), str(self))

    def _places(self, area: Any, minutes: float) -> int:
        """Count the places that are reached in time, or lie in the isochrone, which allows longer walks."""
        from planner.analysis.isochrones import positions_within

        stops = self.gazetteer.timetable.stops
        in_time = np.array([each.number for each in self.stops if each.travel_time <= minutes * 60], int)
        return self.gazetteer.count_places(np.union1d(in_time, positions_within(area, stops.lat, stops.lon)))

    def __str__(self) -> str:
        return str(self.listed())

    @property
    def _time_name(self) -> str:
        return "arrival" if self.direction.is_forward else "departure"


def _checked_bands(bands: Any) -> int:
    return BANDS["bands"].parse("bands", bands)


def find_reach(
    timetable: Timetable,
    gazetteer: Gazetteer,
    origin: End,
    instant: int,
    options: Options,
    systems: Sequence[System],
    window: int | None,
    effort: Effort,
    notes: list[str],
) -> Reach:
    stop_groups, stops = timetable.stop_groups, timetable.stops
    delays = window_delays(window)
    direction = asked_direction(options)
    instants = [instant, direction.instant(delays.item(-1), instant)]
    sweeper = Sweeper(timetable, gazetteer, instants, options, systems, effort, counted=True)
    inward, at_origin = not direction.is_forward, Locations.of(origin.locations)
    last_fleets = sweeper.street_rides.fleets(options.street_mode(is_first=inward))
    # Only some stop groups get a row in the arrays below, unless a last ride could take the rider to any stop.
    groups, on_demand = np.arange(len(stop_groups.stop)), None
    if sweeper.has_on_demand_rides:
        from planner.analysis.on_demand import ReachOnDemand  # it needs shapely, which is slow to import

        booked_at = options.booking_instant(instant, origin.place.timezone)
        on_demand = ReachOnDemand(sweeper, origin, delays, sweeper.last_walks_to_stop_groups(groups), booked_at)
        travel = on_demand.by_timetable
    elif last_fleets:
        last_moves = sweeper.last_walks_to_stop_groups(groups)
        travel = sweeper.travel(sweeper.first_walks([origin]), np.zeros(1, int), delays, last_moves)
    else:
        groups, travel = sweeper.travel_to_stop_groups(sweeper.first_walks([origin]), delays)
    # These are [stop group, delay]: to get there by transit, and to get off there.
    (arrived, alighted), (transfers, alighted_transfers) = (np.split(each[:, 0], 2) for each in travel)
    median_alighted = np.sort(alighted, axis=1)[:, nearest_rank(50, len(delays))]

    rides = ReachByRides(gazetteer.locations, sweeper.within, inward, effort)
    direct = sweeper.walker.seconds_alone(at_origin, gazetteer.locations, sweeper.within, inward).min(axis=0)
    for fleet in sweeper.street_rides.fleets_all_the_way(options):
        direct = np.minimum(direct, rides.from_origin(fleet, origin))
    for fleet in last_fleets:
        served_group = stops.stop_group[sweeper.served.stop]
        earliest, median = alighted.min(axis=1)[served_group], median_alighted[served_group]
        for stop, seconds in rides.from_stops(fleet, sweeper.served, earliest, median):
            by_ride = alighted[served_group[stop]] + seconds[stop_groups.stop, None]
            own_transfers = alighted_transfers[served_group[stop]]
            is_better = (by_ride < arrived) | ((by_ride == arrived) & (own_transfers < transfers))
            is_better &= by_ride <= sweeper.within
            arrived, transfers = np.where(is_better, by_ride, arrived), np.where(is_better, own_transfers, transfers)

    # The candidates are the stops that have a row, or that the rider gets to without transit.
    row_of_group = np.full(len(stop_groups.stop), NONE)
    row_of_group[groups] = np.arange(len(groups))
    row = row_of_group[stops.stop_group]
    candidates = np.flatnonzero((row != NONE) | (direct < NEVER))
    row, direct = row[candidates], direct[candidates]
    # The row NONE is the last, so a row that is never reached is added there.
    arrived, transfers = (np.pad(each, ((0, 1), (0, 0)), constant_values=NEVER)[row] for each in (arrived, transfers))
    if on_demand:
        arrived, transfers = on_demand.at_stops(arrived, transfers)
    median = np.arange(len(row)), np.argsort(arrived, axis=1, kind="stable")[:, nearest_rank(50, len(delays))]
    by_vehicle, seconds = arrived[median] < direct, np.minimum(arrived[median], direct)
    transfers = np.where(by_vehicle, transfers[median], 0)
    is_listed = (stops.kind[candidates] == PLATFORM) | (gazetteer.line_counts[candidates] > 0)
    found = np.flatnonzero((seconds <= sweeper.within) & is_listed)
    found = found[np.argsort(seconds[found], kind="stable")]
    numbers = candidates[found].tolist()
    columns = (column[found].tolist() for column in (seconds, transfers, by_vehicle))
    reached = list(map(Reached, map(gazetteer.stop, numbers), *columns, numbers))

    # An isochrone grows by walking on from the origin, and from wherever the rider can get off or leave a rental.
    gets_off = median_alighted < NEVER
    got_off = stop_groups.stop[groups[gets_off]].tolist()
    starts = [*origin.locations, *map(gazetteer.location, got_off), *rides.points]
    start_times = np.concatenate([np.zeros(len(origin.locations), int), median_alighted[gets_off], *rides.to_points])
    if on_demand:
        set_down, seconds_there = on_demand.drop_offs()
        starts, start_times = [*starts, *map(gazetteer.location, set_down)], np.append(start_times, seconds_there)
    last_walks = LastWalks(Locations.of(starts), start_times, np.arange(len(starts)) < len(origin.locations), inward)

    time = local(instant, origin.place.timezone)
    cautions = [say(each) for each in timetable.calendar.remarks_on(time)]
    cautions += map(say, shared_cautions(systems, instant, origin.place.timezone))
    remarks = list(cautions)
    if not timetable.calendar.covers(time):
        remarks.append(say(timetable.calendar.not_covering(time)))
    if not reached and not (on_demand and on_demand.reaches_a_zone):
        remarks.append(say(message("no_stop_within_a_walk", place=origin.place.name)))
    return Reach(
        origin=origin.place,
        time=time,
        direction=direction,
        minutes=round(options.within * 60, 6),
        window=window,
        stops=reached,
        walker=sweeper.walker,
        last_walks=last_walks,
        last_rides=rides.last_rides,
        zone_cells=on_demand.cells if on_demand else None,
        cautions=cautions,
        notes=remarks + notes,
        effort=effort,
        gazetteer=gazetteer,
    )
