"""From what a user types to the stops at one end of a journey."""

from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from planner.errors import AmbiguousPlace, InputError, UnknownPlace
from planner.names import fold
from planner.transit.journey import Stop
from planner.transit.timetable import Timetable


@dataclass(frozen=True, slots=True)
class End:
    """Where a journey starts or ends."""

    place: Stop
    platforms: np.ndarray


class Gazetteer:
    def __init__(self, timetable: Timetable) -> None:
        self.timetable = timetable
        self._stops: dict[int, Stop] = {}

    def stop(self, index: int) -> Stop:
        if index not in self._stops:
            stops = self.timetable.stops
            lat, lon = stops.lat.item(index), stops.lon.item(index)
            self._stops[index] = Stop(
                stop_id=stops.id[index],
                name=stops.name[index] or stops.id[index],
                lat=None if np.isnan(lat) else lat,
                lon=None if np.isnan(lon) else lon,
                code=stops.code[index] or None,
                platform=stops.platform[index] or None,
                zone=stops.zone[index],
            )
        return self._stops[index]

    def berth_stop(self, berth: int) -> Stop:
        """One of the stops that share a berth."""
        berths, stops = self._berth_stops
        return self.stop(stops.item(berths.searchsorted(berth, "right") - 1))

    @cached_property
    def _berth_stops(self) -> tuple[np.ndarray, np.ndarray]:
        stops = self.timetable.stops
        busiest_first = np.argsort(-np.diff(stops.lines.first), kind="stable")
        berths, first = np.unique(stops.berth[busiest_first], return_index=True)
        return berths, busiest_first[first]

    def resolve(self, text: Any) -> End:
        """A stop or station id, else a name."""
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"A place is a stop's name or id, as text, not {text!r}.")
        if (stop := self._by_id.get(text.strip())) is not None:
            return End(self.stop(stop), self.timetable.stops.platforms[stop])
        if len(self.timetable.about["feeds"]) > 1:
            ids = [f"{feed['name']}:{text.strip()}" for feed in self.timetable.about["feeds"]]
            if len(ids := [each for each in ids if each in self._by_id]) > 1:
                candidates = [self.stop(self._by_id[each]).to_dict() for each in ids]
                raise AmbiguousPlace(f"Several feeds have a stop {text!r}: {', '.join(ids)}.", candidates=candidates)
            if ids:
                return self.resolve(ids[0])
        places = self.timetable.places
        ends = [End(self.stop(places.stop.item(p)), places.platforms[p]) for p in self._by_name.get(fold(text), ())]
        if len(ends) == 1:
            return ends[0]
        if ends:
            listed = ", ".join(str(end.place.stop_id) for end in ends[:10])
            candidates = [end.place.to_dict() for end in ends]
            raise AmbiguousPlace(f"{len(ends)} places are named {text!r}. Give an id: {listed}.", candidates=candidates)
        close = [
            self.stop(places.stop.item(self._by_name[key][0])) for key in get_close_matches(fold(text), self._by_name)
        ]
        hint = f" Did you mean {' or '.join(stop.name for stop in close)}?" if close else ""
        raise UnknownPlace(f"No stop is named {text!r}.{hint}", suggestions=[stop.to_dict() for stop in close])

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {stop_id: index for index, stop_id in enumerate(self.timetable.stops.id.all())}

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for key, place in zip(self.timetable.places.key.all(), self.timetable.places.key_place.tolist(), strict=True):
            found[key].append(place)
        return dict(found)
