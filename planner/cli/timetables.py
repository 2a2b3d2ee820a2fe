"""Commands for lines, and for the timetables of lines and stops."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from planner.base.messages import said
from planner.cli.arguments import (
    Command,
    TakesPoints,
    check_one_format,
    feed_options,
    in_riders_language,
    json_option,
    open_for_rider,
    with_options,
)
from planner.cli.outputs import exit_unless, finish, print_csv, show, show_notes
from planner.options import LINE_OPTIONS, LINES_OPTIONS, POSTER_OPTIONS, TABLE_STOPS, TIMETABLE_OPTIONS
from planner.results.timetables.sheets import CSV_ENCODING
from planner.settings import Sources

if TYPE_CHECKING:
    from planner.facade import Planner


class Form:
    """How a timetable is wanted: printed as text, JSON or CSV, or written to a file."""

    def __init__(self, as_json: bool, as_csv: bool, output: str | None) -> None:
        check_one_format(json=as_json, csv=as_csv, output=bool(output))
        self.as_json, self._as_csv, self._path = as_json, as_csv, Path(output) if output else None
        self.is_sheet = bool(self._path and self._path.suffix.lower() == ".html")
        self._check()

    def _check(self, *inputs: Path) -> None:
        if self._path:  # a command that writes no file is spared importing pandas
            from planner.analysis.files import checked_output

            checked_output(self._path, *inputs, suffixes=(".html", ".csv"))

    def give(self, city: "Planner", result: Any, found: bool, **layout: Any) -> None:
        """`layout` is passed to the result's methods that write it."""
        if self.as_json:
            return show(result, self.as_json, found)
        if not (self._as_csv or self._path):
            return finish(result.as_text(**layout), found)
        show_notes([*filter(None, [result.message]), *result.notes])
        if self._path is None:
            print_csv(result.to_csv(**layout))
        elif found:
            from planner.analysis.files import output_file

            self._check(*city.input_paths)
            content = (
                result.to_html(**layout).encode() if self.is_sheet else result.to_csv(**layout).encode(CSV_ENCODING)
            )
            with output_file(self._path) as file:
                file.write(content)
            show_notes([f"Wrote {self._path}."])
        return exit_unless(found)


def form_options(command: Command) -> Callable[..., Any]:
    """Add the options that choose a timetable's form. The command gets them as `form`."""

    @json_option
    @click.option("--csv", "as_csv", is_flag=True, help="Print the timetable as CSV.")
    @click.option("-o", "--output", metavar="FILE", help="Write an .html sheet to print, or a .csv file.")
    @in_riders_language
    @wraps(command)
    def with_form(as_json: bool, as_csv: bool, output: str | None, **arguments: Any) -> Any:
        return command(form=Form(as_json, as_csv, output), **arguments)

    return with_form


@click.command()
@click.argument("text", nargs=-1)
@feed_options
@with_options(LINES_OPTIONS)
@json_option
@in_riders_language
def lines(sources: Sources, text: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """List the lines, or find one by its number or name."""
    from planner.results.lines import LineMatches

    city = open_for_rider(sources)
    found = city.lines(" ".join(text) or None, **options)
    show_notes(city.notes)
    show(LineMatches(found), as_json, bool(found))


@click.command()
@click.argument("name", metavar="LINE", nargs=-1, required=True)
@feed_options
@with_options(LINE_OPTIONS | {"stops": TABLE_STOPS})
@form_options
def line(sources: Sources, name: tuple[str, ...], form: Form, stops: str | None, **options: Any) -> None:
    """Show a line's stops, its next departures and its timetable for a day."""
    layout = {"stops": TABLE_STOPS.parse("stops", stops)} if stops else {}
    city = sources.open()
    found = city.line(" ".join(name), **options)
    form.give(city, found, found.message is None, **layout)


@click.command(cls=TakesPoints)
@click.argument("place", metavar="STOP")
@feed_options
@with_options(TIMETABLE_OPTIONS)
@form_options
def timetable(sources: Sources, place: str, form: Form, **options: Any) -> None:
    """Show a stop's timetable for a day, as hours and minutes by line."""
    city = open_for_rider(sources)
    found = city.stop_timetable(place, **options if form.as_json else options | {"rows": False})
    form.give(city, found, bool(found.tables or found.departures))


@click.command(cls=TakesPoints)
@click.argument("place", metavar="STOP")
@feed_options
@with_options(POSTER_OPTIONS)
@form_options
def poster(sources: Sources, place: str, form: Form, **options: Any) -> None:
    """Make the poster for a stop's pole, with weekdays, Saturdays and Sundays side by side."""
    city = open_for_rider(sources)
    found = city.poster(place, **options)
    if form.is_sheet and not found.board_url:
        show_notes([said("poster_without_page")])
    form.give(city, found, bool(found.tables))
