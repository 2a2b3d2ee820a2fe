"""The list of best journeys, from the manual's rules and a search that tries every change between every two runs.

Burdens are tenths of a second. Times count from the asked one, and with `arrive_by` they count backward.
"""

from collections import defaultdict, namedtuple
from functools import cache
from itertools import count

from .query import AMPLE, Query
from .stops import is_point

Weights = namedtuple("Weights", "walking boarding shortfall")
USUAL, FASTEST = Weights(8, 3000, 26), Weights(0, 0, 0)
# A partial journey's running totals. `spare` is the spare seconds at its tightest change, and `first` and `last` are
# the calls at which it first boards and last alights.
Tally = namedtuple("Tally", "departure boardings walking shortfall spare aboard vehicles first last")
Journey = namedtuple("Journey", "start end transfers walking spare tally")


def penalty(tally, weights):
    return weights.walking * tally.walking + weights.boarding * tally.boardings + weights.shortfall * tally.shortfall


def burden(journey, weights):
    return 10 * journey.end + penalty(journey.tally, weights)


def rank(journey, weights):
    start, end, transfers, walking, spare, tally = journey
    return burden(journey, weights), end, transfers, -start, walking, -spare, tally.aboard


def duration(journey):
    return journey.end - journey.start


class EndsQuery(Query):
    """The first and last walks. Without a map, none of them is a long estimate to or from a stop with only ferries."""

    def __init__(self, usual, *arguments, **options):
        self.usual = usual
        super().__init__(*arguments, **options)

    def near(self, a, b):
        return super().near(a, b) and not self.may_cross_water(a, b)

    def may_walk_alone(self, a, b):
        return super().may_walk_alone(a, b) and not self.may_cross_water(a, b)

    def may_cross_water(self, a, b):
        if self.timetable.has_map or not (self.is_quay(a) or self.is_quay(b)) or not self.walks.between(a, b).estimated:
            return False
        if is_point(a) or is_point(b):
            distances = [self.stops.distance(a if is_point(a) else b, stop) for stop in self.timetable.served]
            if self.stops.distance(a, b) - 1 < min(metres for metres in distances if metres is not None):
                return False  # a point may walk to its nearest stop
        return not self.usual.is_within(a, b, self.usual.max_walk) and a != b and not self.stops.share_station(a, b)

    def is_quay(self, location):
        position = self.stops.position(location)
        return not is_point(location) and position is not None and self.timetable.modes_at[position] == {"ferry"}


class BestJourneys:
    """The best journeys within `within` hours of the asked time, on either side of it.

    docs/routing.md has the rules.
    """

    def __init__(self, reference, origin, destination, less_walking=False, fewer_changes=False, **options):
        self.query = query = Query(reference.timetable, origin, destination, **options)
        far = options | {"max_walk": max(query.max_walk, query.max_access)}  # for the first and the last walk
        self.ends = EndsQuery(query, reference.timetable, origin, destination, **far)
        self.weights = Weights(30 if less_walking else 8, 9000 if fewer_changes else 3000, 26)
        self.limit, self.least = round(query.within * 3600), cache(self.least)
        self.has_ties = False  # whether journeys on different vehicles tie, so the planner may list either

    def instants(self, journey):
        """A journey's departure and arrival, in Unix seconds."""
        sign = 1 if self.query.depart else -1
        return tuple(sorted(self.query.asked + sign * time for time in (journey.start, journey.end)))

    def least(self, weights, ready):
        """The ride of least burden for a rider who is ready at this time."""
        query = self.query
        window = (query.asked + ready, query.asked + self.limit)
        if not query.depart:
            window = (query.asked - self.limit, query.asked - ready)
        found = sorted(rides(query, self.ends, *window, weights), key=lambda each: rank(each, weights))
        equals = {each.tally.vehicles for each in found if rank(each, weights) == rank(found[0], weights)}
        self.has_ties |= len(equals) > 1
        return found[0] if found else None

    def front(self, weights, first):
        """Each ride that has the least burden for some rider."""
        found = []
        while journey := self.least(weights, found[-1].start + 1 if found else first):
            found.append(journey)
        return found

    def listed(self, first):
        """The rows that start from this time on, in order."""
        walk = self.walk()
        is_sure = walk and not self.ends.whole_walk_is_estimate()
        considered = self.considered(first, walk.walking if is_sure else None)
        standing = [each for each in considered if not any(self.leaves_out(other, each) for other in considered)]
        rows = {}
        for journey in sorted(standing, key=lambda each: (each.start < 0, rank(each, self.weights))):
            rows.setdefault(journey.tally.vehicles, journey)
        best = self.least(self.weights, 0)
        if walk and (
            not best or burden(walk, self.weights) <= burden(best, self.weights) or walk.end <= best.end + 1800
        ):
            rows[()] = walk
        return sorted(rows.values(), key=lambda each: (each.start, rank(each, self.weights)))

    def walk(self):
        seconds = self.ends.whole_walk()
        if seconds is None or seconds > self.limit:
            return None
        return Journey(0, seconds, 0, seconds, AMPLE, Tally(None, 0, seconds, 0, AMPLE, 0, (), None, None))

    def considered(self, first, pointless_walking):
        """The candidates for the list, before they are compared with each other.

        A journey is dropped if it is a round trip, or has `pointless_walking` seconds of walking or more.
        """
        found = self.front(self.weights, first)
        for weights, saves in (
            (self.weights._replace(boarding=9000), lambda one, best: one.transfers < best.transfers),
            (self.weights._replace(walking=30), lambda one, best: one.walking <= best.walking - 300),
        ):
            for journey in self.front(weights, first):
                best = self.least(self.weights, journey.start)
                if saves(journey, best) and burden(journey, weights) < burden(best, weights):
                    found.append(journey)
        fastest = [each for each in self.front(FASTEST, first) if not nearly_as_soon(each, found)]
        beside = {each: nearly_as_soon(each, [other for other in fastest if other != each]) for each in fastest}
        found += [each for each in fastest if all(beside[other] for other in beside[each])]
        found = [each for each in found if not self.is_round_trip(each)]
        return [each for each in found if pointless_walking is None or each.walking < pointless_walking]

    def is_round_trip(self, journey):
        first, last = journey.tally.first, journey.tally.last
        footpath = self.query.walks.between(first.stop, last.stop)
        if not self.query.timetable.has_map or footpath is None or (footpath.estimated and footpath.metres > 0):
            return False
        return self.query.walk(first.stop, last.stop) <= min(journey.walking, last.arrival - first.departure - 1800)

    def leaves_out(self, one, other):
        """Whether journey `one` keeps journey `other` off the list."""
        if one.tally.vehicles == other.tally.vehicles:
            return False
        if is_as_good(one, other):
            return not is_as_good(other, one) or rank(one, self.weights) < rank(other, self.weights)
        if one.transfers > other.transfers or not is_far_quicker(one, other):
            return False
        # The best journey for a rider ready at `one.start` must be far quicker too. It must also be among the next
        # three best journeys after `other`, not counting those with three hours of waiting.
        best = self.least(self.weights, one.start)
        before = [each for each in self.front(self.weights, other.start)[1:] if each.start < best.start]
        waits = [duration(each) - each.walking - each.tally.aboard for each in before]
        return is_far_quicker(best, other) and sum(wait < 3 * 3600 for wait in waits) < 3


