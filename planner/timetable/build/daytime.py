"""Builds the bounds that know the hour, from the usual bounds' own landmarks."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from planner.base.arrays import read_only
from planner.kernels.transit.network import Bounds, Hops, Network
from planner.kernels.transit.patterns import time_daytime_hops
from planner.timetable.build.bounds import ride_hops
from planner.timetable.calendar import Calendar
from planner.timetable.daytime import NO_DAYTIME, WINDOWS, Daytime
from planner.timetable.hops import FAR_AWAY, lowered, reversed_hops, seconds_of
from planner.timetable.tables import Spots

FEWEST_SPOTS = 1000  # below which any search is quick
_TOWARDS, _AWAY = slice(0, None, 2), slice(1, None, 2)  # the two columns of each landmark
_MONDAY_TO_FRIDAY, _WEEKEND = 0b0011111, 0b1100000  # as a calendar's weekday bits


def build_daytime(
    usual: Bounds, usual_hops: Hops, changes: Hops, network: Network, calendar: Calendar, spots: Spots
) -> Daytime:
    """`changes` are those of the usual hops that are made on foot."""
    if len(spots.stop) < FEWEST_SPOTS or len(calendar.timezones) > 1:
        return NO_DAYTIME
    is_weekday, on_foot = _weekday_services(calendar), seconds_of(usual_hops, changes)
    by_spot, spot = usual.potentials[spots.first_berth[:-1]], spots.of_berth()
    at_landmarks = np.where(by_spot[:, _TOWARDS] | by_spot[:, _AWAY], FAR_AWAY, 0)
    potentials = np.empty((len(WINDOWS), *usual.potentials.shape), np.int32)
    seconds = np.empty((len(WINDOWS), len(on_foot)), np.int32)

    def fill(window: int) -> None:
        (first, last), to_next = WINDOWS[window], np.empty(len(network.calls), np.int32)
        time_daytime_hops(network, is_weekday, first * 3600, last * 3600, to_next)
        seconds[window] = np.minimum(seconds_of(usual_hops, ride_hops(network, to_next, spots)), on_foot)
        hops = usual_hops._replace(seconds=read_only(seconds[window]))
        potentials[window, :, _TOWARDS] = lowered(at_landmarks, hops)[spot]
        potentials[window, :, _AWAY] = -lowered(at_landmarks, reversed_hops(hops))[spot]

    with ThreadPoolExecutor(2) as pool:  # more would raise the peak of memory
        list(pool.map(fill, range(len(WINDOWS))))
    others = np.setdiff1d(network.run_service, np.flatnonzero(is_weekday))
    other_days = np.bitwise_or.reduce(calendar.service_weekdays[:, others], axis=1)
    return Daytime(calendar.period_start, other_days, potentials, seconds)


def _weekday_services(calendar: Calendar) -> np.ndarray:
    """Those that run on a weekday more than half as often as on a day of the weekend."""
    days = np.diff(calendar.period_start, append=calendar.period_start[-1]).astype(float)
    on_weekdays, on_weekends = (
        days @ np.bitwise_count(calendar.service_weekdays & bits) for bits in (_MONDAY_TO_FRIDAY, _WEEKEND)
    )
    per_weekday, per_weekend_day = on_weekdays / 5, on_weekends / 2
    return per_weekday > per_weekend_day / 2
