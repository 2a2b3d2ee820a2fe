"""The name by which riders know a line."""

import re
from collections.abc import Collection

_ONE_WORD = re.compile(r"[^\W\d_]{2,}( line)?", re.IGNORECASE)
_WITH_DIRECTION = re.compile(r"(?P<word>[^\W\d_]{3,})-(?P<direction>[NSEW])")
_OPPOSITE = {"N": "S", "S": "N", "E": "W", "W": "E"}


def riders_name(short_name: str, long_name: str, all_short_names: Collection[str]) -> str:
    """The name that riders know a line by. That is its short name, such as 550 or A, with three exceptions:

    - A line with no short name goes by its long name, as Amtrak's trains do.
    - A short name that is only the capital initial of a one-word long name is a code: Washington's "R" is "Red".
    - A direction is no part of a name: BART's "Yellow-N" is "Yellow". The feed must have a "Yellow-S" too, since the E
      of "RER-E" is not a direction.
    """
    if not short_name:
        return long_name
    if short_name.isupper() and short_name == long_name[:1] and _ONE_WORD.fullmatch(long_name):
        return long_name
    parts = _WITH_DIRECTION.fullmatch(short_name)
    if parts and f"{parts['word']}-{_OPPOSITE[parts['direction']]}" in all_short_names:
        return parts["word"]
    return short_name
