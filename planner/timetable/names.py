"""What stops, lines, headsigns and the map's places are called in one language."""

import math
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.base.geo import haversine
from planner.base.language import asked_language, closest, first_tag
from planner.base.name_index import NameIndex
from planner.feeds.gtfs.codes import submode_of
from planner.feeds.gtfs.translated import ANY_FIELD, LONG_NAME, SHORT_NAME, STOP_NAME
from planner.feeds.urls import web_link
from planner.kernels.streets.graph import DEGREE
from planner.streets.tables import STREET
from planner.timetable.entities import Agency, Line, Stop
from planner.timetable.tables import Timetable

_ONE_WORD = re.compile(r"[^\W\d_]{2,}( line)?", re.IGNORECASE)
_WITH_DIRECTION = re.compile(r"(?P<word>[^\W\d_]{3,})-(?P<direction>[NSEW])")
_OPPOSITE = {"N": "S", "S": "N", "E": "W", "W": "E"}


def riders_name(short_name: str, long_name: str, all_short_names: Collection[str]) -> str:
    """The name that riders know a line by. That is its short name, such as 550 or A, with three exceptions:

    - A line with no short name goes by its long name, as Amtrak's trains do.
    - A short name that is only the capital initial of a one-word long name is a code: Washington's "R" is "Red".
    - A direction is no part of a name: BART's "Yellow-N" is "Yellow". The feed must have a "Yellow-S" too, since the E
      of "RER-E" is not a direction.
    """
    if not short_name:
        return long_name
    if short_name.isupper() and short_name == long_name[:1] and _ONE_WORD.fullmatch(long_name):
        return long_name
    parts = _WITH_DIRECTION.fullmatch(short_name)
    if parts and f"{parts['word']}-{_OPPOSITE[parts['direction']]}" in all_short_names:
        return parts["word"]
    return short_name


class LineNames(NamedTuple):
    name: str  # the one that riders know
    short_name: str
    long_name: str


