"""A feed's tables as text that can be changed. Columns that nothing reads are kept too."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from pandas.api.types import union_categoricals

from planner.feeds.files import File
from planner.feeds.gtfs.reader import Reader
from planner.feeds.gtfs.table import Table, Tables

_IDS = {"trips": "trip_id", "routes": "route_id", "stops": "stop_id"}
# A column by which each table's header is found.
_KNOWN_BY = _IDS | {
    "agency": "agency_timezone",
    "attributions": "organization_name",
    "calendar": "service_id",
    "calendar_dates": "service_id",
    "frequencies": "trip_id",
    "stop_areas": "stop_id",
    "stop_times": "trip_id",
    "transfers": "transfer_type",
    "translations": "translation",
}
_ROWS_AT_ONCE = 200_000


@dataclass(eq=False)
class Draft(Tables):
    """The feed's own readers can read it, changes and all. `rows` are positions in a table, or a mask."""

    name: str = ""
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    changed: set[str] = field(default_factory=set)

    __eq__, __hash__ = object.__eq__, object.__hash__  # each feed has one

    def read(self, name: str, required: str = "", optional: str = "", needed: bool = False) -> Table:
        """With all its columns."""
        label = f"{self.prefix}{name}.txt"
        if name not in self.frames:
            frame = pd.DataFrame()
            if name in self.files:
                reader = Reader(self.files[name], label, [], self.advance, encoding=self.encoding)
                frame = reader.read([_KNOWN_BY[name]], None)
            if name in _IDS:
                frame = Table(label, frame, []).distinct(_IDS[name]).frame
            self.frames[name] = frame.reset_index(drop=True)
        return Table(label, self.frames[name], [])

    def copy_of(self, name: str, rows: np.ndarray) -> pd.DataFrame:
        frame = self.read(name).frame
        return frame.iloc[rows].astype("str").reset_index(drop=True)

    def drop(self, name: str, mask: np.ndarray) -> None:
        if mask.any():
            self._replace(name, self.read(name).frame[~mask].reset_index(drop=True))

    def add(self, name: str, rows: Any) -> None:
        """`rows` are what makes a DataFrame. A column that either side lacks is empty there."""
        old, new = self.read(name), pd.DataFrame(rows)
        if len(new):
            added = Table(name, new.astype("str").astype("category"), [])
            names = dict.fromkeys([*old.frame, *new])
            columns = {each: union_categoricals([old.column(each), added.column(each)]) for each in names}
            self._replace(name, pd.DataFrame(columns, copy=False))

    def write(self, name: str, rows: np.ndarray, column: str, texts: Any) -> None:
        """One text for all the rows, or one for each."""
        table = self.read(name)
        old, texts = table.column(column), np.atleast_1d(np.asarray(texts, object))
        categories = old.categories.append(pd.Index(pd.unique(texts), dtype="str").difference(old.categories))
        codes = old.codes.astype(np.int32)
        codes[rows] = categories.get_indexer(pd.Index(texts, dtype="str"))
        self._replace(name, table.frame.assign(**{column: pd.Categorical.from_codes(codes, categories)}))

    def new_ids(self, stem: str, number: int, *columns: tuple[str, str]) -> list[str]:
        """Ids that none of these columns, each given with its table, holds or has held."""
        taken = {text for name, column in columns for text in self.read(name).column(column).categories.tolist()}
        return list(islice((text for n in count(1) if (text := f"{stem}-{n}") not in taken), number))

    def changed_files(self) -> Mapping[str, File]:
        return {name: _file(f"{name}.txt", self.frames[name]) for name in sorted(self.changed)}

    def _replace(self, name: str, frame: pd.DataFrame) -> None:
        self.frames[name] = frame
        self.changed.add(name)


def _file(name: str, frame: pd.DataFrame) -> File:
    """As CSV in UTF-8, held packed."""
    texts = [frame.columns, *(frame[column].cat.categories for column in frame)]
    needs_quotes = any(each.str.contains('[",]').any() for each in texts)
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if needs_quotes else "none")
    table, packed = pa.Table.from_pandas(frame, preserve_index=False), pa.BufferOutputStream()
    with pa.CompressedOutputStream(packed, "zstd") as stream:
        size = stream.write(frame[:0].to_csv(index=False, lineterminator="\n").encode())
        for batch in table.to_batches(_ROWS_AT_ONCE):
            block = pa.BufferOutputStream()
            pyarrow.csv.write_csv(batch, block, options)
            size += stream.write(block.getvalue())
    content = packed.getvalue()
    return File(name, size, lambda: io.BufferedReader(pa.input_stream(content, "zstd")))
