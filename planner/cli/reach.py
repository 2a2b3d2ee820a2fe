"""Commands for travel times to many places."""

import csv
import io
import json
import signal
import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from planner.base.clock import counts_from_now, parse_instant, time_as_read
from planner.base.errors import InputError
from planner.base.parsing import with_defaults
from planner.base.terminal import spreadsheet_safe
from planner.cli.arguments import (
    TakesPoints,
    check_one_format,
    feed_options,
    in_riders_language,
    json_option,
    open_for_rider,
    with_options,
)
from planner.cli.outputs import (
    Outputs,
    WantedMap,
    exit_unless,
    finish,
    map_options,
    print_csv,
    show,
    show_notes,
    table_option,
)
from planner.options import ACCESS_OPTIONS, BANDS, GRID_OPTIONS, MATRIX_OPTIONS, REACH_OPTIONS
from planner.settings import Sources

if TYPE_CHECKING:
    from planner.analysis.access_frame import OfOrigins
    from planner.analysis.comparison import Comparison


@click.command(cls=TakesPoints)
@click.argument("origin", metavar="FROM")
@feed_options
@with_options(REACH_OPTIONS | BANDS)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--geojson", is_flag=True, help="Print isochrones as GeoJSON.")
@json_option
@table_option
@map_options
@in_riders_language
def reach(
    sources: Sources,
    origin: str,
    as_csv: bool,
    geojson: bool,
    as_json: bool,
    bands: str | None,
    output: str | None,
    map_file: WantedMap | None,
    **options: Any,
) -> None:
    """Find the stops that can be reached from a place within some minutes."""
    check_one_format(csv=as_csv, geojson=geojson, json=as_json, output=bool(output))
    outputs = Outputs(output, map_file)
    has_shapes = outputs.table and outputs.table.suffix.lower() != ".csv"
    if bands is not None and not (geojson or has_shapes or map_file):
        raise InputError("--bands are those of isochrones: give --geojson, --map or an output with shapes too.")
    steps = with_defaults(BANDS, {"bands": bands})["bands"]
    city = open_for_rider(sources)
    outputs.check_against(city)
    found = city.reach(origin, **options)
    outputs.write_map(found, **({} if bands is None else {"bands": steps}))
    notes = [time_as_read(found.time, arrive_by=not found.direction.is_forward), *found.notes]
    if output:
        outputs.write_table(found.to_geodataframe(steps if bands and has_shapes else None))
        show_notes(notes)
        return exit_unless(bool(found.stops))
    if not (as_csv or geojson):
        return show(found, as_json, bool(found.stops))
    show_notes(notes)
    if geojson:
        return finish(json.dumps(found.to_geojson(steps)), bool(found.stops))
    print_csv(_csv_text(found.to_dict()["stops"]))
    return exit_unless(bool(found.stops))


def _csv_text(rows: list[dict[str, Any]]) -> str:
    """The rows as CSV, without pandas, which takes longer to import than the search does to run."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if rows:
        writer.writerow(rows[0].keys())
    writer.writerows(map(spreadsheet_safe, row.values()) for row in rows)
    return text.getvalue()


@click.command()
@click.argument("origins", metavar="ORIGINS", type=click.Path(path_type=Path))
@click.argument("destinations", metavar="[DESTINATIONS]", required=False, type=click.Path(path_type=Path))
@click.option("-o", "--output", required=True, metavar="FILE", help="A .csv or .parquet file to write.")
@click.option("--scheduler", metavar="ADDRESS", help="Of a Dask cluster to spread the origins over.")
@feed_options
@with_options(MATRIX_OPTIONS)
def matrix(sources: Sources, origins: Path, destinations: Path | None, output: str, **options: Any) -> None:
    """Write the travel times between points (id, lat, lon) or stops (stop_id): CSV, GeoPackage, GeoJSON or Parquet."""
    city = sources.open()
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the half-written file is removed
    try:
        city.matrix(origins, destinations, output=output, encoding=sources.encoding, **options)
    finally:
        signal.signal(signal.SIGTERM, before)
    show_notes([f"Wrote {output}.", *city.notes])


@click.command()
@click.argument("origins", metavar="ORIGINS", type=click.Path(path_type=Path))
@click.argument("destinations", metavar="[DESTINATIONS]", required=False, type=click.Path(path_type=Path))
@click.option("--weight", multiple=True, metavar="COLUMN", help="Of the destinations. Default: they are counted.")
@click.option("--compare", is_flag=True, help="Give access before and after --scenario, and who gains and loses.")
@click.option("--people", metavar="COLUMN", help="Of the origins, to count those who gain and lose by.")
@table_option
@map_options
@click.option("--scheduler", metavar="ADDRESS", help="Of a Dask cluster to spread the origins over.")
@feed_options
@with_options(ACCESS_OPTIONS)
def access(
    sources: Sources,
    origins: Path,
    destinations: Path | None,
    compare: bool,
    people: str | None,
    output: str | None,
    map_file: WantedMap | None,
    **options: Any,
) -> None:
    """Sum the jobs, people or anything else that each origin reaches. Without -o, print CSV."""
    if people and not compare:
        raise InputError("--people weighs a comparison: give --compare too.")
    outputs = Outputs(output, map_file, origins, destinations)
    found: OfOrigins
    if compare:
        found = _comparison(sources, outputs, origins, destinations, people, options)
    else:
        city = sources.open()
        outputs.check_against(city)
        found = city.access(origins, destinations, encoding=sources.encoding, **options)
    outputs.write_table(found.to_geodataframe() if output else found)
    outputs.write_map(found)
    show_notes(found.attrs["notes"])


def _comparison(
    sources: Sources,
    outputs: Outputs,
    origins: Path,
    destinations: Path | None,
    people: str | None,
    options: dict[str, Any],
) -> "Comparison":
    from planner.analysis.comparison import compare, comparison_text
    from planner.analysis.points import read_points
    from planner.analysis.scenarios.scenario import Scenario

    if not sources.scenario:
        raise InputError("--compare needs a --scenario to compare the timetable with.")
    scenario = Scenario.read(sources.scenario)
    city = replace(sources, scenario=None).open()
    edited, counts = city.edited(scenario), None
    outputs.check_against(edited)
    if people:
        counts = read_points(city.gazetteer, origins, "origins", sources.encoding, [people]).weights[people]
    name = "arrive_by" if options["arrive_by"] else "depart"
    if counts_from_now(options[name]):  # both results must be for the same moment
        options = options | {name: datetime.fromtimestamp(parse_instant(options[name], "UTC"), UTC)}
    before, after = (
        each.access(origins, destinations, encoding=sources.encoding, **options) for each in (city, edited)
    )
    found = compare(before, after, counts)
    show_notes([comparison_text(found.summary(), people or "origins")])
    return found


@click.command()
@with_options(GRID_OPTIONS, "metres")
@click.option("--area", metavar="FILE", help="Polygons in GeoPackage, GeoJSON or GeoParquet. Default: round the stops.")
@table_option
@feed_options
def grid(sources: Sources, metres: str, area: str | None, output: str | None) -> None:
    """Make square cells of this side, to serve as origins or destinations. Without -o, print CSV."""
    side, outputs = with_defaults(GRID_OPTIONS, {"metres": metres})["metres"], Outputs(output, None, area)
    city = sources.open()
    outputs.check_against(city)
    outputs.write_table(city.grid(side, area))
    show_notes(city.notes)
