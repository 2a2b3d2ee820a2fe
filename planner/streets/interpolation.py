"""The house numbers that a map gives as a line between two numbered nodes."""

import numpy as np
import pandas as pd

from planner.base.arrays import ranges
from planner.base.geo import metres_along

_STEPS = {"all": 1, "odd": 2, "even": 2, "1": 1, "2": 2, "4": 4}  # by the value of addr:interpolation
_MOST_HOUSES = 1000  # between two nodes. More is a mistake on the map


def interpolated(lines: pd.DataFrame, addresses: pd.DataFrame) -> pd.DataFrame:
    """Addresses spaced evenly along the lines. `lines` has their nodes in order, each with its way's `id` and tags."""
    points = lines[["lat", "lon"]].to_numpy()
    lines = lines.assign(along=metres_along(points)[: len(lines)], member="n" + lines["node"].astype("str"))
    numbered = addresses[addresses["id"].isin(lines["member"]) & addresses["label"].str.fullmatch("[0-9]{1,6}")]
    numbered = numbered.drop_duplicates("id").rename(columns={"id": "member"})
    posts = lines.merge(numbered[["member", "label", "street", "town"]])
    posts["street"] = posts["street"].mask(posts["street"] == "", posts["addr:street"])
    number, along = posts["label"].astype(int).to_numpy(), posts["along"].to_numpy()
    step = posts["addr:interpolation"].map(_STEPS).fillna(0).to_numpy(int)[:-1]

    rise, way = np.diff(number), posts["id"].to_numpy()
    between = np.abs(rise) // np.maximum(step, 1) - 1
    is_sound = (way[1:] == way[:-1]) & (step > 0) & (rise % np.maximum(step, 1) == 0)
    counts = np.where(is_sound & (between > 0) & (between <= _MOST_HOUSES), between, 0)
    post, nth = np.repeat(np.arange(len(counts)), counts), ranges(np.ones_like(counts), counts)
    if not len(post):
        return addresses[:0]
    metres = along[post] + np.diff(along)[post] * nth / (counts[post] + 1)
    return posts.iloc[post][["id", "street", "town"]].assign(
        label=pd.array(number[post] + np.sign(rise[post]) * step[post] * nth).astype("str"),
        lat=np.interp(metres, lines["along"], lines["lat"]),
        lon=np.interp(metres, lines["along"], lines["lon"]),
    )
