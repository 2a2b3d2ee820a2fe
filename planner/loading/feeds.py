"""The timetable of feeds that may be downloads: from the newest copy of each that serves riders."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack

import numpy as np

from planner.analysis.scenarios.feeds import Feeds
from planner.base.errors import PlannerError
from planner.base.messages import Message, message
from planner.feeds.copies import Copy, held_copies
from planner.feeds.files import Source
from planner.feeds.remote import Download, Remote
from planner.feeds.sources import sample
from planner.feeds.urls import Headers, keyed_addresses
from planner.timetable.calendar import Calendar
from planner.timetable.from_feeds import load_timetable
from planner.timetable.tables import Timetable

# Loads all the feeds, with these copies in place of the newest, by the name of their feed.
Load = Callable[[Mapping[str, Copy]], Timetable]


def open_feeds(found: Sequence[Source | Remote], headers: Headers, encoding: str | None) -> tuple[Feeds, list[Message]]:
    if not found:
        return Feeds([sample()], encoding, load_timetable([sample()], encoding)), [message("sample")]
    with ExitStack() as held:
        downloads = _downloads([each for each in found if isinstance(each, Remote)], headers, held)

        def sources(older: Mapping[str, Copy]) -> list[Source]:
            return [
                each if isinstance(each, Source) else downloads[each.name].source(older.get(each.name))
                for each in found
            ]

        def load(older: Mapping[str, Copy]) -> Timetable:
            return load_timetable(sources(older), encoding)

        newest = _load_newest(downloads, load)
        older = {name: copy for name, each in downloads.items() if (copy := _better_copy(each, newest, load))}
        opened = Feeds(sources(older), encoding, load(older) if older else newest)
        notes = []
        for name, download in downloads.items():
            if name in older:
                notes += download.settle(older[name], _objection(download, _calendar_of(name, newest)))
            else:
                notes += download.settle(download.copies.newest)
    return opened, notes


def _downloads(remotes: list[Remote], headers: Headers, held: ExitStack) -> dict[str, Download]:
    """Refreshed, by the name of their feed."""
    addresses = keyed_addresses([(remote.url, remote.keyed) for remote in remotes], headers)
    downloads = {}
    for remote in sorted(remotes, key=lambda remote: remote.url):  # every process takes its locks in one order
        downloads[remote.name] = Download(remote, addresses[remote.url], held.enter_context(held_copies(remote.url)))
        downloads[remote.name].refresh()
    return downloads


def _load_newest(downloads: Mapping[str, Download], load: Load) -> Timetable:
    """With the newest copy of each feed that loads."""
    while True:
        try:
            return load({})
        except PlannerError as error:
            feed = error.extra.get("feed")
            blamed = [each for name, each in downloads.items() if each.can_reject and feed in (None, name)]
            if not blamed:
                raise
            for download in blamed:
                download.reject_newest(error)


def _better_copy(download: Download, newest: Timetable, load: Load) -> Copy | None:
    """An older copy, if riders would be left waiting by the newest."""
    name, older = download.remote.name, download.copies.all[:-1]
    if not older:
        return None
    best, calendar = None, _calendar_of(name, newest)
    for copy in reversed(older):
        if calendar.next_usual_service(calendar.today()) == calendar.today():
            break  # none can do better, so none need be compiled
        try:
            earlier = _calendar_of(name, load({name: copy}))
        except PlannerError:
            continue
        if calendar.leaves_gap_after(earlier):
            best, calendar = copy, earlier
    return best


def _calendar_of(feed: str, timetable: Timetable) -> Calendar:
    """With this feed's service alone, so that another's does not hide its gap."""
    calendar = timetable.calendar
    if len(timetable.about["feeds"]) == 1:
        return calendar
    is_own_line = np.array([line_id.startswith(f"{feed}:") for line_id in timetable.lines.id.all()])
    is_own_run = is_own_line[timetable.trips.line[timetable.runs["trip"]]]
    services = np.unique(timetable.forward.run_service[is_own_run])
    weekdays = np.bitwise_or.reduce(calendar.service_weekdays[:, services], axis=1, keepdims=True)
    return calendar._replace(service_weekdays=weekdays, any_service=0, levels=calendar.levels.of_feed(feed))


def _objection(download: Download, calendar: Calendar) -> str:
    today = calendar.today()
    start = calendar.next_usual_service(today)
    amount = "no" if start == calendar.next_service(today) else "next to no"
    when = f"until {start}" if start else "from today on"
    return f"The newest download of {download.address} has {amount} service {when}."
