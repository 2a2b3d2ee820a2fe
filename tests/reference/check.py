"""Whether a printed journey can be ridden. Nothing here searches."""

from collections import namedtuple
from datetime import datetime
from itertools import pairwise

from .query import AMPLE
from .stops import is_point

# The source and target are locations, the times Unix seconds, and the trip is None on a walk.
Leg = namedtuple("Leg", "trip seated source target departure arrival")


def check_journey(query, journey):
    departure = read_time(query, journey["departure"], query.origin)
    arrival = read_time(query, journey["arrival"], query.destination)
    legs = [read_leg(query, leg) for leg in journey["legs"]]
    rides = [leg for leg in legs if leg.trip is not None]
    start, end = query.window(query.within)
    assert start <= departure <= arrival <= end, "the journey is outside the window"
    assert journey["duration"] == arrival - departure, "wrong duration"
    transfers = sum(not ride.seated for ride in rides[1:])
    assert journey["transfers"] == transfers, f"the legs make {transfers} transfers"
    assert query.max_transfers is None or transfers <= query.max_transfers, "too many transfers"
    if not legs:
        assert any(location in query.targets and not is_point(location) for location in query.sources), "no legs"
        assert departure == arrival, "time passes without a leg"
        return 0, AMPLE

    assert legs[0].source in query.sources, "the first leg does not start at the origin"
    assert legs[-1].target in query.targets, "the last leg does not end at the destination"
    assert (legs[0].departure, legs[-1].arrival) == (departure, arrival), "the legs' times are not the whole's"
    assert not legs[0].seated, "seated from the start"
    for a, b in pairwise(legs):
        assert a.trip is not None or b.trip is not None, f"walks chain: {a}, {b}"
        if b.seated:
            assert a.trip is not None and b.trip is not None, f"seated beside a walk: {a}, {b}"
        else:
            assert a.target == b.source, f"the legs do not meet: {a}, {b}"
    check_runs(query, rides, query.timetable.runs_between(departure, arrival))
    walked = sum(check_walk(query, legs, i) for i, leg in enumerate(legs) if leg.trip is None)
    spares = [check_change(query, a, b) for a, b in pairwise(rides) if not b.seated]
    return walked, min(spares, default=AMPLE)


def read_time(query, text, place):
    time = datetime.fromisoformat(text)
    assert time.tzinfo, f"{text} has no offset"
    if place in query.stops.rows:
        local = time.astimezone(query.timetable.zone_at(place))
        assert time.utcoffset() == local.utcoffset(), f"{text} does not carry the offset of {place}"
    return int(time.timestamp())


def read_location(query, printed, asked):
    if printed["stop_id"] is not None:
        assert printed["stop_id"] in query.stops.rows, f"unknown stop: {printed}"
        return printed["stop_id"]
    assert asked and is_point(asked[0]), f"a point that was not asked for: {printed}"
    lat, lon = asked[0]
    assert abs(printed["lat"] - lat) + abs(printed["lon"] - lon) < 1e-4, f"not the asked point: {printed}"
    return asked[0]


def read_leg(query, leg):
    trip = None if leg["mode"] == "walk" else leg["trip_id"]
    if leg["mode"] != "walk":
        assert trip in query.timetable.trips, f"unknown or skipped trip {trip}"
        assert query.allows(trip), f"the filters rule out trip {trip}"
        assert leg["mode"] == query.timetable.mode(trip), f"wrong mode for trip {trip}"
    source, target = read_location(query, leg["from"], query.sources), read_location(query, leg["to"], query.targets)
    times = read_time(query, leg["departure"], source), read_time(query, leg["arrival"], target)
    return Leg(trip, bool(leg.get("stay_seated")), source, target, *times)


def check_runs(query, rides, runs):
    """Assert that some run fits each ride.

    Stops and times may fit several runs, so all the runs that fit are carried from leg to leg.
    """
    fitting = []
    for n, ride in enumerate(rides):
        stays = n + 1 < len(rides) and rides[n + 1].seated
        offered = [to for run in fitting for to in query.timetable.continuations(run)] if ride.seated else runs
        fitting = [run for run in offered if run.trip == ride.trip and fits(query, run, ride, stays)]
        assert fitting, f"no run can be ridden like this: {ride}"


def fits(query, run, ride, stays):
    return any(
        (on.stop, on.departure, off.stop, off.arrival) == (ride.source, ride.departure, ride.target, ride.arrival)
        and (i == 0 if ride.seated else query.may_board(on))
        and (j == len(run.calls) - 1 if stays else query.may_alight(off))
        for i, on in enumerate(run.calls)
        for j, off in enumerate(run.calls)
        if i < j
    )


def check_walk(query, legs, i):
    """Return the full walking time of leg i."""
    leg, first, last = legs[i], i == 0, i == len(legs) - 1
    assert leg.source != leg.target or is_point(leg.source), f"a walk from a stop to itself: {leg}"
    walk = query.walk(leg.source, leg.target)
    assert first or leg.departure == legs[i - 1].arrival, f"the walk does not start on arrival: {leg}"
    if first or last:
        may_walk = query.may_walk_alone if first and last else query.near
        assert may_walk(leg.source, leg.target), f"too far to walk: {leg}"
        assert leg.arrival - leg.departure == walk, f"the walk takes {walk} s: {leg}"
        assert last or leg.arrival == legs[i + 1].departure, f"the walk does not end as the ride leaves: {leg}"
    else:
        # `check_change` decides whether the stops may be this far apart, and whether the walk may be cut short.
        assert leg.arrival == min(leg.departure + walk, legs[i + 1].departure), f"it takes {walk} s: {leg}"
    return walk


def check_change(query, a, b):
    spare = query.spare(a.trip, a.target, b.trip, b.source, b.departure - a.arrival)
    assert spare is not None, f"the change cannot be made: {a}, {b}"
    return spare
