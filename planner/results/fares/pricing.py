"""From a journey's rides to its fare. Each feed prices its own rides."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from planner.feeds.gtfs.tariff import FaresV1
from planner.results.fares.fare import Fare
from planner.results.fares.offers import Offer, Ride, Unpriced, cheapest_tickets, total
from planner.results.fares.riders import Rider
from planner.results.fares.v1 import v1_offers
from planner.results.fares.v2 import v2_offers


class NoFare(NamedTuple):
    """Why a journey has no fare."""

    unpriced_legs: Sequence[int] = ()
    currencies: Sequence[str] = ()  # set if every ride has a price, but not all in one currency


def find_fare(riders: Mapping[str, Rider], rides: Sequence[Ride]) -> Fare | NoFare:
    """The cheapest fare in a single currency. `riders` has an entry for each feed that has fares, by its name."""
    if not rides:
        tariffs = [rider.tariff for rider in riders.values()]
        return next((Fare(each.zero, each.currency, []) for each in tariffs if each.zero is not None), NoFare())
    try:
        offers = [offer for feed, rider in riders.items() for offer in _offers(feed, rider, rides)]
    except Unpriced as fault:
        return NoFare(fault.legs)
    legs = [ride.leg for ride in rides]
    usual = [rider.tariff.currency for rider in riders.values()]
    for currency in dict.fromkeys([*usual, *(offer.tickets[0].currency for offer in offers)]):
        if tickets := cheapest_tickets(legs, [offer for offer in offers if offer.tickets[0].currency == currency]):
            return Fare(total(tickets), currency, list(tickets))
    if tickets := cheapest_tickets(legs, offers):
        return NoFare(currencies=sorted({ticket.currency for ticket in tickets}))
    covered = {leg for offer in offers for leg in offer.legs}
    return NoFare([leg for leg in legs if leg not in covered] or legs)


def _offers(feed: str, rider: Rider, rides: Sequence[Ride]) -> list[Offer]:
    own, rules = [ride for ride in rides if ride.feed == feed], rider.tariff.rules
    return v1_offers(rules, rider, own) if isinstance(rules, FaresV1) else v2_offers(rules, rider, own)
