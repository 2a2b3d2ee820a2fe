"""Commands about feeds."""

import json
import logging
from datetime import date

import click

from planner.base.messages import plural
from planner.base.terminal import printable, spreadsheet_safe, table
from planner.cli.arguments import check_one_format, feed_options, json_option
from planner.cli.outputs import exit_unless, print_csv, show, show_notes
from planner.feeds.gtfs.problems import summary
from planner.settings import Sources

_LISTED = 30  # the most catalogue entries to print


@click.command()
@feed_options
def load(sources: Sources) -> None:
    """Compile a feed, its streets and the search, so that later commands start at once."""
    from planner.analysis.info import streets_text

    # Problems are logged only while compiling. The summary below gives them for a cached feed too.
    logging.getLogger("planner.problems").disabled = True
    try:
        city = sources.open()
    finally:
        logging.getLogger("planner.problems").disabled = False
    city.warm_up()
    about = city.info()
    counts = ", ".join(plural(about.counts[f"{noun}s"], noun) for noun in ("stop", "line", "trip"))
    click.echo(printable(f"Ready: {counts}, {about.first_date} to {about.last_date}. {summary(about.problems)}"))
    click.echo(printable(f"Streets: {streets_text(about.streets)}."))
    show_notes(city.notes)


@click.command()
@feed_options
@json_option
def info(sources: Sources, as_json: bool) -> None:
    """Say what a feed holds, what is wrong in it, and what is ignored."""
    show(sources.open().info(), as_json)


@click.command()
@feed_options
@click.option("--date", "day", metavar="DATE", help="The service day. Default: today, or the nearest usual one.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
def stats(sources: Sources, day: str | None, as_csv: bool, as_json: bool) -> None:
    """Give trips, headways, span and speed for each line on a date."""
    check_one_format(csv=as_csv, json=as_json)
    frame = sources.open().stats(day)
    service_day = date.fromisoformat(frame.attrs["date"])
    title = f"{plural(len(frame), 'line')} on {service_day:%a} {service_day}."
    if as_json or as_csv:
        show_notes([title])
    if as_json:
        click.echo(frame.to_json(orient="records", indent=2))
    elif as_csv:
        print_csv(frame.map(spreadsheet_safe).to_csv(index=False, lineterminator="\n"))
    else:
        click.echo(f"{title} Headways are minutes, 07:00 to 19:00.")
        titles = ["line", "id", "mode", "trips", "first", "last", "headway min", "mean", "max", "km", "km/h"]
        shown = frame.assign(mode=frame["submode"].fillna(frame["mode"])).drop(columns="submode")
        click.echo(table(titles, shown.to_numpy().tolist()))
    show_notes(frame.attrs["notes"])
    exit_unless(not frame.empty)


@click.command()
@click.option("-o", "--output", required=True, metavar="FILE", help="The zip to write; for several feeds, a folder.")
@feed_options
def export(sources: Sources, output: str) -> None:
    """Write the feed as a GTFS zip, with the changes of --scenario."""
    city = sources.open()
    show_notes([*(f"Wrote {path}." for path in city.to_gtfs(output)), *city.notes])


@click.command()
@click.argument("text", nargs=-1, required=True)
@json_option
def feeds(text: tuple[str, ...], as_json: bool) -> None:
    """Find public feeds in the Mobility Database, by city, provider or country code."""
    from planner.feeds.catalogue import search_catalogue

    found = search_catalogue(" ".join(text))
    if as_json:
        click.echo(json.dumps({"feeds": [entry.to_dict() for entry in found]}, indent=2))
    elif found:
        rows = [
            [
                entry.id,
                " - ".join(filter(None, (entry.provider, entry.name)))[:60],
                f"{entry.country} {entry.place}"[:35],
                _remarks(entry.status, entry.needs_key),
            ]
            for entry in found[:_LISTED]
        ]
        click.echo(table(["id", "provider", "where", "note"], rows))
        more = f"{len(found) - _LISTED:,} more match: add a word. " if len(found) > _LISTED else ""
        click.echo(printable(f"\n{more}To use one: planner info --feed {found[0].id}"))
    else:
        click.echo("No feed in the catalogue matches.")
    exit_unless(bool(found))


def _remarks(status: str, needs_key: bool) -> str:
    remarks = [] if status == "active" else [status]
    if needs_key:
        remarks.append("needs a key")
    return " ".join(remarks).strip()
