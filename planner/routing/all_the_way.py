"""The journey with no transit: on foot, or by a street ride. It can start at any moment."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from planner.kernels.transit.cost import Totals, Weights
from planner.kernels.transit.engine import Found
from planner.routing.plan import JourneySummary
from planner.routing.request import Request
from planner.routing.segments import Segment, Visit
from planner.routing.street_rides import StreetRides, surcharge_of
from planner.streets.rides.search import StreetRide
from planner.streets.walker import Walk


class AllTheWay(NamedTuple):
    summary: JourneySummary  # from the asked time

    @classmethod
    def of(cls, segments: Sequence[Segment], weights: Weights) -> "AllTheWay":
        totals = Totals(
            start=0,
            end=sum(each.seconds for each in segments),
            walking=sum(each.seconds for each in segments if isinstance(each, Walk)),
            surcharge=sum(surcharge_of(each.fleet, each.seconds) for each in segments if isinstance(each, StreetRide)),
        )
        return cls(JourneySummary.of(Found(totals, legs=[], least_time=0), weights)._replace(segments=segments))

    @property
    def segments(self) -> Sequence[Segment]:
        return self.summary.segments

    @property
    def walks(self) -> list[Walk]:
        return [each for each in self.segments if isinstance(each, Walk)]

    @property
    def street_rides(self) -> list[StreetRide]:
        return [each for each in self.segments if isinstance(each, StreetRide)]


def preferred_way(ways: Sequence[AllTheWay]) -> AllTheWay | None:
    return min(ways, key=lambda way: way.summary.rank, default=None)


def rides_all_the_way(request: Request, street_rides: StreetRides, weights: Weights) -> Iterator[AllTheWay]:
    """For each fleet that can get there, its preferred ride from each of the request's places to the next."""
    vias = [(place.locations[0],) for place in request.via]  # the ride goes on from the platform at which it arrived
    places = [tuple(request.origin.locations), *vias, tuple(request.destination.locations)]
    for fleet in street_rides.fleets_all_the_way(request.options):
        segments: list[Segment] = []
        for here, there in pairwise(places):
            way = preferred_way([AllTheWay.of(each, weights) for each in street_rides.all_the_way(fleet, here, there)])
            if way is None:
                break
            segments += [Visit(request.options.via_stay), *way.segments] if segments else way.segments
        else:
            yield AllTheWay.of(segments, weights)
