"""Finds where a journey to a large place should end, since the middle of a zoo or an airfield is no way in."""

from functools import cached_property

import numpy as np
import osmium
import pandas as pd
import pyarrow as pa
import shapely

from planner.base.geo import haversine
from planner.kernels.streets.graph import DEGREE
from planner.streets.build import osm
from planner.streets.build.shapes import polygons

_NO_PASSENGERS = r"cargo|carga|freight|fracht|fret\b|rahti|frakt|general aviation|\bvip\b|\bfbo\b|executive"


class Entrances:
    """The main entrances and the airport terminals of a map."""

    def __init__(self, extract: osm.OsmFile) -> None:
        main = [pd.DataFrame({"node": np.empty(0, np.int64), "lat": np.empty(0), "lon": np.empty(0)})]
        for block in extract.node_blocks(osmium.filter.TagFilter(("entrance", "main"))):
            lat, lon = osm.positions_of(block)
            main.append(pd.DataFrame({"node": osm.ids(block), "lat": lat, "lon": lon}))
        self._extract, self._main = extract, pd.concat(main, ignore_index=True)

    def points_of(self, tags: pd.DataFrame, outlines: osm.Ways) -> pd.DataFrame:
        """A row for each feature that has some of the `outlines`, whose `row` is a row of `tags`.

        `lat` and `lon` are its middle. `entrance_lat` and `entrance_lon` are an airport's terminal, else a main
        entrance on its outline, else one within a hospital's grounds, else its middle. `radius` is the metres from
        there to its farthest node.
        """
        nodes = outlines.nodes_by_row()
        middles = osm.middles(nodes)
        is_named = (tags["name"] != "").to_numpy()
        nodes, outlines = nodes[is_named[nodes["row"]]], outlines.only(is_named[outlines.table["row"]])
        airports = _polygons_of(outlines, tags["aeroway"] == "aerodrome")
        hospitals = _polygons_of(outlines, tags["amenity"] == "hospital")
        in_order = [
            _inside(airports, self._terminals) if len(airports) else None,
            self._on_outlines(nodes),
            _most_central_first(_inside(hospitals, self._main), middles),
            middles,
        ]
        entrances = pd.concat(in_order).drop_duplicates("row").set_index("row")[["lat", "lon"]].add_prefix("entrance_")
        nodes = nodes.join(entrances, on="row")
        metres = haversine(nodes["lat"], nodes["lon"], nodes["entrance_lat"], nodes["entrance_lon"])
        radius = middles["row"].map(metres.groupby(nodes["row"]).max()).astype(float).fillna(0)
        return middles.join(entrances, on="row").assign(radius=radius)

    def _on_outlines(self, nodes: pd.DataFrame) -> pd.DataFrame:
        return nodes.loc[nodes["node"].isin(self._main["node"]), ["row", "lat", "lon"]]

    @cached_property
    def _terminals(self) -> pd.DataFrame:
        """The main entrance or else the middle of each passenger terminal, the largest first."""
        extract, wanted = self._extract, osmium.filter.TagFilter(("aeroway", "terminal"))
        found = [pd.DataFrame({"lat": [], "lon": [], "area": []})]
        outlined = [(block, extract.ways(block).with_rows()) for block in extract.way_blocks(wanted)]
        outlined += [(block, extract.member_ways(osm.members_of(block))) for block in extract.relation_blocks(wanted)]
        for block, outlines in outlined:
            areas = _polygons_of(outlines, _are_for_passengers(block))
            nodes = outlines.nodes_by_row()
            points = pd.concat([self._on_outlines(nodes), osm.middles(nodes)]).drop_duplicates("row").set_index("row")
            found.append(points.loc[areas.index].assign(area=shapely.area(areas.to_numpy())))
        for block in extract.node_blocks(wanted):
            lat, lon = osm.positions_of(block)
            found.append(pd.DataFrame({"lat": lat, "lon": lon, "area": 0.0})[_are_for_passengers(block)])
        return pd.concat(found).sort_values("area", ascending=False, kind="stable")


def _are_for_passengers(terminals: pa.RecordBatch) -> pd.Series:
    return ~osm.Tags(terminals)["name"].str.contains(_NO_PASSENGERS, case=False)


def _polygons_of(outlines: osm.Ways, is_chosen: pd.Series) -> pd.Series:
    """The polygons of the chosen rows, by row. An outline that the file cuts has none."""
    is_whole = outlines.count_per_way(outlines.nodes["missing"]) == 0
    return polygons(outlines.only(is_chosen.to_numpy()[outlines.table["row"]] & is_whole))


def _inside(areas: pd.Series, points: pd.DataFrame) -> pd.DataFrame:
    """The points that lie in the areas, in their own order, each with its area's `row`."""
    shapes = shapely.points(points[["lon", "lat"]].to_numpy(float) * DEGREE)
    point, area = shapely.STRtree(areas.to_numpy()).query(shapes, "intersects")
    return points.iloc[point][["lat", "lon"]].assign(row=areas.index[area])


def _most_central_first(points: pd.DataFrame, middles: pd.DataFrame) -> pd.DataFrame:
    middle = middles.set_index("row").loc[points["row"]].to_numpy().T
    return points.iloc[np.argsort(haversine(points["lat"].to_numpy(), points["lon"].to_numpy(), *middle))]
