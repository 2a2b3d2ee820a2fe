"""Asking a user at a terminal which of several places is meant."""

import sys
from typing import TYPE_CHECKING

import click

from planner.base.messages import message
from planner.base.terminal import printable
from planner.cli.feed_options import is_attended
from planner.settings import Sources

if TYPE_CHECKING:
    from planner.facade import Planner
    from planner.places.match import Match


def open_for_rider(sources: Sources) -> "Planner":
    city = sources.open()
    if _is_watched():
        city.gazetteer.ask = _pick
    return city


def _is_watched() -> bool:
    """Where the output goes to a program or a file, an ambiguous name stays an error."""
    return is_attended() and sys.stdout.isatty()


def _pick(text: str, places: list["Match"]) -> "Match":
    numbered = [f"{number}. {place}" for number, place in enumerate(places, 1)]
    click.echo(printable(str(message("choose_place", text=text, places=numbered))), err=True)
    return places[click.prompt(str(message("which_place")), type=click.IntRange(1, len(places)), err=True) - 1]
