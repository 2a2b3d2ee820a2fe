"""Paging through a list of journeys, and holding it against the reference's."""

from tests.reference.best import BestJourneys, rank


def pages(city, origin, destination, **options):
    """The first page, and all pages in the list's order."""
    first = city.route(origin, destination, **options)
    onward, back = ("earlier", "later") if first.arrive_by else ("later", "earlier")
    found = [first]
    while cursor := getattr(found[0], back):
        found.insert(0, city.route(origin, destination, cursor=cursor, **options))
    while cursor := getattr(found[-1], onward):
        found.append(city.route(origin, destination, cursor=cursor, **options))
    return first, found


def row(journey):
    return int(journey.departure.timestamp()), int(journey.arrival.timestamp()), journey.transfers


def reference_rows(best, journeys):
    return [(*best.instants(journey), journey.transfers) for journey in journeys]


def check_best(city, reference, origin, destination, **options):
    """The best journey is the listed one of least burden for the asked time."""
    best = BestJourneys(reference, origin, destination, **options)
    expected = sorted(best.listed(first=0), key=lambda journey: rank(journey, best.weights))[:1]
    found = city.route(origin, destination, **options | {"prefer": "best", "count": 1}).journeys
    assert list(map(row, found)) == reference_rows(best, expected), (origin, destination, options)
