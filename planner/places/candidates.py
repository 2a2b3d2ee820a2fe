"""Makes CANDIDATE records, which give stops, the host's places and all that the map has one form for `ranking.py`."""

from collections.abc import Collection, Iterable

import numpy as np

from planner.base.arrays import NONE, concatenated, records
from planner.base.geo import METRES_PER_DEGREE, haversine
from planner.kernels.streets.graph import DEGREE
from planner.places.addresses import addresses_around
from planner.places.ranking import (
    ADDRESSES,
    CANDIDATE,
    CORNERS,
    MAP,
    OWN,
    POSTCODES,
    SOURCES,
    STOPS,
    TERMINI,
)
from planner.streets.tables import LANDMARK, MAP_KINDS, STREET
from planner.timetable.entities import PlaceKind
from planner.timetable.tables import Timetable

KIND_OF_SOURCE: dict[int, PlaceKind] = {
    STOPS: "stop",
    TERMINI: "stop",
    ADDRESSES: "address",
    CORNERS: "street",
    POSTCODES: "area",
}
_OWN_IMPORTANCE = 3.0  # see `ranking.py` for the unit. Addresses, corners and postcodes have 0
NO_CANDIDATES = np.empty(0, CANDIDATE)


class Candidates:
    def __init__(self, timetable: Timetable) -> None:
        self._timetable, self._map = timetable, timetable.streets.places
        self._map_tables = {
            MAP: self._map.table,
            ADDRESSES: self._map.addresses.table,
            CORNERS: self._map.corners.table,
            POSTCODES: self._map.postcodes.table,
        }

    def around(self, lat: float, lon: float, metres: float) -> np.ndarray:
        """The host's places and all that the map has, within `metres` in a straight line."""
        own = self._timetable.own_places
        parts = [
            self.of(OWN, np.flatnonzero(np.diff(own.stop_id.first) == 1)),  # those with no stop_id
            self.of(ADDRESSES, addresses_around(self._map, lat, lon, metres)),
        ]
        south, north = (round((lat + side * metres / METRES_PER_DEGREE) * DEGREE) for side in (-1, 1))
        for source in (MAP, CORNERS, POSTCODES):
            latitudes = self._map_tables[source]["lat"]
            parts.append(self.of(source, np.flatnonzero((latitudes >= south) & (latitudes <= north))))
        found = joined(parts)
        return found[haversine(lat, lon, found["lat"], found["lon"]) <= metres]

    def landmarks_over(self, lat: float, lon: float) -> np.ndarray:
        """The map's landmarks whose radius reaches the position."""
        table = self._map.table
        in_band = np.abs(table["lat"] / DEGREE - lat) * METRES_PER_DEGREE <= table["radius"]
        found = self.of(MAP, np.flatnonzero(in_band & (table["kind"] == LANDMARK)))
        return found[haversine(lat, lon, found["lat"], found["lon"]) <= found["radius"]]

    def of_kinds(self, found: np.ndarray, kinds: Collection[str]) -> np.ndarray:
        """The candidates of these kinds, or all of them if `kinds` is empty."""
        if not kinds:
            return found
        source, index = found["source"], found["index"]
        kept = np.array([KIND_OF_SOURCE.get(each) in kinds for each in SOURCES])[source]
        is_wanted_map_kind = np.array([kind in kinds for kind in MAP_KINDS])
        kept[source == MAP] = is_wanted_map_kind[self._map.table["kind"][index[source == MAP]]]
        stop_ids = [self._timetable.own_places.stop_id[each] for each in index[source == OWN].tolist()]
        kept[source == OWN] = [("stop" if stop_id else "landmark") in kinds for stop_id in stop_ids]
        return found[kept]

    def of(self, source: int, index: np.ndarray, fits: np.ndarray | None = None) -> np.ndarray:
        """CANDIDATE records for indices into one source. Without FIT records in `fits`, they match perfectly."""
        found = records(CANDIDATE, index=index, source=source, town=NONE, postcode=NONE, is_literal=True)
        if source in (STOPS, TERMINI):
            places, stops = self._timetable.places, self._timetable.stops
            place = index if source == STOPS else places.termini.place[index]
            found["lat"], found["lon"] = stops.lat[places.stop[place]], stops.lon[places.stop[place]]
            for field in ("importance", "radius", "is_district"):
                found[field] = getattr(places, field)[place]
        elif source == OWN:
            own = self._timetable.own_places
            found["lat"], found["lon"], found["importance"] = own.lat[index], own.lon[index], _OWN_IMPORTANCE
        else:
            table = self._map_tables[source].take(index)
            found["lat"], found["lon"] = table["lat"] / DEGREE, table["lon"] / DEGREE
            for field in {"town", "radius", "postcode", "importance"}.intersection(table.dtype.names or ()):
                found[field] = table[field]
            if source == MAP:
                found["is_street"], found["is_landmark"] = table["kind"] == STREET, table["kind"] == LANDMARK
        if fits is not None:
            for field in ("match_cost", "is_literal", "is_guess"):
                found[field] = fits[field]
        return found


def joined(parts: Iterable[np.ndarray]) -> np.ndarray:
    return concatenated(parts, CANDIDATE)
