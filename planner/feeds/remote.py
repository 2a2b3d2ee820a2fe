"""A feed on the web: which of its copies to try, and what to tell the user about that."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from planner.base.errors import PlannerError
from planner.base.messages import Message, message
from planner.base.terminal import log
from planner.feeds.files import Source, has_part
from planner.feeds.urls import Address

if TYPE_CHECKING:
    from planner.feeds.copies import Copies, Copy


@dataclass(frozen=True)
class Remote:
    name: str
    url: str = field(repr=False)
    mirror: str = field(default="", repr=False)
    keyed: bool = True  # whether headers that name no host are meant for it
    is_hsl: bool = False
    brings_map: bool = False  # whether its streets are downloaded unasked: never for a bare URL


class Download:
    """Tries the producer, then the catalogue's mirror, then the copies that were kept."""

    def __init__(self, remote: Remote, address: Address, copies: "Copies") -> None:
        self.remote, self.address, self.copies = remote, address, copies
        self._untried_mirror = remote.mirror
        self._failures: list[PlannerError] = []

    def refresh(self) -> None:
        try:
            self.copies.refresh(self.address)
        except PlannerError as error:
            self._fall_back(error)

    @property
    def can_reject(self) -> bool:
        return self.copies.has_trial or len(self.copies.all) > 1

    def reject_newest(self, error: PlannerError) -> None:
        self.copies.drop_newest()
        self._fall_back(error)

    def source(self, older: "Copy | None") -> Source:
        """Of the newest copy, unless an older one is given."""
        copy = older or self.copies.newest
        part, label = self.address.fragment, str(self.address)
        if copy.from_mirror:
            label = f"the mirror of {label}"
            if not has_part(copy.path, part):  # a mirror may hold the inner zip by itself
                part = ""
        # With an origin of its own, the older copy's timetable stays in the cache beside the newest's.
        origin = f"{self.copies.name} older" if older else self.copies.name
        return Source(self.remote.name, copy.path, label, origin, part, self.remote.is_hsl)

    def settle(self, used: "Copy", objection: str = "") -> list[Message]:
        """Keep the copy that was used, and return the notes on it. `objection` is to the newest, if there is one."""
        self.copies.keep(used)
        notes = [message("hsl_credit")] if self.remote.is_hsl else []
        causes = " ".join([*map(str, self._failures), objection]).strip()
        if not causes:
            return notes
        if used.from_mirror and len(self._failures) == 1 and not objection:
            return [*notes, message("mirror", causes=causes)]
        note = used.fallback_note(causes)
        log.warning(note)
        return [*notes, note]

    def _fall_back(self, error: PlannerError) -> None:
        """Raises if there is nothing left to try."""
        self._failures.append(error)
        mirror, self._untried_mirror = self._untried_mirror, ""
        if mirror:
            try:
                self.copies.refresh(Address(mirror), from_mirror=True)
            except PlannerError as mirror_error:
                self._failures.append(mirror_error)
        if not self.copies.all:
            first = self._failures[0]
            raise type(first)(" ".join(map(str, self._failures)), **first.extra) from None
