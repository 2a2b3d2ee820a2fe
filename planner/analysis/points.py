"""Reads and checks the origins or destinations of a study, from a file, a DataFrame or a list.

A table of places may have *weights*: columns that say how much there is at each place, such as jobs or people.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import shapely

from planner.analysis.files import has_geometry, in_degrees, is_geo_file, read_frame
from planner.base.errors import InputError, PlannerError
from planner.base.messages import message
from planner.base.parsing import Document
from planner.base.terminal import log
from planner.feeds.gtfs import values
from planner.feeds.gtfs.reader import MissingColumns, column_name
from planner.feeds.gtfs.table import Table, read_csv
from planner.places.gazetteer import End, Gazetteer
from planner.places.ids import as_pair
from planner.places.own_file import check_degrees, metres_to_a_stop
from planner.timetable.directory import Directory

_COLUMN_NAMES = {
    "id": ("point_id", "geoid", "fid", "objectid", "code", "name", "label"),
    "lat": ("latitude", "stop_lat", "point_y", "y"),
    "lon": ("longitude", "lng", "long", "stop_lon", "point_x", "x"),
}
_ALIASES = {alias: name for name, aliases in _COLUMN_NAMES.items() for alias in aliases}
_ID_COLUMNS = ("id", "stop_id", *_COLUMN_NAMES["id"])  # ids come from the first of these that a table has
_NEAR = 5_000  # metres from a stop: the longest walk that may be allowed
# If some points are near stops, others may just be on the outskirts. They are suspect only beyond these metres.
_ASTRAY = 500_000
_WEIGHT_RULE = "A weight is a number from 0 up: write 0 where there is nothing."


class Points(NamedTuple):
    ids: pd.Series
    ends: list[End]
    weights: pd.DataFrame  # the columns that were asked for
    geometry: np.ndarray | None = None  # in degrees; None if the places came without geometry

    def shapes(self) -> pd.Series:
        """Each place's own geometry, or else its point, indexed by id."""
        geometry = self.geometry
        if geometry is None:
            geometry = np.array([end.position and shapely.Point(end.position[::-1]) for end in self.ends], object)
        return pd.Series(geometry, self.ids, object)[~self.ids.duplicated().to_numpy()]


def read_points(
    gazetteer: Gazetteer, given: Any, role: str, encoding: str | None = None, weights: Sequence[str] = ()
) -> Points:
    """`role` is "origins" or "destinations", for messages. `encoding` applies to a CSV that is not Unicode."""
    label = f"the {role}"
    if isinstance(given, str | os.PathLike) and is_geo_file(given):
        label, given = os.path.basename(given), read_frame(given)
    if isinstance(given, pd.Series) and hasattr(given, "to_crs"):
        given = given.to_frame("geometry")
    if isinstance(given, pd.DataFrame):
        columns = weights_of_frame(given, weights, label)
        return _from_frame(gazetteer, given, role, label)._replace(weights=columns)
    if isinstance(given, str | os.PathLike):
        return _from_csv(gazetteer, Document.of(role, Path(given)), encoding, weights)
    if weights:
        raise InputError(f"A weight is a column, so the {role} must be a table and not a list.")
    places = list(map(as_pair, given)) if np.iterable(given) else []
    if not places:
        raise InputError(f"The {role} are a file, a DataFrame or a list of places, and not empty.")
    lat, lon = np.reshape([point for place in places if (point := _given_point(gazetteer, place))], (-1, 2)).T
    check_not_swapped(gazetteer, lat, lon, lambda _: f"One of the {role}")
    ends = [gazetteer.resolve(place, exactly=True) for place in places]
    if len(lat) == len(places):
        warn_if_all_far(gazetteer, lat, lon, label)
    ids = [place if isinstance(place, str) else end.place.name for place, end in zip(places, ends, strict=True)]
    return Points(pd.Series(ids, dtype="str"), ends, pd.DataFrame())


