"""Lets a walk cross a square by the shortest line inside it, by the method known as a visibility graph.

The shortest line bends only at the square's *reflex* corners, which are those that jut into it. So it is made of
straight lines between those corners and the *entrances*, where other ways meet the square. At a reflex corner it
wraps round the outline, so only the lines that are *tangent* there are added to the network. A wall or a fountain in
the square has such corners too.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

from planner.base.arrays import NONE, Lists, group_offsets, offsets, ranges, records
from planner.kernels.streets.graph import DEGREE, OUTLINE, POSITION, SQUARE, WALL, Squares
from planner.streets.build.network import Network
from planner.streets.build.shapes import as_lines, as_xy, metres_between, outlines
from planner.streets.facts import Kind, is_off_ground, is_walkable

_MOST_CORNERS = 1000  # the work grows with their square. With more, a walk keeps to the outline
_CLEARANCE = 50  # the units of position, about half a metre, by which a walk keeps clear of a wall's end
_CUT_SPACING = 20  # metres between the new nodes on a side that two squares share
_MOST_CUTS = 15  # on one side
_NARROW = 0.6  # the area over the squared radius of the enclosing circle, for a rectangle six times as long as wide


class _Corners(NamedTuple):
    """Where a line across a square may end."""

    node: np.ndarray
    xy: np.ndarray
    # Vectors along the outline, to the corners before and after. An entrance has zeros, so every line is tangent there.
    back: np.ndarray
    on: np.ndarray

    def take(self, chosen: np.ndarray) -> "_Corners":
        return _Corners(*(column[chosen] for column in self))


def square_sides(network: Network, polygons: np.ndarray, barriers: np.ndarray) -> Lists:
    """Each square's BARRIER records: its outline, and the walls and shores that lie in it.

    `polygons` has each square's shape, or None if the file does not hold all of it.
    """
    outline, owner = outlines(shapely.orient_polygons(polygons), OUTLINE)
    on_ground = np.flatnonzero(~is_off_ground(network.ways.iloc[_first_ways(network)]))
    walls, tree = barriers[barriers["kind"] >= WALL], shapely.STRtree(polygons[on_ground])
    found = [(outline, owner)]
    for batch in np.array_split(walls, len(walls) // 500_000 + 1):  # a country's walls would fill the memory as shapes
        wall, square = tree.query(as_lines(batch), predicate="intersects")
        found.append((batch[wall], on_ground[square]))
    sides, owners = map(np.concatenate, zip(*found, strict=True))
    return Lists.of(owners, sides, len(polygons))


def with_narrow_squares_as_paths(network: Network, polygons: np.ndarray) -> Network:
    """A pedestrian street may be drawn as an area. Directions should lead along it, and not across it."""
    east = np.cos(np.radians(network.nodes["lat"][network.segments["start"]].mean() / DEGREE))
    true_shapes = shapely.transform(polygons, lambda xy: xy * (east, 1))
    is_narrow = shapely.area(true_shapes) < _NARROW * shapely.minimum_bounding_radius(true_shapes) ** 2
    kind = network.ways["kind"]
    is_path = network.ways["square"].isin(np.flatnonzero(is_narrow)) & (kind == Kind.SQUARE)
    return network._replace(ways=network.ways.assign(kind=kind.mask(is_path, Kind.PATH)))


def with_shared_sides_cut(network: Network) -> Network:
    """Add nodes along the sides that two squares share, so that a walk can pass between them not only at a corner."""
    segments, square = network.segments, network.per_segment(network.ways["square"])
    in_squares = np.flatnonzero(square != NONE)
    # A side is a pair of nodes, the lower number first. Each square that has the side has a segment there.
    sides = np.sort(np.c_[segments["start"][in_squares], segments["end"][in_squares]], axis=1)
    sides, side, sharing = np.unique(sides, axis=0, return_inverse=True, return_counts=True)
    start, end = network.nodes[sides[:, 0]], network.nodes[sides[:, 1]]
    cuts = np.where(sharing > 1, np.minimum(metres_between(start, end) // _CUT_SPACING, _MOST_CUTS), 0).astype(int)
    side_of_cut = np.repeat(np.arange(len(sides)), cuts)
    share = ranges(np.ones(len(sides), int), cuts) / (cuts[side_of_cut] + 1)
    start, end = as_xy(start[side_of_cut]), as_xy(end[side_of_cut])
    lon, lat = np.rint(start + share[:, None] * (end - start)).T

    # Every segment on a side is cut at that side's new nodes, in the segment's own direction.
    segment = in_squares.repeat(cuts[side])
    node = len(network.nodes) + ranges(offsets(cuts)[side], cuts[side])
    is_forward = segments["start"][segment] < segments["end"][segment]
    order = np.lexsort((np.where(is_forward, node, -node), segment))
    return network.cut(segment[order], node[order], records(POSITION, lat=lat, lon=lon))


def with_lines_across(network: Network, polygons: np.ndarray, sides: Lists) -> Network:
    """The network with the lines across its squares."""
    segments, square = network.segments, network.per_segment(network.ways["square"])
    walked = network.per_segment(is_walkable(network.ways))
    degree, first_way = network.degrees(walked), _first_ways(network)
    in_squares = np.flatnonzero((square != NONE) & walked)
    outline_of = Lists.of(square[in_squares], segments[in_squares], len(polygons))
    dead_ends = _dead_ends_inside(network, polygons, walked & (square == NONE), degree)
    lines, added, count = [np.empty((0, 3), int)], [network.nodes], len(network.nodes)
    for index in np.flatnonzero(~shapely.is_missing(polygons) & (np.diff(outline_of.first) > 0)).tolist():
        outline, own_sides = outline_of[index], sides[index]
        nodes, own_degree = np.unique([outline["start"], outline["end"]], return_counts=True)
        entrances = np.append(nodes[degree[nodes] > own_degree], dead_ends[index])
        is_outline, walls = own_sides["kind"] == OUTLINE, np.empty(0, object)
        corners = _corners(network, entrances, np.setdiff1d(nodes, entrances), own_sides[is_outline])
        if not is_outline.all():
            walls = shapely.get_parts(shapely.line_merge(shapely.union_all(as_lines(own_sides[~is_outline]))))
            beside = _corners_beside(walls, polygons[index], first_node=count)
            corners = _Corners(*map(np.concatenate, zip(corners, beside, strict=True)))
            added.append(records(POSITION, lat=beside.xy[:, 1], lon=beside.xy[:, 0]))
            count += len(beside.node)
        if 1 < len(corners.node) <= _MOST_CORNERS:
            pairs = _tangent_lines(corners, polygons[index], walls)
            lines.append(np.c_[pairs, np.full(len(pairs), first_way[index])])
    return network._replace(nodes=np.concatenate(added)).with_segments(*np.concatenate(lines).T)


def square_tables(edges: np.ndarray, sides: Lists) -> Squares:
    """The squares as the search reads them."""
    own = edges[edges["square"] != NONE]
    pairs = np.unique(np.c_[np.tile(own["square"], 2), np.append(own["source"], own["target"])], axis=0)
    first = group_offsets(pairs[:, 0], len(sides))
    table = records(
        SQUARE, first_corner=first[:-1], end_corner=first[1:], first_side=sides.first[:-1], end_side=sides.first[1:]
    )
    return Squares(table, pairs[:, 1].astype(np.int32), sides.items)


def _first_ways(network: Network) -> np.ndarray:
    """For each square, one of the ways of its outline. They all have the same facts."""
    square = network.ways["square"].to_numpy()
    ways = np.flatnonzero(square != NONE)
    return ways[np.unique(square[ways], return_index=True)[1]]


def _dead_ends_inside(network: Network, polygons: np.ndarray, counted: np.ndarray, degree: np.ndarray) -> Lists:
    """For each square, the nodes at which a way on its level ends inside it, as steps from an underpass may."""
    segments = network.segments[counted]
    ends = pd.concat(
        pd.DataFrame({"node": segments[field], "way": segments["way"]})[degree[segments[field]] == 1]
        for field in ("start", "end")
    )
    node = ends["node"].to_numpy()
    end, square = shapely.STRtree(polygons).query(shapely.points(as_xy(network.nodes[node])), predicate="within")
    ways, squares = network.ways.iloc[ends["way"].iloc[end]], network.ways.iloc[_first_ways(network)[square]]
    is_level = ways["level"].to_numpy() == squares["level"].to_numpy()
    is_level &= is_off_ground(ways).to_numpy() == is_off_ground(squares).to_numpy()
    return Lists.of(square[is_level], node[end[is_level]], len(polygons))


def _keys(xy: np.ndarray) -> np.ndarray:
    """Each position as one number."""
    return xy[:, 0] + 1j * xy[:, 1]


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The cross products of rows of vectors: positive where b points to the left of a."""
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def _reflex_corners(sides: np.ndarray) -> _Corners:
    """The reflex corners of an outline that has the square on its left: there it turns right. None has a node."""
    start, end = as_xy(sides), np.stack([sides["to_lon"], sides["to_lat"]], axis=1, dtype=float)
    by_end = np.argsort(_keys(end))
    before = start[by_end[_keys(end)[by_end].searchsorted(_keys(start))]]
    corners = _Corners(np.full(len(sides), NONE), xy=start, back=before - start, on=end - start)
    return corners.take(_cross(start - before, end - start) < 0)


