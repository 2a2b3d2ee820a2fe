"""The legs of journeys."""

from collections.abc import Sequence
from typing import Any

import folium
import geopandas as gpd
import pandas as pd
import shapely

from planner.results.leg import Leg
from planner.results.maps.background import FindBackground
from planner.results.maps.drawing import Key, Layer, dots, draw
from planner.results.maps.frames import at_points, with_geometry
from planner.timetable.entities import Stop

_COLUMNS = ["journey", "mode", "line", "direction", "from", "to", "departure", "arrival", "duration", "distance"]
_IDS = ["from_stop_id", "to_stop_id", "trip_id"]
_ON_FOOT = "#555555"
# For lines that have no colour of their own.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#999933")


def legs_frame(journeys: Sequence[Sequence[Leg]], timezone: str) -> gpd.GeoDataFrame:
    legs = _numbered(journeys)
    rows = [
        [
            *(number, leg.mode, leg.line, leg.direction, leg.origin.name, leg.destination.name),
            *(leg.departure, leg.arrival, leg.duration, leg.distance),
            *(leg.origin.stop_id, leg.destination.stop_id, leg.trip_id),
        ]
        for number, leg in legs
    ]
    frame = pd.DataFrame(rows, columns=[*_COLUMNS, *_IDS])
    for name in ("departure", "arrival"):
        frame[name] = pd.to_datetime(frame[name], utc=True).dt.tz_convert(timezone)
    return with_geometry(frame, [_path(leg) for _, leg in legs])


def journeys_map(
    origin: Stop,
    destination: Stop,
    journeys: Sequence[Sequence[Leg]],
    notes: list[str],
    find_background: FindBackground | None,
    **settings: Any,
) -> folium.Map:
    """The first journey is drawn boldly, over the others."""
    legs, colours, styles = _numbered(journeys), dict[str, str](), []
    for number, leg in legs:
        label = f"{leg.mode} {leg.line or ''}".strip()
        own = _ON_FOOT if leg.run is None else leg.colour or _COLOURS[len(colours) % len(_COLOURS)]
        weight = {"weight": 6, "opacity": 1} if number == 0 else {"weight": 3, "opacity": 0.6}
        dashes = {"dashArray": "1 8", "weight": 4} if leg.run is None else {}
        styles.append({"color": colours.setdefault(label, own)} | weight | dashes)
    lines = legs_frame(journeys, origin.timezone).drop(columns=_IDS)
    lines = lines.assign(**{name: lines[name].dt.strftime("%H:%M") for name in ("departure", "arrival")})
    stops = [origin, destination, *(end for _, leg in legs for end in (leg.origin, leg.destination))]
    ends = pd.DataFrame([(each.name, each.lat, each.lon) for each in stops], columns=["name", "lat", "lon"])
    points = at_points(ends.drop_duplicates())
    layers = [Layer(lines[::-1], styles[::-1]), dots(points, ["white"] * len(points), radius=5)]
    keys = [Key(colour, label) for label, colour in colours.items()]
    return draw(layers, f"{origin.name} → {destination.name}", keys, notes, find_background, **settings)


def _numbered(journeys: Sequence[Sequence[Leg]]) -> list[tuple[int, Leg]]:
    """Every leg, with the number of its journey."""
    return [(number, leg) for number, legs in enumerate(journeys) for leg in legs]


def _path(leg: Leg) -> shapely.LineString | None:
    ends = [[end.lon, end.lat] for end in (leg.origin, leg.destination) if end.lat is not None]
    corners = leg.geometry if isinstance(leg.geometry, list) else ends
    return shapely.LineString(corners) if len(corners) > 1 else None
