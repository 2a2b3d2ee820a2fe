"""Which of some maps cover a feed's stops, going by their outlines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from planner.base.geo import cartesian
from planner.base.namesakes import groups
from planner.feeds.map_downloads import Positions

_CELL, _GAP = 2000, 10_000  # metres. Stops count by the cell, and a wider gap parts two groups of them
_FEW = 0.05  # of a feed's stops
_MOST_STRAYS = 1 / 3  # of a feed's stops. With more, far-flung stops are what the feed is about
_MUCH_LARGER = 4  # times the area
_MARGIN = 0.02  # degrees


class Coverage:
    """Outlines are known by their number in the list."""

    def __init__(self, outlines: Sequence[Any], stops: Positions) -> None:
        stops = stops.only(~_strays(stops))
        shapely.prepare(outlines)
        inside = {number: shapely.intersects_xy(each, stops.lon, stops.lat) for number, each in enumerate(outlines)}
        self._areas = shapely.area(outlines)
        self._inside = {int(n): inside[n] for n in np.argsort(self._areas, kind="stable") if inside[n].any()}
        self._count = len(stops.lat)
        self.parts = self._without_repeats(self._worth_having())  # the smallest that cover the stops together

    @property
    def is_whole(self) -> bool:
        """Whether the parts leave out no more than a few stops."""
        return int(np.count_nonzero(~self._covered(self.parts))) <= _FEW * self._count

    def wholes(self) -> list[int]:
        """Those that each cover all that the parts do, smallest first."""
        covered = self._covered(self.parts)
        return [number for number, inside in self._inside.items() if inside[covered].all()]

    def _worth_having(self) -> list[int]:
        """The smallest round each stop, except where a few stops would bring in a much larger one."""
        homes: dict[int, np.ndarray] = {}
        for number, inside in self._inside.items():
            if (own := inside & ~self._covered(list(homes))).any():
                homes[number] = own
        chosen: list[int] = []
        spare = _FEW * self._count
        for number in sorted(homes, key=lambda number: -np.count_nonzero(homes[number])):
            gain = np.count_nonzero(homes[number] & ~self._covered(chosen))
            is_large = bool(chosen) and self._areas[number] > _MUCH_LARGER * self._areas[chosen].sum()
            if is_large and gain <= spare:
                spare -= gain
            elif gain:
                chosen.append(number)
        return chosen

    def _without_repeats(self, chosen: list[int]) -> list[int]:
        """Outlines overlap, and a city's may lie within its region's."""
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
    """As well-known text."""
    return str(shapely.multipoints(np.column_stack([stops.lon, stops.lat])).convex_hull.buffer(_MARGIN).wkt)


def _strays(stops: Positions) -> np.ndarray:
    """Marks the stops that lie alone or in small groups, far from the rest."""
    cells, cell = np.unique(np.round(cartesian(stops.lat, stops.lon) / _CELL), axis=0, return_inverse=True)
    pairs = KDTree(cells).query_pairs(_GAP / _CELL, output_type="ndarray")
    group = groups(pairs, len(cells))[cell.ravel()]
    strays = np.bincount(group)[group] <= max(2, _FEW * len(group))
    return strays if np.count_nonzero(strays) <= _MOST_STRAYS * len(strays) else np.zeros_like(strays)
