"""Reads what Fares v1 and v2 share: ids, numbers, amounts of money and rider categories.

A value that cannot be read is reported, and is never an error. Where a feed does not say which category or price is an
ordinary adult's, the names decide.
"""

import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from babel.numbers import get_currency_precision, is_currency

from planner.feeds.gtfs import values
from planner.feeds.gtfs.table import Parser, Table, Tables
from planner.feeds.gtfs.tariff import NamedFor

UNPRICED = "so some fares are not known"  # ends the report of a fault

# These word lists are model-written. They cover the languages of most feeds that have fares.
_ADULT = re.compile(
    r"\b(adult[eo]?s?|full fare|aikui\w+|vuxen|voksen|erwachsene\w*|volwassene\w*|plein tarif|inteira)\b|大人"
)
_ORDINARY = re.compile(r"\b(regular|standard|general|normal|full|ordinary|régulier)\b")
_CONCESSION = re.compile(
    r"\b(child(ren)?s?|kids?|youths?|juniors?|teens?|students?|pupils?|seniors?|elderly|pensioners?|disabled"
    r"|disabilit\w+|veterans?|military|medicare|low income|honored|reduced|concession\w*|(half|discount(ed)?) fare"
    r"|lapsi|lasten\w*|opiskelija\w*|eläkeläi\w+|barn|ungdom|honnør|kind(er)?|ermäßigt\w*|schüler\w*"
    r"|enfants?|étudiante?s?|aînée?s?|réduit|niños?|estudiantes?|reducida|estudantes?|idosos?"
    r"|ridotto|ulgowy|bicycles?|bikes?|dogs?|pets?|luggage|fahrrad|hund|vélo)\b|小児|子供|学生"
)
_CONCESSION_AGE = re.compile(r"(?<![a-z])(under[\W_]*[12]?\d(?!\d)|over[\W_]*[5-9]\d(?!\d))|(?<!\d)[5-9]\d\+")
_MANY_RIDES = re.compile(r"\b(pass|day|daily|week(ly)?|month(ly)?|year(ly)?|annual|season|return|round trip)\b")
_ADULT_CONCESSION = re.compile(r"\b((older|young|senior|disabled) adult|adultos? mayor|reduced|concession|low income)")


class Categories(NamedTuple):
    names: dict[str, str]  # by id
    adult: list[str]  # the ids of the categories for an ordinary adult


def ids(table: Table, name: str) -> list[str]:
    column = table.column(name)
    return np.array(values.plain_ids(column.categories), object)[column.codes].tolist()


def references(table: Table, name: str, known: Any, what: str) -> list[str]:
    """A column of ids that refer to `known`. An unknown id is kept, since an empty id would match anything."""
    known = pd.unique(np.array(list(known), object))
    found = table.lookup(name, known)
    table.report((found < 0) & table.given(name), f"fare row with an unknown {what}, never matched", name)
    texts = np.array(table.text(name), object)
    texts[found >= 0] = known[found[found >= 0]]
    return texts.tolist()


def names(table: Table, key: str, name: str) -> dict[str, str]:
    return {own: text or own for own, text in zip(ids(table, key), table.text(name), strict=True) if own}


def numbers(table: Table, name: str, parser: Parser = values.whole) -> tuple[list[int | None], np.ndarray]:
    """A column's numbers, with None for an empty or unreadable value; and a mask of the unreadable rows."""
    column = table.column(name)
    parsed = parser(column.categories)[column.codes] if len(table) else np.empty(0)
    is_number = np.abs(parsed) < 2**31
    faulty = ~is_number & table.given(name)
    table.report(faulty, f"{name} cannot be read, {UNPRICED}", name)
    return [int(number) if sound else None for number, sound in zip(parsed, is_number, strict=True)], faulty


def amounts(table: Table, name: str, currencies: list[str], signed: bool = False) -> list[Decimal | None]:
    found = [read_amount(text, currency, signed) for text, currency in zip(table.text(name), currencies, strict=True)]
    faulty = np.array([amount is None for amount in found], bool)
    table.report(faulty, f"{name} or its currency cannot be read, {UNPRICED}", name)
    return found


@lru_cache(4096)
def read_amount(text: str, currency: str, signed: bool = False) -> Decimal | None:
    if not is_currency(currency) or not re.fullmatch(r"-?(\d{1,12}(\.\d*|,\d\d?)?|\.\d+)", text):
        return None
    digits = get_currency_precision(currency)
    if digits == 0 and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text):  # 1.000 may be one or a thousand
        return None
    amount = Decimal(text.replace(",", "."))
    if amount < 0 and not signed:
        return None
    return +amount.quantize(Decimal(10) ** -digits, ROUND_HALF_UP)  # the plus takes the sign off a zero


def read_categories(tables: Tables, used: set[str]) -> Categories:
    """`used` has the categories that prices refer to. A category with no row is named by its id."""
    optional = "rider_category_name rider_category_description is_default_fare_category"
    table = tables.read_or_ignore("rider_categories", "rider_category_id", optional).distinct("rider_category_id")
    listed = ids(table, "rider_category_id")
    rows = zip(listed, table.text("rider_category_name"), table.text("rider_category_description"), strict=True)
    names = {category: name or description or category for category, name, description in rows}
    is_default = dict(zip(listed, numbers(table, "is_default_fare_category")[0], strict=True))
    names |= {category: category for category in sorted(used - names.keys())}
    # A concession may be marked as the default too, for a product that only concessions share. It is not an adult's.
    others = {category: name for category, name in names.items() if not names_concession(name)}
    adult = [category for category in others if is_default.get(category) == 1]
    for pattern in (_ADULT, _ORDINARY):
        adult = adult or [category for category, name in others.items() if pattern.search(_words(name))]
    return Categories(names, adult)


def names_concession(name: str) -> bool:
    """Whether the name is a concession's: `Youth` is, and `Adult or youth` is not."""
    words = _words(name)
    if _ADULT.search(words):
        return bool(_ADULT_CONCESSION.search(words))
    return bool(_CONCESSION.search(words) or _CONCESSION_AGE.search(name.lower()))


def named_for(name: str) -> NamedFor | None:
    """The rider that a price's name suggests. An adult's pass gives None, as it is not the price of one ride."""
    if names_concession(name):
        return "concession"
    words = _words(name)
    return "adult" if _ADULT.search(words) and not _MANY_RIDES.search(words) else None


def _words(name: str) -> str:
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"[\W\d_]+", " ", apart).lower()
