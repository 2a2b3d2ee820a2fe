"""Chooses the cheapest tickets for a journey.

Fares v1 and v2 both turn the journey's rides into *offers*, each a way to pay for some of the rides. The fare is the
cheapest set of offers that covers every ride exactly once: a weighted exact cover.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from planner.results.fares.fare import Ticket


class Ride(NamedTuple):
    """What a fare may depend on, for one ride. Ids are the feed's own, without the feed's name as a prefix."""

    leg: int  # its position in the journey
    feed: str
    line: str
    agency: str
    stops: list[str]  # every stop of the ride, both ends included
    from_station: str  # the stop's own id if it has no station
    to_station: str
    departure: int  # instants
    arrival: int
    scheduled_departure: datetime  # on the stop's clock
    scheduled_arrival: datetime
    stay_seated: bool
    follows_on: bool  # the previous ride is of the same feed, and no stay at a via place lies between them


class Offer(NamedTuple):
    """One way to pay for some rides."""

    legs: tuple[int, ...]  # in order
    tickets: tuple[Ticket, ...]


class Unpriced(Exception):
    """A faulty row of the feed may apply to these legs, so any price for them might be wrong."""

    def __init__(self, legs: Sequence[int]) -> None:
        self.legs = legs


def total(tickets: Sequence[Ticket]) -> Decimal:
    return sum((ticket.amount for ticket in tickets), Decimal(0))


def price_rank(tickets: Sequence[Ticket]) -> tuple[Decimal, int]:
    """A sort key for sets of tickets: the cheapest first, and at the same price the fewest tickets."""
    return total(tickets), len(tickets)


def cheapest_tickets(legs: Sequence[int], offers: Sequence[Offer]) -> tuple[Ticket, ...] | None:
    """The cheapest tickets that cover each leg once, or None if there are none. Earlier offers win a tie."""
    starting_at = defaultdict(list)
    for offer in offers:
        starting_at[offer.legs[0]].append(offer)

    @cache
    def cheapest_for(unpaid: frozenset[int]) -> tuple[Ticket, ...] | None:
        if not unpaid:
            return ()
        covers = []
        for offer in starting_at[min(unpaid)]:
            if unpaid.issuperset(offer.legs) and (rest := cheapest_for(unpaid.difference(offer.legs))) is not None:
                covers.append(offer.tickets + rest)
        return min(covers, key=price_rank, default=None)

    return cheapest_for(frozenset(legs))
