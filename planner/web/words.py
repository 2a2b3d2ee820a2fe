"""The page's words in each language, in the form that `static/words.js` reads."""

from babel import Locale

from planner.base.catalogues import MESSAGE, catalogue_for, catalogue_names, read_catalogue, translated_entries
from planner.base.printing import Declared

# By code, each in its own words.
LANGUAGES = {name.replace("_", "-"): Locale.parse(name).display_name for name in ("en", *catalogue_names())}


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
