"""Why there is no journey, found by searching again with limits lifted."""

import math
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from itertools import product
from typing import Any, NamedTuple

from planner.base.arrays import NEVER, NONE
from planner.base.clock import local, parse_instant, riders_day
from planner.base.messages import Message, message
from planner.options import NO_MODE, OPTIONS, Options
from planner.places.gazetteer import End
from planner.routing.cursor import ParetoFront
from planner.routing.day_list import waits_through_the_night
from planner.routing.on_demand_reasons import on_demand_lines, too_late_message, too_late_to_book, why_not_on_demand
from planner.routing.pages import Page, find_page
from planner.routing.plan import Plan
from planner.routing.request import AskedDay
from planner.routing.router import Router
from planner.routing.street_reasons import ends_without_rides, why_not_all_the_way
from planner.routing.street_rides import modes_all_the_way
from planner.streets.pedestrian import LONGEST_ACCESS
from planner.streets.walker import Walk
from planner.timetable.calendar import utc_day
from planner.timetable.tables import BACKWARD, FORWARD, Direction

_DEFAULTS = Options()
_FILTERS = ("wheelchair", "avoid_lines", "via")
_LIMITS = ("max_walk", "max_access", "within")
# The nearest journey is looked for a month at a time. Each search covers more than a month, so they overlap, and a long
# journey is not lost between two of them.
_MONTHS, _MONTH_SECONDS = 13, 28 * 86_400

Fix = dict[str, Any]  # options with which there is a journey; a value of None stands for the default


class Cause(NamedTuple):
    code: str
    message: Message
    fix: Fix


class Need(NamedTuple):
    """How one option must change to allow a journey."""

    message: Message
    value: Any  # the option's new value


def find_cause(router: Router, asked: datetime, page: Page) -> Cause:
    calendar, options = router.timetable.calendar, router.options
    if router.request.day and not router.request.cursor:
        return _cause_on_day(router, router.request.day, asked, page)
    if page.skipped:
        return _cause_of_skipping(router, page)
    router = _with_options(router, options.for_one_journey())
    # Without a map, a long walk is only a straight line, so the better advice is to allow transit.
    if not options.allows_transit and not router.all_the_way and router.timetable.streets.exist:
        return _cause_without_transit(router)
    if not calendar.covers(asked):
        return Cause("outside_service_period", calendar.not_covering(asked), _fix_for_uncovered_day(router, asked))
    if options.has_street_rides and not options.cursor and (cause := _street_mode_cause(router, options)):
        return cause
    if router.timetable.on_demand.exists and options.allows_transit and not options.cursor:
        return _cause_with_on_demand(router, asked)
    return _cause_in_timetable(router, asked, options)


def _cause_on_day(router: Router, day: AskedDay, asked: datetime, page: Page) -> Cause:
    """The cause, if the asked day has no first or last journey."""
    name = "last_on" if day.wants_last else "first_on"
    fastest = _with_options(router, router.options.for_one_journey())
    from_day_on = fastest.for_request(fastest.request._replace(day=None))
    plan = _first_plan(from_day_on)
    if plan and plan.summary.start < day.seconds:
        if _first_plan(fastest):
            return Cause("too_restrictive", message("only_poor_journeys"), _fix_for_fastest(router.options))
        if day.wants_last and waits_through_the_night(router, plan):
            return Cause("no_connection", message("only_overnight"), {name: None} | _fix_for_time(router, plan))
        return Cause("no_connection", message("only_more_walking"), {})
    if plan is None or not router.timetable.calendar.covers(asked):
        cause = find_cause(from_day_on, asked, page)
    else:
        said = message("none_that_day", leaves=_departure_time(router, plan))
        cause = _too_restrictive(fastest) or Cause("no_connection", said, _fix_for_time(router, plan))
    if "depart" not in cause.fix:
        return cause
    fix, timezone = dict(cause.fix), router.request.origin.place.timezone
    fix[name] = riders_day(parse_instant(fix.pop("depart"), timezone), timezone).isoformat()
    return cause._replace(fix=fix)


def _cause_in_timetable(router: Router, asked: datetime, options: Options) -> Cause:
    """`options` are the rider's own, while `router` looks for one fastest journey."""
    for end in (router.request.origin, router.request.destination, *router.request.via):
        if cause := _no_stops_nearby(router, end):
            return cause
    if options.cursor:
        return Cause("no_connection", message("no_more_journeys", hours=options.within), {})
    return _too_restrictive(router) or _unconnected(router, asked)