def _from_frame(gazetteer: Gazetteer, frame: Any, role: str, label: str) -> Points:
    """The frame is read by way of CSV, so that the same rules apply to both, but it keeps its own ids."""
    names = {str(column).strip().lower(): column for column in frame.columns}
    column = next((names[name] for name in _ID_COLUMNS if name in names), None)
    if column is not None and list(frame.columns).count(column) > 1:
        raise InputError(f"Several columns of {label} are named {column}. Keep one.")
    ids = pd.Series(frame.index.to_flat_index() if column is None else frame[column]).reset_index(drop=True)
    ids = ids.map(str, na_action="ignore").astype("str") if ids.dtype == object else ids
    if (unusable := ids.duplicated() | ids.isna()).any():
        raise InputError(f"Each of the {role} needs an id of its own, and {ids[unusable].iloc[0]!r} is not one.")
    geometry = None
    if has_geometry(frame):
        shapes = in_degrees(frame.geometry, label)
        if (missing := (shapes.isna() | shapes.is_empty).to_numpy()).any():
            raise InputError(f"Row {frame.index[missing.argmax()]} of {label} has no geometry.")
        geometry, inside = shapes.to_numpy(), shapes.representative_point()
        frame = pd.DataFrame({"lat": inside.y, "lon": inside.x})
    rows = frame.drop(columns=[names["id"]] if names.get("id") in frame.columns else []).reset_index(drop=True)
    if not {"stop_id", "lat", *_COLUMN_NAMES["lat"]} & {str(each).strip().lower() for each in rows.columns}:
        rows["stop_id"] = ids
    content = rows.assign(id=rows.index).to_csv(index=False).encode()
    return _from_csv(gazetteer, Document(label, content))._replace(ids=ids, geometry=geometry)


def _from_csv(gazetteer: Gazetteer, file: Document, encoding: str | None = None, weights: Sequence[str] = ()) -> Points:
    table = _table(file, encoding, weights)
    if column := next((name for name in _ID_COLUMNS if name in table.frame), None):
        table = table.distinct()
        ids = pd.Series(table.text(column), dtype="str")
        if (unusable := ids.duplicated().to_numpy() | ~table.given(column)).any():
            raise InputError(f"{table.describe(unusable, column)} is empty, or the id of an earlier row.")
    else:
        ids = _row_numbers(table)
    columns = weights_of_table(table, weights)
    stop_ids = table.text("stop_id" if "stop_id" in table.frame else "id").tolist()

    def where(row: int) -> str:
        return f"{file.name} line {table.frame.index[row]}"

    are_stops = "stop_id" in table.frame and all(each in gazetteer.stop_index for each in stop_ids)
    if are_stops or "lat" not in table.frame:
        return Points(ids, [_stop(gazetteer, text, where(row)) for row, text in enumerate(stop_ids)], columns)
    lat, lon = (table.parse(name, values.number, np.nan, float) for name in ("lat", "lon"))
    check_not_swapped(gazetteer, lat, lon, where)
    check_degrees(table, lat, lon)
    warn_if_all_far(gazetteer, lat, lon, file.name)
    return Points(ids, list(map(gazetteer.of_point, lat.tolist(), lon.tolist())), columns)


def _row_numbers(table: Table) -> pd.Series:
    """Row numbers as ids, for a table that has none.

    A blank row is refused: a spreadsheet counts it and pandas does not, so later numbers would be ambiguous.
    """
    if table.filler_lines and table.filler_lines[0] < table.frame.index[-1]:
        raise InputError(
            f"{table.label} line {table.filler_lines[0]} holds no point, which puts the numbers of later rows "
            "in doubt. Remove it, or add a column named id."
        )
    return pd.Series(np.arange(1, len(table) + 1), dtype="str")


