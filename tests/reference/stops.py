"""Where stops are, and what they take from their stations."""

from math import asin, cos, radians, sin, sqrt


def haversine(a, b):
    """Metres between two (lat, lon) pairs, or None if either is unknown."""
    if a is None or b is None:
        return None
    lat1, lon1, lat2, lon2 = map(radians, (*a, *b))
    h = sin((lat2 - lat1) / 2) ** 2 + cos(lat1) * cos(lat2) * sin((lon2 - lon1) / 2) ** 2
    return 2 * 6_371_000 * asin(sqrt(h))


def is_point(location):
    return isinstance(location, tuple)


class Stops:
    """The rows of stops.txt. A *location* is a stop id or a (lat, lon) point."""

    def __init__(self, rows):
        self.rows = {row["stop_id"]: row for row in rows}

    def locations(self, place):
        """The locations that an origin or destination stands for: a point, a stop, or a station's platforms."""
        if place not in self.rows:
            lat, lon = place.split(",")
            return [(float(lat), float(lon))]
        if self.kind(place) != "1":
            return [place]
        children = [stop for stop in self.rows if self.parent(stop) == place]
        return [stop for stop in children if self.kind(stop) == "0"]

    def kind(self, stop):
        return self.rows[stop].get("location_type") or "0"

    def share_station(self, a, b):
        return not is_point(a) and not is_point(b) and self.parent(a) == self.parent(b) != ""

    def parent(self, stop):
        return self.rows[stop].get("parent_station", "")

    def station(self, stop):
        """The id of the stop's station, or None if it has none in stops.txt."""
        return self.parent(stop) if self.parent(stop) in self.rows else None

    def position(self, location):
        if is_point(location):
            return location
        lat, lon = self.rows[location].get("stop_lat"), self.rows[location].get("stop_lon")
        if not lat or not lon or float(lat) == float(lon) == 0:
            return None
        return float(lat), float(lon)

    def distance(self, a, b):
        return haversine(self.position(a), self.position(b))

    def zone_name(self, stop):
        return self.rows[self.station(stop) or stop].get("stop_timezone")

    def bars_wheelchairs(self, stop):
        value = self.rows[stop].get("wheelchair_boarding", "")
        if value in ("", "0") and self.station(stop):
            value = self.rows[self.station(stop)].get("wheelchair_boarding")
        return value == "2"
