"""The files that analyses read and write: tables of places, matrices, maps and GTFS zips.

Everything is written through `output_file`, so that a failure leaves an existing file as it was.
"""

import errno
import io
import os
import shutil
import stat
import uuid
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from planner.analysis.scenarios.feeds import Feeds
from planner.base.errors import InputError
from planner.base.terminal import spreadsheet_safe
from planner.feeds.files import USED_TABLES, Source, is_table_of, standard_name

_DRIVERS = {".gpkg": "GPKG", ".geojson": "GeoJSON"}
_READ_SUFFIXES = (*_DRIVERS, ".json", ".parquet", ".geoparquet")
WRITTEN_SUFFIXES = (".csv", ".parquet", *_DRIVERS)
_LAYER = "planner"  # in the GeoPackages that we write


def file_and_layer(given: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """Split "zones.gpkg#homes" into the path and the layer. Without a #, the layer is None."""
    file, mark, layer = os.fspath(given).partition(".gpkg#")
    return (Path(file + ".gpkg"), layer) if mark else (Path(given), None)


def is_geo_file(given: str | os.PathLike[str]) -> bool:
    return file_and_layer(given)[0].suffix.lower() in _READ_SUFFIXES


def read_frame(given: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a GeoPackage, GeoJSON or Parquet file as a GeoDataFrame, or as a DataFrame if it has no geometry."""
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
    """Whether the frame is a GeoDataFrame that still has its geometry column."""
    return getattr(frame, "active_geometry_name", None) is not None


def in_degrees(shapes: Any, label: str) -> Any:
    """The GeoSeries in WGS 84 degrees. A series with no projection is taken to be in degrees already."""
    try:
        return shapes.to_crs(4326) if shapes.crs else shapes.set_crs(4326)
    except RuntimeError as error:
        raise InputError(f"The projection of {label} cannot be turned into degrees: {error}") from None


def checked_output(path: Path, *inputs: Any, suffixes: Sequence[str] = (".csv", ".parquet")) -> Path:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The output's name must end in {' or '.join(suffixes)}, and {path.name} does not.")
    check_is_no_input(path, [file_and_layer(each)[0] for each in inputs if isinstance(each, str | os.PathLike)])
    return path


def check_is_no_input(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that would overwrite an input. `inputs` are files, or the folders of feeds."""
    for each in inputs:
        if os.path.isdir(each):
            if is_table_of(each, path):
                raise InputError(f"{path} is an input, as a table of the feed. Give the output another name.")
        elif os.path.exists(path) and os.path.exists(each) and path.samefile(each):
            raise InputError(f"{path} is an input. Give the output another name.")


@contextmanager
def output_file(path: Path, make_folder: bool = False) -> Iterator[IO[bytes]]:
    """Open a file for writing, and replace the old file only if the `with` block ends without an error.

    The old file's links, owner and permissions are kept.
    """
    try:
        if make_folder:
            path.parent.mkdir(exist_ok=True)
        with _opened(path) as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        old = path.stat()
    except FileNotFoundError:
        old = None
    if old and not stat.S_ISREG(old.st_mode):  # a pipe or a device takes the bytes as they come
        with path.open("wb") as file:
            yield file
        return
    if old and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    target = path.resolve()
    part = target.with_name(f"{target.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        with part.open("xb") as file:
            if old:
                _copy_permissions(part, old)
            yield file
        if old and old.st_nlink > 1:  # a rename would leave the other hard links with the old content
            shutil.copyfile(part, target)
        else:
            part.replace(target)
    finally:
        part.unlink(missing_ok=True)


def _copy_permissions(path: Path, old: os.stat_result) -> None:
    path.chmod(stat.S_IMODE(old.st_mode))
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # only some users may change a file's group or owner
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)


def csv_text(frame: pd.DataFrame) -> str:
    plain = pd.DataFrame(frame).drop(columns="geometry", errors="ignore")
    texts = {name: plain[name].map(spreadsheet_safe) for name in plain.select_dtypes(["str", "object"])}
    return plain.assign(**texts).rename(columns=spreadsheet_safe).to_csv(index=False, lineterminator="\n")


def write_frame(frame: Any, path: Path) -> None:
    """Write a GeoDataFrame in the format of the path's suffix. CSV leaves the geometry out."""
    if path.suffix.lower() == ".gpkg":
        _check_holds_no_other_layer(path)
    with output_file(path) as file:
        try:
            _write_as(path.suffix.lower(), frame, file)
        except RuntimeError as error:  # GDAL and Arrow raise this for data that the format cannot hold
            raise InputError(f"Cannot write {path}: {error}.") from None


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
    except RuntimeError:  # the file is not a GeoPackage, so it has no layers to lose
        return
    if others := [name for name in names if name != _LAYER]:
        raise InputError(f"{path} holds layers that would be lost: {', '.join(others)}. Give the output another name.")


def is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def write_tables(tables: Iterator[pa.Table], path: Path) -> None:
    """Stream the tables into one CSV or Parquet file."""
    writer = pyarrow.csv.CSVWriter if is_csv(path) else pyarrow.parquet.ParquetWriter
    with output_file(path) as file:
        first = next(tables)
        with writer(file, first.schema) as stream:
            for table in chain([first], tables):
                stream.write_table(table)


def write_map(drawn: Any, path: Path) -> None:
    with output_file(path) as file:
        file.write(drawn.get_root().render().encode())


def write_gtfs(feeds: Feeds, path: Path, inputs: Sequence[Path]) -> list[Path]:
    """Write one feed to the zip `path`, or several feeds into the folder `path` as a zip named after each."""
    sources, is_zip = feeds.sources(), path.suffix.lower() == ".zip"
    if len(sources) == 1 and not is_zip:
        raise InputError(f"The output's name must end in .zip, and {path.name} does not.")
    if len(sources) > 1 and is_zip:
        raise InputError(f"Several feeds are written as a zip each. Name a folder for them, not {path.name}.")
    paths = [path] if is_zip else [path / f"{source.name}.zip" for source in sources]
    for each in paths:
        check_is_no_input(each, inputs)
    feeds.check_unchanged()
    for source, each in zip(sources, paths, strict=True):
        _write_zip(source, each, in_new_folder=not is_zip)
    return paths


def _write_zip(source: Source, path: Path, in_new_folder: bool) -> None:
    with source.files() as files, output_file(path, in_new_folder) as output, zipfile.ZipFile(output, "w") as archive:
        for table, file in sorted(files.items()):
            own_name = PurePosixPath(file.name.replace("\\", "/")).name
            member = zipfile.ZipInfo(standard_name(table) if table in USED_TABLES else own_name)
            member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, file.size
            member.external_attr = 0o644 << 16  # Unix permissions
            with file.open() as content, archive.open(member, "w") as packed:
                shutil.copyfileobj(content, packed, 1 << 20)
