"""Reads house numbers as maps write them: in lists, in ranges, in two parts, and along interpolation lines.

A *label* is a house number as it is written, such as 12A.
"""

import re

import numpy as np
import pandas as pd

from planner.base.arrays import ranges
from planner.base.geo import metres_along
from planner.base.spelling import without_flat

_INTERPOLATION_STEPS = {"all": 1, "odd": 2, "even": 2, "1": 1, "2": 2, "4": 4}  # by the value of addr:interpolation
_MOST_HOUSES = 1000  # in one interpolation or range. More is taken to be a mistake on the map
_RANGE = r"([0-9]{1,6}) ?([-–/]|to) ?([0-9]{1,6})"
# 12-16 stands for 12, 14 and 16, but 12-80 is one house's number in Queens. 53/54 is two houses, but 12/1 is one.
_WIDEST_RANGE = {"-": 20, "–": 20, "/": 2}


def house_labels(tags: pd.DataFrame) -> pd.Series:
    """Each feature's addr:housenumber, followed by the labels that its other tags add, with semicolons between.

    A Czech or Slovak house has two numbers, and either one finds it. A building may have a range with an interpolation.
    """
    labels = tags["addr:housenumber"].copy()
    for key in ("addr:conscriptionnumber", "addr:streetnumber"):
        has_key = tags[key] != ""
        labels[has_key] += ";" + tags.loc[has_key, key]
    is_range = tags["addr:interpolation"].isin(_INTERPOLATION_STEPS) & (labels != "")
    for row in tags.index[is_range]:
        if ends := re.fullmatch(_RANGE, labels[row]):
            step = _INTERPOLATION_STEPS[tags.at[row, "addr:interpolation"]]
            labels[row] = ";".join([labels[row], *_between(int(ends[1]), int(ends[3]), step)])
    return labels


def house_numbers(text: str) -> list[tuple[str, int]]:
    """The labels that a text such as 12A, 12;14 or 12-16 stands for, each with its number."""
    house = without_flat(text)  # in "8, Floor 6", the 6 is no house
    labels = [label.strip() for label in re.split("[;,]", house if re.search("[0-9]", house) else text)]
    labels += [each for label in labels for each in _in_range(label)]
    numbers = ((label, re.search("[0-9]{1,6}", label)) for label in dict.fromkeys(labels))
    return [(label, int(number[0])) for label, number in numbers if number]


def _in_range(label: str) -> list[str]:
    """The numbers that a range stands for, or none if the label is no range. Spaces, as in 38 - 72, show a range."""
    if not (ends := re.fullmatch(_RANGE, label)):
        return []
    first, sign, last = int(ends[1]), ends[2], int(ends[3])
    is_spaced = " " in label and sign != "/"
    if is_spaced or 0 < last - first <= _WIDEST_RANGE.get(sign, 0):
        return _between(first, last, 1 if (last - first) % 2 else 2)
    return []


def _between(first: int, last: int, step: int) -> list[str]:
    numbers = range(min(first, last), max(first, last) + 1, step)
    return [str(number) for number in numbers] if len(numbers) <= _MOST_HOUSES else []


def interpolated(ways: pd.DataFrame, addresses: pd.DataFrame) -> pd.DataFrame:
    """The addresses that addr:interpolation ways imply, spaced evenly between the ways' numbered nodes.

    For example, an "even" way from number 2 to number 8 gives 4 and 6. `ways` has a row for each node, in order, with
    its way's `id` and tags.
    """
    points = ways[["lat", "lon"]].to_numpy()
    ways = ways.assign(along=metres_along(points)[: len(ways)], member="n" + ways["node"].astype("str"))
    numbered = addresses[addresses["id"].isin(ways["member"]) & addresses["label"].str.fullmatch("[0-9]{1,6}")]
    numbered = numbered.drop_duplicates("id").rename(columns={"id": "member"})
    anchors = ways.merge(numbered[["member", "label", "street", "town", "postcode"]])
    anchors["street"] = anchors["street"].mask(anchors["street"] == "", anchors["addr:street"])
    number, along = anchors["label"].astype(int).to_numpy(), anchors["along"].to_numpy()
    step = anchors["addr:interpolation"].map(_INTERPOLATION_STEPS).fillna(0).to_numpy(int)[:-1]

    rise, way = np.diff(number), anchors["id"].to_numpy()
    between = np.abs(rise) // np.maximum(step, 1) - 1
    is_valid = (way[1:] == way[:-1]) & (step > 0) & (rise % np.maximum(step, 1) == 0)
    counts = np.where(is_valid & (between > 0) & (between <= _MOST_HOUSES), between, 0)
    anchor, nth = np.repeat(np.arange(len(counts)), counts), ranges(np.ones_like(counts), counts)
    if not len(anchor):
        return addresses[:0]
    metres = along[anchor] + np.diff(along)[anchor] * nth / (counts[anchor] + 1)
    return anchors.iloc[anchor][["id", "street", "town", "postcode"]].assign(
        label=pd.array(number[anchor] + np.sign(rise[anchor]) * step[anchor] * nth).astype("str"),
        lat=np.interp(metres, ways["along"], ways["lat"]),
        lon=np.interp(metres, ways["along"], ways["lon"]),
    )
