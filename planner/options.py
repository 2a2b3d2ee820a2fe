"""Each option of a query, defined once for the library, the command line and HTTP."""

import math
import time
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime
from typing import Any

from planner.base.clock import (
    checked_instant,
    counts_from_now,
    local,
    parse_day,
    parse_instant,
    riders_day,
    start_of_riders_day,
    times_of_asking,
)
from planner.base.conventions import CLOCKS, UNITS, Conventions, chosen_conventions, using_wording
from planner.base.errors import InputError
from planner.base.language import asked_language, language_of, using_language
from planner.base.messages import message
from planner.base.parsing import Option, parse_options, with_defaults
from planner.feeds.gtfs.codes import MODES, SYNONYMS
from planner.search import STRATEGIES
from planner.streets import pedestrian as walking
from planner.streets.profiles import USUAL_BICYCLE_SPEED

MOST_VIA = 2
STREET_MODES = ("walk", "bicycle", "shared", "car", "drop_off")
NO_MODE = "none"  # stands for an empty list of modes, which a URL cannot tell from a blank field
_WHEN = ("depart", "arrive_by", "first_on", "last_on")
_STILL_NOW = 3600  # seconds. A rider who turns the pages of a list for "now" is not asking about the past


def option(default: Any, kind: type, help: str, *bounds: float | None, choices: Iterable[str] = ()) -> Any:
    """A dataclass field that carries its Option. `bounds`, if given, are the least and the most."""
    least, most = bounds or (None, None)
    return field(default=default, metadata={"option": Option(kind, help, default, least, most, tuple(choices))})


