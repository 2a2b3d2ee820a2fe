"""A matrix as rows of from_id, to_id and travel_time: in a DataFrame, or streamed to a file."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from planner.analysis import breakdown
from planner.analysis.study import Study
from planner.analysis.table_files import is_csv, write_tables
from planner.base.arrays import NEVER
from planner.base.errors import InputError
from planner.base.parsing import Option, with_defaults
from planner.base.terminal import spreadsheet_safe
from planner.options import MATRIX_OPTIONS, hours_of

_MOST_ROWS = 1_000_000  # in one table
_PERCENTILE = Option(int, "", None, 0, 100)


def travel_times(study: Study, path: Path | None, given: Mapping[str, Any]) -> pd.DataFrame | None:
    values = with_defaults(MATRIX_OPTIONS, given)
    if given.get("percentiles") is not None and values["percentiles"] and not values["window"]:
        raise InputError("percentiles are those of a window: give one too.")
    if values["minutes"] is not None:
        values["within"] = min(values["within"], hours_of(values["minutes"]))
    ranks = [_PERCENTILE.parse("percentiles", each) for each in values["percentiles"]] if values["window"] else []
    percentiles = {"travel_time": 50} | {f"travel_time_p{rank}": rank for rank in ranks}
    columns = [*percentiles, *(breakdown.COLUMNS if values["breakdown"] else ())]
    question = study.question(values, list(percentiles.values()))
    question.breakdown = values["breakdown"]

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
    """From blocks of destinations. All must be known before the first origin's rows are, so they wait on disk."""
    with tempfile.TemporaryFile() as file:
        for block in blocks:
            file.write(np.ascontiguousarray(block, np.int32).data)
        file.flush()
        origins, destinations, columns = shape
        yield np.memmap(file, np.int32, "r", shape=(destinations, origins, columns)).transpose(1, 0, 2)


def _tables(
    blocks: Iterator[np.ndarray], from_ids: pa.Array, to_ids: pa.Array, columns: list[str]
) -> Iterator[pa.Table]:
    done, size = 0, max(_MOST_ROWS // len(to_ids), 1)
    for block in blocks:
        for part in (block[first : first + size] for first in range(0, len(block), size)):
            origin = np.arange(done, done + len(part), dtype=np.int32).repeat(len(to_ids))
            ids = {"from_id": from_ids.take(origin), "to_id": pa.chunked_array([to_ids] * len(part))}
            times = {name: np.ravel(part[:, :, column]) for column, name in enumerate(columns)}
            yield pa.table(ids | {name: pa.array(each, mask=each == NEVER) for name, each in times.items()})
            done += len(part)
