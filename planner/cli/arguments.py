"""How commands read their arguments."""

import os
import re
from collections.abc import Callable, Mapping
from datetime import date
from functools import wraps
from pathlib import Path
from typing import Any

import click

from planner.base.errors import InputError
from planner.base.language import language_of_locale, speaking
from planner.base.parsing import Document, Option
from planner.options import parse_language

Command = Callable[..., Any]
_METAVARS = {int: "N", float: "X", date: "TIME", tuple: "A,B", str: "TEXT", Document: "FILE"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")


class TakesPoints(click.Command):
    """Reads -33.87,151.21 as a point, where click would see an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [f" {arg}" if re.match(r"-[\d.]+,", arg) else arg for arg in args])


def in_riders_language(command: Command) -> Command:
    """That of --lang, else the locale's. What a program reads does not change with the locale."""

    @wraps(command)
    def spoken(**arguments: Any) -> Any:
        is_for_program = any(arguments.get(name) for name in ("as_json", "geojson", "as_csv", "output"))
        with speaking(None if is_for_program else language_of_locale(os.environ)):
            language = parse_language(arguments.pop("lang"))
        with speaking(language):
            return command(**arguments)

    return spoken


def with_options(options: Mapping[str, Option], *arguments: str) -> Callable[[Command], Command]:
    """Adds the options, with those named as `arguments` given by position. They arrive as text, to be parsed."""

    def decorate(command: Command) -> Command:
        for name, option in reversed(list(options.items())):
            if name in arguments:
                command = click.argument(name, required=option.required, type=_type(option))(command)
            else:
                command = _flag(name, option)(command)
        return command

    return decorate


def _flag(name: str, option: Option) -> Callable[[Command], Command]:
    flag, text = "--" + name.replace("_", "-"), option.help
    if option.kind is bool:
        return click.option(flag, help=text, is_flag=True, default=None)
    is_list = option.kind is tuple
    if option.choices:
        text += f" Choices: {', '.join(option.choices)}."
    if option.default not in (None, ()):
        text += f" Default: {','.join(option.default) if is_list else option.default}."
    return click.option(
        flag,
        help=text,
        type=_type(option),
        metavar=_METAVARS[option.kind],
        required=option.required,
        multiple=is_list,
        callback=_joined if is_list else None,
    )


def _type(option: Option) -> click.Path | None:
    return click.Path(path_type=Path) if option.kind is Document else None


def _joined(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) or None


def check_one_format(**chosen: bool) -> None:
    flags = [f"--{name}" for name, given in chosen.items() if given]
    if len(flags) > 1:
        raise InputError(f"Give only one of {' and '.join(flags)}.")