@dataclass(frozen=True, slots=True)
class Options:
    depart: str | date | None = option(
        None, date, "Leave at or after this time: 08:15, 5pm, tomorrow 8am, in 20 min, or ISO 8601. Default: now."
    )
    arrive_by: str | date | None = option(None, date, "Arrive at or before this time.")
    first_on: str | date | None = option(
        None, date, "Give the first journey of this day: tomorrow, friday or 2027-01-08. A day begins at 03:00."
    )
    last_on: str | date | None = option(
        None, date, "Give the last journey of this day, which may leave until 03:00 on the next date."
    )
    within: float = option(168, float, "Hours from the asked time within which the whole journey lies.", 0, 744)
    max_transfers: int | None = option(None, int, "The most changes of vehicle. Default: no limit.", 0, 1000)
    transfer_time: int = option(walking.USUAL_TRANSFER_TIME, int, "The least seconds for a usual change.", 0, 86_400)
    transfer_margin: int = option(0, int, "Seconds added to every change but a timed one.", 0, 86_400)
    max_walk: int | None = option(
        None,
        int,
        "The longest walk between stops, in metres. Default: 600 on a map, else 400.",
        0,
        walking.LONGEST_WALK,
    )
    max_access: int | None = option(
        None,
        int,
        "The longest walk from or to a point, in metres. Default: 1500 on a map, or as far as it takes; else 1000.",
        0,
        walking.LONGEST_ACCESS,
    )
    max_walk_alone: int | None = option(
        None,
        int,
        "The longest walk that is a journey by itself. Default: 5000 on a map; else max_walk, or twice max_access.",
        0,
        2 * walking.LONGEST_ACCESS,
    )
    walk_speed: float = option(walking.USUAL_SPEED, float, "Walking speed in m/s.", 0.5, walking.TOP_SPEED)
    modes: tuple[str, ...] | None = option(
        None,
        tuple,
        "Use only these modes. With none, go all the way by first. Default: all.",
        None,
        50,
        choices=(*MODES, *SYNONYMS, NO_MODE),
    )
    first: str = option(
        "walk",
        str,
        "How to get to the first stop, beside walking. shared is a city bike or scooter, and car is park and ride.",
        choices=STREET_MODES,
    )
    last: str = option("walk", str, "How to get from the last stop, beside walking.", choices=STREET_MODES)
    bicycle_on_board: bool = option(False, bool, "Cycle at both ends, and use only trips that take the bicycle.")
    bicycle_speed: float = option(USUAL_BICYCLE_SPEED, float, "The speed of your own bicycle in m/s.", 2, 12.5)
    on_demand: bool | None = option(
        None,
        bool,
        "Use on-demand rides, which are booked or hailed. Default: only for the best journeys.",
    )
    booked_at: str | date | None = option(None, date, "When an on-demand ride is booked. Default: now.")
    wheelchair: bool = option(False, bool, "Avoid steps, and trips and stops marked as not accessible.")
    avoid_lines: tuple[str, ...] = option((), tuple, "Lines to avoid, by name, short name, long name or id.", None, 200)
    via: tuple[str, ...] = option((), tuple, f"Up to {MOST_VIA} places to go by, in order.", None, 4 * MOST_VIA)
    via_stay: int = option(0, int, "The least seconds to stay at each via place.", 0, 86_400)
    prefer: str | None = option(
        None,
        str,
        "The fastest journey, or the best: that of the least burden in time, walking and changes.",
        choices=("fastest", "best"),
    )
    fewer_changes: bool = option(False, bool, "Prefer the best journey, and count each change for more in it.")
    less_walking: bool = option(False, bool, "Prefer the best journey, and count walking for more in it.")
    count: int = option(1, int, "How many journeys to give, the preferred one first.", 1, 20)
    cursor: str | None = option(None, str, "The earlier or later cursor of a result, for that page.")
    details: bool = option(False, bool, "Add the stops passed, geometry, fares, and the arrival if a change is missed.")
    fares: bool = option(False, bool, "Add each journey's price and tickets, as details does.")
    rider_category: str | None = option(None, str, "Give fares for this category, by id or name. Default: an adult's.")
    fare_media: str | None = option(None, str, "Give fares on this medium, by id or name. Default: the cheapest.")
    algorithm: str | None = option(
        None, str, "Run this strategy of the general search core instead of the compiled A*.", choices=STRATEGIES
    )
    heuristic: str = option(
        "landmarks", str, "A*'s bound. It changes the effort, never the answer.", choices=("landmarks", "line", "none")
    )
    lang: str | None = option(None, str, "The language of messages, names and alerts, such as fi or en-US.")
    units: str | None = option(
        None, str, "The units of distances in texts. Default: those of lang's region, else metric.", choices=UNITS
    )
    clock: int | None = option(
        None, int, "The hours of the clock in texts. Default: that of lang's region, else 24.", choices=map(str, CLOCKS)
    )
    # Not a public option. The MOTIS API lists a street ride all the way apart from the journeys by transit, so that API
    # turns this off to keep the ride from hiding those journeys.
    allows_ride_all_the_way: bool = True

    @classmethod
    def parse(cls, given: Mapping[str, Any], table: Mapping[str, Option] | None = None) -> "Options":
        """Checks the given values, where None means the default. `table` limits the options to those of one command."""
        return cls.of(with_defaults(table, given) if table else parse_options(OPTIONS, given))

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Options":
        """Builds the options from values that are already parsed, and checks that they do not conflict."""
        options = cls(**values)
        if options.depart is not None and options.arrive_by is not None:
            raise InputError(message("both_times"))
        if options.asks_for_day:
            options._check_day_is_alone()
        if options.algorithm and (options.count > 1 or options.cursor):
            raise InputError(message("algorithm_with_pages"))
        if options.via_stay and not options.via:
            raise InputError(message("stay_without_via"))
        if options.prefer == "fastest" and (options.fewer_changes or options.less_walking):
            raise InputError(message("weights_with_fastest"))
        if options.algorithm and options.prefers_best:
            raise InputError(message("algorithm_with_best"))
        if not options.bicycle_on_board:
            return options
        if not {options.first, options.last} <= {"walk", "bicycle"}:
            raise InputError(message("on_board_with_other_mode"))
        return replace(options, first="bicycle", last="bicycle")

    def _check_day_is_alone(self) -> None:
        given = [name for name in (*_WHEN, "algorithm") if getattr(self, name) is not None]
        if len(given) > 1:
            raise InputError(message("only_one_of", names=given))
        if not self.allows_transit:
            raise InputError(message("day_without_transit", name=given[0]))

    @property
    def when(self) -> str | date | None:
        """The asked time or day as it was given, by whichever option."""
        return next((getattr(self, name) for name in _WHEN if getattr(self, name) is not None), None)

    @property
    def within_seconds(self) -> int:
        """`within` in whole seconds. It is rounded first, because 4.1 * 3600 is a little under 14,760 as a float."""
        return math.floor(round(self.within * 3600, 6))

    @property
    def asks_for_day(self) -> bool:
        return self.first_on is not None or self.last_on is not None

    @property
    def allows_transit(self) -> bool:
        return self.modes is None or bool(self.mode_names)

    @property
    def allows_on_demand(self) -> bool:
        return self.allows_transit and (self.prefers_best if self.on_demand is None else self.on_demand)

    @property
    def has_street_rides(self) -> bool:
        return self.first != "walk" or self.last != "walk"

    def street_mode(self, is_first: bool) -> str:
        return self.first if is_first else self.last

    @property
    def rents(self) -> bool:
        return "shared" in (self.first, self.last)

    @property
    def prefers_best(self) -> bool:
        return self.prefer == "best" or self.fewer_changes or self.less_walking

    @property
    def mode_names(self) -> list[str]:
        """The modes that the rider has named, if any."""
        return [SYNONYMS.get(mode, mode) for mode in self.modes or () if mode != NO_MODE]

    def pedestrian(self, has_map: bool) -> walking.Pedestrian:
        usual = walking.usual_ranges(has_map)
        max_walk = usual.max_walk if self.max_walk is None else self.max_walk
        max_access = usual.max_access if self.max_access is None else self.max_access
        widens = has_map and self.max_access is None
        return walking.Pedestrian(self.walk_speed, self.wheelchair, max_walk, max_access, widens, self.max_walk_alone)

    def instant(self, timezone: str, now: datetime | None = None) -> int:
        """The asked time in whole seconds. A departure is rounded up and an arrival down, to honour the request.

        For a first or last journey, this is the start of the rider's day.
        """
        if self.asks_for_day:
            return start_of_riders_day(self._asked_day(timezone, now), timezone)
        if self.arrive_by is None:
            return parse_instant(self.depart, timezone, now=now)
        return parse_instant(self.arrive_by, timezone, round_up=False, now=now)

    def _asked_day(self, timezone: str, now: datetime | None) -> date:
        """At 00:30, the last journey of "today" is in the night that is under way, but the first is still to come."""
        instant = int(now.timestamp() if now else time.time())
        if self.last_on is not None:
            return parse_day(self.last_on, today=riders_day(instant, timezone))
        assert self.first_on is not None
        return parse_day(self.first_on, today=local(instant, timezone).date())

    def booking_instant(self, asked: int, timezone: str) -> int | None:
        """When the rider books. None, which makes no ride too late, if they do not say and `asked` is past."""
        if self.booked_at is not None:
            return parse_instant(self.booked_at, timezone, round_up=False)
        now = int(time.time())
        return None if asked < now - _STILL_NOW else now

    def instant_of_cursor(self, instant: int, is_arrival: bool, timezone: str) -> int:
        """Checks the time that a cursor holds. A request may repeat that time, but may not give a different time."""
        asked = local(checked_instant(instant), timezone)
        if self.when is None:
            return instant
        if is_arrival != (self.arrive_by is not None) or not self._could_have_meant(self.when, asked, timezone):
            if self.asks_for_day and not is_arrival:
                name = "first_on" if self.first_on is not None else "last_on"
                raise InputError(message("cursor_of_another_time", name=name, time=asked.date().isoformat()))
            name = "arrive_by" if is_arrival else "depart"
            raise InputError(message("cursor_of_another_time", name=name, time=asked.isoformat()))
        return instant

    def _could_have_meant(self, when: str | date, asked: datetime, timezone: str) -> bool:
        """Whether `when` meant `asked` at some time. A rider may turn the page long after saying "in 20 min"."""
        if not self.asks_for_day and counts_from_now(when):
            return True
        for now in times_of_asking(when, asked):
            with suppress(InputError):  # on some days, "next friday" is ambiguous
                if self.instant(timezone, now) == asked.timestamp():
                    return True
        self.instant(timezone)  # a time that cannot be read has an error of its own
        return False

    def for_one_journey(self) -> "Options":
        """The same rules, asking only for the single fastest journey. Used for the extra searches behind an answer."""
        fastest = replace(self, prefer=None, fewer_changes=False, less_walking=False, on_demand=self.allows_on_demand)
        return replace(fastest, count=1, cursor=None, algorithm=None, details=False)


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options) if each.metadata}


