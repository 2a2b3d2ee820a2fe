"""Line tables and stop timetables on every real feed."""

from collections import Counter
from datetime import date

import numpy as np
import pytest

from planner import Planner
from planner.timetable.runs import run_times
from tests.conftest import SHARED
from tests.test_stop_timetables import board_rows


@pytest.fixture(scope="module", params=sorted(path.stem for path in (SHARED / "feeds").glob("*.zip")))
def city(request, real_feed):
    return Planner.open(real_feed(request.param))


def test_each_run_of_a_real_day_is_in_its_lines_table_once(city):
    timetable = city.timetable
    day = timetable.calendar.usual_day(date.min)
    runs = np.flatnonzero(timetable.calendar.running(day.toordinal(), timetable.forward.run_service))
    trips, lines = timetable.runs["trip"], city.lines()
    for line in lines[:: 1 + len(lines) // 25]:
        expected = Counter()
        for run in runs[timetable.trips.line[trips[runs]] == city.gazetteer.line_index[line.id]].tolist():
            times = run_times(timetable, run, day.toordinal())
            ends = times.day_start + times.departures.item(0), times.day_start + times.arrivals.item(-1)
            expected[timetable.trips.id[trips[run]], len(times.arrivals), *ends] += 1
        listed = Counter()
        for run in (run for direction in city.line(line, day).directions for run in direction.runs):
            calls = list(filter(None, run.times))
            listed[run.trip_id, len(calls), calls[0].timestamp(), calls[-1].timestamp()] += 1
        assert listed == expected, line.id


def test_a_real_stops_timetable_equals_its_boards(city):
    day = city.timetable.calendar.usual_day(date.min)
    for place in city.gazetteer.busiest(40)[-1:]:
        assert city.stop_timetable(place.id, day).departures == board_rows(city, place.id, day)
