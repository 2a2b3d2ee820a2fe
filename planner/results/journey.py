"""A journey, and the result that lists journeys: their fields, their text and their map."""

from collections.abc import Iterable
from datetime import date, datetime
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import UNSET, UnsetType, field

from planner.base.conventions import is_imperial
from planner.base.declared import Declared, about, wording_of
from planner.base.errors import InputError
from planner.base.geo import STREETS_CREDIT, FeatureCollection, feature, feature_collection
from planner.base.messages import duration_text, said, time_column_width, time_text
from planner.base.terminal import printable
from planner.options import IN_METRES
from planner.results.fares.fare import Fare, Ticket, ticket_terms
from planner.results.leg import Estimated, Leg, Search, leg_lines, passed_call_line, stop_line
from planner.results.on_vehicle import (
    Cautions,
    Clock,
    Cursors,
    Language,
    Notes,
    Paged,
    Units,
    UsedLive,
    clock_or_unset,
    language_or_unset,
    long_name_lines,
    other_day,
    time_between,
    units_or_unset,
)
from planner.timetable.entities import Stop

if TYPE_CHECKING:
    import folium
    import geopandas as gpd

    from planner.results.maps.background import FindBackground

Distinction = Literal["best", "fastest", "fewest_transfers", "least_walking", "first", "last"]
LONG_WAIT = 30 * 60  # seconds; the text warns of a wait that is at least this long


class Journey(Declared):
    """One way from the origin to the destination."""

    departure: Annotated[datetime, about("When to leave the origin.")]
    arrival: Annotated[datetime, about("When the destination is reached.")]
    duration: Annotated[int, about("Seconds from its departure to its arrival.")]
    transfers: Annotated[int, about("How many changes of vehicle it has. Staying on board is not one.")]
    legs: Annotated[list[Leg], about("Its rides and walks, in order.")]
    fare: Annotated[Fare | None, about("With details or fares. Null where it is not known.")] | UnsetType = UNSET
    fare_note: Annotated[str | None, about("Beside fare: why it is null, if the feed has fares.")] | UnsetType = UNSET
    labels: Annotated[list[Distinction], about("What sets it apart from the others of the first page.")] = []
    remark: Annotated[
        str | None, about("On the fastest journey: its gain and its drawbacks, compared with the best.")
    ] = None

    @property
    def has_rides(self) -> bool:
        return any(leg.trip_id is not None for leg in self.legs)

    @property
    def has_several_agencies(self) -> bool:
        return len(agencies_of(self.legs)) > 1

    @property
    def street_mode(self) -> str:
        """The mode of its first leg by bicycle, scooter or car; or else walk."""
        return next((leg.mode for leg in self.legs if leg.trip_id is None and leg.mode != "walk"), "walk")


def agencies_of(legs: Iterable[Leg]) -> list[str]:
    """The names of the agencies that operate these legs, each once."""
    return list(dict.fromkeys(leg.agency for leg in legs if leg.agency))


class Reason(Declared):
    """Why there is no journey."""

    code: Annotated[str, about("outside_service_period, no_stops_nearby, too_restrictive or no_connection.")]
    message: Annotated[str, about("The cause in words, for a rider.")]
    fix: Annotated[dict[str, Any], about("Options with which there is a journey. Null stands for the default.")]


class DirectWalk(Declared):
    """Walking all the way."""

    distance: Annotated[int, about("Metres walked; for an estimate, in a straight line.")]
    duration: Annotated[int, about("Seconds at the rider's walking speed.")]
    estimated: Estimated


