"""Queries that allow less than the rider's own, with which the options round the best journey are found."""

from collections.abc import Collection, Sequence

import numpy as np

from planner.base.arrays import read_only
from planner.routing.query import Query


def only_lines(query: Query, lines: Collection[int]) -> Query:
    allowed = np.zeros(len(query.timetable.lines.id), bool)
    allowed[list(lines)] = True
    return query.allowing_lines(allowed)


def without_lines(query: Query, lines: Collection[int]) -> Query:
    allowed = query.forward.rules.vehicles.line_allowed.copy()
    allowed[list(lines)] = False
    return query.allowing_lines(allowed)


def only_at(query: Query, stops: Sequence[int]) -> Query:
    """Riders get on and off at these alone."""
    timetable = query.timetable
    usable, first = np.zeros(timetable.forward.berth_count, bool), timetable.spots.first_berth
    for spot in timetable.stops.spot[stops].tolist():
        usable[first.item(spot) : first.item(spot + 1)] = True
    return query.allowing_berths(read_only(usable))


def only_by(query: Query, first_berths: Sequence[int], last_berths: Sequence[int]) -> Query:
    """The first ride starts at one of the spots with these first berths, and the last ends at one of those."""
    narrower, space = query.copy(), query.forward
    first, last = _leading_to(space.first_walks, first_berths), _leading_to(space.last_walks, last_berths)
    narrower.forward = space._replace(first_walks=first, last_walks=last)
    narrower.backward = query.backward._replace(first_walks=last, last_walks=first)
    return narrower


def _leading_to(walks: np.ndarray, berths: Sequence[int]) -> np.ndarray:
    wanted = set(berths)
    return read_only(walks.take([index for index, berth in enumerate(walks["berth"].tolist()) if berth in wanted]))
