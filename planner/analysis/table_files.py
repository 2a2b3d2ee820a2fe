"""Results as CSV or Parquet files."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from planner.analysis.geo_files import file_and_layer
from planner.analysis.output import output_file
from planner.base.errors import InputError


def checked_output(path: Path, *inputs: Any, suffixes: Sequence[str] = (".csv", ".parquet")) -> Path:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The output's name must end in {' or '.join(suffixes)}, and {path.name} does not.")
    files = [file_and_layer(each)[0] for each in inputs if isinstance(each, str | os.PathLike)]
    if os.path.exists(path) and any(os.path.exists(each) and path.samefile(each) for each in files):
        raise InputError(f"{path} is an input. Give the output another name.")
    return path


def is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def write_tables(tables: Iterator[pa.Table], path: Path) -> None:
    """One after another, as they come."""
    writer = pyarrow.csv.CSVWriter if is_csv(path) else pyarrow.parquet.ParquetWriter
    try:
        with output_file(path) as file:
            first = next(tables)
            with writer(file, first.schema) as stream:
                for table in chain([first], tables):
                    stream.write_table(table)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
