"""The heavy work of updating: rebuilding the feed and polling live data. The supervisor runs each in a child."""

import gc
import os
import pickle
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from planner import Planner, PlannerError
from planner.base.errors import MapError, NoRoom
from planner.base.messages import Message, message
from planner.base.terminal import log
from planner.feeds.gbfs.poller import SystemPoller
from planner.feeds.gbfs.system import System
from planner.feeds.realtime import PATIENCE, LiveSource
from planner.feeds.sources import SharedSource, identify_feeds, live_sources, shared_sources
from planner.settings import Sources
from planner.timetable.from_sources import with_streets_of
from planner.timetable.tables import Timetable
from planner.web.server.shared_folder import CHECK_SECONDS, Manifest, SharedFolder, code_id

_FALLBACKS = ("older_copy", "older_map", "cached_map", "missing_map", "no_map")  # notes that tell of a failure
_MAP_LOST = "The street map cannot be loaded again. The old one is still served."


class _Served(NamedTuple):
    """The feed that the shared folder holds now."""

    manifest: Manifest
    timetable: Timetable


def main() -> None:
    """A child's entry point. Its task comes pickled on stdin."""
    if sys.argv[1] != code_id():  # the workers could not read what this code would write
        sys.exit("The program has changed since the server started. Restart the server to get updates again.")
    if os.name == "posix":
        os.nice(5)
    try:
        task, *arguments = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):  # the server stopped while it was sending the task
        return
    threading.Thread(target=_exit_with_supervisor, daemon=True).start()
    task(*arguments)


def _exit_with_supervisor() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the supervisor's end of the pipe closes, even after SIGKILL
    os._exit(0)


def poll(live: list[LiveSource], shared: list[SharedSource], folder: SharedFolder, interval: float) -> None:
    """Publishes live data and shared vehicles. Each system has a thread, so that a dead host delays nothing else."""
    pollers = list(map(SystemPoller, shared))
    for poller, system in zip(pollers, first_systems(pollers, folder), strict=True):
        poller.system = system  # so that a system that is down keeps its data when this process is replaced
        threading.Thread(target=_poll_system, args=(poller,), daemon=True).start()
    if pollers:
        threading.Thread(target=_publish_systems, args=(pollers, folder), daemon=True).start()
    if live:
        _publish_live(live, folder, interval)
    threading.Event().wait()  # until the supervisor ends this process


def first_systems(pollers: Sequence[SystemPoller], folder: SharedFolder) -> list[System]:
    """The systems that need no download: each one in a folder of its own, and any other as it was last published."""
    systems = folder.read_systems() or [poller.system for poller in pollers]
    for index, poller in enumerate(pollers):
        if isinstance(poller.source.place, Path):
            poller.poll(PATIENCE)
            systems[index] = poller.system
    return systems


def _poll_system(poller: SystemPoller) -> None:
    failures: dict[str, str] = {}
    while True:
        with recording_failure(failures, f"Polling {poller.source}"):
            poller.poll(PATIENCE)
        time.sleep(CHECK_SECONDS)


def _publish_systems(pollers: Sequence[SystemPoller], folder: SharedFolder) -> None:
    """Writes the systems whenever one has changed, or their file has been removed or damaged."""
    published: list[System] = []
    written = 0.0
    failures: dict[str, str] = {}
    while True:
        systems = [poller.system for poller in pollers]
        with recording_failure(failures, "Publishing the shared vehicles"):
            if systems != published or folder.systems_written() != written:
                folder.write_systems(systems)
                published, written = systems, folder.systems_written()
        time.sleep(CHECK_SECONDS)


def _publish_live(sources: list[LiveSource], folder: SharedFolder, interval: float) -> None:
    """Publishes live data every `interval` seconds, and at once for a new feed."""
    city, due = None, 0.0
    while True:
        feed = folder.read("feed")
        if feed and (not city or city.version != feed.version) and (timetable := folder.open(feed)):
            city, due, overlay = Planner(timetable, [], sources), 0, None
            gc.collect()  # the old planner refers to itself, and would keep its indexes and its timetable for long
        if feed and city and city.poller and time.monotonic() >= due:
            due = time.monotonic() + interval
            overlay = city.poller.poll()
            with suppress(FileNotFoundError):  # the supervisor will restore a removed folder
                live = folder.add("live", Manifest(city.version, loaded=time.time()), overlay, city.timetable)
                folder.remove_others("live", folder.write("live", live))
        time.sleep(min(interval, CHECK_SECONDS))


