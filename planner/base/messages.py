"""What the planner tells a rider, as data. `planner.base.wording` has the words."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from planner.base.printing import as_text


@dataclass(frozen=True)
class Message:
    code: str
    values: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return as_text(self)


Say = Callable[[Message], str]  # puts a message into the asker's words


def message(code: str, /, **values: Any) -> Message:
    return Message(code, values)


def said(code: str, /, **values: Any) -> str:
    """A message's words, in the language that was asked for."""
    return str(Message(code, values))
