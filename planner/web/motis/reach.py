"""MOTIS's one-to-all."""

import math
from datetime import timedelta

from planner import InputError
from planner.base.parsing import Option
from planner.web.motis import parameters
from planner.web.motis.objects import Translator
from planner.web.motis.parameters import RULES, place
from planner.web.motis.results import Reachable, ReachablePlace
from planner.web.motis.serving import Values, serve

_ONE_TO_ALL = {
    "one": place("The origin"),
    "maxTravelTime": Option(int, "The longest travel time, in minutes.", None, 0, 24 * 60, required=True),
} | RULES


@serve("/api/v6/one-to-all", _ONE_TO_ALL, Reachable)
def one_to_all(translator: Translator, values: Values, warnings: list[str]) -> Reachable:
    """The stops within some minutes of a place."""
    end, arrive_by = translator.end(values["one"]), values["arriveBy"]
    options = parameters.rules(
        values,
        warnings,
        from_point=end.is_point and not arrive_by,
        to_point=end.is_point and arrive_by,
        has_map=translator.city.timetable.streets.exist,
    )
    found = translator.city.reach(end.id, minutes=values["maxTravelTime"], **options)
    calendar = translator.city.timetable.calendar
    if not calendar.covers(found.time):
        raise InputError(calendar.not_covering(found.time))
    warnings += map(str, calendar.remarks_on(found.time))
    reached = []
    for each in found.stops:
        length = timedelta(seconds=each.travel_time)
        if arrive_by:
            there = translator.departure(each.stop, found.time - length)
        else:
            there = translator.arrival(each.stop, found.time + length)
        vehicles = each.transfers + 1 if each.by_vehicle else 0
        reached.append(ReachablePlace(there, duration=math.ceil(each.travel_time / 60), k=vehicles))
    return Reachable(translator.place(found.origin), reached, warnings, translator.attribution)
