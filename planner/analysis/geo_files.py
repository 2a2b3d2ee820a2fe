"""Tables of places in GeoPackage, GeoJSON and Parquet files, read and written whole; and maps as HTML."""

import io
import os
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from planner.analysis.output import output_file
from planner.base.errors import InputError
from planner.base.terminal import spreadsheet_safe

_DRIVERS = {".gpkg": "GPKG", ".geojson": "GeoJSON"}
_READ = (*_DRIVERS, ".json", ".parquet", ".geoparquet")
WRITTEN = (".csv", ".parquet", *_DRIVERS)
_LAYER = "planner"  # in the GeoPackages that we write


def file_and_layer(given: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """A GeoPackage's layer follows a #."""
    file, mark, layer = os.fspath(given).partition(".gpkg#")
    return (Path(file + ".gpkg"), layer) if mark else (Path(given), None)


def is_geo_file(given: str | os.PathLike[str]) -> bool:
    return file_and_layer(given)[0].suffix.lower() in _READ


def read_frame(given: str | os.PathLike[str]) -> pd.DataFrame:
    """A GeoDataFrame, unless the file has no geometry."""
    import geopandas as gpd
    import pyogrio

    path, layer = file_and_layer(given)
    if not os.path.isfile(path):
        raise InputError(f"There is no file {path}.")
    try:
        if "parquet" in path.suffix.lower():
            is_geoparquet = b"geo" in (pyarrow.parquet.read_schema(path).metadata or {})
            return gpd.read_parquet(path) if is_geoparquet else pd.read_parquet(path)
        layers = pyogrio.list_layers(path.absolute()).tolist()
        names = [name for name, geometry in layers if geometry or layer] or [name for name, _ in layers]
        if layer in names or (layer is None and len(names) == 1):
            return gpd.read_file(path.absolute(), layer=layer or names[0])
    except (OSError, ValueError, RuntimeError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path}: {str(error).split(';')[0].rstrip('.')}.") from None
    raise InputError(f"Name a layer of {path.name}, as in {path.name}#LAYER. It has: {', '.join(names)}.")


def has_geometry(frame: Any) -> bool:
    """Whether it is a GeoDataFrame, and has not lost its geometry."""
    return getattr(frame, "active_geometry_name", None) is not None


def in_degrees(shapes: Any, label: str) -> Any:
    """A GeoSeries. One with no projection is taken to be in degrees."""
    try:
        return shapes.to_crs(4326) if shapes.crs else shapes.set_crs(4326)
    except RuntimeError as error:
        raise InputError(f"The projection of {label} cannot be turned into degrees: {error}") from None


def csv_text(frame: pd.DataFrame) -> str:
    plain = pd.DataFrame(frame).drop(columns="geometry", errors="ignore")
    texts = {name: plain[name].map(spreadsheet_safe) for name in plain.select_dtypes(["str", "object"])}
    return plain.assign(**texts).rename(columns=spreadsheet_safe).to_csv(index=False, lineterminator="\n")


def write_frame(frame: Any, path: Path) -> None:
    """A GeoDataFrame, in the format that the name ends with. CSV leaves the geometry out."""
    if path.suffix.lower() == ".gpkg":
        _check_holds_no_other_layer(path)
    with output_file(path) as file:
        try:
            _write_as(path.suffix.lower(), frame, file)
        except RuntimeError as error:  # GDAL's and Arrow's, for what the format cannot hold
            raise InputError(f"Cannot write {path}: {error}.") from None


def write_map(drawn: Any, path: Path) -> None:
    with output_file(path) as file:
        file.write(drawn.get_root().render().encode())


def _write_as(suffix: str, frame: Any, file: IO[bytes]) -> None:
    if suffix == ".csv":
        file.write(csv_text(frame).encode())
    elif suffix == ".parquet":
        frame.to_parquet(file, index=False)
    else:
        content = io.BytesIO()
        frame.to_file(content, driver=_DRIVERS[suffix], layer=_LAYER, index=False)
        file.write(content.getvalue())


def _check_holds_no_other_layer(path: Path) -> None:
    import pyogrio

    try:
        names = pyogrio.list_layers(path.absolute())[:, 0].tolist() if path.is_file() else []
    except RuntimeError:  # it is no GeoPackage, and so has none
        return
    if others := [name for name in names if name != _LAYER]:
        raise InputError(f"{path} holds layers that would be lost: {', '.join(others)}. Give the output another name.")
