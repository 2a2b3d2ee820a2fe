"""transfers.txt, with its stops, routes and trips as row numbers."""

import numpy as np
import pandas as pd

from planner.feeds.gtfs import values
from planner.feeds.gtfs.table import NONE, UNKNOWN, Tables


def read_transfers(
    tables: Tables, stops: pd.DataFrame, lines: pd.DataFrame, trips: pd.DataFrame, templates: pd.Series
) -> pd.DataFrame:
    """`templates` are the trips that run on a headway."""
    references = {
        f"{side}_{name}": (f"{side}_{column}_id", target["id"])
        for side in ("from", "to")
        for name, column, target in (("stop", "stop", stops), ("line", "route", lines), ("trip", "trip", trips))
    }
    optional = " ".join(column for column, _ in references.values())
    table = tables.read("transfers", "transfer_type", f"{optional} min_transfer_time").distinct()
    rows = pd.DataFrame({name: table.lookup(*reference) for name, reference in references.items()})
    rows["type"] = table.parse("transfer_type", values.whole, 0)
    rows["seconds"] = np.minimum(table.parse("min_transfer_time", values.whole, NONE), 10**8)
    seated = rows["type"].isin((4, 5))
    for side in ("from", "to"):
        rows.loc[seated | (rows[f"{side}_trip"] != NONE), f"{side}_line"] = NONE
        rows.loc[seated, f"{side}_stop"] = NONE
    ends = np.where(seated, rows[["from_trip", "to_trip"]].min(axis=1), rows[["from_stop", "to_stop"]].min(axis=1))
    unusable = ((rows == UNKNOWN).any(axis=1) | (ends < 0) | (rows["type"] > 5)).to_numpy()
    table.report(unusable, "transfer with an unknown stop, route, trip or type, skipped", "from_stop_id")
    headway = seated & (rows["from_trip"].isin(templates) | rows["to_trip"].isin(templates))
    table.report(headway.to_numpy() & ~unusable, "in-seat transfer of a headway trip, skipped", "from_trip_id")
    return rows[~unusable & ~headway]