def _corners(network: Network, entrances: np.ndarray, others: np.ndarray, outline: np.ndarray) -> _Corners:
    """The entrances, and those of the outline's other nodes that are reflex corners."""
    reflex = _reflex_corners(outline)
    _, node, corner = np.intersect1d(_keys(as_xy(network.nodes[others])), _keys(reflex.xy), return_indices=True)
    nodes, nothing = np.append(entrances, others[node]), np.zeros((len(entrances), 2))
    back, on = (np.concatenate([nothing, vectors[corner]]) for vectors in (reflex.back, reflex.on))
    return _Corners(nodes, as_xy(network.nodes[nodes]), back, on)


def _corners_beside(walls: np.ndarray, polygon: shapely.Geometry, first_node: int) -> _Corners:
    """Corners at which to go round the walls and the water in a square. They need new nodes, from `first_node` on."""
    thick = shapely.buffer(shapely.multilinestrings(walls), _CLEARANCE, cap_style="square", join_style="mitre")
    thick = shapely.orient_polygons(shapely.set_precision(thick, 1), exterior_cw=True)
    corners = _reflex_corners(outlines(np.array([thick]), OUTLINE)[0])
    corners = corners.take(shapely.contains_xy(polygon, corners.xy))
    return corners._replace(node=first_node + np.arange(len(corners.node)))


def _tangent_lines(corners: _Corners, polygon: shapely.Geometry, walls: np.ndarray) -> np.ndarray:
    """Pairs of nodes: the lines between corners that stay in the square, and are tangent at both ends."""
    pairs = np.stack(np.triu_indices(len(corners.node), 1), axis=1)
    for end in range(2):
        along, corner = corners.xy[pairs[:, 1]] - corners.xy[pairs[:, 0]], pairs[:, end]
        pairs = pairs[_cross(along, corners.back[corner]) * _cross(along, corners.on[corner]) >= 0]
    lines = shapely.linestrings(corners.xy[pairs])
    polygon = shapely.buffer(polygon, 1, join_style="mitre")  # a node on a side has been rounded to a whole unit
    shapely.prepare(polygon)
    is_clear = shapely.covers(polygon, lines)
    is_clear[shapely.STRtree(walls).query(lines, predicate="crosses")[0]] = False
    return corners.node[pairs[is_clear]]
