"""Options and output that several commands share."""

import json
from collections.abc import Callable
from dataclasses import fields
from datetime import date
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from planner.options import OPTIONS, Options
from planner.terminal import printable

if TYPE_CHECKING:
    from planner import Planner

Command = Callable[..., Any]
_METAVARS = {int: "N", float: "X", date: "TIME", tuple: "A,B", str: "TEXT"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")


def feed_options(command: Command) -> Command:
    """Gives the command `open_feed`, to call once its own input is checked."""

    @click.option("--feed", envvar="PLANNER_FEED", metavar="SOURCE", help="A GTFS zip or folder. Default: the sample.")
    @wraps(command)
    def with_feed(feed: str | None, **arguments: Any) -> Any:
        def open_feed() -> "Planner":
            from planner import Planner

            return Planner.open(feed)

        return command(open_feed=open_feed, **arguments)

    return with_feed


def query_options(*names: str) -> Callable[[Command], Command]:
    """These options of a query, or all. They arrive as text, for `Options` to check."""
    defaults = {field.name: field.default for field in fields(Options)}

    def decorate(command: Command) -> Command:
        for name in reversed(names or list(OPTIONS)):
            option, flag = OPTIONS[name], "--" + name.replace("_", "-")
            text = option.help + (f" Choices: {', '.join(option.choices)}." if option.choices else "")
            if option.kind is bool:
                command = click.option(flag, is_flag=True, default=None, help=text)(command)
                continue
            text += f" Default: {defaults[name]}." if defaults[name] not in (None, ()) else ""
            joined = _joined if option.kind is tuple else None
            settings = {"metavar": _METAVARS[option.kind], "multiple": option.kind is tuple, "callback": joined}
            command = click.option(flag, help=text, **settings)(command)  # type: ignore[arg-type]
        return command

    return decorate


def _joined(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) or None


def show(result: Any, as_json: bool, found: bool = True) -> None:
    """Print a result, which has `to_dict` and `__str__`, and exit with 1 if nothing was found."""
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else printable(str(result)))
    if not found:
        raise click.exceptions.Exit(1)
