"""The options that say what to open, which most commands share."""

import os
import sys
from contextlib import suppress
from functools import wraps
from typing import Any

import click

from planner.base.terminal import printable
from planner.cli.arguments import Command
from planner.settings import Sources


def feed_options(command: Command) -> Command:
    """Gives the command `sources`, to open once its own input is checked."""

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
        encoding: str | None,
        streets: str | None,
        places: str | None,
        scenario: str | None,
        **arguments: Any,
    ) -> Any:
        ask = _ask_for_map if is_attended() else None
        sources = Sources.of(feeds, headers, realtime, encoding, streets, ask, places, scenario)
        return command(sources=sources, **arguments)

    return with_feed


def is_attended() -> bool:
    """Whether somebody would see a question, and could answer it."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        return False
    if os.name == "posix":
        with suppress(OSError):  # it is not this session's terminal, so there is no job control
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
