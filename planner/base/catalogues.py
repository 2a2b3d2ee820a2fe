"""The gettext catalogues in `locales`, one for each language but English. Only reading one imports Babel."""

from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from planner.base.language import closest

if TYPE_CHECKING:
    from babel.messages import Catalog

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
