"""Fares as a terminal shows them."""

from planner.base.messages import said
from planner.results.fares.results import FareInfo, Ticket
from planner.results.types import Journey


def fare_lines(journey: Journey) -> list[str]:
    if journey.fare_note:
        return [f"  {journey.fare_note}"]
    fare = journey.fare
    if not fare or not fare.tickets:
        return []
    title = "  " + (said("fare", price=(fare.amount, fare.currency)) if fare.amount else said("fare_free"))
    if len(fare.tickets) == 1:
        terms = _terms(fare.tickets[0])
        return [f"{title} ({terms})" if terms else title]
    lines = [title]
    for ticket in fare.tickets:
        rides = ", ".join(dict.fromkeys(journey.legs[index].line or "" for index in ticket.legs))
        terms = _terms(ticket)
        price = said("ticket_for", amount=ticket.amount, rides=rides)
        lines.append(f"    {price} ({terms})" if terms else f"    {price}")
    return lines


def _terms(ticket: Ticket) -> str:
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
