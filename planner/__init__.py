"""A public-transport journey planner for GTFS feeds."""

from typing import TYPE_CHECKING

from planner.base.errors import (
    AmbiguousPlace,
    FeedError,
    InputError,
    LimitError,
    MapError,
    PlannerError,
    ScenarioError,
    UnknownPlace,
)
from planner.text import wording  # noqa: F401  importing it gives messages their `str`

if TYPE_CHECKING:
    from planner.analysis.comparison import compare
    from planner.facade import Planner
    from planner.scenarios.scenario import Scenario

__all__ = [
    "AmbiguousPlace",
    "FeedError",
    "InputError",
    "LimitError",
    "MapError",
    "Planner",
    "PlannerError",
    "Scenario",
    "ScenarioError",
    "UnknownPlace",
    "compare",
]


def __getattr__(name: str) -> object:
    # Imported on first use, so that the search core starts without numba.
    if name == "Planner":
        from planner.facade import Planner

        return Planner
    if name == "Scenario":
        from planner.scenarios.scenario import Scenario

        return Scenario
    if name == "compare":
        from planner.analysis.comparison import compare

        return compare
    raise AttributeError(f"module 'planner' has no attribute {name!r}")
