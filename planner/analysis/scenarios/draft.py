"""A draft: a feed's tables as editable text, and its calendar as sets of dates.

Columns that the planner never reads are kept too, so that an exported feed loses nothing.
"""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from pandas.api.types import union_categoricals

from planner.base.clock import WEEKDAYS, weekday_of
from planner.feeds.files import File
from planner.feeds.gtfs.calls import WINDOW_COLUMNS
from planner.feeds.gtfs.reader import Reader
from planner.feeds.gtfs.services import read_calendar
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
_SERVICE_COLUMNS = (("trips", "service_id"), ("calendar", "service_id"), ("calendar_dates", "service_id"))
_ROWS_AT_ONCE = 200_000


@dataclass(eq=False)
class Draft(Tables):
    """A feed being edited. The usual GTFS readers can read it, with the changes made so far.

    The `rows` that select from a table are positions or a mask.
    """

    name: str = ""
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    changed: set[str] = field(default_factory=set)

    __eq__, __hash__ = object.__eq__, object.__hash__  # by identity, since each feed has one draft

    def read(self, name: str, required: str = "", optional: str = "", needed: bool = False) -> Table:
        """The table with all its columns, whichever are asked for."""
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
        """Append `rows`, which is anything that makes a DataFrame. A column that either side lacks is left empty."""
        old, new = self.read(name), pd.DataFrame(rows)
        if len(new):
            added = Table(name, new.astype("str").astype("category"), [])
            names = dict.fromkeys([*old.frame, *new])
            columns = {each: union_categoricals([old.column(each), added.column(each)]) for each in names}
            self._replace(name, pd.DataFrame(columns, copy=False))

    def write(self, name: str, rows: np.ndarray, column: str, texts: Any) -> None:
        """Set a column of these rows. `texts` is one text for all the rows, or a text for each."""
        table = self.read(name)
        old, texts = table.column(column), np.atleast_1d(np.asarray(texts, object))
        categories = old.categories.append(pd.Index(pd.unique(texts), dtype="str").difference(old.categories))
        codes = old.codes.astype(np.int32)
        codes[rows] = categories.get_indexer(pd.Index(texts, dtype="str"))
        self._replace(name, table.frame.assign(**{column: pd.Categorical.from_codes(codes, categories)}))

    def has_time_windows(self, trip_ids: Sequence[str]) -> bool:
        """Whether any of these trips has an on-demand row."""
        table = self.read("stop_times")
        return bool((table.given(WINDOW_COLUMNS[0]) & (table.lookup("trip_id", trip_ids) >= 0)).any())

    def new_ids(self, stem: str, number: int, *columns: tuple[str, str]) -> list[str]:
        """Ids such as `stem`-1 that have never been used in any of the `columns`, each a (table, column) pair."""
        taken = {text for name, column in columns for text in self.read(name).column(column).categories.tolist()}
        return list(islice((text for n in count(1) if (text := f"{stem}-{n}") not in taken), number))

    def changed_files(self) -> Mapping[str, File]:
        return {name: _file(f"{name}.txt", self.frames[name]) for name in sorted(self.changed)}

    def _replace(self, name: str, frame: pd.DataFrame) -> None:
        self.frames[name] = frame
        self.changed.add(name)


def _file(name: str, frame: pd.DataFrame) -> File:
    """The table as a UTF-8 CSV file, kept compressed in memory."""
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


class DraftDays:
    """The dates on which a draft's services run. It can also add services for other sets of dates.

    A set of dates is a mask over `ordinals`, which go from the feed's first day to its last.
    """

    def __init__(self, draft: Draft) -> None:
        self._draft, trips = draft, draft.read("trips")
        self._ids = pd.Index(pd.unique(trips.text("service_id")))
        self._weeks, self._exceptions = read_calendar(draft, trips, self._ids.to_numpy())
        bounds = np.concatenate([self._weeks["start"], self._weeks["end"], self._exceptions["day"]]).astype(int)
        self.ordinals = np.arange(bounds.min(), bounds.max() + 1) if len(bounds) else bounds
        self._weekday = weekday_of(self.ordinals)
        self._dates: dict[str, np.ndarray] = {}
        self._services: dict[bytes, str] = {}

    def on(self, weekdays: Sequence[int]) -> np.ndarray:
        return np.isin(self._weekday, weekdays)

    def of(self, service_id: str) -> np.ndarray:
        if service_id not in self._dates:
            service, dates = self._ids.get_loc(service_id), np.zeros(len(self.ordinals), bool)
            weeks, exceptions = (each[each["service"] == service] for each in (self._weeks, self._exceptions))
            for start, end, weekdays in weeks[["start", "end", "weekdays"]].to_numpy().tolist():
                dates |= (start <= self.ordinals) & (self.ordinals <= end) & (weekdays >> self._weekday & 1 == 1)
            dates[np.searchsorted(self.ordinals, exceptions["day"])] = exceptions["added"]
            self._remember(service_id, dates)
        return self._dates[service_id]

    def kinds(self, service_ids: Sequence[str]) -> list[tuple[list[str], np.ndarray]]:
        """Each combination of these services that run together on some day, with the dates on which it occurs."""
        running = np.array([self.of(each) for each in service_ids])
        kind = pd.factorize(np.array([day.tobytes() for day in np.packbits(running, axis=0).T], object))[0]
        choices = running[:, np.unique(kind, return_index=True)[1]].T
        return [
            ([each for each, runs in zip(service_ids, choice, strict=True) if runs], kind == number)
            for number, choice in enumerate(choices)
            if choice.any()
        ]

    def services_for(self, sets_of_dates: Sequence[np.ndarray]) -> list[str]:
        """For each set of dates, the id of a service that runs on exactly those dates. It is added if unknown."""
        new = {dates.tobytes(): dates for dates in sets_of_dates if dates.tobytes() not in self._services}
        weeks, exceptions = [], []
        ids = self._draft.new_ids("scenario", len(new), *_SERVICE_COLUMNS)
        for service_id, dates in zip(ids, new.values(), strict=True):
            self._remember(service_id, dates)
            week, odd_days = self._rows(dates)
            weeks.append({"service_id": service_id, **week})
            exceptions += [{"service_id": service_id, **each} for each in odd_days]
        self._draft.add("calendar", weeks)
        self._draft.add("calendar_dates", exceptions)
        return [self._services[dates.tobytes()] for dates in sets_of_dates]

    def _remember(self, service_id: str, dates: np.ndarray) -> None:
        self._dates[service_id] = dates
        self._services.setdefault(dates.tobytes(), service_id)

    def _rows(self, dates: np.ndarray) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The dates as a row of calendar.txt, with the weekdays that mostly run, and rows of calendar_dates.txt."""
        first, last = self.ordinals[dates][[0, -1]].tolist()
        span = (first <= self.ordinals) & (self.ordinals <= last)
        usual = 2 * np.bincount(self._weekday[dates], minlength=7) > np.bincount(self._weekday[span], minlength=7)
        week = dict(zip(WEEKDAYS, usual.astype(int).tolist(), strict=True))
        bounds = {"start_date": _date_text(first), "end_date": _date_text(last)}
        odd = np.flatnonzero(dates != (span & usual[self._weekday]))
        exceptions = [{"date": _date_text(self.ordinals[day]), "exception_type": 1 if dates[day] else 2} for day in odd]
        return week | bounds, exceptions


def _date_text(ordinal: int) -> str:
    return date.fromordinal(ordinal).isoformat().replace("-", "")
