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
from planner.analysis.output import check_is_no_input, output_file
from planner.base.errors import InputError


def checked_output(path: Path, *inputs: Any, suffixes: Sequence[str] = (".csv", ".parquet")) -> Path:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The output's name must end in {' or '.join(suffixes)}, and {path.name} does not.")
    check_is_no_input(path, [file_and_layer(each)[0] for each in inputs if isinstance(each, str | os.PathLike)])
    return path


def is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def write_tables(tables: Iterator[pa.Table], path: Path) -> None:
    """One after another, as they come."""
    writer = pyarrow.csv.CSVWriter if is_csv(path) else pyarrow.parquet.ParquetWriter
    with output_file(path) as file:
        first = next(tables)
        with writer(file, first.schema) as stream:
            for table in chain([first], tables):
                stream.write_table(table)
