"""A board as a terminal shows it."""

from collections import Counter
from datetime import datetime

from planner.base.messages import said
from planner.base.printing import as_text
from planner.base.terminal import printable, table
from planner.results.live_text import live_remarks
from planner.results.ride_text import lateness, line_text, other_day
from planner.results.types import Board, Departure


@as_text.register
def board_text(board: Board, is_first_page: bool = True) -> str:
    listed = sorted([*board.departures, *board.cancelled], key=lambda each: _time(board, each))
    start = board.time if is_first_page or not listed else _time(board, listed[0])
    blocks = [said("arrivals_title" if board.arrivals else "departures_title", place=board.stop.name, time=start)]
    blocks += ["\n".join([each.message, *(f"! {alert.header}" for alert in each.alerts)]) for each in board.closures]
    if listed:
        blocks.append(_table(board, listed, start))
    if board.more_cancelled:
        blocks.append(said("more_cancelled", count=board.more_cancelled))
    if board.message:
        blocks.append(board.message)
    if any(each.headway for each in listed):
        blocks.append(said("approximate_mark"))
    shown = {alert for each in board.closures for alert in each.alerts}
    alerts = dict.fromkeys(f"! {alert.header}" for each in listed for alert in each.alerts if alert not in shown)
    return printable("\n\n".join([*blocks, *alerts, *board.notes]))


def _time(board: Board, row: Departure) -> datetime:
    return row.arrival if board.arrivals else row.departure


def _table(board: Board, listed: list[Departure], start: datetime) -> str:
    """Without the columns that are empty."""
    runs = Counter(row.run for row in listed)
    rows = [_cells(board, row, start, is_repeated=runs[row.run] > 1) for row in listed]
    titles = [title for title in rows[0] if any(row[title] for row in rows)]
    return table(
        [said(f"column_{title}") for title in titles], [[row[title] or "" for title in titles] for row in rows]
    )


def _cells(board: Board, row: Departure, start: datetime, is_repeated: bool) -> dict[str, str | None]:
    """By their columns. `trip`, `date` and `start` are what the trip command takes."""
    time, scheduled = _time(board, row), row.scheduled_arrival if board.arrivals else row.scheduled_departure
    state = lateness(time, scheduled) if scheduled else ""
    if row in board.cancelled:
        state = said("cancelled")
    stop = _whereabouts(board, row, is_repeated)
    way = {"origin": row.origin.name, "at": stop} if board.arrivals else {"towards": row.direction, "from": stop}
    return {
        "time": f"{'~' if row.headway else ''}{time:%H:%M}{other_day(time, start)}",
        "line": line_text(row),
        **way,
        "live": "; ".join(filter(None, [state, *live_remarks(row)])),
        "train": row.trip_short_name if row.mode == "rail" and row.trip_short_name != row.trip_id else None,
        "trip": row.trip_id,
        "date": None if row.service_date == start.date() else str(row.service_date),
        "start": row.trip_start and row.trip_start.removesuffix(":00"),
    }


def _whereabouts(board: Board, row: Departure, is_repeated: bool) -> str:
    """A run that is listed more than once may call at several stops that only their ids tell apart."""
    stop = row.stop
    detail = said("platform", platform=stop.platform) if stop.platform else stop.code or ""
    if board.stop.stop_id is None or stop.name != board.stop.name:
        return f"{stop.name} {detail}".strip()
    return detail or (said("stop_by_id", id=stop.stop_id) if is_repeated else "")
