"""shapes.txt, as each shape's points in order."""

import numpy as np
import pandas as pd

from planner.feeds.gtfs import values
from planner.feeds.gtfs.table import Tables


def read_shapes(tables: Tables) -> tuple[pd.Index, pd.DataFrame, pd.DataFrame]:
    """The ids, the number of points of each, and the points."""
    table = tables.read_if_sound("shapes", "shape_id shape_pt_lat shape_pt_lon shape_pt_sequence")
    lat, lon, sequence = (
        table.parse(f"shape_pt_{name}", values.number, np.nan, float, bad=np.nan) for name in ("lat", "lon", "sequence")
    )
    shape = table.column("shape_id")
    is_sound = (np.abs(lat) <= 90) & (np.abs(lon) <= 180) & ~np.isnan(sequence)
    table.report(~is_sound, "shape point with no position on the globe or no sequence, skipped", "shape_id")
    rows = np.flatnonzero(is_sound)
    rows = rows[np.lexsort((sequence[rows], shape.codes[rows]))]
    rows = rows[np.any([np.diff(each[rows], prepend=np.nan) != 0 for each in (shape.codes, lat, lon)], axis=0)]
    shapes = pd.DataFrame({"points": np.bincount(shape.codes[rows], minlength=len(shape.categories))})
    return shape.categories, shapes, pd.DataFrame({"lat": lat[rows], "lon": lon[rows]})
