"""The offers under GTFS Fares v2.

Rides are joined into *fare legs*, leg rules give each fare leg its products, and transfer rules link consecutive fare
legs into *chains*. Each chain is an offer.
"""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from planner.base.clock import weekday_bit
from planner.feeds.gtfs.tariff import FaresV2, JoinRule, LegRule, Price, Timeframe, TransferRule
from planner.results.fares.fare import Ticket
from planner.results.fares.offers import Offer, Ride, Unpriced, price_rank, total
from planner.results.fares.riders import Rider, ordinary_prices


class ProductChoice(NamedTuple):
    """A price at which a leg rule lets the rider travel."""

    rule: LegRule
    price: Price
    ticket: Ticket


class FareLeg(NamedTuple):
    """One or more rides that are priced as a single leg."""

    rides: list[Ride]
    legs: list[int]  # the rides' positions in the journey
    choices: list[ProductChoice]


class Chain(NamedTuple):
    """The state after some fare legs that transfers have linked: everything that a further transfer depends on."""

    group: str  # the leg group of the last fare leg
    medium: str  # empty until a price names one
    currency: str
    groups: tuple[str, str] | None  # the leg groups of the last transfer's rule; None before the first transfer
    since: int  # the index of the fare leg at which the consecutive transfers between those groups began


Chains = dict[Chain, tuple[Ticket, ...]]  # the cheapest tickets that lead to each state


class Transfer(NamedTuple):
    """A chain that has been extended by one fare leg, with all its tickets."""

    chain: Chain
    tickets: tuple[Ticket, ...]
    is_surcharge: bool  # the rule charges a fee on top of both legs' fares


def v2_offers(rules: FaresV2, rider: Rider, rides: Sequence[Ride]) -> list[Offer]:
    legs = [_fare_leg(rules, rider, joined) for joined in _join_rides(rules, rides)]
    return [offer for first in range(len(legs)) for offer in _offers_from(rules, rider, legs[first:])]


def _join_rides(rules: FaresV2, rides: Sequence[Ride]) -> list[list[Ride]]:
    joined: list[list[Ride]] = []
    for ride in rides:
        if ride.follows_on and _are_one_leg(rules, joined[-1][-1], ride):
            joined[-1].append(ride)
        else:
            joined.append([ride])
    return joined


def _are_one_leg(rules: FaresV2, before: Ride, after: Ride) -> bool:
    from_network, to_network = (rules.line_networks.get(ride.line, "") for ride in (before, after))
    if after.stay_seated and from_network == to_network:
        return True
    return any(
        rule.from_network in ("", from_network)
        and rule.to_network in ("", to_network)
        and _joins_at(rule, before, after)
        for rule in rules.join_rules
    )


def _joins_at(rule: JoinRule, before: Ride, after: Ride) -> bool:
    if not rule.from_stop and not rule.to_stop:
        return before.to_station == after.from_station
    leaves, boards = ("", before.stops[-1], before.to_station), ("", after.stops[0], after.from_station)
    return rule.from_stop in leaves and rule.to_stop in boards


def _fare_leg(rules: FaresV2, rider: Rider, rides: list[Ride]) -> FareLeg:
    legs, choices = [ride.leg for ride in rides], []
    eligible_prices = {
        rule: rider.eligible_prices(rules.products.get(rule.product, ())) for rule in _leg_rules(rules, rides)
    }
    ordinary = ordinary_prices(
        [price for rule, own in eligible_prices.items() if not rule.transfer_only for price in own]
    )
    for rule, prices in eligible_prices.items():
        areas = [rules.area_names.get(area, area) for area in (rule.from_area, rule.to_area) if area]
        usable = _without_concessions(prices) if rule.transfer_only else [each for each in prices if each in ordinary]
        for price in usable:
            if rule.is_faulty or price.amount is None:
                raise Unpriced(legs)
            choices.append(ProductChoice(rule, price, rider.ticket(price, price.amount, legs, areas)))
    return FareLeg(rides, legs, choices)


