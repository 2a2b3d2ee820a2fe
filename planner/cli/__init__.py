"""The `planner` command. Commands import what they need when they run, so that the light ones start fast."""

import atexit
import gc
import io
import logging
import os
import sys
from importlib import import_module
from typing import Any

import click

from planner.base.errors import PlannerError
from planner.base.language import using_language
from planner.base.memory import gc_paused
from planner.base.messages import said
from planner.base.terminal import log, printable

_COMMANDS_IN = {
    "journeys": "route walk cycle drive departures trip stops alerts vehicles",
    "timetables": "lines line timetable poster",
    "feeds": "load info stats export feeds",
    "reach": "reach matrix access grid",
    "solve": "solve agent play",
    "serve": "serve",
    "translations": "translations",
}
_MODULE_OF = {command: module for module, commands in _COMMANDS_IN.items() for command in commands.split()}


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(printable(self.format(record)), err=True)


class _Commands(click.Group):
    """Imports only the command that is asked for, and turns errors into a message and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # A mistyped name loads all the commands, from which click suggests the likeliest.
        with gc_paused():
            for name in [cmd_name] if cmd_name in _MODULE_OF else _MODULE_OF:
                self.add_command(getattr(import_module(f"planner.cli.{_MODULE_OF[name]}"), name))
        return self.commands.get(cmd_name)

    def main(self, *arguments: Any, **settings: Any) -> Any:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start threads that spin and are never used
        atexit.register(gc.freeze)  # at its exit, Python would search all the imported modules for garbage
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
