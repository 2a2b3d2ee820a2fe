"""The language of the current query, and the gettext catalogues that translate into it.

A *language* is a list of tags such as `de,sv-fi`, the most wanted first, or None if none was asked for. Messages, names
and alerts all read it from here. `locales` has a catalogue for each supported language but English.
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

FOLDER = Path(__file__).with_name("locales")
# The gettext contexts of the entries that Python uses. All other entries belong to the web page.
MESSAGE, NOUN = "message:", "message:count"

_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,4}")
_MOST_TAGS = 8
_asked: ContextVar[str | None] = ContextVar("language", default=None)


def asked_language() -> str | None:
    return _asked.get()


@contextmanager
def using_language(language: str | None) -> Iterator[None]:
    """Makes `language` the asked language within the block."""
    token = _asked.set(language)
    try:
        yield
    finally:
        _asked.reset(token)


def language_of(text: str) -> str | None:
    """The language for a list of tags or locales, such as `fi-FI` or `sv_FI.UTF-8,en`. Invalid tags are dropped."""
    tags = (re.split("[.@]", each.strip())[0].lower().replace("_", "-") for each in text.split(","))
    return ",".join([tag for tag in dict.fromkeys(tags) if _TAG.fullmatch(tag)][:_MOST_TAGS]) or None


def language_of_locale(environment: Mapping[str, str]) -> str | None:
    """The language of the first locale variable that is set, in gettext's order. C and POSIX give None."""
    names = (environment.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return language_of(next(filter(None, names), "").replace(":", ","))


def first_tag(language: str) -> str:
    return language.partition(",")[0]


def closest(tag: str, offered: Collection[str]) -> str | None:
    """The best offered tag, in any case: `tag` itself, else a wider tag (`sv` for `sv-fi`), else any `sv-` tag."""
    by_tag = {each.lower().replace("_", "-"): each for each in offered}
    parts = tag.split("-")
    for length in range(len(parts), 0, -1):
        if (wider := "-".join(parts[:length])) in by_tag:
            return by_tag[wider]
    return next((each for known, each in by_tag.items() if known.startswith(f"{parts[0]}-")), None)


@cache
def catalogue_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.po"))


@lru_cache(256)
def catalogue_for(language: str | None) -> str | None:
    """The name of the catalogue for the first tag that has a translation. None stands for English."""
    for tag in (language or "").split(","):
        if name := closest(tag, ["en", *catalogue_names()]):
            return None if name == "en" else name
    return None


@cache
def read_catalogue(name: str) -> "Catalog":
    from babel.messages.pofile import read_po  # imported late, so that English answers do not wait for Babel

    with (FOLDER / f"{name}.po").open("rb") as file:
        return read_po(file, locale=name)


@cache
def translated_entries(name: str) -> dict[tuple[str | None, str], str | list[str]]:
    """Each translation, or its plural forms, by context and English text. Empty and fuzzy entries are left out."""
    entries: dict[tuple[str | None, str], str | list[str]] = {}
    for entry in read_catalogue(name):
        if not entry.id or entry.fuzzy or not entry.string:
            continue
        if isinstance(entry.id, str):
            entries[entry.context, entry.id] = str(entry.string)
        elif all(entry.string):
            entries[entry.context, entry.id[0]] = list(entry.string)
    return entries
