"""The language of the question in hand. Messages, names and alerts all read it from here.

It is a list of tags such as `de,sv-fi`, the most wanted first, or None if no language was asked for.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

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
