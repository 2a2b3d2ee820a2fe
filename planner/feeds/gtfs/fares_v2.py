"""Fares v2: products, the rules for legs, joins and transfers, and their networks, areas and timeframes."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from planner.base.arrays import NONE
from planner.base.clock import DAY_SECONDS
from planner.feeds.gtfs import values
from planner.feeds.gtfs.fare_values import UNPRICED, amounts, ids, named_for, names, numbers, references
from planner.feeds.gtfs.services import read_calendar
from planner.feeds.gtfs.table import Table, Tables
from planner.feeds.gtfs.tariff import FaresV2, JoinRule, LegRule, Price, RuleIndex, Timeframe, TransferRule
from planner.feeds.gtfs.values import plain_ids

# Columns from proposed extensions of GTFS. They are not evaluated, so a leg rule that uses any counts as faulty.
_OTHER_CONDITIONS = ("contains_area_id", "contains_exactly_area_set_id", "min_distance", "max_distance", "service_id")
_LEG_COLUMNS = (
    "leg_group_id network_id from_area_id to_area_id from_timeframe_group_id to_timeframe_group_id rule_priority "
    f"transfer_only {' '.join(_OTHER_CONDITIONS)}"
)


def read_v2(tables: Tables, lines: pd.DataFrame, stops: pd.DataFrame) -> FaresV2 | None:
    table = tables.read("fare_leg_rules", "fare_product_id", _LEG_COLUMNS).distinct()
    if not len(table):
        return None
    products = _products(tables)
    if not products:
        table.report(np.ones(len(table), bool), "leg rule with no fare_products.txt, ignored", "fare_product_id")
        return None
    line_networks, stop_areas, timeframes = _networks(tables, lines), _stop_areas(tables, stops), _timeframes(tables)
    areas = {area for own in stop_areas.values() for area in own}
    networks = references(table, "network_id", line_networks.values(), "network")
    from_areas, to_areas = (references(table, name, areas, "area") for name in ("from_area_id", "to_area_id"))
    rules = _leg_rules(table, from_areas, to_areas, products, timeframes)
    has_priorities = "rule_priority" in table.frame
    transfer_rules = _transfer_rules(tables, {rule.group for rule in rules}, products)

    def listed(column: list[str]) -> frozenset[str]:
        return frozenset() if has_priorities else frozenset(column) - {""}

    return FaresV2(
        products=products,
        leg_rules=RuleIndex.of(zip(from_areas, to_areas, networks, rules, strict=True)),
        listed_networks=listed(networks),
        listed_from_areas=listed(from_areas),
        listed_to_areas=listed(to_areas),
        has_priorities=has_priorities,
        join_rules=_join_rules(tables, set(line_networks.values()), stops),
        transfer_rules=transfer_rules,
        listed_to_groups=frozenset(group for onward in transfer_rules.values() for group in onward),
        timeframes=timeframes,
        line_networks=line_networks,
        stop_areas=stop_areas,
        area_names=names(tables.read_or_ignore("areas", "area_id", "area_name"), "area_id", "area_name"),
    )


def _products(tables: Tables) -> dict[str, list[Price]]:
    optional = "fare_product_name rider_category_id fare_media_id"
    table = tables.read("fare_products", "fare_product_id amount currency", optional).distinct()
    table = table.skip(~table.given("fare_product_id"), "row with no fare_product_id", "fare_product_id")
    columns = [ids(table, name) for name in ("fare_product_id", "rider_category_id", "fare_media_id")]
    currencies = [text.upper() for text in table.text("currency")]
    found, titles = amounts(table, "amount", currencies, signed=True), table.text("fare_product_name")
    keys = list(zip(*columns, currencies, strict=True))
    different: dict[tuple[str, ...], set[object]] = defaultdict(set)
    for key, amount in zip(keys, found, strict=True):
        different[key].add(amount)
    clashes = np.array([len(different[key]) > 1 for key in keys], bool)
    table.report(clashes, f"different amounts for one product, rider and medium, {UNPRICED}", "fare_product_id")
    products: dict[str, list[Price]] = defaultdict(list)
    for row, (product, category, medium, currency) in enumerate(keys):
        name, amount = titles[row] or product, None if clashes[row] else found[row]
        rider = None if category else named_for(f"{product} {name}")
        products[product].append(Price(product, name, amount, currency, category, medium, rider))
    return dict(products)


def _networks(tables: Tables, lines: pd.DataFrame) -> dict[str, str]:
    table = tables.read("route_networks", "network_id route_id").distinct("route_id")
    networks = dict(zip(lines["id"].tolist(), plain_ids(lines["network"]), strict=True))
    networks |= zip(references(table, "route_id", lines["id"], "route"), ids(table, "network_id"), strict=True)
    return {line: network for line, network in networks.items() if network}


def _stop_areas(tables: Tables, stops: pd.DataFrame) -> dict[str, list[str]]:
    """Each stop's areas, by stop id. A platform with no area takes its station's."""
    table = tables.read("stop_areas", "area_id stop_id").distinct()
    table = table.skip(~table.given("area_id"), "row with no area_id", "stop_id")
    areas: dict[str, list[str]] = defaultdict(list)
    for stop, area in zip(references(table, "stop_id", stops["id"], "stop"), ids(table, "area_id"), strict=True):
        areas[stop].append(area)
    stop_ids = stops["id"].tolist()
    for stop, parent in zip(stop_ids, stops["parent"].tolist(), strict=True):
        if stop not in areas and parent != NONE and stop_ids[parent] in areas:
            areas[stop] = areas[stop_ids[parent]]
    return dict(areas)


def _timeframes(tables: Tables) -> dict[str, list[Timeframe]]:
    """The timeframes by group id. A group with any faulty row is left out."""
    table = tables.read("timeframes", "timeframe_group_id service_id", "start_time end_time").distinct()
    if not len(table):
        return {}
    services, service_ids = pd.factorize(table.text("service_id"))
    unreported = Tables(tables.files, encoding=tables.encoding)  # the calendar's problems are already reported
    weeks, exceptions = read_calendar(unreported, replace(table, problems=[]), service_ids)
    starts, bad_starts = numbers(table, "start_time", values.seconds)
    ends, bad_ends = numbers(table, "end_time", values.seconds)
    spans = [(start or 0, DAY_SECONDS if end is None else end) for start, end in zip(starts, ends, strict=True)]
    outside = np.array([not start < end <= DAY_SECONDS for start, end in spans])
    table.report(outside, f"timeframe that does not lie within a day, {UNPRICED}", "end_time")
    undated = ~np.isin(services, np.union1d(weeks["service"], exceptions["service"]))
    table.report(undated, f"timeframe with no calendar, {UNPRICED}", "service_id")
    groups = ids(table, "timeframe_group_id")
    faulty = {groups[row] for row in np.flatnonzero(bad_starts | bad_ends | outside | undated)}
    timeframes: dict[str, list[Timeframe]] = defaultdict(list)
    for group, service, (start, end) in zip(groups, services, spans, strict=True):
        if group not in faulty:
            ranges = weeks.loc[weeks["service"] == service, ["start", "end", "weekdays"]].to_numpy().tolist()
            days = exceptions[exceptions["service"] == service]
            holds = dict(zip(days["day"].tolist(), days["added"].tolist(), strict=True))
            timeframes[group].append(Timeframe(start, end, ranges, holds))
    return dict(timeframes)


def _leg_rules(
    table: Table,
    from_areas: list[str],
    to_areas: list[str],
    products: dict[str, list[Price]],
    timeframes: dict[str, list[Timeframe]],
) -> list[LegRule]:
    unsold = table.lookup("fare_product_id", list(products)) < 0
    table.report(unsold, f"leg rule with an unknown product, {UNPRICED}", "fare_product_id")
    priorities, unranked = numbers(table, "rule_priority")
    transfer_only, faulty = numbers(table, "transfer_only")
    for name in ("from_timeframe_group_id", "to_timeframe_group_id"):
        unknown = table.given(name) & (table.lookup(name, list(timeframes)) < 0)
        table.report(unknown, f"leg rule with an unknown or faulty timeframe, {UNPRICED}", name)
        faulty |= unknown
    for name in _OTHER_CONDITIONS:
        table.report(table.given(name), f"leg rule with a condition from outside GTFS, {UNPRICED}", name)
        faulty |= table.given(name)
    groups, product_ids = ids(table, "leg_group_id"), ids(table, "fare_product_id")
    starts, ends = ids(table, "from_timeframe_group_id"), ids(table, "to_timeframe_group_id")
    return [
        LegRule(
            group=groups[row],
            product=product_ids[row],
            from_area=from_areas[row],
            to_area=to_areas[row],
            from_timeframe=starts[row] if starts[row] in timeframes else "",
            to_timeframe=ends[row] if ends[row] in timeframes else "",
            priority=math.inf if unranked[row] else priorities[row] or 0,
            transfer_only=transfer_only[row] == 1,
            is_faulty=bool(faulty[row] or unranked[row]),
        )
        for row in range(len(table))
    ]


def _join_rules(tables: Tables, networks: set[str], stops: pd.DataFrame) -> list[JoinRule]:
    table = tables.read("fare_leg_join_rules", "from_network_id to_network_id", "from_stop_id to_stop_id").distinct()
    columns = [references(table, name, networks, "network") for name in ("from_network_id", "to_network_id")]
    columns += [references(table, name, stops["id"], "stop") for name in ("from_stop_id", "to_stop_id")]
    return [JoinRule(*row) for row in zip(*columns, strict=True)]


def _transfer_rules(
    tables: Tables, groups: set[str], products: dict[str, list[Price]]
) -> dict[str, dict[str, list[TransferRule]]]:
    optional = "from_leg_group_id to_leg_group_id transfer_count duration_limit duration_limit_type fare_product_id"
    table = tables.read("fare_transfer_rules", "fare_transfer_type", optional).distinct()
    befores, afters = (references(table, f"{side}_leg_group_id", groups, "leg group") for side in ("from", "to"))
    counts, bad_counts = numbers(table, "transfer_count", values.number)
    limits, bad_limits = numbers(table, "duration_limit")
    spans, kinds = numbers(table, "duration_limit_type")[0], numbers(table, "fare_transfer_type")[0]
    product_ids = ids(table, "fare_product_id")
    rules: dict[str, dict[str, list[TransferRule]]] = {}
    unusable = np.zeros(len(table), bool)
    for row, (count, limit, span, kind) in enumerate(zip(counts, limits, spans, kinds, strict=True)):
        has_count = count is not None and count > 0
        has_limit = limit is not None and span in (0, 1, 2, 3)
        unusable[row] = (
            kind not in (0, 1, 2)
            or (not has_count and count not in (None, -1))
            or (not has_limit and limit is not None)
            or (product_ids[row] != "" and product_ids[row] not in products)
        )
        rule = TransferRule(
            product=product_ids[row],
            count=count if has_count else None,
            seconds=limit if has_limit else None,
            from_arrival=span in (2, 3),
            to_arrival=span in (0, 3),
            replaces_first=kind == 2,
            adds_next=kind == 1,
            is_faulty=bool(unusable[row] or bad_counts[row] or bad_limits[row]),
        )
        rules.setdefault(befores[row], {}).setdefault(afters[row], []).append(rule)
    table.report(unusable, f"transfer rule with an unknown type, count or product, {UNPRICED}", "fare_transfer_type")
    return rules
