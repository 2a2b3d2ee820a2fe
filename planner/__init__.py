"""A public-transport journey planner for GTFS feeds."""

from typing import TYPE_CHECKING

from planner.base.errors import (
    AmbiguousLine,
    AmbiguousPlace,
    FeedError,
    InputError,
    LimitError,
    MapError,
    PlannerError,
    ScenarioError,
    UnknownLine,
    UnknownPlace,
)

if TYPE_CHECKING:
    from planner.analysis.comparison import compare
    from planner.analysis.scenarios.scenario import Scenario
    from planner.facade import Planner

__all__ = [
    "AmbiguousLine",
    "AmbiguousPlace",
    "FeedError",
    "InputError",
    "LimitError",
    "MapError",
    "Planner",
    "PlannerError",
    "Scenario",
    "ScenarioError",
    "UnknownLine",
    "UnknownPlace",
    "compare",
]


def __getattr__(name: str) -> object:
    # These names are imported on first use, so that a program that only needs the search core never loads numba.
    if name == "Planner":
        from planner.facade import Planner

        return Planner
    if name == "Scenario":
        from planner.analysis.scenarios.scenario import Scenario

        return Scenario
    if name == "compare":
        from planner.analysis.comparison import compare

        return compare
    raise AttributeError(f"module 'planner' has no attribute {name!r}")
