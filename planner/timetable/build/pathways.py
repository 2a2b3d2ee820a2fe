"""pathways.txt as walks inside stations, and a count of the platforms that it leaves cut off."""

import numpy as np

from planner.base.arrays import NONE
from planner.feeds.gtfs.kinds import ENTRANCE, PLATFORM
from planner.feeds.gtfs.problems import Problem
from planner.feeds.gtfs.schedule import Schedule
from planner.streets.pathways import Pathways
from planner.streets.stations import StationStops, build_pathways
from planner.timetable.access import NOT_ACCESSIBLE


def station_walks(schedule: Schedule) -> Pathways:
    stops = schedule.stops
    kind, lat = stops["kind"].to_numpy(), stops["lat"].to_numpy()
    on_street = stops["on_street"].to_numpy()
    columns = StationStops(
        lat=lat,
        lon=stops["lon"].to_numpy(),
        is_platform=(kind == PLATFORM) & ~on_street,
        on_street=on_street,
        is_entrance=(kind == ENTRANCE) & ~np.isnan(lat),
        bars_wheelchairs=stops["wheelchair"].to_numpy() == NOT_ACCESSIBLE,
    )
    return build_pathways(schedule.pathways, columns)


def cut_off_platforms(schedule: Schedule, pathways: Pathways, served: np.ndarray) -> list[Problem]:
    """In a station with pathways, every platform should have a way in and a way out, unless it is on the street."""
    rows, station = schedule.pathways, schedule.stops["parent"].to_numpy()
    first_line = rows.groupby(station[rows["from_stop"]])["file_line"].min().drop(NONE, errors="ignore")
    is_open = (np.diff(pathways.exits.first) > 0) & (np.diff(pathways.entrances.first) > 0)
    cut_off = np.flatnonzero(served & np.isin(station, first_line.index) & ~is_open & ~pathways.on_street)
    if not len(cut_off):
        return []
    kind = "platform that pathways do not join to an entrance both ways, walked to from its own position"
    example = f"stop_id {schedule.stops['id'].iloc[cut_off[0]]!r}"
    return [Problem(kind, len(cut_off), "pathways.txt", int(first_line[station[cut_off[0]]]), example)]
