"""Fares v2: rides are joined into fare legs, each leg has products, and transfer rules chain the legs."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from planner.base.clock import weekday_bit
from planner.feeds.gtfs.tariff import FaresV2, JoinRule, LegRule, Price, Timeframe, TransferRule
from planner.results.fares.fare import Ticket
from planner.results.fares.offers import Offer, Ride, Unpriced, cost, total
from planner.results.fares.riders import Rider, ordinary_prices


class ProductChoice(NamedTuple):
    """A price that a leg rule opens to the rider."""

    rule: LegRule
    price: Price
    ticket: Ticket


class FareLeg(NamedTuple):
    rides: list[Ride]
    legs: list[int]  # of the journey
    choices: list[ProductChoice]


class Chain(NamedTuple):
    """Fare legs that transfers have linked so far: all about them that a further transfer depends on."""

    group: str  # of the last leg
    medium: str  # empty until a price names one
    currency: str
    groups: tuple[str, str] | None  # those of the last transfer's rule; None before the first transfer
    since: int  # the first fare leg of the consecutive transfers between those groups


Chains = dict[Chain, tuple[Ticket, ...]]  # with the cheapest tickets for each


def v2_offers(rules: FaresV2, rider: Rider, rides: Sequence[Ride]) -> list[Offer]:
    legs = [_fare_leg(rules, rider, joined) for joined in _join(rules, rides)]
    return [offer for first in range(len(legs)) for offer in _offers_from(rules, rider, legs[first:])]


def _join(rules: FaresV2, rides: Sequence[Ride]) -> list[list[Ride]]:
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
    open_prices = {rule: rider.open_prices(rules.products.get(rule.product, ())) for rule in _leg_rules(rules, rides)}
    ordinary = ordinary_prices([price for rule, own in open_prices.items() if not rule.transfer_only for price in own])
    for rule, prices in open_prices.items():
        areas = [rules.area_names.get(area, area) for area in (rule.from_area, rule.to_area) if area]
        usable = _without_concessions(prices) if rule.transfer_only else [each for each in prices if each in ordinary]
        for price in usable:
            if rule.is_faulty or price.amount is None:
                raise Unpriced(legs)
            choices.append(ProductChoice(rule, price, rider.ticket(price, price.amount, legs, areas)))
    return FareLeg(rides, legs, choices)


def _without_concessions(prices: list[Price]) -> list[Price]:
    """For the prices of a transfer, which are rightly below an adult's fare."""
    return [price for price in prices if price.named_for != "concession"]


def _leg_rules(rules: FaresV2, rides: list[Ride]) -> list[LegRule]:
    first, last = rides[0], rides[-1]
    networks = {rules.line_networks.get(ride.line, "") for ride in rides}
    found = rules.leg_rules.find(
        LegRule,
        _or_empty(rules.stop_areas.get(first.stops[0], [""]), rules.listed_from_areas),
        _or_empty(rules.stop_areas.get(last.stops[-1], [""]), rules.listed_to_areas),
        _or_empty(list(networks) if len(networks) == 1 else [""], rules.listed_networks),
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


def _or_empty(own: list[str], listed: frozenset[str]) -> list[str]:
    """The values of a field that match. An empty one stands for all that are not listed."""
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
    """For the first of these legs alone, and then with each further one that transfers reach."""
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
            is_bound = bool(transfers) and all(transfer.is_surcharge for transfer in transfers)
            if not is_bound and total(tickets) >= 0:
                yield Offer(covered, tickets)
        chains = longer


def _keep_cheapest(chains: Chains, chain: Chain, tickets: tuple[Ticket, ...]) -> None:
    if chain not in chains or cost(tickets) < cost(chains[chain]):
        chains[chain] = tickets


class Transfer(NamedTuple):
    chain: Chain
    tickets: tuple[Ticket, ...]
    is_surcharge: bool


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
    """Those for the transfer into the last of these legs, which consecutive transfers of one kind link."""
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
    if not rule.product:
        yield None, None
    for price in _without_concessions(rider.open_prices(rules.products.get(rule.product, ()))):
        if price.amount is None:
            raise Unpriced(leg.legs)
        yield price, rider.ticket(price, price.amount, leg.legs, ())


def _tickets_after(
    rule: TransferRule, tickets: tuple[Ticket, ...], fee: Ticket | None, own: Ticket, is_first: bool
) -> tuple[Ticket, ...]:
    """`own` is what the next leg would need by itself."""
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
