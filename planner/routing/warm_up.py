"""Compiling or loading the kernels that the best journey needs beside A*."""

from planner.kernels.labels import new_memory
from planner.kernels.outlook import look_back
from planner.kernels.stretches import Stretch
from planner.routing.burden import USUAL
from planner.routing.query import Query
from planner.routing.stretches import lines_of


def warm_up_best(query: Query) -> None:
    """Runs each on nothing. Any query will do."""
    look_back(query.back, USUAL, new_memory(query.back, capacity=1), start=0, limit=0, budget=0)
    lines_of(query, Stretch(origin=0, destination=0, earliest=0, latest=0, longest=0))
