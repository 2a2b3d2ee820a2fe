"""Rows that no walk makes: the search must honour their surcharge, rides and time window, in both directions."""

import numpy as np
import pytest

from planner import Planner
from planner.base.arrays import read_only
from planner.kernels.transit.cost import SECOND
from planner.kernels.transit.network import ACCESS_ROW, AccessRow
from planner.options import Options
from planner.routing import router as routers
from planner.routing.access import Rows, access_table
from planner.routing.cursor import ParetoFront
from planner.routing.plan import PlanBuilder
from tests.support import write_feed

EIGHT = 1772604000  # 08:00 on 2026-03-04, as an instant
BOTH_WAYS = [{"depart": "2026-03-04T07:30"}, {"arrive_by": "2026-03-04T09:30"}]


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    return Planner.open(write_feed(tmp_path_factory.mktemp("feed"), "1: A 7:45, D 9:00", "2: B 8:20, D 8:30"))


@pytest.fixture
def with_row_to_b(city, monkeypatch):
    """The departure, arrival and transfers from A to D, if a row also leads from A to B in ten minutes."""

    def route(options, opens=-3600, closes=3600, **fields):
        """The window is in seconds after 08:00."""

        def with_row(request, timetable, walks):
            table, boarding_point = (
                access_table(request, timetable, walks),
                timetable.stops.boarding_point[city.gazetteer.stop_index["B"]],
            )
            window = {"opens": EIGHT + opens - request.instant, "closes": EIGHT + closes - request.instant}
            row = np.array([AccessRow(boarding_point, seconds=600, walking=0, **window, **fields)], ACCESS_ROW)
            records = np.concatenate([table.to_stops.records, row], dtype=ACCESS_ROW)
            return table._replace(to_stops=Rows(read_only(records), table.to_stops.paths))

        monkeypatch.setattr(routers, "access_table", with_row)
        monkeypatch.setattr(PlanBuilder, "add_segments", lambda *arguments: None)  # the row has no path of its own
        router = city.router("A", "D", Options.parse(options | {"within": 3}))
        plan = router.plan(router.find(ParetoFront.starting(0, router.request.max_transfers), router.weights))
        return (plan.departure - EIGHT) // 60, (plan.arrival - EIGHT) // 60, plan.summary.transfers

    return route


BY_THE_ROW, WITHOUT_IT = (10, 30, 0), (-15, 60, 0)


@pytest.mark.parametrize("when", BOTH_WAYS)
def test_a_row_is_used_only_within_its_window(when, with_row_to_b):
    assert with_row_to_b(when) == with_row_to_b(when, opens=600) == BY_THE_ROW
    assert with_row_to_b(when, opens=601) == WITHOUT_IT
    assert with_row_to_b(when, closes=900) == (5, 30, 0)


@pytest.mark.parametrize("when", BOTH_WAYS)
def test_a_row_s_rides_count_as_transfers(when, with_row_to_b):
    assert with_row_to_b(when, rides=1) == (10, 30, 1)
    assert with_row_to_b(when | {"max_transfers": 0}, rides=1) == WITHOUT_IT


@pytest.mark.parametrize("when", BOTH_WAYS)
def test_a_row_s_surcharge_counts_for_the_best_journey_alone(when, with_row_to_b):
    assert with_row_to_b(when, surcharge=2000 * SECOND) == BY_THE_ROW
    assert with_row_to_b(when | {"prefer": "best"}, surcharge=1000 * SECOND) == BY_THE_ROW
    assert with_row_to_b(when | {"prefer": "best"}, surcharge=2000 * SECOND) == WITHOUT_IT
