"""The translations that messages and the page are shown in.

A *catalogue* holds the translations into one language. The package has a gettext PO file in `locales` for each of its
languages but English. A server's host may add languages, and correct the package's, with PO files of their own.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache
from gettext import c2py
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from planner.base.language import closest, wider_tags

if TYPE_CHECKING:
    from babel.messages import Catalog as PoFile
    from babel.messages import Message as PoEntry

FOLDER = Path(__file__).with_name("locales")
# The gettext contexts of the entries that Python uses. All other entries belong to the web page.
MESSAGE, NOUN = "message:", "message:count"

compiled_rule = cache(c2py)  # turns a plural rule into a function of the count


class Key(NamedTuple):
    """What identifies an entry of a catalogue."""

    context: str | None
    english: str  # the singular, if the text has a count

    @classmethod
    def of(cls, entry: "PoEntry") -> "Key":
        return cls(entry.context, entry.id if isinstance(entry.id, str) else entry.id[0])


@dataclass(frozen=True)
class Plural:
    """The translation of a text with a count. It has its own rule, since a host's file and the package's may differ."""

    rule: str  # gettext's expression for the index of the form that a count `n` takes
    forms: tuple[str, ...]

    def form_for(self, count: int) -> str:
        index = compiled_rule(self.rule)(count)
        return self.forms[index] if 0 <= index < len(self.forms) else self.forms[0]


Entries = dict[Key, str | Plural]


@dataclass(frozen=True, eq=False)
class Catalogue:
    code: str  # its language, such as `sv` or `pt-BR`
    entries: Entries


def translated_entries(po_file: "PoFile") -> Entries:
    """The translations in a PO file. Empty and fuzzy entries are left out."""
    entries: Entries = {}
    for entry in po_file:
        if not entry.id or entry.fuzzy or not entry.string:
            continue
        if isinstance(entry.string, str):
            entries[Key.of(entry)] = entry.string
        elif all(entry.string):
            entries[Key.of(entry)] = Plural(po_file.plural_expr, tuple(entry.string))
    return entries


@cache
def built_in_files() -> dict[str, Path]:
    """The package's PO files, by their language's code."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.po"))}


@cache
def _built_in_entries(code: str) -> Entries:
    if code not in built_in_files():
        return {}
    from babel.messages.pofile import read_po  # imported late, so that English answers do not wait for Babel

    with built_in_files()[code].open("rb") as file:
        return translated_entries(read_po(file))


class Catalogues:
    """The package's catalogues, with a host's entries laid over them. `host_entries` is keyed by language code."""

    def __init__(self, host_entries: Mapping[str, Entries]) -> None:
        self.codes = ("en", *sorted({*built_in_files(), *host_entries} - {"en"}))
        self._host_entries = host_entries
        # These caches belong to the object, so that two sites in one process never see each other's words.
        self.with_code = cache(self._with_code)
        self.for_language = lru_cache(256)(self._for_language)

    def _with_code(self, code: str) -> Catalogue:
        """A language's catalogue. What `es-MX` lacks comes from `es`, and what that lacks from the host's English."""
        entries: Entries = {}
        for layer in ("en", *reversed(wider_tags(code))):
            entries |= _built_in_entries(layer)
            entries |= self._host_entries.get(layer, {})
        return Catalogue(code, entries)

    def _for_language(self, language: str | None) -> Catalogue:
        """The catalogue for the first of the language's tags that has one, else the English catalogue."""
        for tag in (language or "").split(","):
            if code := closest(tag, self.codes):
                return self.with_code(code)
        return self.with_code("en")


BUILT_IN = Catalogues({})
_current: ContextVar[Catalogues] = ContextVar("catalogues", default=BUILT_IN)


def current_catalogues() -> Catalogues:
    return _current.get()


@contextmanager
def using_catalogues(catalogues: Catalogues) -> Iterator[None]:
    """Takes messages from `catalogues` within the block."""
    token = _current.set(catalogues)
    try:
        yield
    finally:
        _current.reset(token)
