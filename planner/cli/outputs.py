"""The files that commands write."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from planner.cli.printing import print_csv, show_notes

if TYPE_CHECKING:
    import pandas as pd

map_option = click.option("--map", "map_file", metavar="FILE", help="Also write a map, as an .html file.")
table_option = click.option("-o", "--output", metavar="FILE", help="A .csv, .parquet, .gpkg or .geojson file to write.")


class Outputs:
    """Their names are checked before the work is done."""

    def __init__(self, output: str | None, map_file: str | None, *inputs: Any) -> None:
        self.table: Path | None = None
        self.map: Path | None = None
        if output or map_file:  # else pandas need not be imported
            from planner.analysis.geo_files import WRITTEN
            from planner.analysis.table_files import checked_output

            self.table = checked_output(Path(output), *inputs, suffixes=WRITTEN) if output else None
            self.map = checked_output(Path(map_file), *inputs, suffixes=(".html",)) if map_file else None

    def write_table(self, frame: "pd.DataFrame") -> None:
        """Or with no file for it, print it as CSV."""
        from planner.analysis.geo_files import csv_text, write_frame

        if self.table is None:
            return print_csv(csv_text(frame))
        write_frame(frame, self.table)
        return show_notes([f"Wrote {self.table}."])

    def write_map(self, result: Any, **settings: Any) -> None:
        """If one was asked for."""
        if self.map:
            from planner.analysis.geo_files import write_map

            write_map(result.to_map(**settings), self.map)
            show_notes([f"Wrote {self.map}."])