def _cause_with_on_demand(router: Router, asked: datetime) -> Cause:
    """The cause on a timetable that has on-demand service, whether or not the rider has allowed it."""
    if not router.on_demand:
        allowing = _with_options(router, replace(router.options, on_demand=True))
        if plan := _first_plan(allowing):
            said = message("possible_on_demand", lines=on_demand_lines(router, plan))
            return Cause("too_restrictive", said, {"on_demand": True})
        cause = _cause_in_timetable(router, asked, router.options)
        if not _lies_in_the_places(cause):
            return cause
        cause = _cause_with_on_demand(allowing, asked)
        return cause if _lies_in_the_places(cause) else cause._replace(fix=cause.fix | {"on_demand": True})
    if in_time := _too_late_to_book(router) or _outside_hours(router):
        return in_time
    cause = _cause_in_timetable(router, asked, router.options)
    if (cause.code == "no_stops_nearby" or not cause.fix) and (lead := why_not_on_demand(router)):
        return cause._replace(message=message("sentences", sentences=[lead, cause.message]) if cause.fix else lead)
    return cause


def _lies_in_the_places(cause: Cause) -> bool:
    """Whether no other time or option is known to give a journey between the same places."""
    return cause.fix.keys() <= {"from", "to", "via"}


def _too_late_to_book(router: Router) -> Cause | None:
    if not (missed := too_late_to_book(router)):
        return None
    lead = too_late_message(router, missed)
    plan = _first_plan_of_month(router, FORWARD)
    return _with_next_time(router, lead, plan) if plan else Cause("no_connection", lead, {})


def _outside_hours(router: Router) -> Cause | None:
    """The cause, if no on-demand ride lies within the asked hours, and the nearest journey beyond them needs one."""
    assert router.on_demand
    if not any(map(len, router.on_demand.meeting_points.values())):
        return None
    plan = _first_plan_of_month(router, router.request.direction)
    if plan is None or not plan.on_demand_rides or plan.summary.start == 0 or (plan.rides and router.on_demand.exist):
        return None
    return _with_next_time(router, message("outside_hours", lines=on_demand_lines(router, plan)), plan)


def _first_plan_of_month(router: Router, direction: Direction) -> Plan | None:
    options = replace(router.options, **_widest(["within"]))
    return _first_plan(router.for_request(router.request._replace(options=options, direction=direction)))


def _with_next_time(router: Router, lead: Message, plan: Plan) -> Cause:
    code = "last_that_works" if plan.departure < router.request.instant else "next_that_works"
    said = message(code, lead=lead, leaves=_departure_time(router, plan))
    return Cause("no_connection", said, _fix_for_time(router, plan))


def _cause_of_skipping(router: Router, page: Page) -> Cause:
    """The cause, if the list has journeys but has left out too many of them in a row."""
    options, all_the_way = router.options, router.all_the_way
    if options.has_street_rides and not all_the_way and not options.cursor:
        for_fastest = _with_options(router, options.for_one_journey())
        if cause := _street_mode_cause(for_fastest, options):
            return cause
    code = "only_slower_than_riding" if all_the_way and all_the_way.street_rides else "only_slower_than_walking"
    return Cause("no_connection", message(code, count=page.skipped), {})


def _cause_without_transit(router: Router) -> Cause:
    """The cause, for a rider who allows no transit and cannot go all the way."""
    options = router.options
    is_riding = bool(modes_all_the_way(options))
    widest = _widest(["within"] if is_riding else ["max_walk_alone", "within"])
    if cause := _first_that_works(router, [widest, {"wheelchair": False}] if options.wheelchair else [widest]):
        return cause
    said = why_not_all_the_way(router) if is_riding else message("no_walk_within", metres=widest["max_walk_alone"])
    return Cause("too_restrictive", said, {"modes": None} if _has_journey(router, modes=None) else {})


