"""Runs a study of many origins and destinations on threads or a cluster, for a matrix or for access.

`Study` reads the places and yields blocks of travel times. `travel_times` turns the blocks into rows of from_id, to_id
and travel_time, and access.py sums them.
"""

import math
import os
import tempfile
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from planner.analysis.breakdown import BREAKDOWN_COLUMNS
from planner.analysis.files import is_csv, write_tables
from planner.analysis.matrix import Batch, Matrix, MatrixQuestion, in_order
from planner.analysis.points import Points, read_points
from planner.analysis.sweeper import riders_at_once
from planner.base.arrays import NEVER
from planner.base.clock import local, time_as_read
from planner.base.errors import InputError
from planner.base.memory import plain_allocator, release_memory
from planner.base.messages import message
from planner.base.parsing import Option, with_defaults
from planner.base.terminal import log, progress, spreadsheet_safe
from planner.feeds.gbfs.system import System
from planner.options import MATRIX_OPTIONS, OPTIONS, Options
from planner.places.gazetteer import End, Gazetteer
from planner.results.build_street_rides import shared_cautions
from planner.timetable.calendar import Calendar
from planner.timetable.live.notes import live_notes
from planner.timetable.tables import Timetable, asked_direction

_MOST_CELLS = 6_000_000  # travel times in one batch
_MOST_CELLS_AT_ONCE = 12_000_000  # in the batches of all threads, so that more cores do not take more memory
_MOST_BROKEN_DOWN = 200_000  # pairs of places in one batch, if each needs a breakdown
_MOST_ROWS = 1_000_000  # in one Arrow table
_PERCENTILE = Option(int, "", None, 0, 100)


class Study:
    """The origins and destinations of a matrix or of access, and the workers that find the times between them."""

    def __init__(
        self,
        timetable_at: Callable[[int], Timetable],
        shared_systems: Callable[[], Sequence[System]],
        gazetteer: Gazetteer,
        origins: Any,
        destinations: Any,
        scheduler: Any,
        encoding: str | None,
        weights: Sequence[str] = (),
    ) -> None:
        """The places are read only once they are needed, so that a bad option is refused at once."""
        self._timetable_at, self.gazetteer, self._scheduler = timetable_at, gazetteer, scheduler
        self.given_origins, self.given_destinations, self._encoding = origins, destinations, encoding
        self._shared_systems = shared_systems
        self._weights = weights  # columns of the destinations

    @cached_property
    def origins(self) -> Points:
        if self.given_destinations is None or self.given_destinations is self.given_origins:
            return self._read(self.given_origins, "origins", self._weights)
        return self._read(self.given_origins, "origins", ())

    @cached_property
    def destinations(self) -> Points:
        if self.given_destinations is None or self.given_destinations is self.given_origins:
            return self.origins
        return self._read(self.given_destinations, "destinations", self._weights)

    def question(self, values: Mapping[str, Any], percentiles: list[int]) -> MatrixQuestion:
        """What the workers need to know. `values` are options that have already been checked."""
        if values["threads"] and self._scheduler:
            raise InputError(
                "threads are this machine's, and a scheduler's workers have their own. Give one of the two."
            )
        options = Options.of({name: value for name, value in values.items() if name in OPTIONS})
        sources, targets = self._ends(options)
        timezones = sorted({end.place.timezone for end in sources})
        instants = {timezone: options.instant(timezone) for timezone in timezones}
        day = local(instants[timezones[0]], timezones[0]).date()
        if options.allows_transit:
            _check_day(self.gazetteer.timetable.calendar, day, options)
        systems = self._shared_systems() if options.rents else ()
        for caution in shared_cautions(systems, instants[timezones[0]], timezones[0]):
            log.warning(caution)
        booked_at = options.booking_instant(instants[timezones[0]], timezones[0])
        return MatrixQuestion(targets, instants, options, values["window"], percentiles, systems, booked_at)

    def blocks(self, question: MatrixQuestion, threads: int | None) -> Generator[Any, None, None]:
        """Yield the result of `Matrix.block` for each batch of sources, in the order of the sources."""
        timetable = self._timetable_at(next(iter(question.instants.values())))
        for note in live_notes(timetable):
            log.warning(note)
        sources, threads = self._ends(question.options)[0], threads or os.cpu_count() or 1
        size = _batch_size(question, len(sources), threads)
        batches = [Batch(first, sources[first : first + size]) for first in range(0, len(sources), size)]
        if self._scheduler:
            found = _on_cluster(self._scheduler, timetable, question, batches)
        else:
            found = _on_threads(threads, Matrix(timetable, self.gazetteer, question), batches)
        role = "Origins" if question.direction.is_forward else "Destinations"
        with closing(found), progress(role, len(sources)) as advance:
            for batch, block in zip(batches, found, strict=True):
                yield block
                advance(len(batch.sources))

    def _read(self, given: Any, role: str, weights: Sequence[str]) -> Points:
        with plain_allocator():
            points = read_points(self.gazetteer, given, role, self._encoding, weights)
        release_memory()  # reading a large grid leaves hundreds of megabytes free
        return points

    def _ends(self, options: Options) -> tuple[list[End], list[End]]:
        """The sources and the targets."""
        sources, targets = asked_direction(options).ordered([self.origins.ends, self.destinations.ends])
        return sources, targets


