"""The language of the current query.

A *language* is a list of tags such as `de,sv-fi`, the most wanted first, or None if none was asked for. Messages, names
and alerts all read it from here.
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


def wider_tags(tag: str) -> list[str]:
    """The tag and each wider one, the narrowest first: `sv-fi`, and then `sv`."""
    parts = tag.split("-")
    return ["-".join(parts[:length]) for length in range(len(parts), 0, -1)]


def closest(tag: str, offered: Collection[str]) -> str | None:
    """The best offered tag, in any case: `tag` itself, else a wider tag (`sv` for `sv-fi`), else any `sv-` tag."""
    by_tag = {each.lower().replace("_", "-"): each for each in offered}
    tags = wider_tags(tag)
    for wider in tags:
        if wider in by_tag:
            return by_tag[wider]
    return next((each for known, each in by_tag.items() if known.startswith(f"{tags[-1]}-")), None)
