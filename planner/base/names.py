"""How names are compared."""

import re
import unicodedata

# Letters with a stroke or ligature, which Unicode does not take apart.
_PLAIN = str.maketrans({"ø": "o", "đ": "d", "ł": "l", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(name: str) -> str:
    """The name without case, accents or surplus spaces."""
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold())
    return " ".join(unicodedata.normalize("NFC", letters).translate(_PLAIN).split())


def natural(name: str) -> str:
    """A key by which line 9 comes before line 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)