def note_on_time(question: MatrixQuestion) -> str:
    """How the time was read. With several time zones, the note gives the clock of the first."""
    timezone, instant = next(iter(question.instants.items()))
    return time_as_read(local(instant, timezone), arrive_by=not question.direction.is_forward)


def _batch_size(question: MatrixQuestion, sources: int, threads: int) -> int:
    """Sources per batch: as many as a sweep and memory allow, since they share work, but leaving no thread idle."""
    starts, targets = question.window or 1, len(question.targets)
    cells = min(_MOST_CELLS, _MOST_CELLS_AT_ONCE // threads)
    most = min(riders_at_once(question.options) // starts, cells // (starts * targets), math.ceil(sources / threads))
    return max(min(most, _MOST_BROKEN_DOWN // targets) if question.breakdown else most, 1)


def _check_day(calendar: Calendar, day: date, options: Options) -> None:
    """Refuse a day from which no journey could reach the timetable's dates, and warn of a day with little service."""
    if calendar.covers(day):
        for remark in calendar.remarks_on(day):
            log.warning(remark)
        return
    first, last = calendar.first_day - 1.0, calendar.last_day + calendar.overhang + 1.0
    if asked_direction(options).is_forward:
        first -= options.within / 24
    else:
        last += options.within / 24
    if not first <= day.toordinal() <= last:
        raise InputError(message("choose_a_time", cause=calendar.not_covering(day)))
    log.warning(message("little_runs", cause=calendar.not_covering(day)))


def _on_threads(threads: int, matrix: Matrix, batches: list[Batch]) -> Generator[Any, None, None]:
    with ThreadPoolExecutor(threads) as pool:
        try:
            yield from in_order(lambda batch: pool.submit(matrix.block, batch), batches, threads + 1)
        finally:
            matrix.effort.abandon()  # otherwise Ctrl-C would wait for the batches under way


def _on_cluster(*arguments: Any) -> Generator[Any, None, None]:
    try:
        from planner.analysis.cluster import cluster_blocks
    except ImportError:
        raise InputError("A scheduler needs Dask. Install planner with its extra: pip install '.[dask]'") from None
    yield from cluster_blocks(*arguments)


def travel_times(study: Study, path: Path | None, given: Mapping[str, Any]) -> pd.DataFrame | None:
    """The matrix as a DataFrame, or None if it is streamed to the file at `path`."""
    values = with_defaults(MATRIX_OPTIONS, given)
    if given.get("percentiles") is not None and values["percentiles"] and not values["window"]:
        raise InputError("percentiles are those of a window: give one too.")
    if values["minutes"] is not None:
        values["within"] = min(values["within"], values["minutes"] / 60)
    ranks = [_PERCENTILE.parse("percentiles", each) for each in values["percentiles"]] if values["window"] else []
    percentiles = {"travel_time": 50} | {f"travel_time_p{rank}": rank for rank in ranks}
    columns = [*percentiles, *(BREAKDOWN_COLUMNS if values["breakdown"] else ())]
    question = study.question(values, list(percentiles.values()))
    question.breakdown = values["breakdown"]
    log.info(note_on_time(question))

    as_text = path is not None and is_csv(path)
    from_ids, to_ids = (
        pa.array(each.ids.map(spreadsheet_safe) if as_text else each.ids)
        for each in (study.origins, study.destinations)
    )
    with closing(study.blocks(question, values["threads"])) as blocks:
        shape = len(from_ids), len(to_ids), len(columns)
        tables = _tables(
            blocks if question.direction.is_forward else _by_origin(blocks, shape), from_ids, to_ids, columns
        )
        if path is None:
            return pa.concat_tables(tables).to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
        write_tables(tables, path)
    return None


def _by_origin(blocks: Iterator[np.ndarray], shape: tuple[int, int, int]) -> Iterator[np.ndarray]:
    """Transpose blocks of destinations into one block of origins.

    Even the first origin's rows need every block, so the blocks are collected on disk.
    """
    with tempfile.TemporaryFile() as file:
        for block in blocks:
            file.write(np.ascontiguousarray(block, np.int32).data)
        file.flush()
        origins, destinations, columns = shape
        yield np.memmap(file, np.int32, "r", shape=(destinations, origins, columns)).transpose(1, 0, 2)


def _tables(
    blocks: Iterator[np.ndarray], from_ids: pa.Array, to_ids: pa.Array, columns: list[str]
) -> Iterator[pa.Table]:
    """The blocks as Arrow tables with a row for each pair of places, and null where there is no journey."""
    done, size = 0, max(_MOST_ROWS // len(to_ids), 1)
    for block in blocks:
        for part in (block[first : first + size] for first in range(0, len(block), size)):
            origin = np.arange(done, done + len(part), dtype=np.int32).repeat(len(to_ids))
            ids = {"from_id": from_ids.take(origin), "to_id": pa.chunked_array([to_ids] * len(part))}
            times = {name: np.ravel(part[:, :, column]) for column, name in enumerate(columns)}
            yield pa.table(ids | {name: pa.array(each, mask=each == NEVER) for name, each in times.items()})
            done += len(part)
