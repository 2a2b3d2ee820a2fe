"""Fares v1: fare_attributes.txt and fare_rules.txt, with the names and concessions that some feeds add."""

from collections import Counter, defaultdict
from decimal import Decimal
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec.structs import replace

from planner.base.arrays import NONE
from planner.feeds.gtfs.fare_values import UNPRICED, amounts, ids, named_for, names, numbers, references
from planner.feeds.gtfs.table import Tables
from planner.feeds.gtfs.tariff import FareClass, FareRule, FaresV1, Price, RuleIndex
from planner.feeds.gtfs.values import plain_ids


class Scope(NamedTuple):
    """Where a rule applies. An empty field stands for any."""

    origin: str = ""
    destination: str = ""
    line: str = ""


Rules = dict[Scope, list[str]]  # one fare's rules: the `contains_id` zones for each scope


def read_v1(tables: Tables, agencies: pd.DataFrame, lines: pd.DataFrame, stops: pd.DataFrame) -> FaresV1 | None:
    fares = _fare_classes(tables, agencies)
    if not fares:
        return None
    stop_zones = _stop_zones(stops)
    stop_counts = _stop_counts(stops, stop_zones)
    rules = _rules(tables, list(fares), lines, stop_counts)
    covering = _covering_fares(fares, rules, stop_counts)
    classes, index = [], []
    for number, (fare_id, fare) in enumerate(fares.items()):
        if fare_id in covering:
            own = _between_own_zones(rules[fare_id])
            classes.append(replace(fare, covers_zones=True))
        else:
            own = _on_listed_lines(rules[fare_id])
            classes.append(replace(fare, by_origin_destination=any(scope.origin or scope.destination for scope in own)))
        index += [(*scope, FareRule(number, zones)) for scope, zones in own.items()]
    zone_names = names(tables.read_or_ignore("farezone_attributes", "zone_id zone_name"), "zone_id", "zone_name")
    return FaresV1(classes, RuleIndex.of(index), stop_zones, zone_names)


def _fare_classes(tables: Tables, agencies: pd.DataFrame) -> dict[str, FareClass]:
    optional = "transfers transfer_duration agency_id"
    table = tables.read("fare_attributes", "fare_id price currency_type", optional).distinct()
    table = table.skip(~table.given("fare_id"), "row with no fare_id", "fare_id")
    fare_ids, currencies = ids(table, "fare_id"), [text.upper() for text in table.text("currency_type")]
    prices = amounts(table, "price", currencies)
    transfers, bad_transfers = numbers(table, "transfers")
    seconds, bad_seconds = numbers(table, "transfer_duration")
    twice = pd.Index(fare_ids).duplicated(keep=False)
    table.report(twice, f"different rows for one fare_id, {UNPRICED}", "fare_id")
    faulty = bad_transfers | bad_seconds | twice
    if agencies["id"].tolist() == [""]:  # a sole agency needs no id
        operators = [""] * len(table)
    else:
        operators = references(table, "agency_id", agencies["id"], "agency")
    fares = {}
    for row, fare_id in enumerate(fare_ids):
        amount = None if faulty[row] else prices[row]
        price = Price(fare_id, fare_id, amount, currencies[row], named_for=named_for(fare_id))
        fares[fare_id] = FareClass(
            [price], operators[row], transfers[row], seconds[row], by_origin_destination=False, covers_zones=False
        )
    _add_concessions(tables, fares)
    return fares


def _add_concessions(tables: Tables, fares: dict[str, FareClass]) -> None:
    table = tables.read_or_ignore("fare_rider_categories", "fare_id rider_category_id price").distinct()
    table = table.skip(table.lookup("fare_id", list(fares)) < 0, "price of an unknown fare", "fare_id")
    table = table.skip(~table.given("rider_category_id"), "price for no rider category", "fare_id")
    owners = [fares[fare_id].prices for fare_id in ids(table, "fare_id")]
    found = amounts(table, "price", [prices[0].currency for prices in owners])
    for prices, category, amount in zip(owners, ids(table, "rider_category_id"), found, strict=True):
        ordinary = prices[0]
        known = None if ordinary.amount is None else amount
        prices.append(Price(ordinary.id, ordinary.name, known, ordinary.currency, category))


def _stop_zones(stops: pd.DataFrame) -> dict[str, str]:
    """Each stop's zone, by stop id. A platform with no zone takes its station's."""
    zones, parents = np.array(plain_ids(stops["zone"]), object), stops["parent"].to_numpy()
    zones = np.where((zones == "") & (parents != NONE), zones[parents], zones)
    return {stop: zone for stop, zone in zip(stops["id"].tolist(), zones, strict=True) if zone}


