"""The columns of a table of places that say how much there is at each: jobs, people or anything else."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from planner.base.errors import InputError
from planner.base.messages import message
from planner.feeds.gtfs import values
from planner.feeds.gtfs.reader import column_name
from planner.feeds.gtfs.table import Table

_RULE = "A weight is a number from 0 up: write 0 where there is nothing."


def weight_names(given: Any) -> list[str]:
    """From one column's name, several, or None."""
    if given is None:
        return []
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in names:
        if not isinstance(name, str):
            raise InputError(message("must_be_text", name="weight", value=name))
    return names


def weights_of_table(table: Table, names: Sequence[str]) -> pd.DataFrame:
    columns = {}
    for name in names:
        column = column_name(name)
        if column not in table.frame:
            raise _no_column(table.label, name, [*table.frame.columns, *table.unread])
        texts = pd.Index(table.strings(column))
        # Where commas part the values, a full stop is a decimal point.
        grouped = texts.str.fullmatch(r"[1-9]\d{0,2},\d{3}" if table.delimiter == "," else r"[1-9]\d{0,2}[.,]\d{3}")
        if grouped.any():
            raise InputError(
                f"{table.describe(grouped, column)} may be a thousand times more or less. Leave out separators."
            )
        numbers = values.number(texts)
        if (unusable := _is_unusable(numbers)).any():
            raise InputError(f"{table.describe(unusable, column)} is no weight. {_RULE}")
        columns[name] = _whole_if_all_are(numbers)
    return pd.DataFrame(columns)


def weights_of_frame(frame: pd.DataFrame, names: Sequence[str], label: str) -> pd.DataFrame:
    columns = {}
    for name in names:
        if list(frame.columns).count(name) != 1:
            raise _no_column(label, name, list(map(str, frame.columns)))
        numbers = pd.to_numeric(frame[name], errors="coerce").to_numpy(float, na_value=np.nan)
        if (unusable := _is_unusable(numbers)).any():
            row = unusable.argmax()
            raise InputError(
                f"Row {frame.index[row]} of {label}: {name} {str(frame[name].iloc[row])!r} is no weight. {_RULE}"
            )
        columns[name] = _whole_if_all_are(numbers)
    return pd.DataFrame(columns)


def _is_unusable(numbers: np.ndarray) -> np.ndarray:
    return ~(np.isfinite(numbers) & (numbers >= 0))


def _whole_if_all_are(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.int64) if (numbers % 1 == 0).all() and numbers.sum() < 2**53 else numbers


def _no_column(label: str, name: str, columns: list[str]) -> InputError:
    return InputError(f"The weight {name!r} must be one column of {label}, whose columns are: {', '.join(columns)}.")
