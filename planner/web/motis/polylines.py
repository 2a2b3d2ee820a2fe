"""Lines as MOTIS writes them."""

from itertools import pairwise

from planner.web.motis.results import Polyline


def polyline(coordinates: list[list[float]]) -> Polyline:
    """Google's encoding, to six decimals."""
    scaled = [(0, 0), *((round(lat * 1e6), round(lon * 1e6)) for lon, lat in coordinates)]
    text = "".join(
        _encoded(lat - last_lat) + _encoded(lon - last_lon) for (last_lat, last_lon), (lat, lon) in pairwise(scaled)
    )
    return Polyline(text, precision=6, length=len(coordinates))


def _encoded(step: int) -> str:
    """Five bits to a character, the lowest first. All but the last have a sixth bit set."""
    bits, text = ~(step << 1) if step < 0 else step << 1, ""
    while bits >= 32:
        text += chr(63 + 32 + bits % 32)
        bits >>= 5
    return text + chr(63 + bits)
