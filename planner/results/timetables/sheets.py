"""Writes timetables as CSV, and as HTML sheets to print. The sheets' templates are in the folder `templates`."""

import csv
import io
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from planner.base.catalogues import current_catalogues
from planner.base.language import asked_language
from planner.base.messages import said
from planner.base.terminal import spreadsheet_safe

if TYPE_CHECKING:
    import jinja2

APPROXIMATE = "~"  # the mark of a time that is only approximate
CSV_ENCODING = "utf-8-sig"  # for a file: without the byte order mark, Excel garbles letters such as ä


def csv_text(rows: Sequence[Sequence[Any]]) -> str:
    """Short rows are padded, since some readers refuse a file whose rows differ in length."""
    text, width = io.StringIO(), max(map(len, rows), default=0)
    safe = cache(spreadsheet_safe)  # a timetable repeats its texts
    padded = ([*map(safe, row), *[""] * (width - len(row))] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(padded)
    return text.getvalue()


def sheet(template: str, **values: Any) -> str:
    """A whole HTML page that needs no other file."""
    language = current_catalogues().for_language(asked_language()).code
    return _templates().get_template(template).render(language=language, said=said, **values)


@cache
def _templates() -> "jinja2.Environment":
    import jinja2  # a command that prints text is spared the import

    loader = jinja2.PackageLoader(__package__)
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