def _street_mode_cause(router: Router, asked: Options) -> Cause | None:
    """The cause, if it lies with the rider's bicycle, car or rental; else None. `router` looks for the fastest."""
    options = router.options
    if asked.prefers_best and (plan := _first_plan(router)) and plan.street_rides:
        rents = any(ride.fleet.offer for ride in plan.street_rides)
        said = message("only_short_rentals" if rents else "only_little_transit")
        return Cause("too_restrictive", said, _fix_for_fastest(asked))
    for direction, said in ends_without_rides(router):
        name = "first" if direction.is_forward else "last"
        end = direction.ordered(router.request.ends)[0]
        if getattr(options, name) == "car" and _has_journey(router, **{name: "drop_off"}):
            return Cause("no_stops_nearby", said, {name: "drop_off"})
        if not len(router.walks.rows(tuple(end.locations), direction)):
            return Cause("no_stops_nearby", said, {})
    if options.bicycle_on_board and _has_journey(router, bicycle_on_board=False, last="walk"):
        return Cause(
            "too_restrictive", message("no_trip_takes_bicycle"), {"bicycle_on_board": None, "first": "bicycle"}
        )
    return None


def _has_journey(router: Router, **changed: Any) -> bool:
    return _first_plan(_with_options(router, replace(router.options, **changed))) is not None


def _no_stops_nearby(router: Router, end: End) -> Cause | None:
    """The cause, if no stop with service is within a walk or a street ride of this place; else None."""
    gazetteer, place, platforms = router.gazetteer, end.place, tuple(end.locations)
    direction = BACKWARD if end is router.request.destination else FORWARD
    mode = "walk" if end in router.request.via else router.options.street_mode(direction.is_forward)
    if len(router.walks.rows(platforms, direction)) or router.street_rides.to_stops(mode, platforms, direction, NEVER):
        return None
    if router.on_demand and end not in router.request.via and len(router.on_demand.meeting_points[direction]):
        return None
    lead = message("no_stop_near" if end.is_point else "no_trip_calls_at", place=place.name)
    walk = _walk_to_nearest_stop(router, end)
    if walk is None:
        return Cause("no_stops_nearby", lead, {})
    nearest = walk.origin.stop if end is router.request.destination else walk.destination.stop
    code = "nearest_stop_estimated" if walk.is_estimate else "nearest_stop"
    said = message(code, lead=lead, metres=walk.metres or 0, stop=gazetteer.stop(nearest).name)
    is_within_reach = walk.footpath.counted_metres <= (OPTIONS[walk.limit_name].most or 0)
    if is_within_reach and router.walks.walker.shortest([walk.origin], [walk.destination]):
        return Cause("no_stops_nearby", said, {walk.limit_name: _rounded_up(walk.footpath.counted_metres)})
    instead = gazetteer.place_of(nearest).id
    if end is router.request.origin:
        return Cause("no_stops_nearby", said, {"from": instead})
    if end is router.request.destination:
        return Cause("no_stops_nearby", said, {"to": instead})
    return Cause("no_stops_nearby", said, {"via": [instead if each is end else each.id for each in router.request.via]})


def _walk_to_nearest_stop(router: Router, end: End) -> Walk | None:
    """The walk to the nearest stop with service, or for the destination from it. It may be an estimate."""
    gazetteer, inward = router.gazetteer, end is router.request.destination
    placed = [location for location in end.locations if location.is_placed]
    if not (placed and len(gazetteer.served)):
        return None
    near, _ = router.walks.walker.within(placed[0], gazetteer.served, LONGEST_ACCESS, inward)
    nearest = gazetteer.served.stop.item(near[0]) if len(near) else gazetteer.nearest(placed[0].lat, placed[0].lon)
    assert nearest is not None
    stop = [gazetteer.location(nearest)]
    return router.walks.walker.known(stop, placed) if inward else router.walks.walker.known(placed, stop)


def _too_restrictive(router: Router) -> Cause | None:
    """The cause, if looser options give a journey; else None. The smallest change that works is reported.

    The order is: each of the rider's own restrictions back at its default, all of them at their defaults, each limit at
    its largest value, and everything together.
    """
    options = router.options
    own = [name for name in ("max_transfers", "modes", *_FILTERS) if getattr(options, name) != getattr(_DEFAULTS, name)]
    own += [name for name in _LIMITS if _limit_value(router, options, name) < _limit_value(router, _DEFAULTS, name)]
    usual = {name: getattr(_DEFAULTS, name) for name in own}
    if cause := _first_that_works(router, [{name: value} for name, value in usual.items()]):
        return cause
    widest = _widest(_LIMITS)
    if not any(end.is_point for end in router.request.ends):
        del widest["max_access"]
    all_lifted = _first_that_works(router, [usual | widest])
    if all_lifted is None:
        return None
    tries = [usual] if len(usual) > 1 else []
    return _first_that_works(router, tries + [{name: most} for name, most in widest.items()]) or all_lifted


