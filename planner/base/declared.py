"""The base classes of results. A result declares its fields once, and they give its JSON and its schema."""

from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any

import msgspec
import orjson

from planner.base.conventions import Conventions, chosen_conventions, using_wording
from planner.base.language import asked_language
from planner.base.memory import gc_paused

_TIMES = (datetime,)


def as_json(value: Any) -> bytes:
    text = msgspec.json.encode(value)
    if b'Z"' not in text:
        return text
    # msgspec ends a time in UTC with Z. orjson takes longer, but spells that offset as +00:00, like any other.
    return orjson.dumps(msgspec.to_builtins(value, builtin_types=_TIMES, str_keys=True))


def about(meaning: str) -> msgspec.Meta:
    """A field's meaning, for the API's description."""
    return msgspec.Meta(description=meaning)


def wording_of(result: Any) -> AbstractContextManager[None]:
    """Within this block, texts have the language, units and clock that the result was asked for with, if any."""
    own = Conventions(getattr(result, "units", None), getattr(result, "clock", None))
    return using_wording(getattr(result, "lang", None) or asked_language(), own.over(chosen_conventions()))


class _Printable:
    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        with gc_paused():  # a path's points are a list each
            return orjson.loads(as_json(self))

    def __str__(self) -> str:
        with wording_of(self):
            return self.as_text()

    def as_text(self) -> str:
        """The result as a terminal shows it. Results that commands print override this."""
        return repr(self)


class Declared(_Printable, msgspec.Struct):
    """A result whose fields are its JSON, and its schema too."""


class Frozen(_Printable, msgspec.Struct, frozen=True):
    """An immutable `Declared`, for a value that several results share."""
