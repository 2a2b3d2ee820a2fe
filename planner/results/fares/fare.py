"""A fare and its tickets: their fields and their text. In JSON, an amount is text with its currency's digits."""

from decimal import Decimal
from typing import Annotated

from planner.base.declared import Declared, about
from planner.base.messages import said
from planner.feeds.gtfs.tariff import FaresV1, Tariff


class Ticket(Declared, kw_only=True):
    """One thing to pay for."""

    id: Annotated[str, about("The feed's fare_id or fare_product_id.")]
    name: Annotated[str, about("Its name; or its id, where the feed gives no name.")]
    amount: Annotated[
        Decimal, about("Its price in the currency, as decimal text. Negative for a discount on a transfer.")
    ]
    currency: Annotated[str, about("The ISO 4217 code, such as EUR.")]
    legs: Annotated[list[int], about("The legs that it covers, as positions in the journey's legs, from 0.")]
    agency: Annotated[str | None, about("The name of the operator of those legs. Null if they have several.")] = None
    zones: Annotated[list[str], about("The zones of its rides that decide the price, in the order of travel.")] = []
    valid_zones: Annotated[list[str], about("For a zone ticket: all the zones in which it is valid.")] = []
    transfer_duration: Annotated[int | None, about("Seconds for which it allows changes, if that is limited.")] = None
    rider_category: Annotated[str | None, about("The category's name. Null for a price that anyone pays.")] = None
    fare_media: Annotated[str | None, about("The name of a medium on which it has this price.")] = None


class Fare(Declared):
    """The cheapest tickets that cover all of a journey's rides."""

    amount: Annotated[Decimal, about("The tickets' sum in the currency, as decimal text such as 2.80.")]
    currency: Annotated[str, about("The ISO 4217 code, such as EUR.")]
    tickets: Annotated[list[Ticket], about("What to buy.")]


class FareInfo(Declared):
    """The fares of one feed."""

    feed: Annotated[str, about("The feed's name.")]
    version: Annotated[int, about("The version of GTFS's fares that it uses: 1 or 2.")]
    rider_categories: Annotated[dict[str, str], about("What rider_category can be: names by id.")]
    fare_media: Annotated[dict[str, str], about("What fare_media can be: names by id.")]

    @classmethod
    def of(cls, feed: str, tariff: Tariff) -> "FareInfo":
        return cls(feed, 1 if isinstance(tariff.rules, FaresV1) else 2, tariff.categories, tariff.media)


def ticket_terms(ticket: Ticket) -> str:
    parts = [_name(ticket), ticket.rider_category, ticket.fare_media, _zones(ticket)]
    if ticket.transfer_duration:
        parts.append(said("changes_within", seconds=ticket.transfer_duration))
    return "; ".join(filter(None, parts))


def _name(ticket: Ticket) -> str:
    if ticket.name != ticket.id:
        return ticket.name
    return "" if ticket.id.isdigit() else said("ticket", id=ticket.id)  # a bare number means nothing to a rider


def _zones(ticket: Ticket) -> str:
    zones = ticket.zones
    if ticket.valid_zones:
        return said("zones" if len(zones) > 1 else "zone", zones=zones)
    if len(zones) > 1:
        return said("between_zones", first=zones[0], rest=said("zone_separator").join(zones[1:]))
    return said("in_zone", zone=zones[0]) if zones else ""


def fare_info_lines(fares: list[FareInfo], several_feeds: bool) -> list[str]:
    lines = []
    for each in fares:
        lines.append(f"{each.feed}: Fares v{each.version}" if several_feeds else f"Fares v{each.version}")
        for title, names in (("rider categories", each.rider_categories), ("fare media", each.fare_media)):
            if names:
                lines.append(f"{title}: {', '.join(f'{own_id} ({name})' for own_id, name in names.items())}")
    return lines or ["none"]
