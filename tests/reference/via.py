"""Journeys through via places, made by joining the reference's journeys end to end. Times are Unix seconds."""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import pairwise, product

from .brute import instant
from .calls import HOUR
from .check import check_runs, read_leg
from .query import Query


def fastest_via(reference, origin, destination, via, via_stay, **options):
    """The earliest arrival, or with `arrive_by` the latest departure; or None. Each via place is a single stop."""
    query = Query(reference.timetable, origin, destination, **options)
    start, end = query.window(query.within)
    is_forward = bool(query.depart)
    boardings = None if query.max_transfers is None else query.max_transfers + 1
    rules = {key: value for key, value in options.items() if key not in ("depart", "arrive_by", "max_transfers")}

    def one_part(places, time, boardings):
        """The arrival at the end of this part, or with `arrive_by` the departure from its start; or None."""
        ends, passed = (places[0], places[-1]), places[1:-1]
        seconds_left = end - time if is_forward else time - start
        if seconds_left < 0:
            return None
        when = "depart" if is_forward else "arrive_by"
        asked = rules | {when: datetime.fromtimestamp(time, UTC).isoformat(), "within": seconds_left / HOUR}
        if passed:
            found = list(riding_through(Query(reference.timetable, *ends, **asked), passed, boardings))
            return min((a for _, a in found), default=None) if is_forward else max((d for d, _ in found), default=None)
        if boardings == 0:
            walk = Query(reference.timetable, *ends, **asked).whole_walk()
            if walk is None or walk > seconds_left:
                return None
            return time + walk if is_forward else time - walk
        journey = reference.fastest(*ends, max_transfers=None if boardings is None else boardings - 1, **asked)
        if journey is None:
            return None
        departure, arrival, _ = journey
        return instant(arrival if is_forward else departure)

    def all_parts(parts, time, boardings):
        """The best time over all the parts, trying every division of the boardings among them."""
        part, *rest = parts
        if not rest:
            return one_part(part, time, boardings)
        shares = [(None, None)] if boardings is None else [(n, boardings - n) for n in range(boardings + 1)]
        times = []
        for own, left in shares:
            if (there := one_part(part, time, own)) is not None:
                times.append(all_parts(rest, there + via_stay if is_forward else there - via_stay, left))
        best = min if is_forward else max
        return best((time for time in times if time is not None), default=None)

    times, places = [], [origin, *via, destination]
    for gets_off in product((True,) if via_stay else (True, False), repeat=len(via)):
        cuts = [0, *(n for n, off in enumerate(gets_off, 1) if off), len(places) - 1]
        parts = [places[a : b + 1] for a, b in pairwise(cuts)]
        times.append(all_parts(parts, start, boardings) if is_forward else all_parts(reversed(parts), end, boardings))
    return (min if is_forward else max)((time for time in times if time is not None), default=None)


def riding_through(query, places, boardings):
    """Yield (departure, arrival) of journeys whose vehicles call at these stops in turn."""

    def passing(passed, call):
        while passed < len(places) and places[passed] == call.stop:
            passed += 1
        return passed

    start, end = query.window(query.within)
    runs = [run for run in query.timetable.runs_between(start, end) if query.allows(run.trip)]
    boardable = defaultdict(list)
    for run in runs:
        for i, call in enumerate(run.calls[:-1]):
            if query.may_board(call) and start <= call.departure <= end:
                boardable[call.stop].append((call.departure, run, i))
    todo = [
        (run, i, 0, time - walk)
        for stop, hops in boardable.items()
        if (walk := query.first_walk(stop)) is not None
        for time, run, i in hops
        if time - walk >= start
    ]
    best, rounds = {}, 0
    while todo and rounds != boardings:
        rounds, changed = rounds + 1, []
        todo.sort(key=lambda hop: hop[-1])
        while todo:
            run, i, passed, departure = todo.pop()
            call = run.calls[i + 1]
            passed = passing(passing(passed, run.calls[i]), call)
            if call.arrival > end or best.get((run, i, passed), start - 1) >= departure:
                continue
            best[run, i, passed] = departure
            if i + 2 < len(run.calls):
                todo.append((run, i + 1, passed, departure))
            else:
                todo += [
                    (to, 0, passed, departure) for to in query.timetable.continuations(run) if query.allows(to.trip)
                ]
            if not query.may_alight(call):
                continue
            if (
                passed == len(places)
                and (walk := query.last_walk(call.stop)) is not None
                and call.arrival + walk <= end
            ):
                yield departure, call.arrival + walk
            changed += [
                (to, j, passed, departure)
                for stop in query.changes_from(call.stop)
                for time, to, j in boardable[stop]
                if query.spare(run.trip, call.stop, to.trip, stop, time - call.arrival) is not None
            ]
        todo = changed


def check_via_journey(reference, journey, origin, destination, via, via_stay, **options):
    """Assert that the legs of a journey in JSON form follow each other, and go by the places in their order."""
    query = Query(reference.timetable, origin, destination, **options)
    asked = (origin, via, via_stay, destination, options)
    legs = [read_leg(query, leg) for leg in journey["legs"]]
    rides = [leg for leg in legs if leg.trip is not None]
    departure, arrival = instant(journey["departure"]), instant(journey["arrival"])
    times = [departure, *(time for leg in legs for time in (leg.departure, leg.arrival)), arrival]
    assert times == sorted(times), f"the legs overlap in time: {asked}"
    assert arrival - departure >= via_stay * len(via), f"no time to stay: {asked}"
    assert journey["transfers"] == sum(not ride.seated for ride in rides[1:]), f"wrong transfers: {asked}"
    assert query.max_transfers is None or journey["transfers"] <= query.max_transfers, f"too many transfers: {asked}"
    if not legs:
        return
    assert legs[0].source in query.sources, f"the first leg does not start at the origin: {asked}"
    assert legs[-1].target in query.targets, f"the last leg does not end at the destination: {asked}"
    for a, b in pairwise(legs):
        assert b.seated or a.target == b.source, f"the legs do not meet: {a}, {b}, {asked}"
    check_runs(query, rides, query.timetable.runs_between(departure, arrival))
    visited = [legs[0].source]
    for leg, printed in zip(legs, journey["legs"], strict=True):
        passed = [stop["stop_id"] for stop in printed["via_stops"]]
        assert not (passed and via_stay), f"no stay on board: {asked}"
        visited += [leg.source, *passed, leg.target]
    for place in via:
        locations = query.stops.locations(place)
        while visited and not any(
            visited[0] == location or query.stops.distance(visited[0], location) == 0 for location in locations
        ):
            visited.pop(0)
        assert visited, f"it does not go by {place}: {asked}"
