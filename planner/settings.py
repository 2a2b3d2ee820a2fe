"""Settings that the environment can give."""

import os
import re
from collections.abc import Sequence
from typing import Any

from planner.errors import InputError


def feeds() -> list[str]:
    value = os.environ.get("PLANNER_FEED", "")
    return [value] if os.path.exists(value) else [feed.strip() for feed in value.split(",") if feed.strip()]


def headers(lines: Sequence[str] = ()) -> dict[str, Any]:
    """`NAME: VALUE` or `HOST=NAME: VALUE` lines, or else those of PLANNER_HEADER, as `Planner.open` takes them."""
    found: dict[str, Any] = {}
    for line in lines or filter(str.strip, os.environ.get("PLANNER_HEADER", "").splitlines()):
        match = re.fullmatch(r"\s*(?:([\w.-]+(?::\d+)?)=)?([\w-]+)\s*:(.*)", line)
        if not match:
            raise InputError("Write a header as 'Name: value', or 'host=Name: value'.")
        host, name, value = match.groups()
        (found.setdefault(host.lower(), {}) if host else found)[name] = value.strip()
    return found
