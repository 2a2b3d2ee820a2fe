"""Which of some maps cover a feed's stops, going by their outlines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from planner.base.geo import cartesian
from planner.base.namesakes import groups
from planner.feeds.map_downloads import Positions

_CELL = 2000  # metres. Stops are snapped to a grid of this size before they are grouped
_GAP = 10_000  # metres. A wider gap separates two groups of stops
_FEW = 0.05  # the share of a feed's stops that may be left uncovered
_MOST_STRAYS = 1 / 3  # of a feed's stops. With more strays, the feed is long-distance and all its stops count
_MUCH_LARGER = 4  # times the area of the outlines chosen so far
_MARGIN = 0.02  # degrees around the convex hull of some stops


class Coverage:
    """A greedy choice of small outlines that cover the stops together. An outline's number is its index in the list."""

    def __init__(self, outlines: Sequence[Any], stops: Positions) -> None:
        stops = stops.only(~_strays(stops))
        shapely.prepare(outlines)
        inside = {number: shapely.intersects_xy(each, stops.lon, stops.lat) for number, each in enumerate(outlines)}
        self._areas = shapely.area(outlines)
        self._inside = {int(n): inside[n] for n in np.argsort(self._areas, kind="stable") if inside[n].any()}
        self._count = len(stops.lat)
        self.chosen = self._without_redundant(self._worth_having())

    @property
    def is_complete(self) -> bool:
        """Whether the chosen outlines leave out no more than a few stops."""
        return int(np.count_nonzero(~self._covered(self.chosen))) <= _FEW * self._count

    def single_covers(self) -> list[int]:
        """The outlines that each cover, alone, every stop that the chosen outlines cover. The smallest comes first."""
        covered = self._covered(self.chosen)
        return [number for number, inside in self._inside.items() if inside[covered].all()]

    def _worth_having(self) -> list[int]:
        """The smallest outline around each stop, except where a few stops would bring in a much larger outline."""
        homes: dict[int, np.ndarray] = {}  # for each outline, the stops that no smaller outline holds
        for number, inside in self._inside.items():
            if (own := inside & ~self._covered(list(homes))).any():
                homes[number] = own
        chosen: list[int] = []
        spare = _FEW * self._count  # how many more stops may be left uncovered
        for number in sorted(homes, key=lambda number: -np.count_nonzero(homes[number])):
            gain = np.count_nonzero(homes[number] & ~self._covered(chosen))
            is_large = bool(chosen) and self._areas[number] > _MUCH_LARGER * self._areas[chosen].sum()
            if is_large and gain <= spare:
                spare -= gain
            elif gain:
                chosen.append(number)
        return chosen

    def _without_redundant(self, chosen: list[int]) -> list[int]:
        """Drop each outline whose stops the others cover, such as a city within a chosen region."""
        for number in chosen[::-1]:
            others = [each for each in chosen if each != number]
            if self._covered(others)[self._inside[number]].all():
                chosen = others
        return chosen

    def _covered(self, numbers: list[int]) -> np.ndarray:
        covered = np.zeros(self._count, bool)
        for number in numbers:
            covered |= self._inside[number]
        return covered


def outline_around(stops: Positions) -> str:
    """The stops' convex hull with a margin, in well-known text (WKT)."""
    return str(shapely.multipoints(np.column_stack([stops.lon, stops.lat])).convex_hull.buffer(_MARGIN).wkt)


def _strays(stops: Positions) -> np.ndarray:
    """A mask of the stops that lie alone or in small groups, far from the rest."""
    cells, cell = np.unique(np.round(cartesian(stops.lat, stops.lon) / _CELL), axis=0, return_inverse=True)
    pairs = KDTree(cells).query_pairs(_GAP / _CELL, output_type="ndarray")
    group = groups(pairs, len(cells))[cell.ravel()]
    strays = np.bincount(group)[group] <= max(2, _FEW * len(group))
    return strays if np.count_nonzero(strays) <= _MOST_STRAYS * len(strays) else np.zeros_like(strays)
