"""A feed's fares: v2 where it has them, else v1. No fault in them refuses the feed."""

from collections import Counter

import pandas as pd

from planner.base.errors import FeedError, LimitError
from planner.feeds.gtfs.fares_riders import read_categories
from planner.feeds.gtfs.fares_tariff import FaresV1, FaresV2, Price, Tariff
from planner.feeds.gtfs.fares_v1 import read_v1
from planner.feeds.gtfs.fares_v2 import read_v2
from planner.feeds.gtfs.fares_values import names, read_amount
from planner.feeds.gtfs.problems import Problem
from planner.feeds.gtfs.table import Tables


def read_tariff(tables: Tables, agencies: pd.DataFrame, lines: pd.DataFrame, stops: pd.DataFrame) -> Tariff | None:
    readers = {
        "fare_leg_rules": lambda: read_v2(tables, lines, stops),
        "fare_attributes": lambda: read_v1(tables, agencies, lines, stops),
    }
    for name, read in readers.items():
        if name not in tables.files:
            continue
        try:
            if rules := read():
                return _tariff(tables, rules)
        except (FeedError, LimitError) as error:  # without one of their files, the others would give wrong prices
            kind = "set of fare files of which one cannot be read, ignored"
            tables.problems.append(Problem(kind, 1, f"{tables.prefix}{name}.txt", 1, str(error)))
    return None


def _tariff(tables: Tables, rules: FaresV1 | FaresV2) -> Tariff:
    prices = _prices(rules)
    currencies = Counter(price.currency for price in prices if price.amount is not None)
    categories = read_categories(tables, {price.category for price in prices} - {""})
    table = tables.read_if_sound("fare_media", "fare_media_id", "fare_media_name")
    media = names(table, "fare_media_id", "fare_media_name")
    media |= {price.medium: price.medium for price in prices if price.medium and price.medium not in media}
    currency = max(currencies, key=currencies.__getitem__, default="")
    return Tariff(rules, currency, read_amount("0", currency), categories.names, categories.adult, media)


def _prices(rules: FaresV1 | FaresV2) -> list[Price]:
    if isinstance(rules, FaresV1):
        return [price for fare in rules.fares for price in fare.prices]
    return [price for prices in rules.products.values() for price in prices]