def _widest(limits: Iterable[str]) -> Fix:
    return {name: OPTIONS[name].kind(OPTIONS[name].most) for name in limits}


def _limit_value(router: Router, options: Options, name: str) -> float:
    """The value that a limit has under these options. The defaults for walks depend on whether there is a map."""
    return options.within if name == "within" else getattr(options.pedestrian(router.timetable.streets.exist), name)


def _first_that_works(router: Router, tries: list[Fix]) -> Cause | None:
    """The cause for the first of these changes to the options that gives a journey."""
    for lifted in tries:
        options = replace(router.options, **lifted)
        if "max_access" in lifted and not router.request.via:
            # A wider `max_access` is for getting to a stop. It must not turn walking all the way into the answer.
            options = replace(options, max_walk_alone=0)
        wider = _with_options(router, options)
        plan = _first_plan(wider)
        if plan is None:
            continue
        if "max_transfers" in lifted:
            plan = _with_fewest_transfers(wider, plan)
        needs = {name: need for name in lifted if (need := _need(name, router, wider, plan))}
        if not needs:
            return Cause("too_restrictive", message("possible_with_wider_limits"), lifted)
        is_sure = not any(need.message.code == "need_estimated_walk" for need in needs.values())
        said = message(
            "possible_with" if is_sure else "perhaps_possible_with", needs=[need.message for need in needs.values()]
        )
        return Cause("too_restrictive", said, {name: need.value for name, need in needs.items()})
    return None


def _first_plan(router: Router) -> Plan | None:
    return next(iter(find_page(router).plans), None)


def _with_options(router: Router, options: Options) -> Router:
    """A router for the first page between the same places, with other options."""
    via = router.request.via if options.via else ()
    return router.for_request(router.request._replace(options=options, via=via, cursor=None))


def _with_fewest_transfers(router: Router, known: Plan) -> Plan:
    fewest = known.summary
    while fewest.transfers > 0 and (found := router.find(ParetoFront.starting(0, fewest.transfers - 1))):
        fewest = found
    return router.plan(fewest)


def _need(name: str, router: Router, wider: Router, plan: Plan) -> Need | None:
    """What the plan, which `wider` found, needs of the option `name`. None if the rider's own value allows the plan."""
    limit = getattr(router.options, name)
    if name in _FILTERS:
        return Need(message(f"need_without_{name}"), None)
    if name == "modes":
        lines = (router.gazetteer.line(ride.line) for ride in plan.all_rides)
        modes = sorted({line.mode for line in lines} - set(router.options.mode_names))
        named = [mode for mode in limit if mode != NO_MODE]
        return Need(message("need_modes", modes=modes), [*named, *modes]) if modes else None
    if name == "max_transfers":
        transfers = plan.summary.transfers
        return Need(message("need_transfers", count=transfers), transfers) if transfers > limit else None
    if name == "within":
        hours = math.ceil(plan.summary.end / 3600)
        return (
            Need(message("need_hours", hours=hours, leaves=_departure_time(router, plan)), hours)
            if hours > limit
            else None
        )
    if name == "max_walk_alone":
        return _need_of_walk_alone(router, plan)
    walks = [walk for walk in plan.walks if _limit_name(plan, walk) == name]
    longest = max(walks, key=lambda walk: walk.footpath.counted_metres, default=None)
    if longest is None or longest.footpath.counted_metres <= _limit_value(router, router.options, name):
        return None
    needed = min(_rounded_up(longest.footpath.counted_metres), _limit_value(router, wider.options, name))
    return Need(_walk_in_words(longest), needed)


def _limit_name(plan: Plan, walk: Walk) -> str:
    """The option that limits a walk. The point at which a vehicle is hailed or left counts as a stop."""
    meetings = [each for step in plan.on_demand_rides for each in (step.ride.pickup, step.ride.drop_off)]
    if not any(each.member == NONE and each.location in (walk.origin, walk.destination) for each in meetings):
        return walk.limit_name
    return "max_access" if walk.origin.is_point and walk.destination.is_point else "max_walk"


