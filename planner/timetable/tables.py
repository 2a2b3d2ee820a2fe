"""The compiled timetable: plain arrays, which the cache maps from disk."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import layout, offsets
from planner.kernels.network import Bounds, Hops, Network
from planner.timetable.calendar import Calendar

# A *course* is the calls that many trips share, without their times.
STOP_PATTERN_CALL = np.dtype(
    [("stop", "i4"), ("sequence", "u4"), ("headsign", "i4"), ("pickup", "i1"), ("drop_off", "i1")]
)
RUN = layout(trip="i4", pattern="i4", headway="i4")  # the headway is 0 where the times are exact
LIVE_RUN = layout(first="i8", like="i4", cancelled="?")  # first of its scheduled times; the timetabled run, or NONE


@dataclass(frozen=True)
class Texts:
    """A column of text, decoded only where it is read."""

    data: np.ndarray  # UTF-8, with a zero after each text
    first: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        data = np.frombuffer("\0".join([*texts, ""]).encode(), np.uint8)
        return cls(data, np.concatenate([[0], np.flatnonzero(data == 0) + 1]))

    def __len__(self) -> int:
        return len(self.first) - 1

    def __getitem__(self, index: int) -> str:
        return str(self.data.data[self.first.item(index) : self.first.item(index + 1) - 1], "utf-8")

    def extended(self, texts: Iterable[str]) -> "Texts":
        more = Texts.of(text.replace("\0", " ") for text in texts)
        return Texts(np.append(self.data, more.data), np.append(self.first, more.first[1:] + len(self.data)))

    def all(self) -> list[str]:
        return str(self.data.data, "utf-8").split("\0")[:-1]

    def find(self, text: str) -> list[int]:
        found = re.finditer(b"%b\0" % re.escape(text.encode(errors="replace")), self.data.data)
        starts = np.array([match.start() for match in found], int)
        return [
            index for index in self.first.searchsorted(starts).tolist() if index < len(self) and self[index] == text
        ]


@dataclass(frozen=True)
class Lists:
    """A list of items for each index."""

    items: np.ndarray
    first: np.ndarray

    @classmethod
    def of(cls, owners: np.ndarray, items: np.ndarray, count: int) -> "Lists":
        return cls(items[np.argsort(owners, kind="stable")], offsets(np.bincount(owners, minlength=count)))

    def __len__(self) -> int:
        return len(self.first) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.items[self.first.item(index) : self.first.item(index + 1)]

    def owners(self) -> np.ndarray:
        """For each item, the index whose list it is in."""
        return np.repeat(np.arange(len(self)), np.diff(self.first))


class Stops(NamedTuple):
    id: Texts
    name: Texts
    code: Texts
    platform: Texts
    timezone: Texts
    lat: np.ndarray
    lon: np.ndarray
    kind: np.ndarray  # location_type
    parent: np.ndarray
    wheelchair: np.ndarray
    berth: np.ndarray  # the first of the stop's berths
    platforms: Lists  # the stops that it stands for as an end of a journey
    lines: Lists  # that call at it


class Places(NamedTuple):
    """Stops of one name that lie together."""

    stop: np.ndarray  # the one that gives the place its name and id
    platforms: Lists
    key: Texts  # a name, folded
    key_place: np.ndarray


class Agencies(NamedTuple):
    id: Texts
    name: Texts
    url: Texts
    phone: Texts


class Lines(NamedTuple):
    id: Texts
    short_name: Texts
    long_name: Texts
    mode: Texts
    colour: Texts
    text_colour: Texts
    route_type: np.ndarray
    agency: np.ndarray
    timezone: np.ndarray  # into the calendar's zones


class Trips(NamedTuple):
    id: Texts
    headsign: Texts
    short_name: Texts
    line: np.ndarray
    stop_pattern: np.ndarray
    direction: np.ndarray
    wheelchair: np.ndarray


class StopPatterns(NamedTuple):
    calls: Lists  # of COURSE_CALL
    metres: np.ndarray  # per call: along the shape, or else from stop to stop
    shape: np.ndarray  # NONE where there is none that fits
    shapes: Lists  # of latitude and longitude
    headsigns: Texts


class Live(NamedTuple):
    """What an overlay adds. Its runs are the timetable's last."""

    runs: np.ndarray  # LIVE_RUN
    scheduled: np.ndarray  # per call: arrival, departure, and whether it has a prediction
    alerts: dict[str, Any]
    about: dict[str, Any]  # the data's age, its counts, and notes; empty if no live data was asked for

    @property
    def in_use(self) -> bool:
        return self.about.get("as_of") is not None

    @property
    def notes(self) -> list[str]:
        return self.about.get("notes", [])


NOT_LIVE = Live(np.empty(0, LIVE_RUN), np.empty((0, 3), np.int32), {}, {})


class Timetable(NamedTuple):
    about: dict[str, Any]  # feeds, problems, and a version that changes with the feeds
    agencies: Agencies
    lines: Lines
    stops: Stops
    places: Places
    trips: Trips
    stop_patterns: StopPatterns
    calendar: Calendar
    runs: np.ndarray  # RUN, in the forward network's order
    forward: Network
    backward: Network
    usual_bounds: Bounds  # for riders who walk and change no better than by default
    any_bounds: Bounds
    usual_hops: Hops
    any_hops: Hops
    live: Live

    @property
    def first_live_run(self) -> int:
        return len(self.runs) - len(self.live.runs)
