"""The dates on which a draft's services run, and new services for other sets of dates."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from planner.analysis.scenarios.draft import Draft
from planner.base.days import WEEKDAYS, weekday_of
from planner.feeds.gtfs.services import read_calendar

_SERVICE_COLUMNS = (("trips", "service_id"), ("calendar", "service_id"), ("calendar_dates", "service_id"))


class Days:
    """A set of dates is a mask over `ordinals`, which go from the feed's first day to its last."""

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
        """Each choice of these services that run together on some day, with the dates on which they do."""
        running = np.array([self.of(each) for each in service_ids])
        kind = pd.factorize(np.array([day.tobytes() for day in np.packbits(running, axis=0).T], object))[0]
        choices = running[:, np.unique(kind, return_index=True)[1]].T
        return [
            ([each for each, runs in zip(service_ids, choice, strict=True) if runs], kind == number)
            for number, choice in enumerate(choices)
            if choice.any()
        ]

    def services_for(self, sets_of_dates: Sequence[np.ndarray]) -> list[str]:
        """For each, the id of a service that runs on just those dates. One is added if none is known to."""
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
        """The weekdays on which it mostly runs, and the exceptions to those."""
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