def _given_point(gazetteer: Gazetteer, place: Any) -> tuple[float, float] | None:
    """The place's latitude and longitude if it is a pair of numbers, even an impossible pair. Otherwise None."""
    if isinstance(place, str) and place.strip() in gazetteer.stop_index:
        return None
    try:
        lat, lon = map(float, place.strip("() ").split(",") if isinstance(place, str) else place)
    except (TypeError, ValueError):
        return None
    return lat, lon


def _table(file: Document, encoding: str | None, weights: Sequence[str]) -> Table:
    """Read the file as a table of points, or failing that as a table of stop ids."""
    axes = {alias: name for alias, name in _ALIASES.items() if name != "id"}
    for required, optional, aliases in (
        ("lat lon", " ".join(_ID_COLUMNS), axes),
        ("stop_id", "id", {}),
        ("id", "", _ALIASES),
    ):
        try:
            return read_csv(file, required, " ".join([optional, *map(column_name, weights)]), aliases, encoding)
        except MissingColumns as error:
            if error.extra["columns"] != required.split():  # the header has only one of lat and lon
                raise
    raise InputError(f"{file.name} needs a header with id, lat and lon; or with stop_id.")


def _stop(gazetteer: Gazetteer, text: str, where: str) -> End:
    try:
        return gazetteer.resolve(text, exactly=True)
    except PlannerError as error:
        raise type(error)(f"{where}: {error} For points, the header needs lat and lon.", **error.extra) from None


def check_not_swapped(directory: Directory, lat: np.ndarray, lon: np.ndarray, where: Callable[[int], str]) -> None:
    """Refuse a point that is far from every stop, but would be near one with its latitude and longitude swapped.

    `where` describes a point for the message, given its index.
    """
    metres = metres_to_a_stop(directory, lat, lon)
    far = np.flatnonzero(metres > (_ASTRAY if (metres <= _NEAR).any() else _NEAR))
    swapped = far[metres_to_a_stop(directory, lat=lon[far], lon=lat[far]) <= _NEAR].tolist()
    if swapped:
        given_lat, given_lon = lat[swapped[0]], lon[swapped[0]]
        raise InputError(
            f"{where(swapped[0])}: latitude and longitude look swapped. No stop is near lat {given_lat}, "
            f"lon {given_lon}, but one is near lat {given_lon}, lon {given_lat}."
        )


def warn_if_all_far(directory: Directory, lat: np.ndarray, lon: np.ndarray, source: str) -> None:
    if (metres_to_a_stop(directory, lat, lon) > _NEAR).all():
        log.warning(f"No point of {source} is within {_NEAR // 1000} km of a stop. Is this the feed for that area?")


def weight_names(given: Any) -> list[str]:
    """The `weight` argument as a list. It may be one column's name, several names, or None."""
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
        # 1,234 and 1.234 may have a thousands separator. Only in a comma-separated file is 1.234 surely a decimal.
        grouped = texts.str.fullmatch(r"[1-9]\d{0,2},\d{3}" if table.delimiter == "," else r"[1-9]\d{0,2}[.,]\d{3}")
        if grouped.any():
            raise InputError(
                f"{table.describe(grouped, column)} may be a thousand times more or less. Leave out separators."
            )
        numbers = values.number(texts)
        if (unusable := _is_unusable(numbers)).any():
            raise InputError(f"{table.describe(unusable, column)} is no weight. {_WEIGHT_RULE}")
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
                f"Row {frame.index[row]} of {label}: {name} {str(frame[name].iloc[row])!r} is no weight. {_WEIGHT_RULE}"
            )
        columns[name] = _whole_if_all_are(numbers)
    return pd.DataFrame(columns)


def _is_unusable(numbers: np.ndarray) -> np.ndarray:
    return ~(np.isfinite(numbers) & (numbers >= 0))


def _whole_if_all_are(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.int64) if (numbers % 1 == 0).all() and numbers.sum() < 2**53 else numbers


def _no_column(label: str, name: str, columns: list[str]) -> InputError:
    return InputError(f"The weight {name!r} must be one column of {label}, whose columns are: {', '.join(columns)}.")
