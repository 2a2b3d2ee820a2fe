"""Output for a terminal: safe text, the log, tables and progress bars."""

import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

log = logging.getLogger("planner")

# Control codes other than the line feed, bidirectional overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with its control characters replaced, so that it cannot send commands to a terminal."""
    return _UNSAFE.sub("\ufffd", text)


def spreadsheet_safe(value: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    return "'" + value if isinstance(value, str) and re.match(r"\s*([=+@]|-(?![\d.]+$))", value) else value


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
