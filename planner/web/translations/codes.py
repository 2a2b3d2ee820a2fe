"""The codes that name the languages of PO files, such as `de` and `pt-BR`."""

import re
from contextlib import suppress

from babel import Locale, UnknownLocaleError
from babel.core import get_locale_identifier, parse_locale

from planner.base.errors import InputError

# A language, and perhaps a script and a region. Babel reads more forms than these, but a browser may refuse them.
_CODE = re.compile(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?", re.IGNORECASE | re.ASCII)


def language_code(text: str) -> str:
    """The code in its standard spelling: `pt-BR` for `pt_br`. Babel must know the language's dates and numbers."""
    tag = text.replace("_", "-")
    if _CODE.fullmatch(tag):
        with suppress(UnknownLocaleError):
            locale_of(tag)
            return get_locale_identifier(parse_locale(tag, sep="-"), sep="-")
    raise InputError(f"{text!r} is not the code of a known language, such as de or pt-BR.")


def locale_of(code: str) -> Locale:
    return Locale.parse(code, sep="-")
