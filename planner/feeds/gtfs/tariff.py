"""A feed's fares, checked and ready for pricing. Ids are the feed's own, and "" stands for a field left empty."""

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
    """The base of the fare records, which are stored as arrays, without their field names."""


class RuleIndex(Record, Generic[Rule], frozen=True):
    """Rules by origin, destination, and line or network.

    There may be millions, so the rules of each origin stay packed until they are needed.
    """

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
    named_for: NamedFor | None = None  # the rider that the name suggests, if there is no category


class FareClass(Record, frozen=True):
    """A row of fare_attributes.txt."""

    prices: list[Price]
    agency: str
    transfers: int | None  # None is no limit
    seconds: int | None
    by_origin_destination: bool  # the fare is sold by origin or destination zone
    covers_zones: bool  # the fare is valid within its listed zones; a ride need not pass through them all


class FareRule(Record, frozen=True):
    """The rows of fare_rules.txt that differ only in `contains_id`."""

    fare: int  # an index into FaresV1.fares
    zones: list[str]


class FaresV1(Record, frozen=True, tag=True):
    fares: list[FareClass]
    rules: RuleIndex[FareRule]
    stop_zones: dict[str, str]
    zone_names: dict[str, str]


class Timeframe(Record, frozen=True):
    start: int  # seconds since midnight, by the local clock
    end: int
    weeks: list[tuple[int, int, int]]  # first day, last day, and the bits of the weekdays
    exceptions: dict[int, bool]  # by day: whether the timeframe applies


class LegRule(Record, frozen=True):
    group: str
    product: str
    from_area: str
    to_area: str
    from_timeframe: str
    to_timeframe: str
    priority: float
    transfer_only: bool
    is_faulty: bool  # if so, any leg that the rule may match has no known fare


class JoinRule(Record, frozen=True):
    from_network: str
    to_network: str
    from_stop: str
    to_stop: str


class TransferRule(Record, frozen=True):
    product: str
    count: int | None  # None is no limit
    seconds: int | None
    from_arrival: bool  # `seconds` counts from the first leg's arrival, not its departure
    to_arrival: bool  # `seconds` counts to the last leg's arrival, not its departure
    replaces_first: bool  # `product` is paid in place of the first leg's product
    adds_next: bool  # the next leg's product is paid too
    is_faulty: bool


class FaresV2(Record, frozen=True, tag=True):
    products: dict[str, list[Price]]
    leg_rules: RuleIndex[LegRule]
    # The ids that leg rules name. An empty field matches any id but these. With rule_priority the sets are empty.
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
    currency: str  # the currency of most prices
    zero: Decimal | None  # 0 with that currency's digits; None if no price can be read
    categories: dict[str, str]  # names by id
    adult_categories: list[str]
    media: dict[str, str]


def pack(tariffs: dict[str, Tariff]) -> bytes:
    """Serialises the tariffs, which are keyed by the feed's name."""
    return msgpack.encode(tariffs)


def unpack(packed: memoryview) -> dict[str, Tariff]:
    return msgpack.decode(packed, type=dict[str, Tariff])
