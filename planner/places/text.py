"""Places as a terminal shows them."""

from planner.base.amounts import distance_text, first_few
from planner.base.messages import said
from planner.base.printing import as_text
from planner.base.terminal import table
from planner.places.ends import Match, Matches


@as_text.register
def match_text(match: Match) -> str:
    about = f"{_kind(match)} {', '.join(first_few(match.lines, 6))}".strip() or said("no_service")
    where = _whereabouts(match)
    if not where and match.lat is not None:
        where = said("at_point", point=f"{match.lat:.4f},{match.lon:.4f}")
    return f"{match.name} {where}".strip() + f" ({about}): {match.id}"


@as_text.register
def matches_text(matches: Matches) -> str:
    rows = [
        [match.name, match.id, _where(match), _kind(match), " ".join(first_few(match.lines, 10))]
        for match in matches.stops
    ]
    titles = [said(f"column_{name}") for name in ("name", "id", "where", "modes", "lines")]
    return table(titles, rows) if rows else said("no_match")


def _where(match: Match) -> str:
    return _whereabouts(match) if match.distance is None else distance_text(match.distance)


def _whereabouts(match: Match) -> str:
    town = said("in_town", town=match.town) if match.town and match.town != match.name else ""
    return " ".join(filter(None, (town, match.near and said("near_place", place=match.near))))


def _kind(match: Match) -> str:
    """A stop's modes, or what else it is."""
    return (
        "/".join(said(f"mode_{mode}") for mode in match.modes) if match.kind == "stop" else said(f"kind_{match.kind}")
    )
