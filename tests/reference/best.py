"""The journey of least burden, found by trying every change between every two runs. Burdens are tenths of a second."""

from collections import defaultdict, namedtuple
from itertools import count

from .brute import stay_on
from .query import Query

Weights = namedtuple("Weights", "walking boarding", defaults=(8, 3000))


def least_burden(reference, origin, destination, weights, **options):
    """The best (burden, departure, arrival, transfers), or None."""
    query = Query(reference.timetable, origin, destination, **options)
    far = options | {"max_walk": max(query.max_walk, query.max_access)}  # for the first and the last walk
    ends = Query(reference.timetable, origin, destination, **far)
    for hours in [*(h for h in (2, 5, 12, 30) if h < query.within), query.within]:
        start, end = query.window(hours)
        found = list(rides(query, ends, start, end, weights))
        if (walk := ends.whole_walk()) is not None and walk <= end - start:
            leaves = start if query.depart else end - walk
            found.append((weights.walking * walk, leaves, leaves + walk, 0))
        if query.depart:
            ranked = [(10 * (arr - start) + cost, arr, n, -dep, dep, arr) for cost, dep, arr, n in found]
        else:
            ranked = [(10 * (end - dep) + cost, -dep, n, arr, dep, arr) for cost, dep, arr, n in found]
        # A journey beyond the window has more burden than the window's length.
        if ranked and (min(ranked)[0] <= 10 * (end - start) or hours == query.within):
            burden, _, transfers, _, departure, arrival = min(ranked)
            return burden, departure, arrival, transfers
    return None


def rides(query, ends, start, end, weights):
    """Yield (penalty, departure, arrival, transfers). A hop keeps the least label, which ends in those figures."""

    def label(penalty, departure, transfers):
        order = (penalty, transfers, -departure) if query.depart else (penalty - 10 * departure, -departure, transfers)
        return *order, penalty, departure

    boardable = defaultdict(list)
    for run in query.timetable.runs_between(start, end):
        for i, call in enumerate(run.calls[:-1]):
            if query.allows(run.trip) and query.may_board(call) and start <= call.departure <= end:
                boardable[call.stop].append((call.departure, run, i))
    boarded = {
        (run, i): label(weights.boarding + weights.walking * walk, time - walk, 0)
        for stop, hops in boardable.items()
        if (walk := ends.first_walk(stop)) is not None
        for time, run, i in hops
        if time - walk >= start
    }
    best = {}
    for transfers in count():
        alighted, boarded = stay_on(query, boarded.items(), best, end), {}
        for trip, call, (*_, penalty, departure) in alighted:
            if (walk := ends.last_walk(call.stop)) is not None and call.arrival + walk <= end:
                yield penalty + weights.walking * walk, departure, call.arrival + walk, transfers
            for stop in query.changes_from(call.stop):
                for time, run, i in boardable[stop]:
                    spare = query.spare(trip, call.stop, run.trip, stop, time - call.arrival)
                    if spare is not None:
                        more = (
                            weights.boarding + weights.walking * query.walk(call.stop, stop) + 26 * max(0, 90 - spare)
                        )
                        onward = label(penalty + more, departure, transfers + 1)
                        boarded[run, i] = min(onward, boarded.get((run, i), onward))
        if not alighted or transfers == query.max_transfers:
            return
