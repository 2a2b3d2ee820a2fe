"""Commands about feeds."""

from datetime import date

import click

from planner.cli.common import Command, feed_options
from planner.terminal import plural


@click.command()
@feed_options
def load(open_feed: Command) -> None:
    """Compile a feed and the search, so that later commands start at once."""
    city = open_feed()
    city.warm_up()
    timetable = city.timetable
    first, last = (date.fromordinal(day) for day in (timetable.calendar.first_day, timetable.calendar.last_day))
    counts = f"{plural(len(timetable.stops.id), 'stop')}, {plural(len(timetable.trips.id), 'trip')}"
    click.echo("\n".join([f"Ready: {counts}, {first} to {last}.", *city.notes]))
