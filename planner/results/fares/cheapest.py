"""The cheapest set of offers that covers every ride once."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from planner.results.fares.results import Ticket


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
