"""Places as a terminal shows them."""

from planner.base.printing import as_text
from planner.base.terminal import distance_text, table
from planner.places.gazetteer import Match, Matches


@as_text.register
def match_text(match: Match) -> str:
    service = f"{'/'.join(match.modes)} {', '.join(_first(match.lines, 6))}" if match.lines else "no service"
    where = ""
    if match.near:
        where = f" near {match.near}"
    elif match.lat is not None:
        where = f" at {match.lat:.4f},{match.lon:.4f}"
    return f"{match.name}{where} ({service}): {match.id}"


@as_text.register
def matches_text(matches: Matches) -> str:
    rows = [
        [match.name, match.id, _where(match), "/".join(match.modes), " ".join(_first(match.lines, 10))]
        for match in matches.stops
    ]
    return table(["name", "id", "where", "modes", "lines"], rows) if rows else "No stop matches."


def _where(match: Match) -> str:
    if match.distance is not None:
        return distance_text(match.distance)
    return f"near {match.near}" if match.near else ""


def _first(names: list[str], count: int) -> list[str]:
    return [*names[:count], "..."] if len(names) > count else names
