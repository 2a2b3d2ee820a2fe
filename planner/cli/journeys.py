"""Commands for riders."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from planner.base.messages import said
from planner.cli.arguments import (
    TakesPoints,
    check_one_format,
    feed_options,
    in_riders_language,
    json_option,
    open_for_rider,
    with_options,
)
from planner.cli.outputs import Outputs, WantedMap, finish, map_options, show, show_notes
from planner.options import (
    ALERT_OPTIONS,
    BOARD_OPTIONS,
    CYCLE_OPTIONS,
    DRIVE_OPTIONS,
    OPTIONS,
    STOP_OPTIONS,
    TRIP_OPTIONS,
    VEHICLE_OPTIONS,
    WALK_OPTIONS,
    Options,
)
from planner.settings import Sources

if TYPE_CHECKING:
    from planner.results.leg import WalkResult

_PRINTED = 3  # journeys to print by default, since one alone can mislead
_COUNT = replace(OPTIONS["count"], default=f"{_PRINTED}, or 1 with --json or --geojson")
_PREFER = replace(OPTIONS["prefer"], default="best, or fastest with --json or --geojson")


@click.command(cls=TakesPoints)
@click.argument("origin", metavar="FROM")
@click.argument("destination", metavar="TO")
@feed_options
@with_options(OPTIONS | {"count": _COUNT, "prefer": _PREFER})
@json_option
@click.option("--geojson", is_flag=True, help="Print the legs as GeoJSON.")
@map_options
@in_riders_language
def route(
    sources: Sources,
    origin: str,
    destination: str,
    as_json: bool,
    geojson: bool,
    map_file: WantedMap | None,
    **options: Any,
) -> None:
    """Find the best journeys between two places: each a name, an address, a stop's id or code, or lat,lon."""
    check_one_format(json=as_json, geojson=geojson)
    asked = Options.parse(options)  # before a long load
    outputs, city = Outputs(None, map_file), open_for_rider(sources)
    outputs.check_against(city)
    if as_json:
        result = city.plan(origin, destination, replace(asked, details=True) if map_file else asked)
        outputs.write_map(result)
        return show(result, as_json, bool(result.journeys))
    if geojson:
        result = city.plan(origin, destination, replace(asked, details=True))
        outputs.write_map(result)
        show_notes([result.title, *result.notes] + ([result.reason.message] if result.reason else []))
        return finish(json.dumps(result.to_geojson()), bool(result.journeys))

    count = asked.count if options["count"] or asked.algorithm else _PRINTED
    prefer = asked.prefer or ("fastest" if asked.algorithm else "best")
    result = city.plan(origin, destination, replace(asked, count=count, prefer=prefer, details=True))
    outputs.write_map(result)
    if result.journeys and not asked.algorithm:
        result.notes[:0] = _page_hints(result.earlier, result.later)
    return finish(result.as_text(stops=asked.details), bool(result.journeys))


@click.command(cls=TakesPoints)
@click.argument("place", metavar="STOP")
@feed_options
@with_options(BOARD_OPTIONS)
@json_option
@in_riders_language
def departures(sources: Sources, place: str, as_json: bool, **options: Any) -> None:
    """List the next departures from a place, or its arrivals."""
    board = open_for_rider(sources).departures(place, **options)
    if as_json:
        return show(board, as_json, bool(board.departures))

    if board.departures:
        board.notes[:0] = _page_hints(board.earlier, board.later)
    return finish(board.as_text(is_first_page=not options["cursor"]), bool(board.departures))


def _page_hints(earlier: str | None, later: str | None) -> list[str]:
    """A note on how to get the earlier and later pages, in a list that is empty if there are neither."""
    pages = [said(code, cursor=at) for code, at in (("earlier_page", earlier), ("later_page", later)) if at]
    return ["    ".join(pages)] if pages else []


@click.command()
@click.argument("trip_id", metavar="ID")
@feed_options
@with_options(TRIP_OPTIONS)
@json_option
@in_riders_language
def trip(sources: Sources, trip_id: str, as_json: bool, **options: Any) -> None:
    """Show one trip's whole run."""
    show(sources.open().trip(trip_id, **options), as_json)


@click.command()
@feed_options
@with_options(ALERT_OPTIONS)
@json_option
@in_riders_language
def alerts(sources: Sources, as_json: bool, **options: Any) -> None:
    """List the disruptions that are in force or coming, and cancelled runs."""
    found = open_for_rider(sources).alerts(**options)
    show(found, as_json, found.message is None)


@click.command()
@feed_options
@with_options(VEHICLE_OPTIONS)
@json_option
@in_riders_language
def vehicles(sources: Sources, as_json: bool, **options: Any) -> None:
    """List the vehicles that are on the move, each with its next stop."""
    found = open_for_rider(sources).vehicles(**options)
    show(found, as_json, bool(found.vehicles))


@click.command(cls=TakesPoints)
@click.argument("text", nargs=-1, required=True)
@feed_options
@with_options(STOP_OPTIONS)
@json_option
@in_riders_language
def stops(sources: Sources, text: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find places by name, address or stop code, or stops near lat,lon."""
    from planner.places.match import Matches

    city = sources.open()
    found = city.stops(" ".join(text), **options)
    show_notes(city.notes)
    show(Matches(found), as_json, bool(found))


@click.command(cls=TakesPoints)
@click.argument("origin", metavar="FROM")
@click.argument("destination", metavar="TO")
@feed_options
@with_options(WALK_OPTIONS)
@json_option
@in_riders_language
def walk(sources: Sources, origin: str, destination: str, as_json: bool, **options: Any) -> None:
    """Find the quickest walk between two places, with directions."""
    found = open_for_rider(sources).walk(origin, destination, **options)
    _show_way(found, "no_way", origin, destination, as_json)


@click.command(cls=TakesPoints)
@click.argument("origin", metavar="FROM")
@click.argument("destination", metavar="TO")
@feed_options
@with_options(CYCLE_OPTIONS)
@json_option
@in_riders_language
def cycle(sources: Sources, origin: str, destination: str, as_json: bool, **options: Any) -> None:
    """Find a quick and comfortable way by bicycle, with directions."""
    found = open_for_rider(sources).cycle(origin, destination, **options)
    _show_way(found, "no_way_by_bicycle", origin, destination, as_json)


@click.command(cls=TakesPoints)
@click.argument("origin", metavar="FROM")
@click.argument("destination", metavar="TO")
@feed_options
@with_options(DRIVE_OPTIONS)
@json_option
@in_riders_language
def drive(sources: Sources, origin: str, destination: str, as_json: bool, **options: Any) -> None:
    """Find the quickest drive with no traffic, with directions."""
    found = open_for_rider(sources).drive(origin, destination, **options)
    _show_way(found, "no_way_by_car", origin, destination, as_json)


def _show_way(found: "WalkResult | None", no_way_code: str, origin: str, destination: str, as_json: bool) -> None:
    if found is None:
        text = said(no_way_code, origin=origin.strip(), destination=destination.strip())
        return finish("null" if as_json else text, found=False)
    return show(found, as_json)
