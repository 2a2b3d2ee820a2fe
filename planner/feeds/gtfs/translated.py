"""The rows of translations.txt, as a compiled timetable keeps them."""

from collections import defaultdict
from typing import NamedTuple

import msgspec

from planner.base.arrays import Texts

STOP_NAME, SHORT_NAME, LONG_NAME = "stops.stop_name", "routes.route_short_name", "routes.route_long_name"
TRIP_HEADSIGN, STOP_HEADSIGN = "trips.trip_headsign", "stop_times.stop_headsign"
FIELDS = (STOP_NAME, SHORT_NAME, LONG_NAME, TRIP_HEADSIGN, STOP_HEADSIGN)
ANY_FIELD = ""


class Translation(NamedTuple):
    field: str
    record: str  # the feed's id of the record, or "" for every record that has the original text
    sequence: str  # a call's stop_sequence, without leading zeros
    original: str
    text: str


ByFeed = dict[str, list[Translation]]


class Translated(NamedTuple):
    languages: Texts
    packed: Texts  # JSON for each language, decoded only when a query asks for that language

    @classmethod
    def of(cls, feeds: dict[str, dict[str, list[Translation]]]) -> "Translated":
        """Packs rows that are keyed by feed and then by language."""
        by_language: dict[str, ByFeed] = defaultdict(dict)
        for feed, languages in feeds.items():
            for language, rows in languages.items():
                by_language[language][feed] = rows
        return cls(Texts.of(by_language), Texts.of(msgspec.json.encode(each).decode() for each in by_language.values()))

    def unpack(self, language: str) -> ByFeed:
        return msgspec.json.decode(self.packed[self.languages.all().index(language)], type=ByFeed)
