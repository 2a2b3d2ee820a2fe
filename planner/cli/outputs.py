"""The output of commands: what they print, the files that they write, and their exit status."""

import json
from collections.abc import Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from planner.base.errors import InputError
from planner.base.terminal import printable
from planner.cli.arguments import Command

if TYPE_CHECKING:
    import pandas as pd

    from planner.facade import Planner


table_option = click.option("-o", "--output", metavar="FILE", help="A .csv, .parquet, .gpkg or .geojson file to write.")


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
    """Print in UTF-8 whatever the terminal's code page, which may lack the feed's letters."""
    click.echo(printable(text).encode(), nl=False)


def show_notes(notes: list[str]) -> None:
    """Print notes to standard error, for formats such as CSV that have no place for them."""
    for note in notes:
        click.echo(printable(note), err=True)


class WantedMap(NamedTuple):
    path: Path
    settings: dict[str, Any]  # passed to `folium.Map`


def map_options(command: Command) -> Command:
    """Add --map and its options. The command gets them as `map_file`, which is None unless a map is asked for."""

    @click.option("--map", "path", metavar="FILE", help="Also write a map, as an .html file.")
    @click.option(
        "--tiles",
        metavar="ADDRESS",
        help="Tiles for that map: an address with {z}, {x} and {y}, or a provider's name such as OpenTopoMap. "
        "Default: none, and the file holds its own background.",
    )
    @click.option("--attribution", metavar="TEXT", help="The credit for the tiles.")
    @wraps(command)
    def with_map(path: str | None, tiles: str | None, attribution: str | None, **arguments: Any) -> Any:
        if not path:
            if tiles or attribution:
                raise InputError("--tiles and --attribution are those of a map: give --map too.")
            return command(map_file=None, **arguments)
        from planner.results.maps.background import tile_settings

        return command(map_file=WantedMap(Path(path), tile_settings(tiles, attribution)), **arguments)

    return with_map


class Outputs:
    """A command's files, whose names are checked before the work is done. `inputs` are the files that it reads."""

    def __init__(self, output: str | None, map_file: WantedMap | None, *inputs: Any) -> None:
        self.table = Path(output) if output else None
        self.map = map_file
        self._check(inputs)

    def check_against(self, city: "Planner") -> None:
        """Refuse an output that would overwrite a file that the planner was opened from."""
        self._check(city.input_paths)

    def _check(self, inputs: Sequence[Any]) -> None:
        if self.table or self.map:  # a command that writes no file is spared importing pandas
            from planner.analysis.files import WRITTEN_SUFFIXES, checked_output

            if self.table:
                checked_output(self.table, *inputs, suffixes=WRITTEN_SUFFIXES)
            if self.map:
                checked_output(self.map.path, *inputs, suffixes=(".html",))

    def write_table(self, frame: "pd.DataFrame") -> None:
        """Write the frame to the output file, or print it as CSV if there is none."""
        from planner.analysis.files import csv_text, write_frame

        if self.table is None:
            return print_csv(csv_text(frame))
        write_frame(frame, self.table)
        return show_notes([f"Wrote {self.table}."])

    def write_map(self, result: Any, **settings: Any) -> None:
        """Write the result's map, if a map was asked for."""
        if self.map:
            from planner.analysis.files import write_map

            write_map(result.to_map(**settings, **self.map.settings), self.map.path)
            show_notes([f"Wrote {self.map.path}."])
