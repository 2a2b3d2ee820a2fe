"""Feeds as a scenario leaves them. The timetable and the written zip both read these, so they cannot disagree."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from planner.base.errors import FeedError
from planner.feeds.files import File, Source
from planner.timetable.cache import code_version, digest
from planner.timetable.from_sources import feed_version
from planner.timetable.tables import Timetable

if TYPE_CHECKING:
    from planner.analysis.scenarios.changes import ScenarioStep


@dataclass(frozen=True)
class Feeds:
    """The feeds that were opened, and the changes to make to them."""

    originals: Sequence[Source]
    encoding: str | None
    timetable: Timetable = field(repr=False)  # compiled from the originals, with no streets
    steps: tuple["ScenarioStep", ...] = ()

    def sources(self) -> list[Source]:
        """The feeds with the changes made. The editing is put off until their files are read."""
        if not self.steps:
            return list(self.originals)
        changes = digest(repr([step.change for step in self.steps]))
        version = digest(self.timetable.about["version"], changes, code_version("planner.analysis.scenarios.editing"))
        edit = _Edit(self, version)
        return [replace(_Edited(**vars(each), edit=edit), origin=f"{each.origin} {changes}") for each in self.originals]

    def check_unchanged(self) -> None:
        """Refuse a feed that has changed on disk, since a comparison would blame the scenario for the difference."""
        digests = [source.digest() for source in self.originals]
        if feed_version(self.originals, digests, self.encoding) != self.timetable.about["version"]:
            raise FeedError("The feed has changed since it was opened. Open it again.")


@dataclass
class _Edit:
    feeds: Feeds
    version: str

    @cached_property
    def files(self) -> Mapping[str, Mapping[str, File]]:
        """The changed files, by feed and table. They are never made if the edited timetable is in the cache."""
        from planner.analysis.scenarios.editing import edited_files

        feeds = self.feeds
        feeds.check_unchanged()
        return edited_files(feeds.originals, feeds.encoding, feeds.timetable, feeds.steps)


@dataclass(frozen=True)
class _Edited(Source):
    edit: _Edit = field(kw_only=True)

    def digest(self) -> str:
        return self.edit.version

    @contextmanager
    def files(self) -> Iterator[dict[str, File]]:
        changed = self.edit.files[self.name]
        with super().files() as files:
            yield {**files, **changed}