class Result(Paged, Declared, kw_only=True, dict=True):
    """The journeys between two places."""

    origin: Annotated[Stop, about("The origin, as it was understood.")] = field(name="from")
    destination: Annotated[Stop, about("The destination, as it was understood.")] = field(name="to")
    time: Annotated[datetime, about("The time that was asked; with first_on or last_on, the start of that day.")]
    arrive_by: Annotated[bool, about("The asked time is the latest arrival, not the earliest departure.")]
    first_on: Annotated[date, about("The day whose first journey was asked for.")] | UnsetType = UNSET
    last_on: Annotated[date, about("The day whose last journey was asked for.")] | UnsetType = UNSET
    wheelchair: Annotated[bool, about("The journeys were planned for a wheelchair.")]
    journeys: Annotated[list[Journey], about("The preferred journey first. Empty if there is none.")]
    reason: Annotated[Reason | None, about("Why there is no journey. Null if there is one.")]
    walk: Annotated[DirectWalk | None, about("Walking all the way, where the ends are close.")]
    advice: Annotated[list[str], about("What a rider could overlook.")]
    cursors: Annotated[Cursors, about("The way to earlier and later journeys.")]
    search: Annotated[Search, about("The work that the search took.")]
    streets: Annotated[bool, about("Walks follow a map by OpenStreetMap's contributors, who must be credited.")]
    live: UsedLive
    cautions: Cautions
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)
    units: Units = field(default_factory=units_or_unset)
    clock: Clock = field(default_factory=clock_or_unset)

    def as_text(self, stops: bool = False) -> str:
        """With `stops`, the text also lists each ride's stops and each walk's turns, if the result has details."""
        blocks = ["\n".join([self.title, *self.advice])]
        blocks += [
            journey_text(journey, self.time, self.wheelchair, stops, self.arrive_by) for journey in self.journeys
        ]
        if any(leg.on_demand for journey in self.journeys for leg in journey.legs):
            blocks.append(said("approximate_mark"))
        if self.reason:
            blocks.append(said("no_journey", reason=self.reason.message) + _fix_text(self.reason.fix))
        is_walk_listed = any(each.legs and all(leg.mode == "walk" for leg in each.legs) for each in self.journeys)
        if (walk := self.walk) and walk.duration and not is_walk_listed:
            code = "direct_walk_estimated" if walk.estimated else "direct_walk"
            blocks.append(said(code, seconds=walk.duration, metres=walk.distance))
        return printable("\n\n".join([*blocks, *self.notes]))

    @property
    def title(self) -> str:
        """The question, as it was understood."""
        return said(self._title_code(), origin=self.origin.name, destination=self.destination.name, time=self.time)

    def _title_code(self) -> str:
        if not (self.first_on or self.last_on):
            return "journeys_arriving" if self.arrive_by else "journeys_leaving"
        is_first_page = self.journeys[0].labels if self.journeys else not (self.earlier or self.later)
        if not is_first_page:
            return "journeys_around_day"
        return "first_journey_on" if self.first_on else "last_journey_on"

    def to_geojson(self) -> FeatureCollection:
        """A line for each leg, with the leg's fields and its journey's number as properties."""
        features = []
        for number, journey in enumerate(self.journeys):
            for leg in journey.legs:
                if leg.geometry is UNSET:
                    raise InputError("GeoJSON needs the legs' geometry: ask with details=True.")
                properties = {"journey": number} | leg.to_dict()
                line = {"type": "LineString", "coordinates": properties.pop("geometry")}
                features.append(feature(line if len(leg.geometry) > 1 else None, properties))
        collection = feature_collection(features)
        collection["time"] = self.time.isoformat()
        if self.streets:
            collection["attribution"] = STREETS_CREDIT
        return collection

    def to_geodataframe(self) -> "gpd.GeoDataFrame":
        """A row for each leg, with times in the origin's zone. Without `details`, each leg is a straight line."""
        from planner.results.maps.drawing import legs_frame

        return legs_frame([journey.legs for journey in self.journeys], self.origin.timezone)

    def to_map(self, **settings: Any) -> "folium.Map":
        """The journeys on a map. `settings` are passed to `folium.Map`."""
        from planner.results.maps.drawing import journeys_map

        journeys = [journey.legs for journey in self.journeys]
        notes = [self.reason.message, *self.notes] if self.reason else self.notes
        with wording_of(self):
            return journeys_map(
                self.origin, self.destination, journeys, notes, vars(self).get("find_background"), **settings
            )

    def set_background(self, find_background: "FindBackground") -> None:
        """Tell `to_map` where to get its background. The function is not a field, since the fields are the JSON."""
        vars(self)["find_background"] = find_background

    def _repr_html_(self) -> str:
        from planner.results.maps.drawing import with_text

        return with_text(self.to_map(), str(self))


def journey_text(
    journey: Journey, asked: datetime, wheelchair: bool, stops: bool = False, arrive_by: bool = False
) -> str:
    """A headline, then the legs with their stops and the waits between them, then the fare."""
    rides = [leg for leg in journey.legs if leg.trip_id is not None]
    departure_mark = "~" if rides and rides[0].on_demand else ""
    arrival_mark = "~" if rides and rides[-1].on_demand else ""
    moments = (departure_mark, journey.departure), (arrival_mark, journey.arrival)
    times = " - ".join(f"{mark}{time_text(moment)}{other_day(moment, asked)}" for mark, moment in moments)
    longest_wait = max(
        (_wait_seconds(before, leg) for before, leg in pairwise(journey.legs) if not before.ends_at_via), default=0
    )
    warning = ", " + said("with_long_wait", seconds=longest_wait) if longest_wait >= LONG_WAIT else ""
    kind = said("transfers", count=journey.transfers) if journey.has_rides else said(f"all_by_{journey.street_mode}")
    if any(leg.on_demand and leg.on_demand.booking for leg in rides):
        warning += ", " + said("with_booking")
    labels = ", ".join(_label_text(label, arrive_by) for label in journey.labels)
    # A lone walk prints its exact duration just below the headline, and the two must agree.
    is_one_walk = len(journey.legs) == 1 and not journey.has_rides
    taken = duration_text(journey.duration) if is_one_walk else time_between(journey.departure, journey.arrival)
    headline = f"{times}   {taken}, {kind}{warning}"
    lines = [f"{headline}   [{labels}]" if labels else headline]
    if journey.remark:
        lines.append(f"  {journey.remark}")
    indent = " " * (time_column_width() + 6)  # two spaces deeper than a stop's name
    previous_time = asked
    for before, leg, after in zip([None, *journey.legs], journey.legs, [*journey.legs[1:], None], strict=False):
        if pause := _pause_text(before, leg, journey) if before else "":
            lines.append(indent + pause)
        if not before or pause or not _prints_its_last_stop(before) or before.destination != leg.origin:
            lines.append(stop_line(leg.departure, leg.origin, previous_time, bool(leg.on_demand)))
            previous_time = leg.departure
        lines += [indent + line for line in leg_lines(leg, wheelchair, journey.has_several_agencies)]
        if stops:
            lines += [indent + line for line in long_name_lines(leg)]
            lines += [f"{indent}  {passed_call_line(call)}" for call in leg.stops or ()]
            lines += [f"{indent}  {step.text}" for step in leg.steps or ()]
        if leg.trip_id is not None or leg.via or not after:
            lines.append(stop_line(leg.arrival, leg.destination, previous_time, bool(leg.on_demand)))
            previous_time = leg.arrival
    if not journey.legs:
        lines.append("  " + said("already_there"))
    return "\n".join([*lines, *fare_lines(journey)])


