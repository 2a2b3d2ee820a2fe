"""Journeys by way of other places, as the reference's own journeys end to end. Times are Unix seconds."""

from datetime import UTC, datetime
from itertools import pairwise

from .brute import instant
from .calls import HOUR
from .check import check_runs, read_leg
from .query import Query


def fastest_via(reference, origin, destination, via, via_stay, **options):
    """The earliest arrival, or with `arrive_by` the latest departure; or None. Each via place is a single stop."""
    query = Query(reference.timetable, origin, destination, **options)
    start, end = query.window(query.within)
    is_forward = bool(query.depart)
    parts = list(pairwise([origin, *via, destination]))
    boardings = None if query.max_transfers is None else query.max_transfers + 1
    rules = {key: value for key, value in options.items() if key not in ("depart", "arrive_by", "max_transfers")}

    def one_part(ends, time, boardings):
        """The time at its far end, or None."""
        seconds_left = end - time if is_forward else time - start
        if seconds_left < 0:
            return None
        when = "depart" if is_forward else "arrive_by"
        asked = rules | {when: datetime.fromtimestamp(time, UTC).isoformat(), "within": seconds_left / HOUR}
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
        """Tries every way to share out the boardings."""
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

    if is_forward:
        return all_parts(parts, start, boardings)
    return all_parts(reversed(parts), end, boardings)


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
    visited = [legs[0].source, *(leg.target for leg in legs)]
    for place in via:
        while visited and visited[0] not in query.stops.spots(place):
            visited.pop(0)
        assert visited, f"it does not go by {place}: {asked}"
