"""The reference answers, found by trying every change between every two runs."""

from collections import defaultdict
from datetime import datetime
from itertools import count, product
from math import inf

from .check import check_journey
from .query import AMPLE, Query
from .timetable import Timetable


class Reference:
    """Answers queries by brute force.

    Origins and destinations are stop ids, station ids or "lat,lon". Options are the planner's, with times as ISO text.
    """

    def __init__(self, tables, street_map=None):
        self.timetable = Timetable(tables, street_map)

    def fastest(self, origin, destination, **options):
        """The fastest journey's (departure, arrival, transfers), or None."""
        query = Query(self.timetable, origin, destination, **options)
        # A journey that only fits a wider window is slower, so the first window with any will do.
        for hours in [*(h for h in (1, 2, 4, 12, 30) if h < query.within), query.within]:
            if journeys := pareto_front(query, hours):
                return self.dated(query, journeys[0])
        return None

    def pareto_optimal(self, origin, destination, **options):
        """The Pareto front of (departure, arrival, transfers) in the window, fastest first."""
        query = Query(self.timetable, origin, destination, **options)
        return [self.dated(query, journey) for journey in pareto_front(query, query.within)]

    def on_foot(self, origin, destination, **options):
        """(departure, arrival, 0) of the walk alone at the asked time, or None."""
        query = Query(self.timetable, origin, destination, **options)
        return None if query.whole_walk() is None else self.dated(query, on_foot(query))

    def walk(self, origin, destination, **options):
        """(seconds, whether it is an estimate) of the quickest walk of any length, or None."""
        query = Query(self.timetable, origin, destination, depart="2026-01-01", **options)
        walks = [
            (query.walk(a, b), footpath.estimated and query.walk(a, b) > 0)
            for a, b in product(query.sources, query.targets)
            if (footpath := query.walks.between(a, b)) and (footpath.metres < inf or query.stops.share_station(a, b))
        ]
        return min(walks, default=None)

    def comfort(self, origin, destination, departure, arrival, transfers, **options):
        """The best (walk seconds, spare seconds) of the journeys with just these values, or None."""
        query = Query(self.timetable, origin, destination, **options)
        start, end = instant(departure), instant(arrival)
        found = [
            (walked, spare)
            for *journey, walked, spare in rides(query, start, end, transfers, keep_dominated=True)
            if journey == [start, end, transfers]
        ]
        if transfers == 0 and query.whole_walk() == end - start:
            found.append((end - start, AMPLE))
        return min(found, key=lambda pair: (pair[0], -pair[1]), default=None)

    def check(self, journey, origin, destination, **options):
        """Assert that a journey in JSON form can be ridden, and return its (walk seconds, spare seconds)."""
        return check_journey(Query(self.timetable, origin, destination, **options), journey)

    def dated(self, query, journey):
        departure, arrival, transfers = journey
        return self.local(departure, query.origin), self.local(arrival, query.destination), transfers

    def local(self, time, place):
        # A fixed offset, because a zoned time in a repeated hour equals no time of another zone.
        return datetime.fromisoformat(datetime.fromtimestamp(time, self.timetable.zone_at(place)).isoformat())


def instant(time):
    return int((datetime.fromisoformat(time) if isinstance(time, str) else time).timestamp())


def on_foot(query):
    walk = query.whole_walk()
    return (query.asked, query.asked + walk, 0) if query.depart else (query.asked - walk, query.asked, 0)


def pareto_front(query, hours):
    start, end = query.window(hours)
    found = {ride[:3] for ride in rides(query, start, end, query.max_transfers)}
    walk, doubtful = query.whole_walk(), None
    if walk is not None and walk <= end - start:
        if not query.whole_walk_is_doubtful():
            # The walk can start at any moment, so only quicker rides are worth listing beside it.
            found = {ride for ride in found if ride[1] - ride[0] < walk}
        elif on_foot(query) not in found:
            doubtful = on_foot(query)  # This walk is listed, but dominates no ride.
        found.add(on_foot(query))
    kept = []
    # In either order, a journey comes after all the journeys that dominate it.
    for journey in sorted(found, key=lambda j: (j[1], j[2], -j[0]) if query.depart else (-j[0], j[2], j[1])):
        rivals = (other for other in kept if other != doubtful)
        if not any(k[0] >= journey[0] and k[1] <= journey[1] and k[2] <= journey[2] for k in rivals):
            kept.append(journey)
    return kept


def rides(query, start, end, max_transfers, keep_dominated=False):
    """Yield (departure, arrival, transfers, walked, spare) for journeys by vehicle between start and end.

    A *hop* (run, i) leads from call i to the next. Riders on one hop have the same future, so each round
    (one more transfer) keeps only the least *label* per hop: (-departure, walked, -spare).
    """
    boardable = defaultdict(list)
    for run in query.timetable.runs_between(start, end):
        for i, call in enumerate(run.calls[:-1]):
            if query.allows(run.trip) and query.may_board(call) and start <= call.departure <= end:
                boardable[call.stop].append((call.departure, run, i))

    boarded = [
        ((run, i), (-(time - walk), walk, -AMPLE))
        for stop, hops in boardable.items()
        if (walk := query.first_walk(stop)) is not None
        for time, run, i in hops
        if time - walk >= start
    ]
    best = {}
    for transfers in count():
        if keep_dominated:
            best = {}
        alighted = stay_on(query, boarded, best, end)
        for _, call, (minus_departure, walked, minus_spare) in alighted:
            walk = query.last_walk(call.stop)
            if walk is not None and call.arrival + walk <= end:
                yield -minus_departure, call.arrival + walk, transfers, walked + walk, -minus_spare
        if not alighted or transfers == max_transfers:
            return
        boarded = change(query, alighted, boardable)


def stay_on(query, boarded, best, end):
    """Carry labels on for as long as they improve on `best`. Return (trip, call, label) for each place to alight."""
    improved, todo = {}, list(boarded)
    while todo:
        hop, label = todo.pop()
        run, i = hop
        if run.calls[i + 1].arrival > end or (hop in best and best[hop] <= label):
            continue
        best[hop] = improved[hop] = label
        if i + 2 < len(run.calls):
            todo.append(((run, i + 1), label))
        else:
            todo += [((to, 0), label) for to in query.timetable.continuations(run) if query.allows(to.trip)]
    ends = [(run.trip, run.calls[i + 1], label) for (run, i), label in improved.items()]
    return [(trip, call, label) for trip, call, label in ends if query.may_alight(call)]


def change(query, alighted, boardable):
    """(hop, least label) for each hop that one more change reaches."""
    boarded = {}
    for trip, call, (minus_departure, walked, minus_spare) in alighted:
        for stop in query.changes_from(call.stop):
            for time, run, i in boardable[stop]:
                if time < call.arrival:
                    continue
                spare = query.spare(trip, call.stop, run.trip, stop, time - call.arrival)
                if spare is not None:
                    label = (minus_departure, walked + query.walk(call.stop, stop), max(minus_spare, -spare))
                    boarded[run, i] = min(label, boarded.get((run, i), label))
    return boarded.items()
