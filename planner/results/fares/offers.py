"""What a fare depends on. Ids are the feed's own, without its name.

The cheapest set of offers that covers every ride once.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from planner.results.fares.fare import Ticket


class Ride(NamedTuple):
    leg: int  # its position in the journey
    feed: str
    line: str
    agency: str
    stops: list[str]  # all that it calls at, both ends included
    from_station: str  # or the stop, where it has none
    to_station: str
    departure: int  # instants
    arrival: int
    scheduled_departure: datetime  # on the stop's clock
    scheduled_arrival: datetime
    stay_seated: bool
    follows_on: bool  # from a ride of the same feed, with no stay between the two


class Offer(NamedTuple):
    """One way to pay for some rides."""

    legs: tuple[int, ...]  # in order
    tickets: tuple[Ticket, ...]


class Unpriced(Exception):
    """A faulty row of the feed bears on these legs, so any price for them might be wrong."""

    def __init__(self, legs: Sequence[int]) -> None:
        self.legs = legs


def total(tickets: Sequence[Ticket]) -> Decimal:
    return sum((ticket.amount for ticket in tickets), Decimal(0))


def cost(tickets: Sequence[Ticket]) -> tuple[Decimal, int]:
    """At one price, fewer tickets are better."""
    return total(tickets), len(tickets)


def cheapest_tickets(legs: Sequence[int], offers: Sequence[Offer]) -> tuple[Ticket, ...] | None:
    """None if no set covers the legs. Of equal sets, that of the earlier offers wins."""
    starting_at = defaultdict(list)
    for offer in offers:
        starting_at[offer.legs[0]].append(offer)

    @cache
    def cheapest_for(unpaid: frozenset[int]) -> tuple[Ticket, ...] | None:
        if not unpaid:
            return ()
        ways = []
        for offer in starting_at[min(unpaid)]:
            if unpaid.issuperset(offer.legs) and (rest := cheapest_for(unpaid.difference(offer.legs))) is not None:
                ways.append(offer.tickets + rest)
        return min(ways, key=cost, default=None)

    return cheapest_for(frozenset(legs))
