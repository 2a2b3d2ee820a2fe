"""Finds the *districts* in the stops' names: the places of one airport, and those whose names start alike.

So "LaGuardia Airport" means all its terminals, and "Caerleon" both Caerleon PO and Caerleon Town Hall, with no map.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, takewhile
from statistics import median
from typing import Any, NamedTuple

import airportsdata
import numpy as np
import pandas as pd

from planner.base.geo import distance, haversine
from planner.base.spelling import PROPER, STREET, Word, fold, languages, plain, roles, words

_DISTRICT_RADIUS = 2000  # metres from the middle of a district's places
_AIRPORT_RADIUS = 3500  # metres from the middle of an airfield
_LEAST_SHARE_INSIDE = 2 / 3  # of the places whose names start alike. Otherwise they share a common word, or a city
_LEAST_SHARE_OF_SERVICE = 1 / 8  # of the busiest place's. A journey to a district should not end at a minor stop
_MOST_WORDS = 4  # in a district's name
_KINDS_OF_AIRPORT = re.compile(r"(?i)\s+(international|regional|municipal|airport)\b")


class Districts(NamedTuple):
    table: pd.DataFrame  # by the district's number as a place: stop, name, service, radius
    members: pd.DataFrame  # place (the district), member
    other_names: pd.DataFrame  # name, place


class _Place(NamedTuple):
    number: int
    stop: int
    name: str
    words: tuple[Word, ...]  # of its name
    lat: float
    lon: float
    service: float


class _District(NamedTuple):
    name: str
    other_names: list[str]
    members: list[_Place]


def find_districts(table: pd.DataFrame, first_number: int) -> Districts:
    """The districts among these places, numbered from `first_number`. A place is in at most one.

    Where a district would have only one place, that place gets the district's names instead.
    """
    columns = [table[name].tolist() for name in ("stop", "name", "lat", "lon", "service")]
    split = {name: tuple(words(name)) for name in set(table["name"].tolist())}
    places = [
        _Place(number, stop, name, split[name], lat, lon, service)
        for number, stop, name, lat, lon, service in zip(table.index.tolist(), *columns, strict=True)
    ]
    airports = list(_airports(places))
    taken = {member.number for airport in airports for member in airport.members}
    rows: list[tuple[Any, ...]] = []
    members, other_names = [], []
    for district in (*airports, *_named_alike(places, taken)):
        head = _most_central(district.members)
        if len(district.members) == 1:
            other_names += [(name, head.number) for name in (district.name, *district.other_names)]
            continue
        number = first_number + len(rows)
        service = sum(member.service for member in district.members)
        radius = max(distance(head.lat, head.lon, member.lat, member.lon) for member in district.members)
        rows.append((number, head.stop, district.name, service, radius))
        members += [(number, member.number) for member in district.members]
        other_names += [(name, number) for name in district.other_names]
    return Districts(
        _table(rows, place=int, stop=int, name="str", service=float, radius=float).set_index("place"),
        _table(members, place=int, member=int),
        _table(other_names, name="str", place=int).drop_duplicates(),
    )


def _most_central(members: list[_Place]) -> _Place:
    """The place nearest to the middle of the members' service, which gives their district its id and position."""
    lat, lon = np.average(
        [(each.lat, each.lon) for each in members], axis=0, weights=[each.service for each in members]
    )
    return min(members, key=lambda member: distance(lat, lon, member.lat, member.lon))


def _table(rows: list[Any], **columns: Any) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(columns)).astype(columns)


def _airports(places: list[_Place]) -> Iterator[_District]:
    """The airports with an IATA code that have places close by which are named as theirs."""
    keywords = {*languages().airports, "terminal"}
    places = [place for place in places if any(word.text in keywords for word in place.words)]
    if not places:
        return
    codes, airports = zip(*_known_airports().items(), strict=True)
    lat, lon = (np.array([airport[axis] for airport in airports]) for axis in ("lat", "lon"))
    members = defaultdict(list)
    for place in places:
        metres = haversine(place.lat, place.lon, lat, lon)
        if metres.min() <= _AIRPORT_RADIUS and _is_of_airport(place.words, airports[metres.argmin()]):
            members[codes[metres.argmin()]].append(place)
    for code, own in members.items():
        name, city = _known_airports()[code]["name"], _known_airports()[code]["city"]
        short = _KINDS_OF_AIRPORT.sub("", name)
        names = [name, code, f"{code} Airport", f"{short} Airport", f"{city} Airport".strip(), "Airport"]
        if fold(short) != fold(city):  # Manchester Airport is not what "Manchester" means
            names.append(short)
        yield _District(f"{name} ({code})", names, own)