def rebuild(sources: Sources, folder: SharedFolder) -> None:
    """Opens the sources again, and leaves the manifest of the feed to serve in "rebuilt"."""
    try:
        city, found = _open_sources(sources, folder)
        if not (served := _served(folder)):
            raise OSError("the state folder has lost the old feed")
        feed = _choose(found, city.timetable, served)
        folder.write("rebuilt", feed if feed.file else folder.add("feed", feed, city.timetable))
        return
    except PlannerError as error:
        cause = str(error)
    except OSError as error:
        cause = f"The feed could not be updated: {error.strerror or error}."
    if old := folder.read("feed"):
        folder.write("rebuilt", refused(old, cause))


def open_at_start(sources: Sources, folder: SharedFolder) -> tuple[Planner, Manifest]:
    """The sources' feed; or the folder's, if the sources' is broken or would leave riders without service."""
    try:
        city, found = _open_sources(sources, folder)
    except PlannerError as error:
        if not (served := _served(folder)):
            raise
        feeds = identify_feeds(sources.feeds, sources.headers)
        live = live_sources(feeds, sources.realtime, sources.headers)
        shared = list(map(SystemPoller, shared_sources(feeds, live, sources.shared, sources.headers)))
        city = Planner(served.timetable, served.manifest.notes, live, shared=shared)
        return city, refused(served.manifest, str(error))
    if not (served := _served(folder)):
        return city, found
    feed = _choose(found, city.timetable, served)
    if feed.version != city.version:
        city = _with_timetable(city, served.timetable, feed.notes)
    return city, feed


def _open_sources(sources: Sources, folder: SharedFolder) -> tuple[Planner, Manifest]:
    """Opens the sources. If the street map is lost or damaged, the new feed gets the streets that are being served."""
    try:
        city = sources.open()
        if city.timetable.streets.exist or not (served := _served_on_streets(folder)):
            return city, describe_feed(city)
        trouble = _MAP_LOST
    except (MapError, NoRoom) as error:
        if not (served := _served_on_streets(folder)):
            raise
        trouble = f"{error} {_MAP_LOST}"
    log.warning(trouble)
    bare = replace(sources, streets="none").open()
    notes = [*bare.messages, message("streets_credit")]
    city = _with_timetable(bare, with_streets_of(bare.timetable, served), notes)
    found = describe_feed(city)
    return city, replace(found, error=" ".join(filter(None, [found.error, trouble])))


def _with_timetable(city: Planner, timetable: Timetable, notes: list[Message]) -> Planner:
    """A planner on another timetable, with the same live sources and shared vehicles."""
    return Planner(timetable, notes, city.poller.sources if city.poller else [], shared=city.system_pollers)


def _served(folder: SharedFolder) -> _Served | None:
    feed = folder.read("feed")
    timetable = folder.open(feed) if feed else None
    return _Served(feed, timetable) if feed and timetable else None


def _served_on_streets(folder: SharedFolder) -> Timetable | None:
    served = _served(folder)
    return served.timetable if served and served.timetable.streets.exist else None


def _choose(new: Manifest, timetable: Timetable, served: _Served) -> Manifest:
    """The new feed, unless it is unchanged or riders are better off today with the old one."""
    calendar, old = timetable.calendar, served.manifest
    if new.version == old.version:
        return replace(old, notes=new.notes, maps=new.maps, error=new.error, checked=time.time())
    if calendar.leaves_gap_after(served.timetable.calendar):
        amount = "next to no" if calendar.next_service(calendar.today()) == calendar.today() else "no"
        return refused(old, f"The new feed has {amount} service today. {calendar.covering()}")
    loaded = max(new.loaded, old.loaded + 0.001)  # a standby follows the later feed, even if the clock was put back
    return replace(new, loaded=loaded, checked=time.time())


def describe_feed(city: Planner) -> Manifest:
    fallbacks = " ".join(str(note) for note in city.messages if note.code in _FALLBACKS)
    return Manifest(
        city.version, loaded=time.time(), notes=city.messages, maps=list(city.map_files), error=fallbacks or None
    )


def refused(old: Manifest, cause: str) -> Manifest:
    """The old feed's manifest, with the reason why no new feed has replaced it."""
    error = f"{cause} The old feed is still served."
    log.warning(error)
    return replace(old, error=error, checked=time.time())


@contextmanager
def recording_failure(failures: dict[str, str], task: str) -> Iterator[None]:
    """Keeps the block's error for /health instead of raising it, since serving matters more than updating."""
    try:
        yield
    except Exception as error:
        record_failure(failures, task, error)
    else:
        failures.pop(task, None)


def record_failure(failures: dict[str, str], task: str, error: Exception) -> None:
    if task not in failures:
        log.warning(f"{task} failed: {error!r}")
    # /health is public, so it gets no path.
    cause = (error.strerror or error) if isinstance(error, OSError) else type(error).__name__
    failures[task] = f"{task} failed: {cause}."
