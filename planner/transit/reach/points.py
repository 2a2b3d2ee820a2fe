"""The rows or columns of a matrix, from a CSV, a DataFrame or a list."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from planner.errors import FeedError, InputError, PlannerError
from planner.gtfs import values
from planner.gtfs.table import Table, read_csv
from planner.parsing import Document
from planner.transit.places import End, Gazetteer

_NAMES = {
    "id": ("point_id", "geoid", "fid", "objectid", "code", "name", "label"),
    "lat": ("latitude", "stop_lat", "point_y", "y"),
    "lon": ("longitude", "lng", "long", "stop_lon", "point_x", "x"),
}
_ALIASES = {alias: name for name, aliases in _NAMES.items() for alias in aliases}


class Points(NamedTuple):
    ids: pd.Series
    ends: list[End]


def read_points(gazetteer: Gazetteer, given: Any, role: str) -> Points:
    if isinstance(given, pd.DataFrame):
        return _from_frame(gazetteer, given, role)
    if isinstance(given, str | os.PathLike):
        return _from_csv(gazetteer, Document.of(role, Path(given)))
    places = list(given) if np.iterable(given) else []
    if not places:
        raise InputError(f"The {role} are a CSV file, a DataFrame or a list of places, and not empty.")
    ends = [gazetteer.resolve(place, exactly=True) for place in places]
    ids = [place if isinstance(place, str) else end.place.name for place, end in zip(places, ends, strict=True)]
    return Points(pd.Series(ids, dtype="str"), ends)


def _from_frame(gazetteer: Gazetteer, frame: Any, role: str) -> Points:
    """It is read as its CSV would be, but keeps its own ids."""
    names = {str(column).strip().lower(): column for column in frame.columns}
    column = next((names[name] for name in ("id", "stop_id", *_NAMES["id"]) if name in names), None)
    ids = pd.Series(frame.index.to_flat_index() if column is None else frame[column]).reset_index(drop=True)
    ids = ids.map(str, na_action="ignore").astype("str") if ids.dtype == object else ids
    if (unusable := ids.duplicated() | ids.isna()).any():
        raise InputError(f"Each of the {role} needs an id of its own, and {ids[unusable].iloc[0]!r} is not one.")
    if hasattr(frame, "to_crs"):
        inside = (frame.to_crs(4326) if frame.crs else frame).geometry.representative_point()
        frame = pd.DataFrame({"lat": inside.y, "lon": inside.x})
    rows = frame.drop(columns=[names["id"]] if names.get("id") in frame.columns else []).reset_index(drop=True)
    if not {"stop_id", "lat", *_NAMES["lat"]} & {str(each).strip().lower() for each in rows.columns}:
        rows["stop_id"] = ids
    content = rows.assign(id=rows.index).to_csv(index=False).encode()
    return Points(ids, _from_csv(gazetteer, Document(f"the {role}", content)).ends)


def _from_csv(gazetteer: Gazetteer, file: Document) -> Points:
    table = _table(file).distinct()
    column = next((name for name in ("id", "stop_id") if name in table.frame), None)
    ids = pd.Series(table.text(column) if column else np.arange(1, len(table) + 1), dtype="str")
    if column and (unusable := ids.duplicated().to_numpy() | ~table.given(column)).any():
        raise InputError(f"{table.describe(unusable, column)} is empty, or the id of an earlier row.")
    stop_ids = table.text("stop_id" if "stop_id" in table.frame else "id").tolist()
    if "lat" not in table.frame or (
        "stop_id" in table.frame and all(each in gazetteer.stop_index for each in stop_ids)
    ):
        return Points(
            ids,
            [
                _stop(gazetteer, text, f"{file.name} line {line}")
                for text, line in zip(stop_ids, table.frame.index, strict=True)
            ],
        )
    lat, lon = (table.parse(name, values.number, np.nan, float) for name in ("lat", "lon"))
    for name, degrees, most in (("lat", lat, 90), ("lon", lon, 180)):
        if (outside := ~(np.abs(degrees) <= most)).any():
            raise InputError(f"{table.describe(outside, name)} must be degrees of WGS 84, from -{most} to {most}.")
    return Points(ids, list(map(gazetteer.of_point, lat.tolist(), lon.tolist())))


def _table(file: Document) -> Table:
    try:
        table = read_csv(
            file, "lat lon", "id stop_id", {alias: name for alias, name in _ALIASES.items() if name != "id"}
        )
        return table if "stop_id" in table.frame else read_csv(file, "lat lon", "id", _ALIASES)
    except FeedError as error:
        if "lat, lon." not in str(error):  # it has one of them, or another fault
            raise
    for column in ("stop_id", "id"):
        try:
            return read_csv(file, column, "id stop_id", _ALIASES if column == "id" else {})
        except FeedError as error:
            if "has no column" not in str(error):
                raise
    raise InputError(f"{file.name} needs a header with id, lat and lon; or with stop_id.")


def _stop(gazetteer: Gazetteer, text: str, where: str) -> End:
    try:
        return gazetteer.resolve(text, exactly=True)
    except PlannerError as error:
        raise type(error)(f"{where}: {error} For points, the header needs lat and lon.", **error.extra) from None