@cache
def _known_airports() -> dict[str, airportsdata.Airport]:
    return airportsdata.load("IATA")


def _is_of_airport(name: Sequence[Word], airport: airportsdata.Airport) -> bool:
    """Whether a part of the name is a terminal with its number, or the airport itself and not its road or its hotel."""
    own_words = {word.text for word in words(f"{airport['name']} {airport['city']} {airport['iata']}")}
    for part in _parts(name):
        part_roles = roles(part)
        if re.fullmatch(r"terminal (\d|[a-z])", plain(part)):
            return True
        airport_at = next((at for at, word in enumerate(part) if word.text in languages().airports), None)
        if airport_at is not None and STREET not in part_roles:
            after = zip(part[airport_at + 1 :], part_roles[airport_at + 1 :], strict=True)
            if all(role != PROPER or word.is_number or word.text in own_words for word, role in after):
                return True
    return False


def _named_alike(places: list[_Place], taken: set[int]) -> Iterator[_District]:
    """The districts whose name starts several places' names. Shorter names are tried first.

    There is none where a place has that very name, as the station of a village may, since the name means that place.
    """
    split = {place.name: place.words for place in places}
    whole_names = {plain(list(each)) for each in split.values()}
    starts = {name: _start_of(each) for name, each in split.items()}
    by_later_part = defaultdict(list)
    for place in places:
        if place.words and place.words[-1].part > 0:
            for part in _parts(place.words)[1:]:
                by_later_part[plain(part)].append(place)
    for length in range(1, _MOST_WORDS + 1):
        places = [place for place in places if len(starts[place.name]) >= length and place.number not in taken]
        alike = defaultdict(list)
        for place in places:
            alike[starts[place.name][:length]].append(place)
        for group in alike.values():
            if len(group) < 2:
                continue
            lat, lon = median(place.lat for place in group), median(place.lon for place in group)
            inside = _within(group, lat, lon)
            if len(inside) < max(2, _LEAST_SHARE_INSIDE * len(group)):
                continue
            name = _shared_name(inside[0].name, [starts[place.name] for place in inside])
            key = plain(words(name))
            if not name or whole_names.intersection([key, *languages().before_genitive(key)]):
                continue
            inside += _within(by_later_part[key], lat, lon)
            inside = [place for place in dict.fromkeys(inside) if place.number not in taken]
            least = _LEAST_SHARE_OF_SERVICE * max(place.service for place in inside)
            taken |= {place.number for place in inside}
            yield _District(name, [], [place for place in inside if place.service >= least])


def _within(places: list[_Place], lat: float, lon: float) -> list[_Place]:
    return [place for place in places if distance(lat, lon, place.lat, place.lon) <= _DISTRICT_RADIUS]


def _parts(name: Sequence[Word]) -> list[list[Word]]:
    return [list(part) for _, part in groupby(name, key=lambda word: word.part)]


def _start_of(name: Sequence[Word]) -> tuple[str, ...]:
    """The words of the name's first part, or none if that is a street or an address: Mill Road, Kotikatu 5."""
    first = [word for word in name if word.part == 0]
    is_street = any(_is_street_word(word.text) for word in first[1:]) or any(word.is_number for word in first[:2])
    return () if is_street else tuple(word.text for word in first)


def _is_street_word(text: str) -> bool:
    """Most two-letter words for a street lead its name. After a name they mean something else, as PO does."""
    return text in languages().roads or (text in languages().streets and len(text) > 2)


def _shared_name(example: str, starts: list[tuple[str, ...]]) -> str:
    """The words that all the starts share, up to the last proper one, as `example` writes them. May be empty."""
    count = len(list(takewhile(lambda column: len(set(column)) == 1, zip(*starts, strict=False))))
    shared_roles = roles(words(example))[:count]
    while shared_roles and shared_roles[-1] != PROPER:
        shared_roles.pop()
    if not shared_roles:
        return ""
    cuts = (example[: word.end()] for word in re.finditer(r"[\w'’`]+", example))
    return next((cut for cut in cuts if len(words(cut)) == len(shared_roles)), "")
