"""Splits a time as people say it, such as "tomorrow 8am", into its parts. `spoken_time.py` gives them their meaning.

A wrong reading is worse than a refusal. So every word must belong to a part, and no part may be given twice.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from planner.base.errors import InputError
from planner.base.messages import message

LONGEST_PHRASE = 80  # characters
MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_ISO_DATE = r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"
_MONTH = rf"(?P<month>{'|'.join(MONTH_NAMES)})"
_YEAR = r"(?: (?P<year>\d{4}))?"
_AMOUNTS = r"(?:\d{1,4}(?:\.\d)? (?:hour|minute|second) ?)+"
_DAYS = r"(?P<count>\d{1,3}) day"
_HOUR = r"(?P<hour>\d\d?)"
_MINUTES = r"[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?"
_HALF = r"(?P<half>am|pm)"
# The ways to write each part, in the English of time_words.py. Of those that fit at a word, the first is taken.
_FORMS = [
    ("shift", rf"in (?P<amounts>{_AMOUNTS})"),
    ("shift", rf"(?P<amounts>{_AMOUNTS}) (?:in|(?P<ago>ago))"),
    ("duration", _AMOUNTS),
    ("days", rf"in {_DAYS}"),
    ("days", rf"{_DAYS} (?:in|(?P<ago>ago))"),
    ("weekday", rf"(?:this |(?P<next>next) )?(?P<name>{'|'.join(DAY_NAMES)})"),
    ("clock", rf"(?:at )?(?:(?P<past>\d\d?) past|(?P<before>\d\d?) before) {_HOUR}(?: {_HALF})?"),
    ("clock", rf"(?:at )?{_HOUR}(?:{_MINUTES})?(?: oclock)? {_HALF}"),
    ("clock", rf"(?:at )?{_HOUR}{_MINUTES}(?: oclock)?"),
    ("clock", rf"(?:at )?{_HOUR} oclock"),
    ("clock", rf"at {_HOUR}"),
    ("clock", rf"{_HOUR}(?= (?:this |0 day ago )?(?:morning|afternoon|evening|night))"),
    ("clock", r"(?:at )?(?!20[2-9][1-46-9])(?P<hour>[012]\d)(?P<minute>\d\d)"),  # 1730, but not a likely year
    ("midnight", r"(?:at )?midnight"),
    ("date", _ISO_DATE),
    ("date", rf"(?P<day>\d\d?)\.? {_MONTH}{_YEAR}"),
    ("date", rf"{_MONTH} (?P<day>\d\d?){_YEAR}"),
    ("date", r"(?P<one>\d\d?)(?P<mark>[./])(?P<other>\d\d?)(?:(?P=mark)(?P<year>\d{4})?)?"),
    ("part_of_day", r"(?:at |(?P<this>this) )?(?P<name>morning|afternoon|evening|night)"),
    ("number", r"\d\d?"),
]
_PATTERNS = [(part, re.compile(rf"(?:{form})(?: |$)", re.ASCII)) for part, form in _FORMS]

Part = dict[str, str]  # the named groups of the form that fitted


@dataclass(frozen=True)
class Phrase:
    text: str  # as the rider wrote it
    parts: dict[str, Part]
    twelve_hours: bool  # speakers of its language often leave out am and pm


def read_phrase(text: str, language: str | None) -> Phrase:
    """Reads the text in the first of the rider's languages that knows all its words, or else in English."""
    if len(text) > LONGEST_PHRASE:
        raise InputError(message("not_a_time", text=text[:LONGEST_PHRASE] + "..."))
    phrase = _read_phrase(text, language)
    if phrase is None:
        raise InputError(message("not_a_time", text=text))
    return phrase


@lru_cache(256)  # one request may read its time many times, as when it checks a cursor
def _read_phrase(text: str, language: str | None) -> Phrase | None:
    words = " ".join(unicodedata.normalize("NFKC", text).lower().replace(", ", " ").split())
    words = re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", " ", words)  # a hyphen within a word, as in "sexta-feira"
    if _has_strange_marks(words):
        return None
    from planner.base import time_words  # imported late, since dateparser is slow to load

    languages = [tag.partition("-")[0] for tag in (language or "en").split(",")]
    for each in filter(time_words.is_known_language, dict.fromkeys([*languages, "en"])):
        if parts := _parts_of(time_words.in_fixed_english(words, each)):
            return Phrase(text, parts, time_words.counts_twelve_hours(each))
    return None


def _has_strange_marks(words: str) -> bool:
    """dateparser drops most punctuation, though a sign or a range changes the meaning, as in "in -5 min"."""
    marks = (each for each in re.sub(_ISO_DATE, "", words) if unicodedata.category(each)[0] not in "LMN")
    return not set(marks) <= set(" .,:/@'’")


def _parts_of(english: str) -> dict[str, Part] | None:
    """None if a word belongs to no part, or a part is given twice."""
    english = re.sub(r"(?<=\d),(?=\d )", ".", english)  # a decimal comma, as in "in 1,5 hour"
    rest = " ".join(re.sub(r"(?<!\d)\.", " ", english).split())  # a full stop matters only after a number
    parts: dict[str, Part] = {}
    while rest:
        fitting = ((part, match) for part, pattern in _PATTERNS if (match := pattern.match(rest)))
        part, match = next(fitting, (None, None))
        if part is None or match is None or part in parts:
            return None
        parts[part] = {name: value for name, value in match.groupdict().items() if value is not None}
        rest = rest[match.end() :]
    return parts
