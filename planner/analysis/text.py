"""An analyst's results as a terminal shows them."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from planner.analysis.results import Info, ReachedStops, Service, StreetInfo
from planner.base.amounts import duration_text, plural
from planner.base.messages import said
from planner.base.printing import as_text
from planner.base.terminal import printable, table
from planner.results.fares.text import fare_info_lines

_PRINTED_STOPS, _PRINTED_AGENCIES, _PRINTED_WEEKS = 30, 10, 15


@as_text.register
def reach_text(reach: ReachedStops) -> str:
    code = "reach_arriving" if reach.arrive_by else "reach_leaving"
    title = said(code, stops=len(reach.stops), seconds=reach.minutes * 60, place=reach.origin.name, time=reach.time)
    nearest_of_each_name = {stop.name: stop for stop in reversed(reach.stops)}.values()
    farthest = sorted(nearest_of_each_name, key=lambda stop: stop.travel_time)[-_PRINTED_STOPS:]
    rows = [[stop.name, duration_text(stop.travel_time), stop.transfers] for stop in farthest]
    blocks = [title, table([said(f"column_{name}") for name in ("stop", "travel_time", "transfers")], rows)]
    if len(nearest_of_each_name) > _PRINTED_STOPS:
        blocks.append(said("only_the_farthest", count=_PRINTED_STOPS))
    return printable("\n\n".join([*blocks, *reach.notes]))


@as_text.register
def info_text(info: Info) -> str:
    left = (
        f"ended {plural(-info.days_left, 'day')} ago" if info.days_left < 0 else f"{plural(info.days_left, 'day')} left"
    )
    more = f" and {len(info.agencies) - _PRINTED_AGENCIES} more" if len(info.agencies) > _PRINTED_AGENCIES else ""
    rows = {
        "Feed": [", ".join(filter(None, (feed["name"], feed["publisher"], feed["version"]))) for feed in info.feeds],
        "Agencies": [", ".join(info.agencies[:_PRINTED_AGENCIES]) + more],
        "Time zone": [", ".join(info.time_zones)],
        "Lines": [", ".join(f"{count:,} {mode}" for mode, count in info.modes.items())],
        "Size": [", ".join(f"{count:,} {name}" for name, count in info.counts.items())],
        "Dates": [f"{info.first_date} to {info.last_date} ({left})", *_usual_dates(info)],
        "Runs": _week_lines(info.service, today=info.last_date - timedelta(info.days_left)),
        "Streets": [streets_text(info.streets)],
        "Fares": fare_info_lines(info.fares, several_feeds=len(info.feeds) > 1),
        "Problems": [str(problem) for problem in info.problems] or ["none"],
        "Ignored": [text for feed in info.feeds for text in feed["ignored"]] or ["nothing"],
    }
    lines = [f"{'' if n else title:<11}{text}" for title, texts in rows.items() for n, text in enumerate(texts)]
    return printable("\n".join([*lines, *info.notes]))


def _usual_dates(info: Info) -> Iterator[str]:
    service = info.service
    span = service.first_usual_date, service.last_usual_date
    if span != (info.first_date, info.last_date):
        yield f"{span[0]} to {span[1]} with the usual service"
    for part in service.parts:
        yield f"{part.first_usual_date} to {part.last_usual_date} for {' '.join(filter(None, [part.feed, part.mode]))}"


def _week_lines(service: Service, today: date) -> list[str]:
    """If there are too many, those from today on, or else those round the end of the usual service."""
    past, usual = (sum(weeks.last < day for weeks in service.weeks) for day in (today, service.last_usual_date))
    start = past if today <= service.last_usual_date else usual - _PRINTED_WEEKS // 2
    start = max(min(start, len(service.weeks) - _PRINTED_WEEKS), 0)
    shown = service.weeks[start : start + _PRINTED_WEEKS]

    def line(title: str, cells: list[str]) -> str:
        return f"{title:<24}{''.join(f'{cell:>9}' for cell in cells)}".rstrip()

    lines = [line("", [f"{day} " for day in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")])]
    lines.append(line("usual", [f"{runs:,} " for runs in service.usual_runs]))
    for weeks in shown:
        days = zip(weeks.runs, weeks.thin, strict=True)
        cells = ["" if runs is None else f"{runs:,}{'!' if is_thin else ' '}" for runs, is_thin in days]
        lines.append(line(f"{weeks.first} to {weeks.last}", cells))
    if any(any(weeks.thin) for weeks in shown):
        lines.append("! marks next to no service.")
    if len(shown) < len(service.weeks):
        lines.append(f"--json gives {plural(len(service.weeks) - len(shown), 'row')} more.")
    return lines


def streets_text(streets: StreetInfo | None) -> str:
    if streets is None:
        return "none, so walks are estimates"
    parts = [f"{', '.join(streets.maps)}: {plural(streets.junctions, 'junction')}"]
    if streets.stops_off_map:
        parts.append(f"{plural(streets.stops_off_map, 'stop')} off the map, with estimated walks")
    if streets.broken_ways:
        parts.append(f"{plural(streets.broken_ways, 'way')} cut where a node is missing or misplaced")
    return "; ".join(parts)


def comparison_text(summary: Any, counted: str) -> str:
    """Of `Comparison.summary`."""
    titles = ["", "mean before", "after", "change", f"{counted}: gain", "lose", "same"]
    return table(titles, [[name, *(round(each, 1) for each in row)] for name, *row in summary.itertuples()])
