"""Commands for what is happening now: disruptions, and vehicles on the move."""

from typing import Any

import click

from planner.cli.arguments import feed_options, in_riders_language, json_option, open_for_rider, with_options
from planner.cli.outputs import show
from planner.options import ALERT_OPTIONS, VEHICLE_OPTIONS
from planner.settings import Sources


@click.command()
@feed_options
@with_options(ALERT_OPTIONS)
@json_option
@in_riders_language
def alerts(sources: Sources, as_json: bool, **options: Any) -> None:
    """List the disruptions that are in force or coming, and cancelled runs."""
    found = open_for_rider(sources).alerts(**options)
    show(found, as_json, found.message is None)


@click.command()
@feed_options
@with_options(VEHICLE_OPTIONS)
@json_option
@in_riders_language
def vehicles(sources: Sources, as_json: bool, **options: Any) -> None:
    """List the vehicles that are on the move, each with its next stop."""
    found = open_for_rider(sources).vehicles(**options)
    show(found, as_json, bool(found.vehicles))
