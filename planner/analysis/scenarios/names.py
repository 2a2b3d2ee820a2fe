"""The lines and stops that a scenario names, among the drafts of all the feeds."""

from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from planner.analysis.scenarios.draft import Draft
from planner.analysis.scenarios.keys import BadKey, Point
from planner.base.errors import PlannerError
from planner.base.messages import first_few
from planner.feeds.gtfs.table import Table
from planner.places.coordinates import metres_to_a_stop
from planner.places.gazetteer import Gazetteer

_BY_ID = "id:"  # before a route_id that may be taken for a name
_ASTRAY, _NEAR = 500_000, 50_000  # metres from a stop: of a point, and of the one that was surely meant


class Row(NamedTuple):
    """A line or a stop."""

    draft: Draft
    id: str  # in its own feed


class Site(NamedTuple):
    """Where a name or a point is."""

    point: Point | None  # None if the feed does not say
    platforms: list[Row]


class Names:
    def __init__(self, drafts: list[Draft], gazetteer: Gazetteer) -> None:
        self.drafts, self._gazetteer = drafts, gazetteer
        self.new_stops: list[tuple[Row, Point]] = []  # which the gazetteer does not know

    def line(self, text: str) -> Row:
        """By short name, else id, else long name. A name must be that of one line only."""
        routes = [(draft, draft.read("routes")) for draft in self.drafts]
        route_id = text.removeprefix(_BY_ID)
        tests = [
            lambda draft, table: table.text("route_short_name") == text,
            lambda draft, table: np.isin(table.text("route_id"), [route_id, route_id.removeprefix(f"{draft.name}:")]),
            lambda draft, table: _folded(table, "route_short_name") == text.casefold(),
            lambda draft, table: _folded(table, "route_long_name") == text.casefold(),
        ]
        for test in tests:
            found = [Row(draft, each) for draft, table in routes for each in table.text("route_id")[test(draft, table)]]
            found = [each for each in found if _has_trips(each)] or found  # a new line may take a removed one's name
            if len(found) == 1:
                return found[0]
            if found:
                ids = ", ".join(first_few([f'"{_BY_ID}{self._full_id(each)}"' for each in found], 10))
                raise BadKey("line", f"{len(found)} lines go by {text!r}. Give one of these, or a list: {ids}.")
        known = {name for _, table in routes for name in table.text("route_short_name")}
        close = get_close_matches(text, sorted(known), 3)
        advice = f" Did you mean {' or '.join(close)}?" if close else ""
        raise BadKey("line", f"The feed has no line {text!r}.{advice}")

    def site(self, key: str, text: str) -> Site:
        """By id or whole name, as in a matrix. New stops of that name count too."""
        new = [(row, point) for row, point in self.new_stops if text in (point.name, row.id, self._full_id(row))]
        try:
            end = self._gazetteer.resolve(text, exactly=True)
        except PlannerError as error:
            if not new:
                raise BadKey(key, str(error)) from None
            return Site(new[0][1], [row for row, _ in new])
        point = end.position and Point(*end.position, "" if end.is_point else end.place.name)
        return Site(point, [*map(self._stop, end.platforms), *(row for row, _ in new)])

    def nearest_stop(self, point: Point) -> Row | None:
        gazetteer, lat, lon = self._gazetteer, point.lat, point.lon
        as_given, swapped = metres_to_a_stop(gazetteer, np.array([lat, lon]), np.array([lon, lat]))
        if as_given > _ASTRAY and swapped < _NEAR:
            raise BadKey("stops", f"Latitude and longitude look swapped: no stop is near lat {lat}, lon {lon}.")
        stop = gazetteer.nearest(lat, lon)
        return None if stop is None else self._stop(stop)

    def _stop(self, stop: int) -> Row:
        full_id = self._gazetteer.timetable.stops.id[stop]
        if len(self.drafts) == 1:
            return Row(self.drafts[0], full_id)
        feed, _, stop_id = full_id.partition(":")
        return Row(next(draft for draft in self.drafts if draft.name == feed), stop_id)

    def _full_id(self, row: Row) -> str:
        return f"{row.draft.name}:{row.id}" if len(self.drafts) > 1 else row.id


def _has_trips(line: Row) -> bool:
    return bool((line.draft.read("trips").lookup("route_id", [line.id]) >= 0).any())


def _folded(table: Table, column: str) -> np.ndarray:
    return np.array([text.casefold() for text in table.text(column)], object)