def _need_of_walk_alone(router: Router, plan: Plan) -> Need | None:
    walk = max(plan.walks, key=lambda each: each.footpath.counted_metres)
    metres, has_point = walk.footpath.counted_metres, walk.origin.is_point or walk.destination.is_point
    if metres <= router.walks.walker.alone_limit(has_point, walk.is_estimate):
        return None
    return Need(_walk_in_words(walk), _rounded_up(metres))


def _walk_in_words(walk: Walk) -> Message:
    return message("need_estimated_walk" if walk.is_estimate else "need_walk", metres=walk.metres or 0)


def _fix_for_uncovered_day(router: Router, asked: datetime) -> Fix:
    """A time to ask instead: the same clock time on the nearest usual day, or else the time of the nearest journey."""
    time = f"{router.timetable.calendar.usual_day(asked.date())}T{asked:%H:%M}"
    moved = router.for_request(
        router.request._replace(instant=parse_instant(time, router.request.asked_end.place.timezone))
    )
    if _first_plan(moved):
        return {_time_option(router): time}
    plan = _nearest_plan(moved)
    return _fix_for_time(router, plan) if plan else {}


def _unconnected(router: Router, asked: datetime) -> Cause:
    """The cause when no option is to blame. Perhaps the service has not begun, is over, or never joins the places."""
    calendar, plan = router.timetable.calendar, _nearest_plan(router)
    lines = {ride.line for ride in plan.all_rides} if plan else _lines_at_ends(router)
    lapsed = calendar.feeds_not_covering(asked, set(map(router.gazetteer.feed_of, lines)))
    if plan is None:
        return Cause("outside_service_period" if lapsed else "no_connection", lapsed or message("never_connected"), {})
    if plan.departure < router.request.instant:
        which = "last_journey"
    else:
        which = "next_journey" if router.request.direction.is_forward else "first_journey"
    edge = calendar.last_day if router.request.direction.is_forward else calendar.first_day
    code = "outside_service_period" if lapsed or abs(edge - asked.toordinal()) <= 1 else "no_connection"
    said = message(which, leaves=_departure_time(router, plan), covers=lapsed or calendar.covering())
    return Cause(code, said, _fix_for_time(router, plan))


def _lines_at_ends(router: Router) -> set[int]:
    """The lines that call at the ends of the journey, or near an end that is a point."""
    stops = [stop for end in router.request.ends for stop in end.platforms]
    for point in (end.locations[0] for end in router.request.ends if end.is_point):
        metres = _limit_value(router, router.options, "max_access")
        stops += router.gazetteer.around(point.lat, point.lon, metres).stops.tolist()
    return router.timetable.stops.lines_at(stops)


def _nearest_plan(router: Router) -> Plan | None:
    """A journey near the asked time, searched for month by month in both directions of time."""
    calendar = router.timetable.calendar
    options = replace(router.options, within=OPTIONS["within"].most or 0)
    for month, direction in product(range(_MONTHS), (router.request.direction.opposite, router.request.direction)):
        instant = direction.instant(month * _MONTH_SECONDS, router.request.instant)
        if direction.is_forward:
            is_past_the_feed = utc_day(instant) > calendar.last_day + 1
        else:
            is_past_the_feed = utc_day(instant) < calendar.first_day - 1
        request = router.request._replace(options=options, instant=instant, direction=direction)
        if not is_past_the_feed and (plan := _first_plan(router.for_request(request))):
            return plan
    return None


def _departure_time(router: Router, plan: Plan) -> datetime:
    return local(plan.departure, router.request.origin.place.timezone)


def _fix_for_fastest(asked: Options) -> Fix:
    return {"prefer": "fastest"} | {name: None for name in ("fewer_changes", "less_walking") if getattr(asked, name)}


def _fix_for_time(router: Router, plan: Plan) -> Fix:
    """The options that find this plan. The time is in whole minutes, since a form has no field for seconds."""
    instant = plan.departure if router.request.direction.is_forward else plan.arrival + 59
    fix: Fix = {
        _time_option(router): local(instant, router.request.asked_end.place.timezone).isoformat(timespec="minutes")
    }
    hours = math.ceil((plan.arrival - plan.departure + 60) / 3600)
    if hours > router.options.within:
        fix["within"] = hours
    return fix


def _time_option(router: Router) -> str:
    return "depart" if router.request.direction.is_forward else "arrive_by"


def _rounded_up(metres: float) -> int:
    return math.ceil(metres / 50) * 50