class Names:
    """Translates names into the language `tag`. A name stays as it is if it has no translation, or if `tag` is None."""

    def __init__(self, timetable: Timetable, tag: str | None) -> None:
        self._timetable, self._tag = timetable, tag
        self._stops: dict[int, Stop] = {}  # those that have been asked for
        self._lines: dict[int, Line] = {}
        self._has_several_feeds = len(timetable.about["feeds"]) > 1
        self._by_record: dict[tuple[str, str, str], str] = {}  # by field, full id and a call's sequence
        self._by_text: dict[tuple[str, str, str], str] = {}  # by field, feed and original text
        self._stop_names: dict[tuple[str, str], str] = {}  # by feed and original text
        if tag and (language := closest(tag, timetable.translated.languages.all())):
            self._read(language)
        self.has_translations = bool(self._by_record or self._by_text)

    def _read(self, language: str) -> None:
        for name, rows in self._timetable.translated.unpack(language).items():
            feed, prefix = (name, f"{name}:") if self._has_several_feeds else ("", "")
            for row in rows:
                if row.record:
                    self._by_record[row.field, prefix + row.record, row.sequence] = row.text
                else:
                    self._by_text[row.field, feed, row.original] = row.text
                if row.field == STOP_NAME:
                    self._stop_names.setdefault((feed, row.original), row.text)

    def stop(self, index: int) -> Stop:
        if index not in self._stops:
            stops = self._timetable.stops
            stop_id, parent = stops.id[index], stops.parent.item(index)
            lat, lon = stops.lat.item(index), stops.lon.item(index)
            self._stops[index] = Stop(
                stop_id=stop_id,
                name=self.of_record(STOP_NAME, stop_id, stops.name[index]) or stop_id,
                lat=None if math.isnan(lat) else lat,
                lon=None if math.isnan(lon) else lon,
                timezone=stops.timezone[index],
                code=stops.code[index] or None,
                platform=stops.platform[index] or None,
                station=None if parent == NONE else stops.id[parent],
            )
        return self._stops[index]

    def line(self, index: int) -> Line:
        if index not in self._lines:
            lines, agencies = self._timetable.lines, self._timetable.agencies
            agency = lines.agency.item(index)
            name, short_name, long_name = self.of_line(index)
            self._lines[index] = Line(
                id=lines.id[index],
                name=name,
                short_name=short_name,
                long_name=long_name,
                mode=lines.mode[index],
                submode=submode_of(lines.route_type.item(index)),
                route_type=lines.route_type.item(index),
                colour=lines.colour[index] or None,
                text_colour=lines.text_colour[index] or None,
                agency=Agency(agencies.id[agency], agencies.name[agency], agencies.url[agency], agencies.phone[agency]),
                url=web_link(lines.url[index]),
            )
        return self._lines[index]

    def of_record(self, field: str, record_id: str, original: str) -> str:
        """The name of a stop or a line."""
        if not self.has_translations:
            return original
        return self._find(field, record_id, "", original) or original

    def of_line(self, line: int) -> LineNames:
        """A line's names. If the feed gives it none, riders see its id."""
        lines = self._timetable.lines
        line_id = lines.id[line]
        short_name = self.of_record(SHORT_NAME, line_id, lines.short_name[line])
        long_name = self.of_record(LONG_NAME, line_id, lines.long_name[line])
        return LineNames(riders_name(short_name, long_name, self._short_names) or line_id, short_name, long_name)

    def of_headsign(self, field: str, trip_id: str, sequence: int, original: str) -> str:
        """A headsign with no translation of its own takes the translation of the stop that it names.

        `sequence` is the call's stop_sequence, or 0 for the headsign of a whole trip.
        """
        own = self._find(field, trip_id, str(sequence).lstrip("0"), original)
        return own or self._stop_names.get((self._feed_of(trip_id), original), original)

    def of_place(self, place: int) -> str:
        """The name of one of the timetable's `Places`."""
        return self._place_names.get(place) or self._timetable.places.name[place]

    def of_map_place(self, place: int) -> str:
        return self._map_names.get(place) or self._timetable.streets.places.names.name[place]

    def of_town(self, name: str, lat: float, lon: float) -> str:
        return self._of_nearest(name, lat, lon, is_street=False)

    def of_street(self, name: str, lat: float, lon: float) -> str:
        return self._of_nearest(name, lat, lon, is_street=True)

    def _of_nearest(self, name: str, lat: float, lon: float, is_street: bool) -> str:
        """Translates a name as the nearest map place of that name does, since namesakes' translations may differ."""
        table = self._timetable.streets.places.table
        places = [each for each in self._namesakes.get(name, ()) if (table["kind"][each] == STREET) == is_street]
        if not places:
            return name
        metres = haversine(lat, lon, table["lat"][places] / DEGREE, table["lon"][places] / DEGREE)
        return self._map_names.get(places[np.argmin(metres)], name)

    def _find(self, field: str, record_id: str, sequence: str, original: str) -> str | None:
        if not original:
            return None
        feed = self._feed_of(record_id)
        return (
            self._by_record.get((field, record_id, sequence))
            or self._by_text.get((field, feed, original))
            or self._by_text.get((ANY_FIELD, feed, original))
        )

    def _feed_of(self, full_id: str) -> str:
        return full_id.partition(":")[0] if self._has_several_feeds else ""

    @cached_property
    def _short_names(self) -> set[str]:
        return set(self._timetable.lines.short_name.all())

    @cached_property
    def _place_names(self) -> dict[int, str]:
        return _names_in(self._timetable.places.names, self._tag)

    @cached_property
    def _map_names(self) -> dict[int, str]:
        return _names_in(self._timetable.streets.places.names, self._tag)

    @cached_property
    def _namesakes(self) -> dict[str, list[int]]:
        """The map's places by their untranslated name. A name is left out if none of its places has a translation."""
        if not self._map_names:
            return {}
        places = self._timetable.streets.places
        own_names = places.names.name.all()[: len(places.table)]
        translated, found = {own_names[place] for place in self._map_names}, defaultdict(list)
        for place, name in enumerate(own_names):
            if name in translated:
                found[name].append(place)
        return dict(found)


def asked_tag() -> str | None:
    """The tag of the language in which the rider wants names, or None for the feed's own names."""
    language = asked_language()
    return language and first_tag(language)


def _names_in(index: NameIndex, tag: str | None) -> dict[int, str]:
    """Each place's name in the language closest to `tag`. If a place has several, the first is taken."""
    if tag is None:
        return {}
    languages = index.language.all()
    language = closest(tag, dict.fromkeys(languages))
    rows = [row for row, each in enumerate(languages) if each == language]
    return {index.owner.item(row): index.name[row] for row in reversed(rows)}
