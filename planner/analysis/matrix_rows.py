"""A matrix as rows of from_id, to_id and travel_time: in a DataFrame, or streamed to a file."""

import os
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from planner.analysis.matrix import Matrix, Question, in_order
from planner.analysis.output import output_file
from planner.analysis.points import read_points
from planner.base.clock import local, parse_instant
from planner.base.errors import InputError
from planner.base.messages import message
from planner.base.parsing import Option, with_defaults
from planner.base.terminal import log, progress, spreadsheet_safe
from planner.kernels.network import NEVER
from planner.options import MATRIX_OPTIONS, MATRIX_SHAPE, Options
from planner.places.gazetteer import End, Gazetteer
from planner.timetable.calendar import Calendar
from planner.timetable.tables import Timetable

_MOST_ROWS, _MOST_ORIGINS = 500_000, 16  # in a batch
_PERCENTILE = Option(int, "", None, 0, 100)


def travel_times(
    timetable_at: Callable[[int], Timetable],
    gazetteer: Gazetteer,
    origins: Any,
    destinations: Any,
    output: str | os.PathLike[str] | None,
    scheduler: Any,
    encoding: str | None,
    given: Mapping[str, Any],
) -> pd.DataFrame | None:
    values = with_defaults(MATRIX_OPTIONS | MATRIX_SHAPE, given)
    window, percentiles, threads = (values.pop(name) for name in MATRIX_SHAPE)
    if given.get("percentiles") and not window:
        raise InputError("percentiles are those of a window: give one too.")
    if threads and scheduler:
        raise InputError("threads are this machine's, and a scheduler's workers have their own. Give one of the two.")
    ranks = [_PERCENTILE.parse("percentiles", each) for each in percentiles] if window else []
    columns = {"travel_time": 50} | {f"travel_time_p{rank}": rank for rank in ranks}
    path = None if output is None else _checked(Path(output), origins, destinations)
    rows = read_points(gazetteer, origins, "origins", encoding)
    across = rows if destinations is None else read_points(gazetteer, destinations, "destinations", encoding)
    instants = {
        timezone: parse_instant(values["depart"], timezone)
        for timezone in sorted({end.place.timezone for end in rows.ends})
    }
    timezone, instant = next(iter(instants.items()))
    timetable = timetable_at(instant)
    _check_day(timetable.calendar, local(instant, timezone).date(), values["within"])

    question = Question(across.ends, instants, Options(**values), window or 1, list(columns.values()))
    size = max(min(_MOST_ROWS // len(across.ends), _MOST_ORIGINS), 1)
    batches = (rows.ends[first : first + size] for first in range(0, len(rows.ends), size))
    find = partial(_cluster_rows, scheduler) if scheduler else partial(_own_rows, threads)
    found = find(timetable, question, batches)
    as_text = path is not None and path.suffix.lower() == ".csv"
    from_ids, to_ids = (pa.array(each.ids.map(spreadsheet_safe) if as_text else each.ids) for each in (rows, across))
    with closing(found):
        tables = _tables(found, from_ids, to_ids, list(columns))
        if path is None:
            return pa.concat_tables(tables).to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
        _write(tables, path, pyarrow.csv.CSVWriter if as_text else pyarrow.parquet.ParquetWriter)
    return None


def _check_day(calendar: Calendar, day: date, within: float) -> None:
    if calendar.covers(day):
        return
    if not calendar.first_day - within / 24 - 1 <= day.toordinal() <= calendar.last_day + calendar.overhang + 1:
        raise InputError(message("choose_a_time", cause=calendar.not_covering(day)))
    log.warning(message("little_runs", cause=calendar.not_covering(day)))


def _own_rows(
    threads: int | None, timetable: Timetable, question: Question, batches: Iterator[list[End]]
) -> Generator[np.ndarray, None, None]:
    matrix, threads = Matrix(timetable, question), threads or os.cpu_count() or 1
    with ThreadPoolExecutor(threads) as pool:
        try:
            yield from in_order(lambda batch: pool.submit(matrix.rows, batch), batches, 2 * threads)
        finally:
            matrix.effort.abandon()  # or Ctrl-C would wait for the batches under way


def _cluster_rows(*arguments: Any) -> Generator[np.ndarray, None, None]:
    try:
        from planner.analysis.cluster import cluster_rows
    except ImportError:
        raise InputError("A scheduler needs Dask. Install planner with its extra: pip install '.[dask]'") from None
    yield from cluster_rows(*arguments)


def _tables(
    found: Iterator[np.ndarray], from_ids: pa.Array, to_ids: pa.Array, columns: list[str]
) -> Iterator[pa.Table]:
    done = 0
    with progress("Origins", len(from_ids)) as advance:
        for block in found:
            origin, destination = np.divmod(np.arange(len(block) * len(to_ids)), len(to_ids))
            times = {
                name: pa.array(each, mask=each == NEVER)
                for name, each in zip(columns, block.reshape(-1, len(columns)).T, strict=True)
            }
            yield pa.table({"from_id": from_ids.take(origin + done), "to_id": to_ids.take(destination), **times})
            done += len(block)
            advance(len(block))


def _write(tables: Iterator[pa.Table], path: Path, writer: Callable[..., Any]) -> None:
    try:
        with output_file(path) as file:
            first = next(tables)
            with writer(file, first.schema) as stream:
                for table in chain([first], tables):
                    stream.write_table(table)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def _checked(path: Path, *inputs: Any) -> Path:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"The output's name must end in .csv or .parquet, and {path.name} does not.")
    if any(isinstance(each, str | os.PathLike) and os.path.realpath(each) == os.path.realpath(path) for each in inputs):
        raise InputError(f"{path} is an input. Give the output another name.")
    return path
