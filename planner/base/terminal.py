"""What every part needs to speak to a terminal: safe text, notes and progress bars."""

import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

from planner.base.messages import said

log = logging.getLogger("planner")

# Control codes but the line feed, and the marks that reorder a line.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text that a terminal shows and never obeys."""
    return _UNSAFE.sub("\ufffd", text)


def spreadsheet_safe(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    return "'" + value if isinstance(value, str) and re.match(r"\s*([=+@]|-(?![\d.]+$))", value) else value


def duration_text(seconds: float) -> str:
    if 0 < seconds < 60:
        return said("seconds", seconds=seconds)
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 72:
        return said("days_and_hours", days=hours // 24, hours=hours % 24)
    return said("hours_and_minutes", hours=hours, minutes=minutes) if hours else said("minutes", minutes=minutes)


def day_text(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b %Y}"


def distance_text(metres: float) -> str:
    if metres >= 995:
        return said("kilometres", kilometres=metres / 1000)
    return said("metres", metres=round(metres, -1 if metres >= 10 else 0))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number_text(number: float) -> str:
    return f"{number:.4f}".rstrip("0").rstrip(".")


def table(titles: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """Columns as wide as their text, with numbers to the right and NaN left blank."""
    from rich.cells import cell_len

    texts = [list(titles), *([printable(str(cell)) if cell == cell else "" for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    numeric = [all(isinstance(row[column], int | float) for row in rows) for column in range(len(titles))]

    def padded(text: str, width: int, right: bool) -> str:
        gap = " " * (width - cell_len(text))
        return gap + text if right else text + gap

    return "\n".join("  ".join(map(padded, row, widths, numeric)).rstrip() for row in texts)


@contextmanager
def progress(description: str, total: float | None = None, shown: bool = True) -> Iterator[Callable[[float], None]]:
    """Show a bar while standard error is a terminal. Yields the function that advances it."""
    if not (shown and sys.stderr and sys.stderr.isatty()):
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(description)), total=total)
        yield lambda amount: bar.advance(task, amount)


def first_few(names: list[str], count: int) -> list[str]:
    return [*names[:count], "..."] if len(names) > count else names