def _stop_counts(stops: pd.DataFrame, stop_zones: dict[str, str]) -> Counter[str]:
    """How many stops each zone has. A station and its platforms count as one stop."""
    stations = np.where(stops["parent"] == NONE, stops.index, stops["parent"]).tolist()
    pairs = zip(stops["id"].tolist(), stations, strict=True)
    return Counter(zone for zone, _ in {(stop_zones[stop], station) for stop, station in pairs if stop in stop_zones})


def _rules(tables: Tables, fare_ids: list[str], lines: pd.DataFrame, zones: Counter[str]) -> dict[str, Rules]:
    table = tables.read("fare_rules", "fare_id", "route_id origin_id destination_id contains_id")
    table = table.skip(table.lookup("fare_id", fare_ids) < 0, "rule of an unknown fare", "fare_id")
    origins, destinations, contained = (
        references(table, name, zones, "zone") for name in ("origin_id", "destination_id", "contains_id")
    )
    scopes = map(Scope, origins, destinations, references(table, "route_id", lines["id"], "route"))
    rules: dict[str, Rules] = defaultdict(dict)
    for fare_id, scope, zone in zip(ids(table, "fare_id"), scopes, contained, strict=True):
        listed = rules[fare_id].setdefault(scope, [])
        if zone and zone not in listed:
            listed.append(zone)
    return {fare_id: rules.get(fare_id, {Scope(): []}) for fare_id in fare_ids}


def _between_own_zones(rules: Rules) -> Rules:
    """Rewrites a zone ticket's rules that name only a line, as rules between each pair of the ticket's zones.

    A ride on such a line may pass through other zones, but must start and end in the ticket's zones.
    """
    own_zones = sorted({zone for zones in rules.values() for zone in zones})
    found: Rules = {}
    for scope, zones in rules.items():
        if scope.line and not _names_zones(scope, zones):
            found |= {Scope(start, end, scope.line): [] for start, end in product(own_zones, repeat=2)}
        else:
            found.setdefault(scope, zones)
    return found


def _on_listed_lines(rules: Rules) -> Rules:
    """If some rules name only lines and others only zones, combines them so that a ride must fit both kinds."""
    lines = [scope.line for scope, zones in rules.items() if scope.line and not _names_zones(scope, zones)]
    zonal = [scope for scope, zones in rules.items() if not scope.line and _names_zones(scope, zones)]
    if not lines or not zonal:
        return rules
    whole = {scope: zones for scope, zones in rules.items() if scope.line and _names_zones(scope, zones)}
    return {scope._replace(line=line): rules[scope] for scope in zonal for line in lines} | whole


def _names_zones(scope: Scope, zones: list[str]) -> bool:
    return bool(scope.origin or scope.destination or zones)


def _covering_fares(fares: dict[str, FareClass], rules: dict[str, Rules], stop_counts: Counter[str]) -> set[str]:
    """The fares whose `contains_id` lists the zones in which they are valid. This is decided for a whole agency."""
    by_agency: dict[str, list[str]] = defaultdict(list)
    for fare_id, fare in fares.items():
        by_agency[fare.agency].append(fare_id)
    covering = set()
    for fare_ids in by_agency.values():
        priced = [(fares[fare_id].prices[0], rules[fare_id]) for fare_id in fare_ids]
        if _lists_covered_zones(priced, stop_counts):
            covering |= {fare_id for fare_id in fare_ids if any(rules[fare_id].values())}
    return covering


def _lists_covered_zones(fares: list[tuple[Price, Rules]], stop_counts: Counter[str]) -> bool:
    """Whether `contains_id` means "valid in these zones", and not, as GTFS says, "passes through all these zones".

    That is so if several sets of zones are sold, more zones never cost less, and some listed zone with several stops
    has no fare of its own: by the GTFS reading, a ride inside that zone would have no ticket.
    """
    cheapest: dict[frozenset[str], Decimal] = {}
    priced_alone = set()
    for price, rules in fares:
        for scope, zones in rules.items():
            if zones and price.amount is not None and price.named_for != "concession":
                cheapest[frozenset(zones)] = min(price.amount, cheapest.get(frozenset(zones), price.amount))
            named = {scope.origin, scope.destination, *zones} - {""}
            if len(named) == 1 and (zones or not scope.line):
                priced_alone |= named
    unpriced = [zone for zones in cheapest for zone in zones - priced_alone if stop_counts[zone] > 1]
    if len(cheapest) < 2 or not unpriced:
        return False
    return all(cheapest[fewer] <= cheapest[more] for fewer, more in permutations(cheapest, 2) if fewer < more)
