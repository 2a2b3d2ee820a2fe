"""Builds the bounds that know the hour, from the usual bounds' own landmarks."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from planner.kernels.network import Bounds, Network
from planner.kernels.patterns import time_daytime_hops
from planner.timetable.build.bounds import FAR_AWAY, ride_hops, with_changes
from planner.timetable.calendar import Calendar
from planner.timetable.daytime import HOURS, Daytime, Window
from planner.timetable.hops import lowered, reversed_hops
from planner.timetable.tables import Spots, Walks, usual_rider

FEWEST_SPOTS = 1000  # below which any search is quick
_MONDAY_TO_FRIDAY, _WEEKEND = 0b0011111, 0b1100000  # as a calendar's weekday bits


def with_daytime(walks: Walks, network: Network, calendar: Calendar, spots: Spots, has_map: bool) -> Walks:
    if len(spots.stop) < FEWEST_SPOTS or len(calendar.timezones) > 1:
        return walks
    is_weekday = _weekday_services(calendar)
    usual = walks.usual_bounds.potentials[spots.first_berth[:-1]]
    footings = [walks.anyone] if walks.step_free is walks.anyone else [walks.anyone, walks.step_free]

    def window(hours: tuple[int, int]) -> Window:
        seconds = np.empty(len(network.calls), np.int32)
        time_daytime_hops(network, is_weekday, hours[0] * 3600, hours[1] * 3600, seconds)
        hops = ride_hops(network, seconds, spots)
        for footing in footings:
            hops = with_changes(hops, footing.changes.forward, usual_rider(has_map), spots)
        back, columns = reversed_hops(hops), []
        for column in range(0, usual.shape[1], 2):
            at_landmark = np.where(usual[:, column : column + 2].any(axis=1), FAR_AWAY, 0)
            columns += [lowered(at_landmark, hops), -lowered(at_landmark, back)]
        return Window(Bounds(np.stack(columns, 1)[spots.of_berth()], walks.usual_bounds.positions), hops)

    others = np.setdiff1d(network.run_service, np.flatnonzero(is_weekday))
    other_days = np.bitwise_or.reduce(calendar.service_weekdays[:, others], axis=1)
    with ThreadPoolExecutor(2) as pool:  # more would raise the peak of memory
        return walks._replace(daytime=Daytime(calendar.period_start, other_days, *pool.map(window, HOURS)))


def _weekday_services(calendar: Calendar) -> np.ndarray:
    """Those that run on a weekday more than half as often as on a day of the weekend."""
    days = np.diff(calendar.period_start, append=calendar.period_start[-1]).astype(float)
    on_weekdays, on_weekends = (
        days @ np.bitwise_count(calendar.service_weekdays & bits) for bits in (_MONDAY_TO_FRIDAY, _WEEKEND)
    )
    per_weekday, per_weekend_day = on_weekdays / 5, on_weekends / 2
    return per_weekday > per_weekend_day / 2