def _without_concessions(prices: list[Price]) -> list[Price]:
    """The filter for a transfer's prices. `ordinary_prices` would drop them for being below an adult's fare."""
    return [price for price in prices if price.named_for != "concession"]


def _leg_rules(rules: FaresV2, rides: list[Ride]) -> list[LegRule]:
    """The leg rules that match a fare leg and have the highest priority."""
    first, last = rides[0], rides[-1]
    networks = {rules.line_networks.get(ride.line, "") for ride in rides}
    found = rules.leg_rules.find(
        LegRule,
        _matching_values(rules.stop_areas.get(first.stops[0], [""]), rules.listed_from_areas),
        _matching_values(rules.stop_areas.get(last.stops[-1], [""]), rules.listed_to_areas),
        _matching_values(list(networks) if len(networks) == 1 else [""], rules.listed_networks),
    )
    found = [
        rule
        for rule in found
        if _is_in_timeframe(rules, rule.from_timeframe, first.scheduled_departure)
        and _is_in_timeframe(rules, rule.to_timeframe, last.scheduled_arrival)
    ]

    def rank(rule: LegRule) -> float:
        """Without priorities, a rule that names an area of the stop comes before one that leaves it empty."""
        return rule.priority if rules.has_priorities else bool(rule.from_area) + bool(rule.to_area)

    highest = max(map(rank, found), default=0)
    return [rule for rule in found if rank(rule) == highest]


def _matching_values(own: list[str], listed: frozenset[str]) -> list[str]:
    """The values of a leg rule's field that match a leg's `own` networks or areas.

    An empty field matches every value that is not `listed`.
    """
    return own if "" in own or listed.issuperset(own) else [*own, ""]


def _is_in_timeframe(rules: FaresV2, group: str, moment: datetime) -> bool:
    if not group:
        return True
    day, seconds = moment.toordinal(), moment.hour * 3600 + moment.minute * 60 + moment.second
    return any(each.start <= seconds < each.end and _holds_on(each, day) for each in rules.timeframes[group])


def _holds_on(timeframe: Timeframe, day: int) -> bool:
    if day in timeframe.exceptions:
        return timeframe.exceptions[day]
    return any(first <= day <= last and weekdays & weekday_bit(day) for first, last, weekdays in timeframe.weeks)


def _offers_from(rules: FaresV2, rider: Rider, legs: list[FareLeg]) -> Iterator[Offer]:
    """The offers that start with the first of these fare legs: that leg alone, then each longer chain.

    This is dynamic programming: for each `Chain` state, only the cheapest tickets are carried on to the next leg.
    """
    chains: Chains = {}
    for choice in legs[0].choices:
        if not choice.rule.transfer_only:
            start = Chain(choice.rule.group, choice.price.medium, choice.price.currency, None, 0)
            _keep_cheapest(chains, start, (choice.ticket,))
    for last in range(len(legs)):
        covered = tuple(index for leg in legs[: last + 1] for index in leg.legs)
        longer: Chains = {}
        for chain, tickets in chains.items():
            transfers = list(_transfers(rules, rider, legs, last + 1, chain, tickets))
            for transfer in transfers:
                _keep_cheapest(longer, transfer.chain, transfer.tickets)
            # A rider may pass up a transfer and pay anew, but cannot escape a fee that comes on top of both fares.
            must_transfer = bool(transfers) and all(transfer.is_surcharge for transfer in transfers)
            if not must_transfer and total(tickets) >= 0:
                yield Offer(covered, tickets)
        chains = longer


def _keep_cheapest(chains: Chains, chain: Chain, tickets: tuple[Ticket, ...]) -> None:
    if chain not in chains or price_rank(tickets) < price_rank(chains[chain]):
        chains[chain] = tickets


