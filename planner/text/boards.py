"""A board as a terminal shows it."""

from datetime import datetime

from planner.base.printing import as_text
from planner.base.terminal import day_text, printable, table
from planner.journeys.results import Board, Departure
from planner.text.live import live_remarks
from planner.text.rides import lateness, line_text, other_day


@as_text.register
def board_text(board: Board, is_first_page: bool = True) -> str:
    listed = sorted([*board.departures, *board.cancelled], key=lambda each: _time(board, each))
    start = board.time if is_first_page or not listed else _time(board, listed[0])
    lead = "Arrivals at" if board.arrivals else "Departures from"
    blocks = [f"{lead} {board.stop.name}, from {start:%H:%M} on {day_text(start)}"]
    if listed:
        way, stop = ("from", "at") if board.arrivals else ("towards", "from")
        titles = ["time", "line", way, stop, "trip", "live" if board.live else ""]
        blocks.append(table(titles, [_row(board, each, start) for each in listed]))
    if board.message:
        blocks.append(board.message)
    if any(each.headway for each in listed):
        blocks.append("~ marks an approximate time.")
    alerts = dict.fromkeys(f"! {alert.header}" for each in listed for alert in each.alerts)
    return printable("\n\n".join([*blocks, *alerts, *board.notes]))


def _time(board: Board, row: Departure) -> datetime:
    return row.arrival if board.arrivals else row.departure


def _row(board: Board, row: Departure, start: datetime) -> list[str | None]:
    time, scheduled = _time(board, row), row.scheduled_arrival if board.arrivals else row.scheduled_departure
    state = lateness(time, scheduled) if scheduled else ""
    if row in board.cancelled:
        state = "CANCELLED"
    return [
        f"{'~' if row.headway else ''}{time:%H:%M}{other_day(time, start)}",
        line_text(row),
        row.origin.name if board.arrivals else row.direction,
        _whereabouts(board, row),
        row.trip_id,
        "; ".join(filter(None, [state, *live_remarks(row)])),
    ]


def _whereabouts(board: Board, row: Departure) -> str:
    stop = row.stop
    detail = f"platform {stop.platform}" if stop.platform else stop.code or ""
    is_named_above = board.stop.stop_id is not None and stop.name == board.stop.name
    return detail if is_named_above else f"{stop.name} {detail}".strip()
