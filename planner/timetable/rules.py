"""A question's days and options, as the kernels read them."""

import numpy as np

from planner.base.errors import InputError
from planner.base.language import asked_language, first_tag
from planner.base.messages import message
from planner.feeds.gtfs.translated import SHORT_NAME
from planner.kernels.transit.network import EVERYBODY, ON_FOOT, Changing, Days, Rules, Vehicles
from planner.options import Options
from planner.timetable.names import Names
from planner.timetable.tables import Timetable


def make_rules(timetable: Timetable, options: Options, days: range, epoch: int) -> Rules:
    """For a search forward in time, whose times count from `epoch`."""
    pedestrian = options.pedestrian(timetable.streets.exist)
    changing = Changing(pedestrian.max_walk, pedestrian.pace, options.transfer_time, options.transfer_margin)
    return Rules(timetable.calendar.days(days, epoch), allowed_vehicles(timetable, options), changing)


def mirrored(rules: Rules) -> Rules:
    """For a search backward in time."""
    last_first = np.arange(rules.days.records.shape[1] - 1, -1, -1)
    days = rules.days.records.take(last_first, axis=1)  # far quicker than a copy of a reversed view
    days["start"] = -days["start"]
    return Rules(Days(days, rules.days.service_weekdays), rules.vehicles, rules.changing)


def allowed_vehicles(timetable: Timetable, options: Options) -> Vehicles:
    lines = timetable.lines
    allowed = np.ones(len(lines.id), bool)
    if options.modes is not None:
        allowed &= np.isin(lines.mode.all(), options.mode_names)
    if options.avoid_lines:
        ids, names = np.array(lines.id.all()), np.array(lines.short_name.all())
        for text in options.avoid_lines:
            named = (ids == text) | (names == text)
            if len(timetable.about["feeds"]) > 1:
                named |= np.strings.partition(ids, ":")[2] == text
            if not named.any():
                named = np.strings.lower(names) == text.lower()
            if not named.any():
                named = np.strings.lower(_translated_names(timetable)) == text.lower()
            if not named.any():
                raise InputError(message("unknown_line", text=text), option="avoid_lines", text=text)
            allowed &= ~named
    return Vehicles(allowed, EVERYBODY if options.wheelchair else ON_FOOT)


def _translated_names(timetable: Timetable) -> np.ndarray:
    """The lines' short names, as a rider saw them in the language that was asked for."""
    language, lines = asked_language(), timetable.lines
    names = Names(timetable, language and first_tag(language))
    pairs = zip(lines.id.all(), lines.short_name.all(), strict=True)
    return np.array([names.of_record(SHORT_NAME, line_id, name) for line_id, name in pairs])
