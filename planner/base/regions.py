"""What the region of a language's tag, such as the US of `es-US`, says about clocks and units.

Babel is imported only for a tag that has a region, so that plain English answers do not wait for it.
"""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from planner.base.language import first_tag

if TYPE_CHECKING:
    from babel import Locale

# The regions to which CLDR gives the US system of measurement. Neither Babel nor a browser's Intl has that table.
IMPERIAL_REGIONS = ("US", "LR")
_TAG = re.compile(r"[a-z]{2,3}(-[a-z]{4})?-(?P<region>[a-z]{2}|[0-9]{3})(?=-|$)", re.IGNORECASE)
_MOST_REMEMBERED = 256


@lru_cache(_MOST_REMEMBERED)
def region_of(language: str | None) -> str | None:
    """The region of the language's first tag, in capitals."""
    found = _TAG.match(first_tag(language or ""))
    return found["region"].upper() if found else None


@lru_cache(_MOST_REMEMBERED)
def locale_in(code: str, region: str) -> "Locale | None":
    """CLDR's locale for a language in a region, or None if it has none. `und` stands for the region's main language."""
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(f"{code}-{region}", sep="-")
    except (ValueError, UnknownLocaleError):
        return None
    is_as_asked = locale.territory == region and code.partition("-")[0] in (locale.language, "und")
    return locale if is_as_asked else None  # Babel may have fallen back on another region or language


@lru_cache(_MOST_REMEMBERED)
def has_twelve_hour_clock(language: str | None) -> bool:
    """Whether the language's region uses am and pm. The language matters too: Canada does in English, not in French."""
    region = region_of(language)
    if language is None or region is None:
        return False
    locale = locale_in(language.partition("-")[0], region) or locale_in("und", region)
    if locale is None:
        return False
    without_literals = re.sub("'.*?'", "", locale.time_formats["short"].pattern)
    return "h" in without_literals or "K" in without_literals  # CLDR's two letters for an hour of a 12-hour clock
