"""Commands for riders."""

from typing import Any

import click

from planner.cli.common import Command, feed_options, json_option, show, with_options
from planner.options import OPTIONS, Options


@click.command()
@click.argument("origin", metavar="FROM")
@click.argument("destination", metavar="TO")
@feed_options
@with_options(OPTIONS)
@json_option
def route(open_feed: Command, origin: str, destination: str, as_json: bool, **options: Any) -> None:
    """Find the fastest journey between two places, each a stop's name or id."""
    Options.parse(options)  # before a long load
    result = open_feed().route(origin, destination, **options)
    show(result, as_json, found=bool(result.journeys))
