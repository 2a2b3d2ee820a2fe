"""Where walks start and end."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.base.geo import EARTH_RADIUS, cartesian


class Location(NamedTuple):
    """A stop, or a point. A position that is not known is NaN."""

    stop: int  # NONE for a point
    lat: float
    lon: float
    station: int = NONE

    @property
    def is_point(self) -> bool:
        return self.stop == NONE

    @property
    def is_placed(self) -> bool:
        return not math.isnan(self.lat)


class Locations:
    """Many of them, in columns."""

    def __init__(
        self, stop: np.ndarray, lat: np.ndarray, lon: np.ndarray, station: np.ndarray, joins: np.ndarray | None = None
    ) -> None:
        """`joins` are where they meet the streets, once that has been looked up."""
        self.stop, self.lat, self.lon, self.station, self.joins = stop, lat, lon, station, joins

    @classmethod
    def of(cls, locations: Sequence[Location]) -> "Locations":
        return cls(*map(np.array, zip(*locations, strict=True)))

    def __len__(self) -> int:
        return len(self.stop)

    def __getitem__(self, index: int) -> Location:
        return Location(self.stop.item(index), self.lat.item(index), self.lon.item(index), self.station.item(index))

    def take(self, indices: np.ndarray) -> "Locations":
        joins = None if self.joins is None else self.joins.take(indices)
        return Locations(self.stop[indices], self.lat[indices], self.lon[indices], self.station[indices], joins)

    @cached_property
    def xyz(self) -> np.ndarray:
        return cartesian(self.lat, self.lon)

    def nearest_to_each(self, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each point, the straight metres to the nearest of these locations, and the index of that one."""
        return self._tree.query(cartesian(lat, lon))

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import cKDTree  # slow to import, and a journey does not need it

        return cKDTree(self.xyz)

    def within(self, here: np.ndarray, metres: float) -> np.ndarray:
        """Marks all that lie this close in a straight line, and perhaps a few just beyond. `here` is an xyz."""
        # The chord is never longer than the arc, and the square metre covers rounding.
        return self.xyz @ here >= EARTH_RADIUS**2 - (metres**2 + 1) / 2
