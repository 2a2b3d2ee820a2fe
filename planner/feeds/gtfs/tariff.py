"""A feed's fares, checked and ready for pricing. Ids are the feed's own, and an empty one is a field left empty."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct, msgpack

Rule = TypeVar("Rule")
NamedFor = Literal["adult", "concession"]


class Record(Struct, frozen=True, array_like=True):
    """Stored without its field names."""


class RuleIndex(Record, Generic[Rule], frozen=True):
    """Rules by origin, destination, and line or network. There may be millions, so each origin's stay packed."""

    by_origin: dict[str, bytes]

    @classmethod
    def of(cls, rules: Iterable[tuple[str, str, str, Rule]]) -> "RuleIndex[Rule]":
        grouped: dict[str, dict[tuple[str, str], list[Rule]]] = defaultdict(lambda: defaultdict(list))
        for origin, destination, line, rule in rules:
            grouped[origin][destination, line].append(rule)
        return cls({origin: msgpack.encode(own) for origin, own in grouped.items()})

    def find(self, kind: Any, origins: Iterable[str], destinations: Iterable[str], lines: Iterable[str]) -> list[Rule]:
        keys = list(product(destinations, lines))
        groups = [_unpacked(self.by_origin[origin], kind) for origin in origins if origin in self.by_origin]
        return [rule for group in groups for key in keys for rule in group.get(key, ())]


@lru_cache(1024)
def _unpacked(packed: bytes, kind: Any) -> dict[tuple[str, str], list[Any]]:
    return msgpack.decode(packed, type=dict[tuple[str, str], list[kind]])


class Price(Record, frozen=True):
    """What one ticket costs one category of rider, on one medium."""

    id: str
    name: str
    amount: Decimal | None  # with the currency's digits; None where the row is faulty
    currency: str
    category: str = ""
    medium: str = ""
    named_for: NamedFor | None = None  # the rider whom its name suggests, where it has no category


class FareClass(Record, frozen=True):
    """A row of fare_attributes.txt."""

    prices: list[Price]
    agency: str
    transfers: int | None  # None is no limit
    seconds: int | None
    by_ends: bool  # it is sold from one zone to another
    covers_zones: bool  # it holds in any of the zones that it lists, and not only through all of them


class FareRule(Record, frozen=True):
    """The rows of fare_rules.txt that differ only in `contains_id`."""

    fare: int
    zones: list[str]


class FaresV1(Record, frozen=True, tag=True):
    fares: list[FareClass]
    rules: RuleIndex[FareRule]
    stop_zones: dict[str, str]
    zone_names: dict[str, str]


class Timeframe(Record, frozen=True):
    start: int  # seconds on the clock
    end: int
    weeks: list[tuple[int, int, int]]  # first day, last day, and the bits of the weekdays
    exceptions: dict[int, bool]  # by day: whether it holds


class LegRule(Record, frozen=True):
    group: str
    product: str
    from_area: str
    to_area: str
    from_timeframe: str
    to_timeframe: str
    priority: float
    transfer_only: bool
    is_faulty: bool  # a leg that it may match has no known fare


class JoinRule(Record, frozen=True):
    from_network: str
    to_network: str
    from_stop: str
    to_stop: str


class TransferRule(Record, frozen=True):
    product: str
    count: int | None  # None is no limit
    seconds: int | None
    from_arrival: bool  # the seconds run from the first leg's arrival, and not its departure
    to_arrival: bool  # and to the last leg's arrival
    replaces_first: bool  # its product is paid in place of the first leg's
    adds_next: bool  # the next leg's product is paid too
    is_faulty: bool


class FaresV2(Record, frozen=True, tag=True):
    products: dict[str, list[Price]]
    leg_rules: RuleIndex[LegRule]
    # Those for which an empty field of a leg rule does not stand. With rule_priority there are none.
    listed_networks: frozenset[str]
    listed_from_areas: frozenset[str]
    listed_to_areas: frozenset[str]
    has_priorities: bool
    join_rules: list[JoinRule]
    transfer_rules: dict[str, dict[str, list[TransferRule]]]  # by the leg groups before and after
    listed_to_groups: frozenset[str]
    timeframes: dict[str, list[Timeframe]]
    line_networks: dict[str, str]
    stop_areas: dict[str, list[str]]
    area_names: dict[str, str]


class Tariff(Record, frozen=True):
    rules: FaresV1 | FaresV2
    currency: str  # the commonest
    zero: Decimal | None  # with that currency's digits; None if no price can be read
    categories: dict[str, str]  # names by id
    adult_categories: list[str]
    media: dict[str, str]


def pack(tariffs: dict[str, Tariff]) -> bytes:
    """They are by the name of the feed."""
    return msgpack.encode(tariffs)


def unpack(packed: memoryview) -> dict[str, Tariff]:
    return msgpack.decode(packed, type=dict[str, Tariff])
