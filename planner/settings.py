"""What to serve and how: from arguments, or else from the environment."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from planner.base.errors import InputError
from planner.base.parsing import Option, with_defaults
from planner.feeds.urls import starts_like_url

if TYPE_CHECKING:
    from planner.facade import Planner
    from planner.feeds.map_choice import Ask

HOST_OPTIONS = {
    "refresh": Option(float, "Seconds between checks of the feed; 0 for never.", 600, 0, 10**7),
    "poll": Option(float, "Seconds between polls of the live sources.", 15, 0.1, 3600),
    "time_limit": Option(float, "The most seconds that one request may wait and search.", 3, 0, 3600),
    "tiles": Option(str, "The map's background: auto, a PMTiles file, the address of raster tiles, or none.", "auto"),
    "attribution": Option(str, "The credit for the tiles. Default: the file's own, or else OpenStreetMap's."),
    "site": Option(str, "A TOML file with the site's title, logo, colour, languages, views and links."),
    "cors": Option(str, "The origin whose pages may call the API, or none.", "*"),
    "access_log": Option(bool, "Log each request, with the places that riders ask for.", False),
    "state": Option(str, "A folder for what the workers share. Default: a temporary one."),
}


@dataclass(frozen=True)
class Sources:
    """The arguments of `Planner.open`."""

    feeds: Sequence[str] = field(repr=False)
    headers: Mapping[str, Any] = field(default_factory=dict, repr=False)
    realtime: Sequence[str] = field(default=(), repr=False)
    encoding: str | None = None
    streets: str | None = field(default=None, repr=False)
    ask: "Ask | None" = None  # asks the user whether to download a map; None if there is no user to ask
    places: str | None = None
    scenario: str | None = None
    shared: Sequence[str] = field(default=(), repr=False)

    @classmethod
    def of(
        cls,
        feeds: Sequence[str] = (),
        headers: Sequence[str] = (),
        realtime: Sequence[str] = (),
        encoding: str | None = None,
        streets: str | None = None,
        ask: "Ask | None" = None,
        places: str | None = None,
        scenario: str | None = None,
        shared: Sequence[str] = (),
    ) -> "Sources":
        """Sources from the command line's values, with environment variables for those that are missing."""
        return cls(
            feeds or _listed("PLANNER_FEED"),
            _headers(headers or os.environ.get("PLANNER_HEADER", "").splitlines()),
            realtime or _listed("PLANNER_REALTIME"),
            encoding or os.environ.get("PLANNER_ENCODING") or None,
            streets or os.environ.get("PLANNER_STREETS") or None,
            ask,
            places or os.environ.get("PLANNER_PLACES") or None,
            scenario or os.environ.get("PLANNER_SCENARIO") or None,
            shared or _listed("PLANNER_SHARED"),
        )

    def open(self) -> "Planner":
        from planner.facade import Planner
        from planner.loading import load_feeds

        scenario = None
        if self.scenario:  # it is read first, so that a mistake shows at once
            from planner.analysis.scenarios.scenario import Scenario

            scenario = Scenario.read(self.scenario)
        loaded = load_feeds(
            self.feeds, self.headers, self.realtime, self.encoding, self.streets, self.ask, self.places, self.shared
        )
        return Planner(*loaded).edited(scenario) if scenario else Planner(*loaded)


def from_environment(options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """Each option's value: as given, else from its variable (PLANNER_TIME_LIMIT for `time_limit`), else its default."""
    found = {name: os.environ.get(f"PLANNER_{name.upper()}") or None for name in options}
    return with_defaults(options, found | {name: value for name, value in given.items() if value is not None})


def _listed(variable: str) -> list[str]:
    """Splits a variable into sources at commas. A URL may hold commas too, so not every comma is a boundary."""
    value = os.environ.get(variable, "")
    if os.path.exists(value):
        return [value]
    sources: list[str] = []
    for piece in value.split(","):
        if sources and not _is_boundary(sources[-1].strip(), piece.strip()):
            sources[-1] += f",{piece}"
        else:
            sources.append(piece)
    return [text for source in sources if (text := source.strip().strip(", "))]


def _is_boundary(before: str, after: str) -> bool:
    """Whether a comma separates two sources: a file or known name is on either side, or a new URL follows."""
    from planner.feeds.sources import is_known_name

    def is_whole(text: str) -> bool:
        return is_known_name(text) or os.path.isfile(os.path.expanduser(without_feed(text)))

    def without_feed(text: str) -> str:
        return re.sub(r"^[\w.-]+=", "", text)

    if is_whole(before) or is_whole(after):
        return True
    in_login = not re.search("[/?]", before.split("://")[-1]) and re.match("[^/]*@", after)
    return starts_like_url(without_feed(after)) and not in_login


def _headers(lines: Sequence[str]) -> dict[str, Any]:
    """Parses lines of `NAME: VALUE` or `HOST=NAME: VALUE`. Headers for one host are nested under that host."""
    found: dict[str, Any] = {}
    for line in filter(str.strip, lines):
        match = re.fullmatch(r"\s*(?:([\w.-]+(?::\d+)?)=)?([\w-]+)\s*:(.*)", line)
        if not match:
            raise InputError("Write a header as 'Name: value', or 'host=Name: value'.")
        host, name, value = match.groups()
        (found.setdefault(host.lower(), {}) if host else found)[name] = value.strip()
    return found
