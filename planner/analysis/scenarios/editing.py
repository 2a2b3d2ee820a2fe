"""Makes a scenario's changes, one after another, to the tables of the feeds."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from planner.analysis.scenarios import lines, trips
from planner.analysis.scenarios.changes import (
    AddLine,
    Change,
    OfLine,
    RemoveLine,
    RemoveStop,
    ScenarioStep,
    SetHeadway,
    SetHours,
    SetSpeed,
)
from planner.analysis.scenarios.draft import Draft
from planner.analysis.scenarios.keys import EVERY_DAY, BadKey
from planner.analysis.scenarios.new_lines import DraftNames, DraftRow, add_line
from planner.base.errors import LimitError
from planner.base.terminal import progress
from planner.feeds.files import File, Source
from planner.feeds.gtfs.codes import NO_SERVICE
from planner.places.gazetteer import Gazetteer
from planner.timetable.tables import Timetable


def edited_files(
    sources: Sequence[Source], encoding: str | None, timetable: Timetable, steps: Sequence[ScenarioStep]
) -> Mapping[str, Mapping[str, File]]:
    """The files that the steps change, by feed and table. `timetable` is compiled from the unchanged sources."""
    with ExitStack() as opened, progress("Applying the scenario", len(steps)) as advance:
        drafts = [Draft(opened.enter_context(each.files()), encoding=encoding, name=each.name) for each in sources]
        names = DraftNames(drafts, Gazetteer(timetable))
        for change, where in steps:
            try:
                _apply(names, change)
            except BadKey as fault:
                raise where.error(fault) from None
            except LimitError as error:
                raise LimitError(f"{where.label}: {error}") from None
            advance(1)
        for draft in drafts:
            if "trips" in draft.changed and not len(draft.read("trips")):
                raise steps[-1].where.error(BadKey("line", f"The scenario leaves the feed {draft.name} with no trips."))
        return {draft.name: draft.changed_files() for draft in drafts}


def _apply(names: DraftNames, change: Change) -> None:
    if isinstance(change, AddLine):
        add_line(names, change)
    elif isinstance(change, RemoveStop):
        _remove_stop(names, change)
    else:
        for line, text in {names.line(text): text for text in change.line}.items():
            _change_line(line, text, change)


def _change_line(row: DraftRow, text: str, change: OfLine) -> None:
    line = lines.LineTrips(row.draft, row.id, change)
    if line.runs.empty and line.ids and row.draft.has_time_windows(line.ids):
        if not isinstance(change, RemoveLine):
            raise BadKey("line", f"Line {text!r} runs only on demand, so it has no timetable to change.")
    elif line.runs.empty:
        direction = "" if change.direction is None else f" with direction_id {change.direction}"
        days = "" if change.days == EVERY_DAY else " on these days"
        raise BadKey("line", f"Line {text!r} has no trips{direction}{days}, so nothing would change.")
    if isinstance(change, SetHeadway):
        lines.set_headway(line, change)
    elif isinstance(change, SetHours):
        lines.set_hours(line, change)
    elif isinstance(change, SetSpeed):
        lines.set_speed(line, change)
    else:
        # The row of routes.txt stays: without it, a fare that names only this route would apply everywhere.
        trips.remove(row.draft, line.ids)


def _remove_stop(names: DraftNames, change: RemoveStop) -> None:
    """Forbid boarding and alighting at the stop. Its calls stay, so that times, blocks and transfers still hold."""
    platforms = names.site("stop", change.stop).platforms
    for text in change.line or [None]:
        line = None if text is None else names.line(text)
        drafts = names.drafts if line is None else [line.draft]
        if not sum(_close(draft, [each.id for each in platforms if each.draft is draft], line) for draft in drafts):
            whose = "" if text is None else f" of line {text!r}"
            raise BadKey("stop", f"No trip{whose} stops at {change.stop!r}, so nothing would change.")


def _close(draft: Draft, stop_ids: list[str], line: DraftRow | None) -> bool:
    """Forbid boarding and alighting at these stops, on one line or all. Return whether that changed any call."""
    if not stop_ids:
        return False
    calls, table = draft.read("stop_times"), draft.read("trips")
    trip_ids = table.text("trip_id")
    if line:
        trip_ids = trip_ids[table.lookup("route_id", [line.id]) >= 0]
    rows = (calls.lookup("stop_id", stop_ids) >= 0) & (calls.lookup("trip_id", trip_ids) >= 0)
    rows &= (calls.flag("pickup_type") != NO_SERVICE) | (calls.flag("drop_off_type") != NO_SERVICE)
    if not rows.any():
        return False
    for column in ("pickup_type", "drop_off_type"):
        draft.write("stop_times", rows, column, str(NO_SERVICE))
    return True
