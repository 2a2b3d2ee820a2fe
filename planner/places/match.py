"""The result of a search for places by name or position: its fields, and how it is printed."""

from typing import Annotated

from planner.base.declared import Declared, about
from planner.base.messages import distance_text, first_few, said
from planner.base.terminal import table
from planner.timetable.entities import Stop


class Match(Stop, frozen=True, kw_only=True):
    """A place, with the details that tell it from other places of the same name."""

    id: Annotated[str, about("To give as a place.")]
    modes: Annotated[
        list[str],
        about("The modes that serve it: tram, subway, rail, bus, coach, ferry, air, lift, funicular or other."),
    ]
    lines: Annotated[list[str], about("The names of the lines that serve it.")]
    near: Annotated[str | None, about("A better-known stop close by.")]
    distance: Annotated[int | None, about("Metres from the point that was asked, or from the journey's other end.")] = (
        None
    )
    town: Annotated[str | None, about("The town or district that it is in, where the map tells.")] = None
    headsign: Annotated[str | None, about("If it is listed as the last stop of some trips: their headsign.")] = None

    def as_text(self) -> str:
        served_by = f"{_kind(self)} {', '.join(first_few(self.lines, 6))}".strip() or said("no_service")
        where = _whereabouts(self)
        if not where and self.distance is None and self.lat is not None:
            where = said("at_point", point=f"{self.lat:.4f},{self.lon:.4f}")
        away = "" if self.distance is None else said("distance_away", metres=self.distance)
        place = ", ".join(filter(None, (f"{self.name} {where}".strip(), _as_terminus(self), away)))
        return f"{place} ({served_by}): {self.id}"

    @property
    def as_suggestion(self) -> str:
        """Its name, and for a terminus why it is suggested."""
        return f"{self.name} ({_as_terminus(self)})" if self.headsign else self.name


class Matches(Declared):
    """The answer to a search for places."""

    stops: Annotated[list[Match], about("The places, the best fit or the nearest first.")]

    def as_text(self) -> str:
        rows = [
            [match.name, match.id, _where(match), _kind(match), " ".join(first_few(match.lines, 10))]
            for match in self.stops
        ]
        titles = [said(f"column_{name}") for name in ("name", "id", "where", "modes", "lines")]
        return table(titles, rows) if rows else said("no_match")


def _where(match: Match) -> str:
    if match.distance is not None:
        return distance_text(match.distance)
    return ", ".join(filter(None, (_whereabouts(match), _as_terminus(match))))


def _as_terminus(match: Match) -> str:
    return said("last_stop_towards", headsign=match.headsign) if match.headsign else ""


def _whereabouts(match: Match) -> str:
    town = said("in_town", town=match.town) if match.town and match.town != match.name else ""
    return " ".join(filter(None, (town, match.near and said("near_place", place=match.near))))


def _kind(match: Match) -> str:
    """A stop's modes, or the kind of any other place."""
    return (
        "/".join(said(f"mode_{mode}") for mode in match.modes) if match.kind == "stop" else said(f"kind_{match.kind}")
    )
