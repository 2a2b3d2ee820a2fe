"""The input of commands: their shared options, and the questions that they ask a user at a terminal."""

import os
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from planner.base.errors import InputError
from planner.base.language import language_of_locale, using_language
from planner.base.messages import message
from planner.base.parsing import Document, Option
from planner.base.terminal import printable
from planner.options import asked_wording
from planner.settings import Sources

if TYPE_CHECKING:
    from planner.facade import Planner
    from planner.places.match import Match

Command = Callable[..., Any]
_METAVARS = {int: "N", float: "X", date: "TIME", tuple: "A,B", str: "TEXT", Document: "FILE"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")


class TakesPoints(click.Command):
    """Reads -33.87,151.21 as a point, where click would see an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [f" {arg}" if re.match(r"-[\d.]+,", arg) else arg for arg in args])


def in_riders_language(command: Command) -> Command:
    """Apply --lang, --units and --clock. The locale stands in for --lang, except in output for programs."""

    @wraps(command)
    def spoken(**arguments: Any) -> Any:
        is_for_program = any(arguments.get(name) for name in ("as_json", "geojson", "as_csv", "output"))
        with using_language(None if is_for_program else language_of_locale(os.environ)):
            wording = asked_wording(arguments.pop("lang"), arguments.pop("units"), arguments.pop("clock"))
        with wording:
            return command(**arguments)

    return spoken


def with_options(options: Mapping[str, Option], *arguments: str) -> Callable[[Command], Command]:
    """Add the options to a command, those named in `arguments` as positional. Values arrive as unparsed text."""

    def decorate(command: Command) -> Command:
        for name, option in reversed(list(options.items())):
            if name in arguments:
                command = click.argument(name, required=option.required, type=_type(option))(command)
            else:
                command = _flag(name, option)(command)
        return command

    return decorate


def _flag(name: str, option: Option) -> Callable[[Command], Command]:
    flag, text = "--" + name.replace("_", "-"), option.help
    if option.kind is bool:
        if option.default is not False:  # it may be on without being asked for, so there must be a way to say no
            flag += f"/--no-{flag.removeprefix('--')}"
        return click.option(flag, help=text, is_flag=True, default=None)
    is_list = option.kind is tuple
    if option.choices:
        text += f" Choices: {', '.join(option.choices)}."
    if option.default not in (None, ()):
        text += f" Default: {','.join(option.default) if is_list else option.default}."
    return click.option(
        flag,
        help=text,
        type=_type(option),
        metavar=_METAVARS[option.kind],
        required=option.required,
        multiple=is_list,
        callback=_joined if is_list else None,
    )


def _type(option: Option) -> click.Path | None:
    return click.Path(path_type=Path) if option.kind is Document else None


def _joined(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) or None


def check_one_format(**chosen: bool) -> None:
    flags = [f"--{name}" for name, given in chosen.items() if given]
    if len(flags) > 1:
        raise InputError(f"Give only one of {' and '.join(flags)}.")


def feed_options(command: Command) -> Command:
    """Add the options that say what to open. The command gets them as `sources`, to open after checking its input."""

    @click.option(
        "--feed",
        "feeds",
        multiple=True,
        metavar="SOURCE",
        help="A GTFS zip, folder or URL, hsl, or a catalogue id. Repeatable. Default: PLANNER_FEED, or the sample.",
    )
    @click.option(
        "--header",
        "headers",
        multiple=True,
        metavar="'[HOST=]NAME: VALUE'",
        help="Sent with downloads, for feeds that need a key. Repeatable. Default: the lines of PLANNER_HEADER.",
    )
    @click.option(
        "--realtime",
        multiple=True,
        metavar="SOURCE",
        help="A GTFS-Realtime file or URL, or none. Repeatable. Default: PLANNER_REALTIME, or with hsl its own.",
    )
    @click.option(
        "--shared",
        multiple=True,
        metavar="SOURCE",
        help="Shared bicycles or scooters: the URL of a gbfs.json, a folder of GBFS files, or none. Repeatable. "
        "Default: PLANNER_SHARED, or with hsl its city bikes.",
    )
    @click.option(
        "--encoding",
        metavar="NAME",
        help="Of files that are not Unicode, such as cp1252. Default: PLANNER_ENCODING, or detected.",
    )
    @click.option(
        "--streets",
        metavar="SOURCE",
        help="An OpenStreetMap file or URL to walk on, auto or none. Default: PLANNER_STREETS, or one for the feed.",
    )
    @click.option(
        "--places",
        metavar="FILE",
        help="A CSV of your own names for places: name, and stop_id or lat and lon. Default: PLANNER_PLACES.",
    )
    @click.option("--scenario", metavar="FILE", help="A TOML file of changes to make. Default: PLANNER_SCENARIO.")
    @wraps(command)
    def with_feed(
        feeds: tuple[str, ...],
        headers: tuple[str, ...],
        realtime: tuple[str, ...],
        shared: tuple[str, ...],
        encoding: str | None,
        streets: str | None,
        places: str | None,
        scenario: str | None,
        **arguments: Any,
    ) -> Any:
        ask = _ask_for_map if is_attended() else None
        sources = Sources.of(feeds, headers, realtime, encoding, streets, ask, places, scenario, shared)
        return command(sources=sources, **arguments)

    return with_feed


def is_attended() -> bool:
    """Whether somebody would see a question, and could answer it."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        return False
    if os.name == "posix":
        with suppress(OSError):  # stdin is not the controlling terminal, so there is no job control
            return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()  # a background job that reads is stopped
    return True


def _ask_for_map(names: list[str], size: int | None) -> bool:
    amount = f"{max(size / 10**6, 1):,.0f} MB" if size else "size unknown"
    question = (
        "Without a street map, walks are straight lines that may cross water.\n"
        "Your answer is kept for this feed, and --streets auto or none overrides it.\n"
        f"Download the OpenStreetMap streets of {', '.join(names)} ({amount})?"
    )
    return click.confirm(printable(question), default=None, err=True)


def open_for_rider(sources: Sources) -> "Planner":
    """Open the planner so that it asks a user at a terminal which place an ambiguous name means."""
    city = sources.open()
    if _is_watched():
        city.gazetteer.ask = _pick
    return city


def _is_watched() -> bool:
    """Whether a user sees the output too. If it goes to a program or a file, an ambiguous name stays an error."""
    return is_attended() and sys.stdout.isatty()


def _pick(text: str, places: list["Match"]) -> "Match":
    numbered = [f"{number}. {place}" for number, place in enumerate(places, 1)]
    click.echo(printable(str(message("choose_place", text=text, places=numbered))), err=True)
    return places[click.prompt(str(message("which_place")), type=click.IntRange(1, len(places)), err=True) - 1]
