"""DataFrames with a row for each origin, which keep the origins' shapes so that they can be drawn on a map."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from planner.base import limits
from planner.base.errors import InputError

if TYPE_CHECKING:
    import folium
    import geopandas as gpd

    from planner.results.maps.background import FindBackground


def is_time(measure: str) -> bool:
    """Whether the column holds seconds, so that less is better."""
    return measure.startswith(("nearest_", "travel_time"))


class OfOrigins(pd.DataFrame):
    """A DataFrame with a shape for each origin. A frame derived from it, such as a selection, is a plain DataFrame."""

    _metadata = ["shapes"]
    shapes: pd.Series | None = None  # in degrees, by id
    find_background: "FindBackground | None" = None  # kept out of `_metadata`, which pandas pickles

    def to_geodataframe(self) -> "gpd.GeoDataFrame":
        """The rows with each origin's own geometry, or else its point, in degrees."""
        from planner.results.maps.frames import with_geometry

        if self.shapes is None or "id" not in self:
            raise InputError("Only access, and a comparison of access, have a shape for each row.")
        return with_geometry(self, self.shapes.reindex(self["id"]).to_numpy())

    def to_map(self, measure: str | None = None, **settings: Any) -> "folium.Map":
        raise NotImplementedError

    def _repr_html_(self) -> str | None:
        table = super()._repr_html_()
        if self.shapes is None or "id" not in self or len(self) > limits.MAP_SHAPES:
            return table
        return self.to_map()._repr_html_() + (table or "")


def chosen_measure(measure: str | None, measures: Sequence[str]) -> str:
    if measure is None and measures:
        return measures[0]
    if measure is None or measure not in measures:
        raise InputError(f"There is no {measure!r} to show. Choose from: {', '.join(measures)}.")
    return measure


class Access(OfOrigins):
    """The result of `access`: the origin's `id`, and a column for each weight."""

    def to_map(self, measure: str | None = None, **settings: Any) -> "folium.Map":
        """A map coloured by the column `measure`, or else by the first. `settings` are passed to `folium.Map`."""
        from planner.analysis.maps import amounts_map

        name = chosen_measure(measure, [each for each in self.select_dtypes("number") if each != "id"])
        title = f"{name}, in seconds" if is_time(name) else f"{name} within reach"
        notes = self.attrs.get("notes", [])
        return amounts_map(self.to_geodataframe(), self[name], title, notes, self.find_background, **settings)