def _label_text(label: str, arrive_by: bool) -> str:
    """The fastest journey need not be the shortest, so its label says that it arrives first or leaves last."""
    if label == "fastest" and arrive_by:
        return said("label_fastest_arriving")
    return said(f"label_{label}")


def _prints_its_last_stop(leg: Leg) -> bool:
    """A walk usually leaves its last stop for the next leg to print, as that leg's first stop."""
    return leg.trip_id is not None or leg.ends_at_via


def _pause_text(before: Leg, leg: Leg, journey: Journey) -> str:
    """What happens between two legs: the wait, the time to spare, and the arrival if the change is missed."""
    wait, change, parts = _wait_seconds(before, leg), leg.change, []
    if wait >= 60:
        kind = "long_wait" if wait >= LONG_WAIT else "wait"
        parts.append(said("stay" if before.ends_at_via else kind, seconds=wait))
    if change and change.timed:
        parts.append(said("timed_change"))
    elif change:
        if wait < LONG_WAIT:
            parts.append(said("to_spare" if change.spare else "none_to_spare", seconds=change.spare))
        if missed := change.missed_arrival:
            when = f"{time_text(missed)}{other_day(missed, journey.arrival)}"
            code = "if_missed" if missed > journey.arrival else "if_missed_no_loss"
            parts.append(said(code, time=when, later=time_between(journey.arrival, missed)))
        elif leg.geometry is not UNSET:  # a later journey is looked for only with details, which set the geometry
            parts.append(said("if_missed_no_way"))
    return "; ".join(parts)


def _wait_seconds(before: Leg, leg: Leg) -> float:
    return 0 if leg.stay_seated else (leg.departure - before.arrival).total_seconds()


def fare_lines(journey: Journey) -> list[str]:
    if journey.fare_note:
        return [f"  {journey.fare_note}"]
    fare = journey.fare
    if not fare or not fare.tickets:
        return []
    title = "  " + (said("fare", price=(fare.amount, fare.currency)) if fare.amount else said("fare_free"))
    if len(fare.tickets) == 1:
        terms = _terms_in(journey, fare.tickets[0])
        return [f"{title} ({terms})" if terms else title]
    lines = [title]
    for ticket in fare.tickets:
        rides = ", ".join(dict.fromkeys(journey.legs[index].line or "" for index in ticket.legs))
        terms = _terms_in(journey, ticket)
        price = said("ticket_for", amount=ticket.amount, rides=rides)
        lines.append(f"    {price} ({terms})" if terms else f"    {price}")
    return lines


def _terms_in(journey: Journey, ticket: Ticket) -> str:
    """The ticket's terms. If the journey uses several agencies, they begin with those that the ticket is for."""
    agencies = agencies_of(journey.legs[index] for index in ticket.legs) if journey.has_several_agencies else []
    return "; ".join(filter(None, [", ".join(agencies), ticket_terms(ticket)]))


def _fix_text(fix: dict[str, Any]) -> str:
    """A line that suggests a `Reason`'s fix as command-line options, or "" if there is no fix."""

    def advice(name: str, value: Any) -> str:
        flag = f"--{name.replace('_', '-')}"
        if value is None:
            return said("try_without", flag=flag)
        if value is True:
            return said("try_flag", flag=flag)
        if name in ("from", "to"):
            return said(f"try_{name}", place=value)
        if name in IN_METRES and is_imperial():
            return said("try_with_metres", flag=flag, value=value)
        return said("try_with", flag=flag, value=",".join(value) if isinstance(value, list) else value)

    return "\n" + said("try_it", changes=[advice(*each) for each in fix.items()]) if fix else ""
