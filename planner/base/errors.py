"""The errors that the planner reports to its users. Each has a `code`, which is part of its JSON."""

from typing import Any

from planner.base.conventions import chosen_conventions, using_wording
from planner.base.language import asked_language
from planner.base.messages import Message


class PlannerError(Exception):
    """The base of every error that bad input causes. `extra` holds data that helps to correct the input."""

    code = "error"

    def __init__(self, message: str | Message, **extra: Any) -> None:
        super().__init__(message)
        self.extra = extra
        self.language, self.conventions = asked_language(), chosen_conventions()

    def __str__(self) -> str:
        with using_wording(self.language, self.conventions):
            return super().__str__()

    def to_dict(self) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": str(self), **self.extra}}


class InputError(PlannerError, ValueError):
    """A bad option, time, board or graph."""

    code = "bad_input"


class ScenarioError(InputError):
    """A scenario that cannot be read, or that does not fit the feed."""

    code = "bad_scenario"


class FeedError(PlannerError):
    """A feed that is missing or cannot be read."""

    code = "bad_feed"


class MapError(PlannerError):
    """A street map that is missing, cannot be read, or is of another place."""

    code = "bad_map"


class LimitError(PlannerError):
    """Input past a stated limit."""

    code = "past_limit"


class NoRoom(LimitError):
    """The machine lacks the disk space for the work. The input is not at fault."""


class Overloaded(PlannerError):
    """A server has more requests than it can answer within its time limit."""

    code = "overloaded"


class UnknownPlace(PlannerError):
    """No place matches the text. `extra["suggestions"]` lists the near matches."""

    code = "unknown_place"


class AmbiguousPlace(PlannerError):
    """Several places match the text. `extra["candidates"]` lists them."""

    code = "ambiguous_place"


class UnknownLine(PlannerError):
    """No line has the id or name. `extra["suggestions"]` lists the near matches."""

    code = "unknown_line"


class AmbiguousLine(PlannerError):
    """Several lines have the name. `extra["candidates"]` lists them."""

    code = "ambiguous_line"
