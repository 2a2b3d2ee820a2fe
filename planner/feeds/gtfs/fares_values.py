"""The values of fare tables. What cannot be read is counted, and is never an error."""

import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from babel.numbers import get_currency_precision, is_currency

from planner.feeds.gtfs import values
from planner.feeds.gtfs.table import Parser, Table

UNPRICED = "so some fares are not known"


def ids(table: Table, name: str) -> list[str]:
    column = table.column(name)
    return np.array(values.plain_ids(column.categories), object)[column.codes].tolist()


def references(table: Table, name: str, known: Any, what: str) -> list[str]:
    """An id that is not known stays, and matches nothing. To drop it would widen its rule."""
    known = pd.unique(np.array(list(known), object))
    found = table.lookup(name, known)
    table.report((found < 0) & table.given(name), f"fare row with an unknown {what}, never matched", name)
    texts = np.array(table.text(name), object)
    texts[found >= 0] = known[found[found >= 0]]
    return texts.tolist()


def names(table: Table, key: str, name: str) -> dict[str, str]:
    return {own: text or own for own, text in zip(ids(table, key), table.text(name), strict=True) if own}


def numbers(table: Table, name: str, parser: Parser = values.whole) -> tuple[list[int | None], np.ndarray]:
    """None where there is no number; and the rows where that is a fault."""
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
    if digits == 0 and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text):  # one, or a thousand
        return None
    amount = Decimal(text.replace(",", "."))
    if amount < 0 and not signed:
        return None
    return +amount.quantize(Decimal(10) ** -digits, ROUND_HALF_UP)  # the plus takes the sign off a zero
