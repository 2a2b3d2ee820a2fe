"""What is particular to the feed of HSL, Helsinki's transport authority."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from planner.base import limits

if TYPE_CHECKING:
    from planner.feeds.files import File


def is_hsl_site(agency_url: str) -> bool:
    return bool(re.match(r"https?://(www\.)?hsl\.fi(/|$)", agency_url))


def with_block_ids(tables: Mapping[str, "File"], known: bool) -> dict[str, "File"]:
    """HSL's block ids are in trips2.txt, which then stands for trips.txt. `known` says that the feed is HSL's."""
    found = dict(tables)
    if "trips2" in found and (known or _is_as_published(found)):
        found["trips"] = found.pop("trips2")
    return found


def _is_as_published(tables: Mapping[str, "File"]) -> bool:
    """Whether the agency is HSL and trips2.txt only adds to trips.txt, so that nobody's edit is passed over."""
    if "agency" not in tables or "trips" not in tables:
        return False
    try:
        if not any(is_hsl_site(url) for (url,) in _rows(tables["agency"], ["agency_url"])):
            return False
        columns = [name for name in next(_lines(tables["trips"]), []) if name != "block_id"]
        if any(block for (block,) in _rows(tables["trips"], ["block_id"])):
            return False
        return set(map(hash, _rows(tables["trips"], columns))) == set(map(hash, _rows(tables["trips2"], columns)))
    except csv.Error:
        return False


def _rows(file: "File", columns: list[str]) -> Iterator[tuple[str, ...]]:
    lines = _lines(file)
    header = next(lines, [])
    for line in lines:
        row = dict(zip(header, line, strict=False))
        yield tuple(row.get(name, "") for name in columns)


def _lines(file: "File") -> Iterator[list[str]]:
    with io.TextIOWrapper(file.open(), "utf-8-sig", "replace", newline="") as text:
        yield from filter(None, csv.reader(iter(lambda: text.readline(limits.LINE_BYTES), "")))
