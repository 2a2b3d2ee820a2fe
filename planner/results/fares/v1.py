"""The offers under GTFS Fares v1, where each fare is one ticket for one ride or several."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from planner.feeds.gtfs.tariff import FareClass, FareRule, FaresV1, Price
from planner.results.fares.offers import Offer, Ride, Unpriced
from planner.results.fares.riders import Rider, ordinary_prices


class FareUse(NamedTuple):
    """A fare that is valid for some rides."""

    fare: FareClass
    rides: Sequence[Ride]
    listed_zones: list[str]  # the `contains_id` zones of the fare's matching rules

    @property
    def legs(self) -> tuple[int, ...]:
        return tuple(ride.leg for ride in self.rides)


def v1_offers(rules: FaresV1, rider: Rider, rides: Sequence[Ride]) -> list[Offer]:
    """Find every fare that is valid for some of the rides, then drop the uses that the rules forbid."""
    fares_by_leg = {ride.leg: _valid_fares(rules, [ride]) for ride in rides}
    uses = [*_consecutive_uses(rules, rides, fares_by_leg), *_resumed_uses(rules, rides, fares_by_leg)]
    uses = [use for use in uses if _allows_changes(use)]
    uses = _at_ordinary_prices(uses, rider)
    uses = _without_split_through_fares(_without_split_boardings(uses, rides), rides)
    return [offer for use in uses for offer in _offers(rules, rider, use)]


def _spans(rides: Sequence[Ride]) -> Iterator[Sequence[Ride]]:
    """Every slice of one or more rides."""
    for first in range(len(rides)):
        for last in range(first, len(rides)):
            yield rides[first : last + 1]


def _consecutive_uses(
    rules: FaresV1, rides: Sequence[Ride], fares_by_leg: dict[int, dict[int, list[str]]]
) -> Iterator[FareUse]:
    """The uses for rides that follow each other directly.

    `fares_by_leg` has the `_valid_fares` of each ride by itself.
    """
    for span in _spans(rides):
        if not all(ride.follows_on for ride in span[1:]):
            continue
        valid = fares_by_leg[span[0].leg]
        if len(span) > 1:
            # A zone ticket is checked ride by ride, and any other ticket against the span as a whole.
            valid = {
                fare: zones
                for fare, zones in valid.items()
                if rules.fares[fare].covers_zones and all(fare in fares_by_leg[ride.leg] for ride in span)
            }
            whole = _valid_fares(rules, span)
            valid |= {fare: zones for fare, zones in whole.items() if not rules.fares[fare].covers_zones}
        for fare in sorted(valid):
            yield FareUse(rules.fares[fare], span, valid[fare])


def _resumed_uses(
    rules: FaresV1, rides: Sequence[Ride], fares_by_leg: dict[int, dict[int, list[str]]]
) -> Iterator[FareUse]:
    """The uses with a gap: a ticket with a time limit is still valid after a stay, or a ride on another ticket."""
    position = {ride.leg: index for index, ride in enumerate(rides)}
    for number in sorted({fare for valid in fares_by_leg.values() for fare in valid}):
        fare = rules.fares[number]
        if fare.seconds is None or fare.by_origin_destination:
            continue
        for span in _spans([ride for ride in rides if number in fares_by_leg[ride.leg]]):
            skips = position[span[-1].leg] - position[span[0].leg] >= len(span)
            if skips or not all(ride.follows_on for ride in span[1:]):
                yield FareUse(fare, span, fares_by_leg[span[0].leg][number])


def _valid_fares(rules: FaresV1, rides: Sequence[Ride]) -> dict[int, list[str]]:
    """The fares whose rules these rides fit, each with the zones that those rules list."""
    origin, destination = _end_zones(rules, rides)
    by_fare: dict[int, list[list[FareRule]]] = defaultdict(lambda: [[] for _ in rides])
    for index, ride in enumerate(rides):
        for rule in rules.rules.find(FareRule, {origin, ""}, {destination, ""}, (ride.line, "")):
            if rules.fares[rule.fare].agency in ("", ride.agency):
                by_fare[rule.fare][index].append(rule)
    passed = set(_zones_passed(rules, rides))
    valid = {}
    for fare, by_ride in by_fare.items():
        if not all(by_ride):
            continue
        listed = sorted({zone for own in by_ride for rule in own for zone in rule.zones})
        fits = passed.issubset(listed) if rules.fares[fare].covers_zones else passed == set(listed)
        if (fits and origin and destination) or all(any(not rule.zones for rule in own) for own in by_ride):
            valid[fare] = listed
    return valid


def _end_zones(rules: FaresV1, rides: Sequence[Ride]) -> tuple[str, str]:
    return rules.stop_zones.get(rides[0].stops[0], ""), rules.stop_zones.get(rides[-1].stops[-1], "")


def _zones_passed(rules: FaresV1, rides: Sequence[Ride]) -> list[str]:
    return [rules.stop_zones[stop] for ride in rides for stop in ride.stops if stop in rules.stop_zones]


def _allows_changes(use: FareUse) -> bool:
    """Whether the rides keep to the fare's limits on transfers and on the time from the first boarding to the last."""
    fare, first = use.fare, use.rides[0]
    boardings = [ride for ride in use.rides[1:] if not ride.stay_seated]
    if fare.transfers is not None and len(boardings) > fare.transfers:
        return False
    return fare.seconds is None or all(ride.departure - first.departure <= fare.seconds for ride in boardings)