def is_far_quicker(one, other):
    return one.start > other.start and duration(other) - duration(one) >= max(one.end - other.end, 0) + 1800


def nearly_as_soon(journey, others):
    return [other for other in others if other.start >= journey.start and other.end <= journey.end + 180]


def is_as_good(one, other):
    if one.transfers > other.transfers or min(one.spare, 90) < min(other.spare, 90) or one.end > other.end:
        return False
    is_much_later = one.start >= other.start + 300 and one.walking <= other.walking + 120
    return is_much_later or (one.start >= other.start and one.walking <= other.walking)


def rides(query, ends, start, end, weights):
    """Yield journeys between two instants. A *hop* (run, i) leads on from call i, and keeps its least tally."""

    def order(tally):
        paid, later = penalty(tally, weights), -tally.departure
        first = (paid, tally.boardings, later) if query.depart else (paid + 10 * later, later, tally.boardings)
        return *first, tally.walking, -tally.spare, tally.aboard

    boardable = defaultdict(list)
    for run in query.timetable.runs_between(start, end):
        for i, call in enumerate(run.calls[:-1]):
            if query.allows(run.trip) and query.may_board(call) and start <= call.departure <= end:
                boardable[call.stop].append((call.departure, run, i))
    boarded = [
        (run, i, Tally(time - walk, 1, walk, 0, AMPLE, -time, (run,), run.calls[i], None))
        for stop, hops in boardable.items()
        if (walk := ends.first_walk(stop)) is not None
        for time, run, i in hops
        if time - walk >= start
    ]
    least = {}
    for transfers in count():
        alighted, boarded = ride_on(query, boarded, least, order, end), []
        for run, call, tally in alighted:
            if (walk := ends.last_walk(call.stop)) is not None and call.arrival + walk <= end:
                whole = tally._replace(walking=tally.walking + walk, last=call)
                times = [time - query.asked for time in (tally.departure, call.arrival + walk)]
                first, last = times if query.depart else (-times[1], -times[0])
                yield Journey(first, last, transfers, whole.walking, whole.spare, whole)
            for stop in query.changes_from(call.stop):
                for time, onward, i in boardable[stop]:
                    spare = query.spare(run.trip, call.stop, onward.trip, stop, time - call.arrival)
                    if spare is not None:
                        boarded.append((onward, i, changed(tally, query.walk(call.stop, stop), spare, onward, time)))
        if not alighted or transfers == query.max_transfers:
            return


def changed(tally, walk, spare, run, time):
    return tally._replace(
        boardings=tally.boardings + 1,
        walking=tally.walking + walk,
        shortfall=tally.shortfall + max(0, 90 - spare),
        spare=min(tally.spare, spare),
        aboard=tally.aboard - time,
        vehicles=(*tally.vehicles, run),
    )


def ride_on(query, boarded, least, order, end):
    """Carry tallies on for as long as they improve on `least`. Return (run, call, tally) for each place to alight.

    Boarding subtracts its time from `aboard` and alighting adds its time, so the sum is valid only after alighting.
    """
    improved, todo = {}, sorted(boarded, key=lambda hop: order(hop[2]), reverse=True)
    while todo:
        run, i, tally = todo.pop()
        if run.calls[i + 1].arrival > end or ((run, i) in least and least[run, i] <= order(tally)):
            continue
        least[run, i], improved[run, i] = order(tally), tally
        if i + 2 < len(run.calls):
            todo.append((run, i + 1, tally))
            continue
        for onward in query.timetable.continuations(run):
            if query.allows(onward.trip):
                aboard = tally.aboard + run.calls[-1].arrival - onward.calls[0].departure
                todo.append((onward, 0, tally._replace(aboard=aboard, vehicles=(*tally.vehicles, onward))))
    alightings = [(run, run.calls[i + 1], tally) for (run, i), tally in improved.items()]
    return [
        (run, call, tally._replace(aboard=tally.aboard + call.arrival))
        for run, call, tally in alightings
        if query.may_alight(call)
    ]
