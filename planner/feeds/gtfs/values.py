"""Parsers from text to numbers, times and dates. Each takes a column's distinct values, and gives NaN for bad text."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from planner.base.clock import UNIX_EPOCH

Parser = Callable[[pd.Index], np.ndarray]


def _texts(values: pd.Index) -> pa.Array:
    """Arrow's functions are called directly, since pandas' `.str` takes ten times as long on a few values."""
    return pa.array(values, pa.string())


def _groups(texts: pa.Array, pattern: str) -> list[pa.Array]:
    narrow = pc.utf8_normalize(texts, "NFKC")  # turns full-width digits into ASCII
    return pc.extract_regex(narrow, f"^'?(?:{pattern})$").flatten()


def _match(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def _floats(texts: pa.Array) -> np.ndarray:
    """The texts as floats. An empty text, from an optional group that did not match, counts as 0."""
    return pc.cast(pc.if_else(pc.equal(texts, ""), "0", texts), pa.float64()).to_numpy(zero_copy_only=False)


def number(values: pd.Index) -> np.ndarray:
    return _numbers(_texts(values))


def _numbers(texts: pa.Array) -> np.ndarray:
    pattern = r"\+?(?P<n>-?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,2})?)"
    (text,) = _groups(pc.replace_substring(texts, "\u2212", "-"), pattern)
    return _floats(pc.replace_substring(text, ",", "."))


def whole(values: pd.Index) -> np.ndarray:
    """Reads `3` or `3.0`, but not `1,000` or `1.000`, which may be one or a thousand."""
    texts = _texts(values)
    numbers = np.select([_match(texts, "(?i)true"), _match(texts, "(?i)false")], [1, 0], _numbers(texts))
    grouped = _match(texts, r"[1-9]\d{0,2}[.,]\d{3}")
    return np.where((numbers == np.floor(numbers)) & (numbers >= 0) & ~grouped, numbers, np.nan)


def seconds(values: pd.Index) -> np.ndarray:
    """Reads `8:05`, `08:05:00`, `25:10:00` or `8:05:00 PM` as seconds."""
    pattern = r"(?P<h>\d+)[:.](?P<m>[0-5]?\d)(?:[:.](?P<s>[0-5]?\d)(?:[.,]0+)?)?[\s\x{202f}]*(?P<half>(?i:[ap]m)?)"
    texts = _texts(values)
    *parts, half = _groups(texts, pattern)
    hours, minutes, rest = map(_floats, parts)
    half = pc.utf8_lower(half).to_numpy(zero_copy_only=False)
    hours = np.select([half == "am", half == "pm"], [hours % 12, hours % 12 + 12], hours)
    # A bare 8.05 may be a decimal number.
    return np.where(_match(texts, r"\d+\.\d+"), np.nan, hours * 3600 + minutes * 60 + rest)


def day(values: pd.Index) -> np.ndarray:
    """Reads `20260304` or `2026-03-04` as an ordinal. The year must come first, or day and month are ambiguous."""
    pattern = r"(?P<y>\d{4})(?P<rest>\d{4}|[-/.]\d\d?[-/.]\d\d?)(?:[.,]0+|[ T]0?0:00(?::00)?)?"
    year, rest = _groups(_texts(values), pattern)
    month, date = pc.extract_regex(rest, r"^[-/.]?(?P<m>\d\d?)[-/.]?(?P<d>\d\d?)$").flatten()
    iso = pc.binary_join_element_wise(year, pc.utf8_lpad(month, 2, "0"), pc.utf8_lpad(date, 2, "0"), "-")
    dates = pd.to_datetime(iso.to_pandas(), format="%Y-%m-%d", errors="coerce").to_numpy("datetime64[D]")
    ordinals = dates.astype(np.int64) + UNIX_EPOCH
    return np.where(np.isnat(dates) | (ordinals < 1), np.nan, ordinals)


def plain_ids(texts: Any) -> pd.Index:
    """Turns the id `7.0` back into `7`. pandas writes ids that way in a column that has empty values."""
    return pd.Index(texts, dtype="str").str.replace(r"^(\d+)\.0$", r"\1", regex=True)
