"""What is said of a line wherever it is named, and the search for lines by number or name."""

from collections.abc import Collection
from datetime import date
from typing import Annotated, Literal

from msgspec.structs import asdict

from planner.base.declared import Declared, about
from planner.base.errors import AmbiguousLine, UnknownLine
from planner.base.messages import message, said
from planner.base.terminal import table
from planner.timetable.directory import Directory
from planner.timetable.entities import Line
from planner.timetable.runs import runs_of_line_on

_SUGGESTED = 5  # lines suggested for an unknown name
_LISTED = 10  # choices named in the message about an ambiguous name


class LineInfo(Declared, kw_only=True):
    """A line."""

    id: Annotated[str, about("The feed's route_id, which can be given as a line.")]
    name: Annotated[str, about("The name that riders know. It is usually the short name.")]
    short_name: Annotated[str | None, about("The feed's route_short_name, where it gives one.")]
    long_name: Annotated[str | None, about("The feed's route_long_name, where it gives one.")]
    mode: Annotated[str, about("tram, subway, rail, bus, coach, ferry, air, lift, funicular or other.")]
    submode: Annotated[Literal["trolleybus"] | None, about("A kind of vehicle within the mode.")]
    colour: Annotated[str | None, about("Its colour as #RRGGBB, where the feed gives one.")]
    text_colour: Annotated[str | None, about("The colour for text on its colour, as #RRGGBB.")]
    agency: Annotated[str, about("The operator's name.")]
    url: Annotated[str | None, about("The feed's link to the operator's page about the line, where it gives one.")]

    @property
    def title(self) -> str:
        """Its mode and name, as in "tram 9"."""
        if self.mode == "other":
            return said("line", line=self.name)
        return said("line_of_mode", mode=self.submode or self.mode, line=self.name)


class LineMatch(LineInfo, kw_only=True):
    """A line, with the details that tell it from other lines of the same name."""

    ends: Annotated[list[str], about("The first and last stop of most of its runs. Empty if it runs only on demand.")]

    def as_text(self) -> str:
        return f"{', '.join(filter(None, [self.title, _ends_text(self), self.agency]))}: {self.id}"


class LineMatches(Declared):
    """The answer to a search for lines."""

    lines: Annotated[list[LineMatch], about("The lines, the best fit first, or else in the order of their names.")]

    def as_text(self) -> str:
        if not self.lines:
            return said("no_line_matches")
        rows = [
            [line.name, said(f"mode_{line.submode or line.mode}"), line.id, line.long_name or "", _ends_text(line)]
            for line in self.lines
        ]
        titles = [said(f"column_{name}") for name in ("line", "mode", "id", "name", "ends")]
        if len({line.agency for line in self.lines}) > 1:
            titles.append(said("column_agency"))
            rows = [[*row, line.agency] for row, line in zip(rows, self.lines, strict=True)]
        return table(titles, rows)


def _ends_text(line: LineMatch) -> str:
    return said("from_to", origin=line.ends[0], terminus=line.ends[1]) if line.ends else ""


def line_info(line: Line) -> LineInfo:
    return LineInfo(
        id=line.id,
        name=line.name,
        short_name=line.short_name or None,
        long_name=line.long_name or None,
        mode=line.mode,
        submode="trolleybus" if line.submode else None,
        colour=line.colour,
        text_colour=line.text_colour,
        agency=line.agency.name,
        url=line.url or None,
    )


def line_match(directory: Directory, line: int) -> LineMatch:
    ends = []
    if stop_patterns := directory.stop_patterns_by_line.get(line):
        stops = directory.timetable.stop_patterns.calls[stop_patterns[0]]["stop"]
        ends = [directory.stop_name(stops.item(0)), directory.stop_name(stops.item(-1))]
    return LineMatch(**asdict(line_info(directory.line(line))), ends=ends)


def find_lines(
    directory: Directory, text: str | None, stops: list[int] | None, modes: Collection[str] | None, count: int | None
) -> list[LineMatch]:
    """The lines with any service that fit the text, call at one of the stops and have one of the modes, where given."""
    finder, timetable = directory.line_finder, directory.timetable
    if stops is None:
        allowed = directory.served_lines
    else:
        allowed = timetable.stops.lines_at(stops) | timetable.on_demand.lines_at(stops)
    lines = [line for line in (finder.fitting(text) if text else finder.in_order) if line in allowed]
    if modes is not None:
        lines = [line for line in lines if timetable.lines.mode[line] in modes]
    return [line_match(directory, line) for line in lines[:count]]


def one_line(directory: Directory, text: str, day: date) -> int:
    """The line that an id or a name means.

    A feed often holds a line twice, for its present timetable and its next. So of several lines of one name and
    operator, the only one that runs on the day is taken.
    """
    lines = lines_named(directory, text)
    lines = [line for line in lines if line in directory.served_lines] or lines
    if len(lines) == 1:
        return lines[0]
    running = [line for line in lines if len(runs_of_line_on(directory.timetable, line, day))]
    if len(running) == 1 and all(_are_versions(directory, running[0], line) for line in lines):
        return running[0]
    matches = [line_match(directory, line) for line in sorted(lines, key=lambda line: line not in running)]
    choices = [str(match) for match in matches[:_LISTED]]
    raise AmbiguousLine(
        message("ambiguous_line", text=text, count=len(matches), choices=choices),
        text=text,
        candidates=[match.to_dict() for match in matches],
    )


def _are_versions(directory: Directory, one: int, other: int) -> bool:
    """Whether two lines of one name have the same operator and mode, and call at some of the same stops."""
    if len({(line.agency.name, line.mode) for line in map(directory.line, (one, other))}) > 1:
        return False
    calls, by_line = directory.timetable.stop_patterns.calls, directory.stop_patterns_by_line
    names = [
        {directory.stop_name(stop) for each in by_line.get(line, []) for stop in calls[each]["stop"].tolist()}
        for line in (one, other)
    ]
    return not names[0].isdisjoint(names[1])


def lines_named(directory: Directory, text: str) -> list[int]:
    """The lines with this id or name. If there is none, the error suggests some."""
    finder = directory.line_finder
    if lines := finder.named(text):
        return lines
    close = [line for line in finder.fitting(text) or finder.alike(text) if line in directory.served_lines]
    matches = [line_match(directory, line) for line in close[:_SUGGESTED]]
    why = message("no_such_line_but" if matches else "no_such_line", text=text, choices=list(map(str, matches)))
    raise UnknownLine(why, text=text, suggestions=[match.to_dict() for match in matches])
