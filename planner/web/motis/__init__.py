"""The part of MOTIS's API that existing apps need, as an adapter over the library."""

from planner.web.motis import journeys, map_trips, places, stop_times
from planner.web.motis.serving import api

__all__ = ["api", "journeys", "map_trips", "places", "stop_times"]  # importing a module declares its endpoints
