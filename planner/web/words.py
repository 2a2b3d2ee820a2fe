"""The page's words in each language, in the form that `static/words.js` reads."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from babel import Locale

from planner.base.printing import Declared
from planner.text.catalogues import MESSAGE, catalogue_for, catalogue_names, read_catalogue, translated_entries

# By code, each in its own words.
LANGUAGES = {name.replace("_", "-"): Locale.parse(name).display_name for name in ("en", *catalogue_names())}

_LITERAL = r'"(?:[^"\\]|\\.)*"'
_CALL = re.compile(rf"\b(t|tn|tc)\(\s*({_LITERAL})(?:\s*,\s*({_LITERAL}))?")
_GETTEXT_NAMES = {"t": "gettext", "tn": "ngettext", "tc": "pgettext"}


class Words(Declared):
    plural: str  # gettext's expression for the form that a count `n` takes
    messages: dict[str, str | list[str]]  # by English text; a context goes before it, with U+0004 between


def words_in(language: str) -> Words:
    name = catalogue_for(language.lower())
    if name is None:  # English is what the modules are written in
        return Words(plural="n != 1", messages={})
    messages = {
        f"{context}\x04{english}" if context else english: text
        for (context, english), text in translated_entries(name).items()
        if not (context or "").startswith(MESSAGE)
    }
    return Words(plural=read_catalogue(name).plural_expr, messages=messages)


def extract(
    file: IO[bytes], keywords: Any, comment_tags: Any, options: Any
) -> Iterator[tuple[int, str, tuple[str, ...], list[str]]]:
    """An extraction method for Babel, whose own for JavaScript loses calls within nested templates."""
    source = file.read().decode()
    for call in _CALL.finditer(source):
        name, *literals = call.groups()
        line = source.count("\n", 0, call.start()) + 1
        yield line, _GETTEXT_NAMES[name], tuple(json.loads(each) for each in literals if each), []
