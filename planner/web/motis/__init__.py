"""The part of MOTIS's API that existing apps need, as an adapter over the library."""

from planner.web.motis import journeys, stops
from planner.web.motis.serving import api

__all__ = ["api", "journeys", "stops"]  # importing those two declares their endpoints
