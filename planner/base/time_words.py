"""Translates the words of a time into a small, fixed English, with dateparser's dictionaries.

For example, the Finnish "huomenna klo 8" becomes "in 1 day at 8". A word that is not known stays as it is.

dateparser's own parsers are not used, because they guess. They drop the 8 of "tomorrow at 8", and take the 8 of
"friday at 8" for August.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from dateparser.conf import settings
from dateparser.data.languages_info import language_order
from dateparser.languages.loader import default_loader

_WHOLE_WORDS = r"(?<![^\W\d])(?:{})(?![^\W\d])"  # no letter may touch the words, but a digit may, as in "klo8"


def is_known_language(language: str) -> bool:
    return language in language_order


def counts_twelve_hours(language: str) -> bool:
    return _own_data().get(language, {}).get("twelve_hours", False)


def in_fixed_english(text: str, language: str) -> str:
    """`text` must be in lower case. Our own words are translated first, and dateparser gets the text between them."""
    matches = [(match, meaning) for words, meaning in _own_words(language) if (match := words.search(text))]
    if not matches:
        return _by_dateparser(text.strip(), language)
    longest, meaning = max(matches, key=lambda each: len(each[0].group()))
    before, after = text[: longest.start()], text[longest.end() :]
    return " ".join([in_fixed_english(before, language), longest.expand(meaning), in_fixed_english(after, language)])


def _by_dateparser(text: str, language: str) -> str:
    if not text:
        return ""
    locale = default_loader.get_locale(language)
    english = locale.translate(text, settings=settings)
    # dateparser drops an "in" that has no unit after it, which would turn "in 1:30" into a time of day.
    has_in = not set(locale.info.get("in", ())).isdisjoint(text.split())
    if has_in and not re.search(r"\b(in|morning|afternoon|evening|night)\b", english):
        return f"in {english}"
    return english


@cache
def _own_data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _own_words(language: str) -> list[tuple[re.Pattern[str], str]]:
    words = _own_data().get(language, {}).get("words", {})
    return [(re.compile(_WHOLE_WORDS.format(pattern)), meaning) for pattern, meaning in words.items()]
