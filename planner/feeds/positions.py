"""Where a feed's stops are, which is all that the choice of a map goes by."""

from typing import NamedTuple

import numpy as np
import xxhash


class Positions(NamedTuple):
    lat: np.ndarray
    lon: np.ndarray

    def only(self, kept: np.ndarray) -> "Positions":
        return Positions(self.lat[kept], self.lon[kept])

    def digest(self) -> str:
        return xxhash.xxh3_128_hexdigest(self.lat.tobytes() + self.lon.tobytes())
