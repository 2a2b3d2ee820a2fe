"""A site's palette and default icon, both derived from its one brand colour."""

import struct
import zlib
from functools import lru_cache

import numpy as np
import shapely

BLACK, WHITE = "#000000", "#ffffff"
# The backgrounds of page.css on which text has the least contrast, in the light and the dark scheme.
_LIGHT_GROUND, _DARK_GROUND = "#e4ebf2", "#2a3542"
_READABLE = 4.6  # the contrast that WCAG asks of text, and a little more

ICON_SIDES = (192, 512)  # pixels, as home screens ask for them
# The icon's drawing, in fractions of its side. It keeps to the middle, since a phone may crop the icon to a circle.
_ROUTE = [(0.31, 0.67), (0.45, 0.67), (0.5, 0.62), (0.5, 0.38), (0.55, 0.33), (0.69, 0.33)]
_ROUTE_RADIUS, _STOP_RADIUS = 0.034, 0.09


def channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def contrast(one: str, other: str) -> float:
    """The WCAG contrast ratio of two colours, from 1 to 21."""
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def ink_on(colour: str) -> str:
    """White or black, whichever is easier to read on the colour."""
    return max((WHITE, BLACK), key=lambda ink: contrast(ink, colour))


def readable_on(ground: str, colour: str) -> str:
    """The colour, darkened or lightened just enough to be readable as text on the background `ground`."""
    shades = (_mixed(colour, ink_on(ground), percent / 100) for percent in range(101))
    return next(shade for shade in shades if contrast(shade, ground) >= _READABLE)


def style_sheet(colour: str) -> str:
    light, dark = readable_on(_LIGHT_GROUND, colour), readable_on(_DARK_GROUND, colour)
    return (
        f":root {{ --brand: {colour}; --on-brand: {ink_on(colour)}; --accent: {light}; }}\n"
        f"@media (prefers-color-scheme: dark) {{ :root {{ --accent: {dark}; }} }}\n"
    )


def _luminance(colour: str) -> float:
    shares = [value / 255 for value in channels(colour)]
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _mixed(colour: str, other: str, share: float) -> str:
    pairs = zip(channels(colour), channels(other), strict=True)
    return "#" + bytes(round(own + (added - own) * share) for own, added in pairs).hex()


@lru_cache(len(ICON_SIDES))
def drawn_icon(colour: str, side: int) -> bytes:
    """The PNG icon of a site that has none of its own: a route between two stops, on the site's colour."""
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
