"""A table that a user wrote, such as a list of points or places."""

import io
from collections.abc import Mapping

from planner.base.errors import FeedError
from planner.base.parsing import Document
from planner.base.terminal import log
from planner.feeds.files import File
from planner.feeds.gtfs.reader import Reader
from planner.feeds.gtfs.table import Table


def read_csv(
    file: Document, required: str, optional: str, aliases: Mapping[str, str], encoding: str | None = None
) -> Table:
    """A user's own table. It may be saved in any way that a feed's may, but a row in doubt is an error."""
    name, content = file
    source = File(name, len(content), lambda: io.BytesIO(content))
    reader = Reader(source, name, [], lambda amount: None, aliases, encoding, strict=True)
    frame = reader.read(required.split(), optional.split())
    if frame.empty:
        raise FeedError(f"{name} has no rows under a header with {' and '.join(required.split())}.")
    for problem in reader.problems:
        log.warning(
            f"{name} is not Unicode, and was read as {problem.encoding} (line {problem.line}: {problem.example}). "
            "If that looks wrong, give another encoding."
        )
    return Table(name, frame, [], reader.unread, reader.filler_lines, reader.delimiter)