def _at_ordinary_prices(uses: list[FareUse], rider: Rider) -> list[FareUse]:
    """Each use with only the prices that are `ordinary_prices` for at least one of its rides, if any are left."""
    eligible_prices: dict[int, list[Price]] = defaultdict(list)
    for use in uses:
        for leg in use.legs:
            eligible_prices[leg] += rider.eligible_prices(use.fare.prices)
    ordinary = {leg: set(ordinary_prices(list(dict.fromkeys(prices)))) for leg, prices in eligible_prices.items()}
    found = []
    for use in uses:
        if prices := [price for price in use.fare.prices if any(price in ordinary[leg] for leg in use.legs)]:
            found.append(use._replace(fare=replace(use.fare, prices=prices)))
    return found


def _without_split_boardings(uses: list[FareUse], rides: Sequence[Ride]) -> list[FareUse]:
    """Drop the uses that make a rider who stays seated buy a second ticket, if one ticket is valid all the way."""
    boardings: list[set[int]] = []
    for ride in rides:
        if not ride.stay_seated or not boardings:
            boardings.append(set())
        boardings[-1].add(ride.leg)
    for legs in boardings:
        if len(legs) > 1 and any(legs == set(use.legs) for use in uses):
            uses = [use for use in uses if legs.issubset(use.legs) or legs.isdisjoint(use.legs)]
    return uses


def _without_split_through_fares(uses: list[FareUse], rides: Sequence[Ride]) -> list[FareUse]:
    """Drop the uses that split a *through fare*: a zone-to-zone fare with no limit on changes or time.

    Such a fare is charged from the first entry to the last exit, even where two shorter fares would cost less.
    """

    def is_through(use: FareUse) -> bool:
        return use.fare.by_origin_destination and use.fare.transfers is None and use.fare.seconds is None

    for ride in rides:
        longest = max((use.legs for use in uses if is_through(use) and use.legs[0] == ride.leg), key=len, default=())
        uses = [use for use in uses if not is_through(use) or use.legs == longest or use.legs[0] not in longest]
    return uses


def _offers(rules: FaresV1, rider: Rider, use: FareUse) -> Iterator[Offer]:
    zones: Sequence[str] = ()
    if use.listed_zones:
        zones = _zones_passed(rules, use.rides)
    elif use.fare.by_origin_destination:
        zones = _end_zones(rules, use.rides)
    names = [rules.zone_names.get(zone, zone) for zone in zones if zone]
    for price in use.fare.prices:
        if price.amount is None:
            raise Unpriced(use.legs)
        ticket = rider.ticket(price, price.amount, list(use.legs), names)
        ticket.valid_zones = [rules.zone_names.get(zone, zone) for zone in use.listed_zones]
        ticket.transfer_duration = None if use.fare.transfers == 0 else use.fare.seconds
        yield Offer(use.legs, (ticket,))
