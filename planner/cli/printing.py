"""What commands print, and their exit status."""

import json
from typing import Any

import click

from planner.base.terminal import printable


def show(result: Any, as_json: bool, found: bool = True) -> None:
    """Print a result, which has `to_dict` and `__str__`, and exit with 1 if nothing was found."""
    finish(json.dumps(result.to_dict(), indent=2) if as_json else str(result), found)


def finish(output: str, found: bool) -> None:
    click.echo(printable(output))
    exit_unless(found)


def exit_unless(found: bool) -> None:
    if not found:
        raise click.exceptions.Exit(1)


def print_csv(text: str) -> None:
    """Always UTF-8: a terminal's code page may lack the feed's letters."""
    click.echo(printable(text).encode(), nl=False)


def show_notes(notes: list[str]) -> None:
    """For output that has no place for them."""
    for note in notes:
        click.echo(printable(note), err=True)
