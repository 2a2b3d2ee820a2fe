"""Who gains and who loses between two results of access, or two matrices."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from planner.analysis.access_frame import OfOrigins, chosen_measure, is_time
from planner.analysis.points import weights_of_frame
from planner.base.errors import InputError
from planner.base.terminal import table

if TYPE_CHECKING:
    import folium

_ROUNDING = 1e-9  # a relative change this small is only floating-point error in sums with a decay


class Comparison(OfOrigins):
    """The ids, three columns for each measure (`_before`, `_after` and `_change`), and `people` if given."""

    @property
    def measures(self) -> list[str]:
        return [name.removesuffix("_change") for name in self if str(name).endswith("_change")]

    def summary(self) -> pd.DataFrame:
        """For each measure: its means before and after, and how many gain, lose or stay the same.

        The means cover only the rows that have a value both before and after.
        """
        people, rows = self["people"] if "people" in self else pd.Series(1, self.index), {}
        for name in self.measures:
            (before, after), gains = self._both(name), self._gains(name)
            weights = np.where(np.isnan(before + after), 0, people)
            means = [np.nansum(each * weights) / (weights.sum() or np.nan) for each in (before, after, after - before)]
            rows[name] = [*means, *(people[whom].sum() for whom in (gains > 0, gains < 0, gains == 0))]
        columns = ["mean_before", "mean_after", "mean_change", "gain", "lose", "same"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    def to_map(self, measure: str | None = None, **settings: Any) -> "folium.Map":
        """A map with gains in blue and losses in orange. `settings` are passed to `folium.Map`."""
        from planner.analysis.maps import changes_map

        name = chosen_measure(measure, self.measures)
        title = f"Change in {name}, in seconds" if is_time(name) else f"Change in {name} within reach"
        notes = self.attrs.get("notes", [])
        return changes_map(self.to_geodataframe(), self._gains(name), title, notes, self.find_background, **settings)

    def _both(self, name: str) -> list[np.ndarray]:
        return [self[f"{name}_{when}"].to_numpy(float, na_value=np.nan) for when in ("before", "after")]

    def _gains(self, name: str) -> np.ndarray:
        """Each row's improvement, negative for a loss. Getting a journey where there was none is an infinite gain."""
        before, after = self._both(name)
        gains = self[f"{name}_change"].to_numpy(float, na_value=0)
        return np.select(
            [np.isnan(before) & ~np.isnan(after), np.isnan(after) & ~np.isnan(before)],
            [np.inf, -np.inf],
            -gains if is_time(name) else gains,
        )


def compare(before: pd.DataFrame, after: pd.DataFrame, people: Any = None) -> Comparison:
    """Compare two results of `access`, or of `matrix`, for the same places.

    `people` weighs the summary: a number for each origin, in their order, or a Series whose index is named `id`.
    """
    keys = _keys(before, after)
    measures = [name for name in before.select_dtypes("number") if name not in keys and name in after]
    measures = [name for name in measures if keys == ["id"] or is_time(str(name))]
    if not measures:
        raise InputError("The two results have no measure in common. Ask both for the same weight.")
    matched = _in_order_of(before, after, keys)
    found = Comparison(before[keys].reset_index(drop=True))
    for name in measures:
        old, new = before[name].reset_index(drop=True), matched[name]
        change = new - old
        if pd.api.types.is_float_dtype(change):
            change = change.mask(change.abs() <= _ROUNDING * old.abs(), 0)
        found[f"{name}_before"], found[f"{name}_after"], found[f"{name}_change"] = old, new, change
    if people is not None:
        found["people"] = _people(found[keys[0]], people)
    if of_origins := [each for each in (before, after) if isinstance(each, OfOrigins)]:
        found.shapes = of_origins[0].shapes
        found.find_background = of_origins[-1].find_background  # only `after` has a scenario's new lines
    found.attrs["notes"] = list(dict.fromkeys(note for each in (after, before) for note in each.attrs.get("notes", [])))
    return found


def _keys(*results: Any) -> list[str]:
    for keys in (["id"], ["from_id", "to_id"]):
        if all(isinstance(each, pd.DataFrame) and set(keys) <= set(each.columns) for each in results):
            return keys
    raise InputError("Compare two results of access, or two matrices.")


def _in_order_of(before: pd.DataFrame, after: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    if before[keys].reset_index(drop=True).equals(after[keys].reset_index(drop=True)):
        return after.reset_index(drop=True)
    old, new = (pd.MultiIndex.from_frame(each[keys]) for each in (before, after))
    if len(odd := old.symmetric_difference(new, sort=False)) or not new.is_unique:
        example = ", ".join(map(str, odd[0] if len(odd) else new[new.duplicated()][0]))
        raise InputError(f"The two results must be for the same places, and {example} is not once in each.")
    return after.iloc[new.get_indexer(old)].reset_index(drop=True)


def _people(ids: pd.Series, people: Any) -> np.ndarray:
    origin, origins = pd.factorize(ids)
    if isinstance(people, pd.Series) and people.index.name == "id" and people.index.is_unique:
        people = people.reindex(origins)
    if np.ndim(people) != 1 or len(people) != len(origins):
        raise InputError(f"people must be a number for each of the {len(origins):,} origins, such as grid['people'].")
    column = pd.DataFrame({"people": np.asarray(people)}, index=origins)
    return weights_of_frame(column, ["people"], "the origins")["people"].to_numpy()[origin]


def comparison_text(summary: Any, counted: str) -> str:
    """The result of `Comparison.summary` as a table to print. `counted` names who gains and loses."""
    titles = ["", "mean before", "after", "change", f"{counted}: gain", "lose", "same"]
    return table(titles, [[name, *(round(each, 1) for each in row)] for name, *row in summary.itertuples()])
