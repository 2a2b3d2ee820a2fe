"""Places coloured by a number: in classes, and in colours that the colour-blind can tell apart."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import folium
import geopandas as gpd
import numpy as np
import pandas as pd

from planner.results.maps.background import FindBackground
from planner.results.maps.drawing import Key, Layer, dots, draw

AMOUNTS = ("#FDE725", "#7AD151", "#22A884", "#2A788E", "#414487")
_GAINS = ("#B3D7EA", "#4F9BCB", "#0B4C8C")
_LOSSES = ("#FBC9A0", "#EF8436", "#A63603")
_NOTHING = "#ABABAB"


def amounts_map(
    shapes: gpd.GeoDataFrame,
    values: pd.Series,
    title: str,
    notes: Sequence[str],
    find_background: FindBackground | None,
    **settings: Any,
) -> folium.Map:
    numbers = values.to_numpy(float, na_value=np.nan)
    colours = np.full(len(numbers), _NOTHING)
    keys = _classify(numbers, _limits(numbers, len(AMOUNTS)), AMOUNTS, colours, "")[::-1]
    if (colours == _NOTHING).any():
        keys.append(Key(_NOTHING, "none"))
    return draw([_shaded(shapes, colours)], title, keys, notes, find_background, **settings)


def changes_map(
    shapes: gpd.GeoDataFrame,
    gains: np.ndarray,
    title: str,
    notes: Sequence[str],
    find_background: FindBackground | None,
    **settings: Any,
) -> folium.Map:
    """Gains and losses share their limits, so that equal shades mean as much."""
    colours, limits = np.full(len(gains), _NOTHING), _limits(np.abs(gains), len(_GAINS))
    better = _classify(gains, limits, _GAINS, colours, "gains ")
    worse = _classify(-gains, limits, _LOSSES, colours, "loses ")
    keys = [*better[::-1], Key(_NOTHING, "no change"), *worse]
    return draw([_shaded(shapes, colours)], title, keys, notes, find_background, **settings)


def _shaded(shapes: gpd.GeoDataFrame, colours: np.ndarray) -> Layer:
    if (shapes.geom_type.dropna() == "Point").all():
        return dots(shapes, colours.tolist(), radius=6)
    styles = [{"color": each, "weight": 0.5, "fillOpacity": 0.25 if each == _NOTHING else 0.75} for each in colours]
    return Layer(shapes, styles)


def _limits(numbers: np.ndarray, classes: int) -> list[float]:
    """Between classes of the numbers above 0. They widen upwards, so that small ones are told apart and large ones
    stand out. A few outliers do not stretch them."""
    positive = numbers[(numbers > 0) & np.isfinite(numbers)]
    if not len(positive):
        return []
    return (np.quantile(positive, 0.98) * (np.arange(1, classes) / classes) ** 2).tolist()


def _classify(
    numbers: np.ndarray, limits: list[float], palette: Sequence[str], colours: np.ndarray, lead: str
) -> list[Key]:
    """Colours those above 0. Gives a key for each class that has any."""
    shades, keys = np.linspace(len(palette) - 1, 0, len(limits) + 1).round().astype(int)[::-1], []
    for shade, (low, high) in zip(shades, pairwise([0, *limits, math.inf]), strict=True):
        if (members := (low < numbers) & (numbers <= high)).any():
            colours[members] = palette[shade]
            keys.append(Key(palette[shade], lead + _span(numbers[members])))
    return keys


def _span(numbers: np.ndarray) -> str:
    ends = dict.fromkeys(map(_number, (numbers.min(), numbers.max())))
    return " to ".join(ends)


def _number(number: float) -> str:
    if math.isinf(number):
        return "a way there"
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
