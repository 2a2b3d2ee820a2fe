"""The icon of a site that has none of its own: a route between two stops, on the site's colour."""

import struct
import zlib
from functools import lru_cache

import numpy as np
import shapely

from planner.web.colours import channels, ink_on

SIDES = (192, 512)  # pixels, as home screens ask for them
# In shares of the side. It keeps to the middle, since a phone may crop the icon to a circle.
_ROUTE = [(0.31, 0.67), (0.45, 0.67), (0.5, 0.62), (0.5, 0.38), (0.55, 0.33), (0.69, 0.33)]
_ROUTE_RADIUS, _STOP_RADIUS = 0.034, 0.09


@lru_cache(len(SIDES))
def drawn_icon(colour: str, side: int) -> bytes:
    """A PNG."""
    route = shapely.LineString(_ROUTE)
    mark = route.buffer(_ROUTE_RADIUS) | route.boundary.buffer(_STOP_RADIUS)
    # Four samples to a pixel smooth the edges.
    samples = (np.arange(2 * side) + 0.5) / (2 * side)
    is_inked = shapely.contains_xy(mark, *np.meshgrid(samples, samples))
    cover = is_inked.reshape(side, 2, side, 2).mean(axis=(1, 3))[..., None]
    ground, ink = (np.array(list(channels(each))) for each in (colour, ink_on(colour)))
    return _png(np.round(ground + (ink - ground) * cover).astype(np.uint8))


def _png(pixels: np.ndarray) -> bytes:
    def chunk(kind: bytes, content: bytes) -> bytes:
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    height, width, _ = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)  # 8 bits each of red, green and blue
    rows = b"".join(b"\0" + row.tobytes() for row in pixels)  # each with no filter
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