def _transfers(
    rules: FaresV2, rider: Rider, legs: list[FareLeg], index: int, chain: Chain, tickets: tuple[Ticket, ...]
) -> Iterator[Transfer]:
    """The ways to extend a chain by the fare leg at `index`."""
    if index == len(legs):
        return
    leg = legs[index]
    for choice in leg.choices:
        before = chain.group if chain.group in rules.transfer_rules else ""
        after = choice.rule.group if choice.rule.group in rules.listed_to_groups else ""
        since = chain.since if chain.groups == (before, after) else index - 1
        for rule in _transfer_rules(rules.transfer_rules.get(before, {}).get(after, []), legs[since : index + 1]):
            for price, fee in _fees(rules, rider, rule, leg):
                paid = [each for each in (price, choice.price if rule.adds_next else None) if each]
                media = {chain.medium, *(each.medium for each in paid)} - {""}
                if len(media) > 1 or any(each.currency != chain.currency for each in paid):
                    continue
                yield Transfer(
                    Chain(choice.rule.group, min(media, default=""), chain.currency, (before, after), since),
                    _tickets_after(rule, tickets, fee, choice.ticket, is_first=chain.groups is None),
                    is_surcharge=rule.adds_next and fee is not None and fee.amount > 0,
                )


def _transfer_rules(candidates: list[TransferRule], legs: list[FareLeg]) -> list[TransferRule]:
    """The rules for the transfer into the last of `legs`, which are linked by transfers between the same leg groups.

    Of the rules whose limits are kept, those with the lowest `transfer_count` apply.
    """
    count = len(legs) - 1
    valid = [rule for rule in candidates if _is_in_time(rule, legs) and count <= (rule.count or math.inf)]
    if any(rule.is_faulty for rule in valid):
        raise Unpriced(legs[-1].legs)
    least = min((rule.count or math.inf for rule in valid), default=0)
    return [rule for rule in valid if (rule.count or math.inf) == least]


def _is_in_time(rule: TransferRule, legs: list[FareLeg]) -> bool:
    first, last = legs[0].rides, legs[-1].rides
    if rule.seconds is None:
        return last[0].follows_on
    start = first[-1].arrival if rule.from_arrival else first[0].departure
    end = last[-1].arrival if rule.to_arrival else last[0].departure
    return end - start <= rule.seconds


def _fees(
    rules: FaresV2, rider: Rider, rule: TransferRule, leg: FareLeg
) -> Iterator[tuple[Price | None, Ticket | None]]:
    """The prices of a transfer rule's product, each with its ticket. A free transfer gives (None, None)."""
    if not rule.product:
        yield None, None
    for price in _without_concessions(rider.eligible_prices(rules.products.get(rule.product, ()))):
        if price.amount is None:
            raise Unpriced(leg.legs)
        yield price, rider.ticket(price, price.amount, leg.legs, ())


def _tickets_after(
    rule: TransferRule, tickets: tuple[Ticket, ...], fee: Ticket | None, own: Ticket, is_first: bool
) -> tuple[Ticket, ...]:
    """A chain's tickets after one more transfer. `own` is the ticket that the next leg would need by itself.

    In the terms of GTFS's `fare_transfer_type`, `adds_next` is A + AB + B, `replaces_first` is AB, and otherwise the
    price is A + AB. A free transfer extends the ticket that the rider holds.
    """
    *earlier, held = tickets
    if rule.adds_next:
        return (*tickets, fee, own) if fee and fee.amount else (*tickets, own)
    zones = list(dict.fromkeys(held.zones + own.zones))
    extended = replace(held, legs=held.legs + own.legs, zones=zones, transfer_duration=rule.seconds)
    if rule.replaces_first and is_first:
        if fee is None:
            return (replace(extended, amount=held.amount - held.amount),)  # a zero with the currency's digits
        return (replace(fee, legs=extended.legs, zones=zones, transfer_duration=rule.seconds),)
    return (*tickets, fee) if fee and fee.amount else (*earlier, extended)
