"""The kernel that estimates walks off the map follows the same rule as `estimates`, which needs no map."""

import numpy as np

from planner.base.arrays import NONE
from planner.kernels.streets.footpaths import Side, choose_pairs
from planner.kernels.streets.graph import JOIN, OFF_MAP
from planner.streets.pedestrian import USUAL_SPEED
from planner.streets.walks import FOOTPATH, Location, Locations, estimates

PLACES = [
    Location(NONE, 60.0, 25.0),
    Location(0, 60.001, 25.002, station=9),
    Location(1, 60.002, 25.001, station=9),
    Location(2, 61.0, 25.0),  # too far for its metres to be counted
    Location(3, np.nan, np.nan),
]


def off_the_map(locations):
    joins = np.zeros(len(locations), JOIN)
    joins["edge"] = OFF_MAP
    return Side(locations.stop, locations.station, locations.lat, locations.lon, joins)


def test_walks_off_the_map_are_the_usual_estimates():
    here = Locations.of([origin for origin in PLACES for _ in PLACES])
    there = Locations.of(PLACES * len(PLACES))
    found, chosen = np.empty(len(there), FOOTPATH), np.empty(len(there), np.int64)
    assert choose_pairs(off_the_map(here), off_the_map(there), False, USUAL_SPEED, found, chosen) == 0
    expected = estimates(here, there, has_map=True)
    for name in FOOTPATH.names:
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-12, err_msg=name)
