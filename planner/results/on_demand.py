"""What a leg or a board says of on-demand service: its fields and its text."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import UNSET, UnsetType

from planner.base.declared import Declared, about
from planner.base.messages import said
from planner.timetable.on_demand import OnDemandTrip

ServiceKind = Literal["flexible", "deviation", "hail"]


def kind_of(trip: OnDemandTrip) -> ServiceKind:
    if not trip.is_scheduled:
        return "flexible"
    return "deviation" if trip.has_windows else "hail"


class Booking(Declared, kw_only=True):
    """How an on-demand ride is booked."""

    text: Annotated[str, about("That it must be booked, and by when, in words for a rider.")]
    deadline: Annotated[datetime | None, about("The last moment to book. Null if the feed asks for no notice.")]
    opens: Annotated[datetime | None, about("The first moment to book. Null if booking is open already.")]
    phone: Annotated[str | None, about("The number to call: the booking rule's, or else the operator's.")]
    url: Annotated[str | None, about("The web address at which to book.")]
    info_url: Annotated[str | None, about("A web address that tells more.")]
    message: Annotated[str | None, about("The feed's own words on how to book, and who may ride.")]


class Hours(Declared):
    """A span of time in which riders are picked up, or on a board of arrivals set down."""

    start: Annotated[datetime, about("When it begins.")]
    end: Annotated[datetime, about("When it ends.")]


class Zone(Declared):
    """An area in which riders are picked up and set down at their own place."""

    name: Annotated[str | None, about("Its name, where the feed gives one.")]
    geometry: (
        Annotated[dict[str, Any], about("A GeoJSON Polygon or MultiPolygon. A leg has it only with details.")]
        | UnsetType
    ) = UNSET


class OnDemandService(Declared, kw_only=True):
    """A line's on-demand service."""

    line: Annotated[str, about("The name that riders see.")]
    line_id: Annotated[str, about("The feed's route_id.")]
    agency: Annotated[str, about("The operator's name.")]
    kind: Annotated[
        ServiceKind,
        about("It comes when it is asked for; or it leaves its route on request; or it can be hailed along its route."),
    ]
    summary: Annotated[str, about("What the service is, and its hours, in words for a rider.")]
    hours: Annotated[list[Hours], about("On a leg, when this vehicle may come. On a board, those of one day.")]
    booking: Annotated[Booking | None, about("Null if it need not be booked.")]
    description: Annotated[str | None, about("The feed's own description of the line.")]
    restricted: Annotated[bool, about("The feed says that only eligible riders may use it.")]
    zones: Annotated[list[Zone], about("The zones in which the rider gets on or off.")]


def service_lines(service: OnDemandService) -> Iterator[str]:
    """The lines of text that say who may ride, and how to book."""
    if service.restricted:
        yield said("only_eligible_riders")
    if service.description:
        yield service.description
    if booking := service.booking:
        yield booking.text
        if booking.phone:
            yield said("book_by_phone", phone=booking.phone)
        if booking.url:
            yield said("book_online", url=booking.url)
        if booking.message:
            yield booking.message
        if booking.info_url and booking.info_url != booking.url:
            yield said("more_at", url=booking.info_url)