def parse_language(given: Any) -> str | None:
    """The language of a `lang` option. With None, the language of the current command or request stays in force."""
    if given is None:
        return asked_language()
    language = language_of(OPTIONS["lang"].parse("lang", given))
    if language is None and given and given.partition(".")[0] not in ("C", "POSIX"):
        raise InputError(message("not_a_language", text=given))
    return language


def parse_conventions(units: Any, clock: Any) -> Conventions:
    return Conventions(**parse_options(OPTIONS, {"units": units, "clock": clock}))


def asked_wording(lang: Any, units: Any, clock: Any) -> AbstractContextManager[None]:
    """Applies these three options within a block. For one that is None, the command's or request's stays in force."""
    language = parse_language(lang)
    with using_language(language):  # an error in units or clock is in that language
        conventions = parse_conventions(units, clock)
    return using_wording(language, conventions.over(chosen_conventions()))


def _pick(*names: str, **changed: dict[str, Any]) -> dict[str, Option]:
    """Some of the OPTIONS. A keyword picks an option and changes its fields, as in `within={"default": 3}`."""
    return {name: replace(OPTIONS[name], **changed.get(name, {})) for name in (*names, *changed)}


WORDING = _pick("lang", "units", "clock")
IN_METRES = ("max_walk", "max_access", "max_walk_alone")  # whatever the units of the texts
_FILTERS = ("modes", "wheelchair", "avoid_lines")
# The options that say what a rider may do, in any kind of query.
RULE_OPTIONS = _pick("transfer_time", "transfer_margin", "max_walk", "max_walk_alone", "walk_speed", *_FILTERS)
_LINES = {"lines": Option(tuple, "Only these lines, by id or name.", (), most=200)}
PROBLEM_OPTIONS = _pick("depart", "max_transfers", "max_access", *RULE_OPTIONS, "heuristic", within={"default": 3})
BOARD_OPTIONS = _pick(
    *WORDING,
    "depart",
    *_FILTERS,
    within={"help": "Hours to look ahead, and for earlier pages back."},
    count={"help": "How many departures to give.", "default": 10, "most": 500},
    cursor={"help": "The earlier or later cursor of a board, for that page."},
) | {"arrivals": Option(bool, "List arrivals from that time on, in place of departures.", False), **_LINES}
LINES_OPTIONS = _pick(*WORDING, modes={"help": "Only lines of these modes."}) | {
    "stop": Option(str, "Only the lines that call at this place."),
    "count": Option(int, "The most lines to give. Default: all.", None, 1, 100_000),
}
LINE_OPTIONS = WORDING | {
    "date": Option(date, "The service day. Default: that of depart; or today, or the nearest on which the line runs."),
    "depart": Option(date, "The time from which to give next departures. Default: now, or another date's morning."),
    "direction": Option(int, "Only this one of the line's directions, counted from 0.", None, 0, 10_000),
    "runs": Option(bool, "Give the day's runs, which are the timetable.", True),
}
TABLE_STOPS = Option(str, "The stops of a printed timetable. Default: main, but all in CSV.", choices=("main", "all"))
_AT_A_STOP = _pick(*WORDING, *_FILTERS) | _LINES
TIMETABLE_OPTIONS = _AT_A_STOP | {
    "date": Option(date, "The service day. Default: today, or the nearest with departures."),
    "rows": Option(bool, "Give each departure as a board's row, beside the tables of hours and minutes.", True),
}
POSTER_OPTIONS = _AT_A_STOP | {
    "date": Option(date, "The day from which the poster holds. Default: today, or the nearest with departures."),
    "page": Option(str, "The address of the planner's page, for a QR code that leads to the stop's board there."),
}
_MINUTES = Option(float, "The longest travel time, from the asked time.", 30, 0, 24 * 60)
_WINDOW = Option(int, "Set out at each of this many minutes from the time, and take the median.", None, 1, 24 * 60)
_STREET_RIDES = ("first", "last", "bicycle_on_board", "bicycle_speed")
_SWEEP_OPTIONS = (
    _pick("depart", "arrive_by", "max_transfers", "max_access", *RULE_OPTIONS, *_STREET_RIDES)
    | _pick("booked_at", on_demand={"help": "Use on-demand rides, which are booked or hailed.", "default": False})
    | {"window": _WINDOW}
)
REACH_OPTIONS = {"minutes": _MINUTES} | _SWEEP_OPTIONS | WORDING
BANDS = {"bands": Option(int, "For isochrones: how many equal steps of the time to draw.", 1, 1, 6)}
STUDY_OPTIONS = (
    _SWEEP_OPTIONS | _pick("within") | {"threads": Option(int, "Default: one for each core.", None, 1, 1024)}
)
MATRIX_OPTIONS = {
    "minutes": replace(_MINUTES, default=None, help="A cut-off: longer travel times are left empty."),
    "percentiles": Option(tuple, "Of the window's travel times, beside the median.", ("25", "50", "75"), most=20),
    "breakdown": Option(
        bool, "Add the time on foot, waiting and on board, and the transfers. It is far slower.", False
    ),
} | STUDY_OPTIONS
ACCESS_OPTIONS = {
    "minutes": replace(_MINUTES, help="The cut-off; or with a decay, the travel time at which a place counts half."),
    "decay": Option(
        str, "How a place counts for less with time.", "step", choices=("step", "linear", "exponential", "logistic")
    ),
    "nearest": Option(bool, "Add the seconds to the nearest place that has any weight.", False),
} | STUDY_OPTIONS
GRID_OPTIONS = {"metres": Option(int, "The side of a cell.", None, 10, 100_000, required=True)}
WALK_OPTIONS = _pick(
    *WORDING,
    "walk_speed",
    wheelchair={"help": "Avoid steps and escalators."},
    algorithm={"help": "Run this strategy of the general search core instead of the compiled search."},
)
DRIVE_OPTIONS = _pick(*WORDING, "walk_speed")
CYCLE_OPTIONS = DRIVE_OPTIONS | _pick("bicycle_speed")
_PLACE_KINDS = ("stop", "address", "street", "landmark", "area")
STOP_OPTIONS = _pick(*WORDING, count={"help": "How many places to give.", "default": 10, "most": 100}) | {
    "near": Option(str, "A place or lat,lon. Of places that fit alike, those near it come first."),
    "kinds": Option(tuple, "Default: all for a name, and stops for a point.", (), choices=_PLACE_KINDS),
}
TRIP_OPTIONS = WORDING | {
    "date": Option(date, "The service day. Default: today, or the nearest on which the trip runs."),
    "start": Option(str, "For a trip that runs at a headway: when the run starts, as HH:MM."),
}
ALERT_OPTIONS = WORDING | {
    "line": Option(str, "Keep to the lines of this id or name."),
    "stop": Option(str, "Keep to this place: a name, a stop's id or code, or lat,lon."),
    "area": Option(tuple, "Keep to this box, in degrees: south, west, north and east.", (), most=50),
    "time": Option(date, "The time to ask about: 08:15, tomorrow 8am, or ISO 8601. Default: now."),
}
VEHICLE_OPTIONS = ALERT_OPTIONS | {
    "stop": Option(str, "Keep to the vehicles that have yet to call at this place."),
    "estimated": Option(bool, "Add the runs with no reported position, each placed by its times.", False),
}
