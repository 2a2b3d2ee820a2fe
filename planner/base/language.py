"""The language of the question in hand. Messages, names and alerts all read it from here.

It is a list of tags such as `de,sv-fi`, the most wanted first, or None if no language was asked for.

The gettext catalogues in `locales`, one for each language but English. Only reading one imports Babel.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel.messages import Catalog

_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,4}")
_MOST_TAGS = 8
_asked: ContextVar[str | None] = ContextVar("language", default=None)


def asked_language() -> str | None:
    return _asked.get()


@contextmanager
def speaking(language: str | None) -> Iterator[None]:
    token = _asked.set(language)
    try:
        yield
    finally:
        _asked.reset(token)


def language_of(text: str) -> str | None:
    """From tags or locales, such as `fi-FI` or `sv_FI.UTF-8,en`. What names no language is left out."""
    tags = (re.split("[.@]", each.strip())[0].lower().replace("_", "-") for each in text.split(","))
    return ",".join([tag for tag in dict.fromkeys(tags) if _TAG.fullmatch(tag)][:_MOST_TAGS]) or None


def language_of_locale(environment: Mapping[str, str]) -> str | None:
    """In gettext's order. The locales C and POSIX have none."""
    names = (environment.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return language_of(next(filter(None, names), "").replace(":", ","))


def first_tag(language: str) -> str:
    return language.partition(",")[0]


def closest(tag: str, offered: Collection[str]) -> str | None:
    """The tag itself, else a wider one (`sv` for `sv-fi`), else another of its language. Case does not count."""
    by_tag = {each.lower().replace("_", "-"): each for each in offered}
    parts = tag.split("-")
    for length in range(len(parts), 0, -1):
        if (wider := "-".join(parts[:length])) in by_tag:
            return by_tag[wider]
    return next((each for known, each in by_tag.items() if known.startswith(f"{parts[0]}-")), None)


FOLDER = Path(__file__).with_name("locales")
# The contexts of the entries that Python uses. Any other entry is the page's.
MESSAGE, NOUN = "message:", "message:count"


@cache
def catalogue_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.po"))


@lru_cache(256)
def catalogue_for(language: str | None) -> str | None:
    """The name of that of the most wanted language that has one. None stands for English."""
    for tag in (language or "").split(","):
        if name := closest(tag, ["en", *catalogue_names()]):
            return None if name == "en" else name
    return None


@cache
def read_catalogue(name: str) -> "Catalog":
    from babel.messages.pofile import read_po

    with (FOLDER / f"{name}.po").open("rb") as file:
        return read_po(file, locale=name)


@cache
def translated_entries(name: str) -> dict[tuple[str | None, str], str | list[str]]:
    """By context and English text: a text, or plural forms. Those that are empty or marked fuzzy are left out."""
    entries: dict[tuple[str | None, str], str | list[str]] = {}
    for entry in read_catalogue(name):
        if not entry.id or entry.fuzzy or not entry.string:
            continue
        if isinstance(entry.id, str):
            entries[entry.context, entry.id] = str(entry.string)
        elif all(entry.string):
            entries[entry.context, entry.id[0]] = list(entry.string)
    return entries
