"""Options and output that several commands share."""

import json
from collections.abc import Callable, Sequence
from dataclasses import fields
from datetime import date
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from planner import settings
from planner.options import OPTIONS, Options
from planner.terminal import printable

if TYPE_CHECKING:
    from planner import Planner

Command = Callable[..., Any]
_METAVARS = {int: "N", float: "X", date: "TIME", tuple: "A,B", str: "TEXT"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")


def feed_options(command: Command) -> Command:
    """Gives the command `open_feed`, to call once its own input is checked."""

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
    @wraps(command)
    def with_feed(feeds: tuple[str, ...], headers: tuple[str, ...], **arguments: Any) -> Any:
        def open_feed() -> "Planner":
            from planner import Planner

            return Planner.open(*(feeds or settings.feeds()), headers=settings.headers(headers))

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
            details = {"metavar": _METAVARS[option.kind], "multiple": option.kind is tuple, "callback": joined}
            command = click.option(flag, help=text, **details)(command)  # type: ignore[arg-type]
        return command

    return decorate


def _joined(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) or None


def show(result: Any, as_json: bool, found: bool = True) -> None:
    """Print a result, which has `to_dict` and `__str__`, and exit with 1 if nothing was found."""
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else printable(str(result)))
    if not found:
        raise click.exceptions.Exit(1)


def show_notes(notes: list[str]) -> None:
    """For output that has no place for them."""
    for note in notes:
        click.echo(printable(note), err=True)


def echo_table(titles: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Columns as wide as their text, with numbers to the right and NaN left blank."""
    from rich.cells import cell_len

    texts = [list(titles), *([printable(str(cell)) if cell == cell else "" for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    numeric = [all(isinstance(row[column], int | float) for row in rows) for column in range(len(titles))]
    for row in texts:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = (gap + text if right else text + gap for text, gap, right in zip(row, gaps, numeric, strict=True))
        click.echo("  ".join(cells).rstrip())
