"""Commands for travel times to many places."""

import csv
import io
import json
import signal
import sys
from pathlib import Path
from typing import Any

import click

from planner.base.errors import InputError
from planner.base.parsing import with_defaults
from planner.base.terminal import spreadsheet_safe
from planner.cli.choosing import open_for_rider
from planner.cli.common import (
    TakesPoints,
    check_one_format,
    feed_options,
    finish,
    json_option,
    print_csv,
    show,
    show_notes,
    with_options,
)
from planner.options import ACCESS_OPTIONS, BANDS, MATRIX_OPTIONS, REACH_OPTIONS
from planner.settings import Sources


@click.command(cls=TakesPoints)
@click.argument("origin", metavar="FROM")
@feed_options
@with_options(REACH_OPTIONS | BANDS)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--geojson", is_flag=True, help="Print isochrones as GeoJSON.")
@json_option
def reach(
    sources: Sources, origin: str, as_csv: bool, geojson: bool, as_json: bool, bands: str | None, **options: Any
) -> None:
    """Find the stops that can be reached from a place within some minutes."""
    check_one_format(csv=as_csv, geojson=geojson, json=as_json)
    if bands is not None and not geojson:
        raise InputError("--bands are those of isochrones: give --geojson too.")
    steps = with_defaults(BANDS, {"bands": bands})["bands"]
    found = open_for_rider(sources).reach(origin, **options)
    if not (as_csv or geojson):
        return show(found, as_json, bool(found.stops))
    show_notes(found.notes)
    if geojson:
        return finish(json.dumps(found.to_geojson(steps)), bool(found.stops))
    text, rows = io.StringIO(), found.to_dict()["stops"]
    csv.writer(text, lineterminator="\n").writerows([*rows[:1], *(map(spreadsheet_safe, row.values()) for row in rows)])
    print_csv(text.getvalue())
    raise click.exceptions.Exit(0 if rows else 1)


@click.command()
@click.argument("origins", metavar="ORIGINS.csv", type=click.Path(path_type=Path))
@click.argument("destinations", metavar="[DESTINATIONS.csv]", required=False, type=click.Path(path_type=Path))
@click.option("-o", "--output", required=True, metavar="FILE", help="A .csv or .parquet file to write.")
@click.option("--scheduler", metavar="ADDRESS", help="Of a Dask cluster to spread the origins over.")
@feed_options
@with_options(MATRIX_OPTIONS)
def matrix(sources: Sources, origins: Path, destinations: Path | None, output: str, **options: Any) -> None:
    """Write the travel times between points (id, lat, lon) or stops (stop_id)."""
    city = sources.open()
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the half-written file is removed
    try:
        city.matrix(origins, destinations, output=output, encoding=sources.encoding, **options)
    finally:
        signal.signal(signal.SIGTERM, before)
    show_notes([f"Wrote {output}.", *city.notes])


@click.command()
@click.argument("origins", metavar="ORIGINS.csv", type=click.Path(path_type=Path))
@click.argument("destinations", metavar="[DESTINATIONS.csv]", required=False, type=click.Path(path_type=Path))
@click.option("--weight", multiple=True, metavar="COLUMN", help="Of the destinations. Default: they are counted.")
@click.option("-o", "--output", metavar="FILE", help="A .csv or .parquet file to write. Default: print CSV.")
@click.option("--scheduler", metavar="ADDRESS", help="Of a Dask cluster to spread the origins over.")
@feed_options
@with_options(ACCESS_OPTIONS)
def access(sources: Sources, origins: Path, destinations: Path | None, output: str | None, **options: Any) -> None:
    """Sum the jobs, people or anything else that each origin reaches."""
    import pyarrow as pa

    from planner.analysis.table_files import checked_output, is_csv, write_tables

    path = checked_output(Path(output), origins, destinations) if output else None
    city = sources.open()
    found = city.access(origins, destinations, encoding=sources.encoding, **options)
    if path is None or is_csv(path):
        found = found.assign(id=found["id"].map(spreadsheet_safe)).rename(columns=spreadsheet_safe)
    if path is None:
        print_csv(found.to_csv(index=False, lineterminator="\n"))
    else:
        write_tables(iter([pa.Table.from_pandas(found, preserve_index=False)]), path)
    show_notes([f"Wrote {output}.", *city.notes] if path else city.notes)
