"""The `planner` command. Commands import what they need when they run, so that the light ones start fast."""

import gc
import io
import logging
import sys
from typing import Any

import click

from planner.base.errors import PlannerError
from planner.base.language import using_language
from planner.base.messages import said
from planner.base.terminal import log, printable
from planner.cli import feeds, journeys, reach, serve, solve, timetables, translations


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(printable(self.format(record)), err=True)


class _Commands(click.Group):
    """Turns errors into a message and an exit status."""

    def main(self, *arguments: Any, **settings: Any) -> Any:
        try:
            return super().main(*arguments, **settings)
        except OSError as error:  # such as a full disk under standard output
            sys.stdout = io.StringIO()  # otherwise Python would try to flush the rest of the output at exit
            where = f" ({printable(str(error.filename))})" if error.filename else ""
            click.echo(f"Error: {error.strerror or error}{where}. The output is not complete.", err=True)
            sys.exit(2)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PlannerError as error:
            with using_language(error.language):
                click.echo(said("error", error=error), err=True)
            ctx.exit(2)
        except MemoryError:
            click.echo("Error: This machine has too little memory for that. Ask for less at a time.", err=True)
            ctx.exit(2)
        except (KeyboardInterrupt, click.Abort):  # at a prompt, click turns Ctrl-C into Abort
            ctx.exit(130)


@click.group(
    cls=_Commands,
    commands=[
        *(journeys.route, journeys.walk, journeys.cycle, journeys.drive),
        *(journeys.departures, journeys.trip, journeys.stops, journeys.alerts, journeys.vehicles),
        *(timetables.lines, timetables.line, timetables.timetable, timetables.poster),
        *(feeds.load, feeds.info, feeds.stats, feeds.export, feeds.feeds),
        *(reach.reach, reach.matrix, reach.access, reach.grid, solve.solve, solve.agent, solve.play),
        *(serve.serve, translations.translations),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="gtfs-planner")
def main() -> None:
    """A public-transport journey planner for GTFS feeds.

    Exit status: 0 found, 1 nothing found, 2 bad input or a failure, 130 interrupted.
    """
    if click.get_current_context().invoked_subcommand != "serve":
        gc.set_threshold(200_000)  # importing numba makes many objects and no garbage
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
