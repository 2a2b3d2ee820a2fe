"""The files that commands write."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from planner.cli.printing import print_csv, show_notes

if TYPE_CHECKING:
    import pandas as pd

    from planner.facade import Planner

map_option = click.option("--map", "map_file", metavar="FILE", help="Also write a map, as an .html file.")
table_option = click.option("-o", "--output", metavar="FILE", help="A .csv, .parquet, .gpkg or .geojson file to write.")


class Outputs:
    """Their names are checked before the work is done. `inputs` are the command's own, beside the planner's."""

    def __init__(self, output: str | None, map_file: str | None, *inputs: Any) -> None:
        self.table = Path(output) if output else None
        self.map = Path(map_file) if map_file else None
        self._check(inputs)

    def check_against(self, city: "Planner") -> None:
        """No output may replace what the planner was opened from."""
        self._check(city.input_paths)

    def _check(self, inputs: Sequence[Any]) -> None:
        if self.table or self.map:  # else pandas need not be imported
            from planner.analysis.geo_files import WRITTEN
            from planner.analysis.table_files import checked_output

            for path, suffixes in ((self.table, WRITTEN), (self.map, (".html",))):
                if path:
                    checked_output(path, *inputs, suffixes=suffixes)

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
