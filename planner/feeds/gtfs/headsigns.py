"""Headsigns that name no place. They are left out, so that riders are shown the trip's last stop."""

import numpy as np
import pandas as pd

from planner.feeds.gtfs.table import Table

_KIND = "headsign that is only a number, replaced by the terminus"
_TRAIN = r"(?i:train|tren|treno|trein|zug|juna|tåg|tog|vlak|trip|run|no|nr|n°)\.?"
# 81234, 8301/8302, ICE 123 or Train 12; never Pier 39, T2 or A40.
_NUMBER = rf"#?\d[\d\s/.-]*[A-Z]?|[A-Z]{{2,4}} ?\d{{3,6}}|[A-Z] ?\d{{4,6}}|{_TRAIN} ?#?\d+"


def trip_headsigns(trips: Table, stop_names: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The headsigns, and the short names. A trip that has no short name takes its number as one."""
    column = trips.column("trip_headsign")
    is_number = _are_numbers(column.categories, stop_names)[column.codes]
    trips.report(is_number, _KIND, "trip_headsign")
    headsigns, short_names = (pd.Series(trips.strings(name)) for name in ("trip_headsign", "trip_short_name"))
    if not is_number.any():
        return headsigns, short_names
    return headsigns.mask(is_number, ""), short_names.mask(is_number & (short_names == ""), headsigns)


def stop_headsigns(calls: Table, stop_names: pd.Series) -> pd.Categorical:
    column = calls.column("stop_headsign")
    is_number = _are_numbers(column.categories, stop_names)
    if not is_number.any():
        return column
    calls.report(is_number[column.codes], _KIND, "stop_headsign")
    codes, texts = pd.factorize(column.categories.where(~is_number, ""))
    return pd.Categorical.from_codes(codes.astype(column.codes.dtype)[column.codes], texts)


def _are_numbers(headsigns: pd.Index, stop_names: pd.Series) -> np.ndarray:
    is_number = np.array(headsigns.str.fullmatch(_NUMBER), bool)
    if is_number.any():  # a stop may well be named so
        is_number &= ~headsigns.str.lower().isin(stop_names.str.lower())
    return is_number
