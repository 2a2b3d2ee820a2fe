"""Where one can get to from a place."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from planner.analysis.sweeper import Sweeper, berth_walks, walks_of
from planner.base.clock import local
from planner.base.effort import Effort
from planner.base.terminal import day_text, duration_text, plural, printable, table
from planner.journeys.results import Stop
from planner.kernels.network import NEVER
from planner.options import Options
from planner.places.gazetteer import End
from planner.timetable.directory import Directory
from planner.timetable.tables import Timetable
from planner.walking.walker import walks_around

if TYPE_CHECKING:
    import pandas as pd

_PRINTED = 30


class Reached(NamedTuple):
    stop: Stop
    travel_time: int  # seconds from the asked time
    transfers: int
    by_vehicle: bool


@dataclass(slots=True)
class Reach:
    origin: Stop
    time: datetime
    options: Options
    stops: list[Reached]  # the nearest in time first
    walks_from: np.ndarray  # rows of latitude, longitude and seconds: where a last walk may start
    notes: list[str]
    effort: Effort  # drawing the isochrones is part of the same question

    def rows(self) -> list[dict[str, Any]]:
        """With arrive-by, each has the latest `departure` in place of the `arrival`."""
        name, sign = ("arrival", 1) if self.options.arrive_by is None else ("departure", -1)
        instant = int(self.time.timestamp())
        return [
            {
                **{"stop_id": stop.stop_id, "name": stop.name, "lat": stop.lat, "lon": stop.lon},
                **{
                    name: local(instant + sign * seconds, stop.timezone).isoformat(),
                    "travel_time": seconds,
                    "transfers": transfers,
                },
            }
            for stop, seconds, transfers, _ in self.stops
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"from": self.origin.to_dict(), "time": self.time.isoformat(), "stops": self.rows(), "notes": self.notes}

    def to_frame(self) -> "pd.DataFrame":
        """Its times are in the origin's zone."""
        import pandas as pd

        name = "arrival" if self.options.arrive_by is None else "departure"
        frame = pd.DataFrame(self.rows(), columns=["stop_id", "name", "lat", "lon", name, "travel_time", "transfers"])
        return frame.assign(**{name: pd.to_datetime(frame[name], utc=True).dt.tz_convert(self.origin.timezone)})

    def to_geojson(self, bands: int = 1) -> dict[str, Any]:
        """Isochrones, for this many equal steps of the time, the largest first."""
        from planner.analysis.isochrones import isochrones

        return isochrones(
            self.walks_from,
            [self.options.within * 60 * band / bands for band in range(bands, 0, -1)],
            self.options,
            self.effort,
        )

    def __str__(self) -> str:
        way = (
            f"from {self.origin.name}, leaving"
            if self.options.arrive_by is None
            else f"of {self.origin.name}, arriving by"
        )
        title = f"{plural(len(self.stops), 'stop')} within {duration_text(self.options.within * 3600)} {way}"
        named = list({each.stop.name: each for each in reversed(self.stops)}.values())
        farthest = sorted(named, key=lambda each: each.travel_time)[-_PRINTED:]
        rows = [[each.stop.name, duration_text(each.travel_time), each.transfers] for each in farthest]
        more = [f"These are the {_PRINTED} farthest. --csv or --json gives them all."] * (len(named) > _PRINTED)
        blocks = [
            f"{title} {self.time:%H:%M} on {day_text(self.time)}",
            table(["stop", "time", "transfers"], rows),
            *more,
        ]
        return printable("\n\n".join([*blocks, *self.notes]))


def find_reach(
    timetable: Timetable,
    directory: Directory,
    origin: End,
    instant: int,
    options: Options,
    notes: list[str],
    effort: Effort,
) -> Reach:
    network, spots, stops = timetable.forward, directory.spots, timetable.stops
    first = np.append(network.berths["first_change"][spots.berth], network.berths["end_change"][-1])
    sweeper = Sweeper(timetable, [instant], options, counted=True, effort=effort)
    work = sweeper.rounds()
    (seconds,), transfers = sweeper.travel(
        work, walks_of(directory, origin, options), [0], berth_walks(network.changes, first, options)
    )
    spot = spots.berth.searchsorted(stops.berth)
    seconds, transfers, by_vehicle = seconds[spot], transfers[spot], np.ones(len(spot), bool)
    for stop, walk in (each for start in origin.spots for each in walks_around(directory, start, options)):
        if walk.seconds(options) <= seconds[stop]:
            seconds[stop], transfers[stop], by_vehicle[stop] = walk.seconds(options), 0, False
    found = np.flatnonzero((seconds <= sweeper.within) & ((stops.kind == 0) | (directory.line_counts > 0)))
    found = found[np.argsort(seconds[found], kind="stable")]
    columns = (column[found].tolist() for column in (seconds, transfers, by_vehicle))
    reached = list(map(Reached, map(directory.stop, found.tolist()), *columns))

    alighted = np.minimum.reduceat(work.alighted.time, spots.berth)
    starts = np.array([(start.lat, start.lon, 0) for start in origin.spots], float)
    walks_from = np.concatenate(
        [starts, np.c_[stops.lat[spots.stop], stops.lon[spots.stop], alighted][alighted < NEVER]]
    )
    time, calendar = local(instant, origin.place.timezone), timetable.calendar
    outside = [f"The timetable covers {calendar.dates()}, and not {day_text(time)}."] * (not calendar.covers(time))
    outside += [f"No stop is within a walk of {origin.place.name}."] * (not reached)
    return Reach(origin.place, time, options, reached, walks_from, outside + notes + timetable.live.notes, effort)
