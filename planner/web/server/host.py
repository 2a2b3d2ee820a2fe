"""Which requests a worker answers at once, and which it sheds because they would not be answered in time.

The planner that a worker serves, and its replacement while requests go on.

Workers share a folder. Whichever holds a keeper's lock runs that keeper, a process that writes new data there.
Every worker watches the folder and maps what appears. If one dies, another takes its lock.
"""

import copy
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from planner import InputError, Planner, PlannerError
from planner.base.effort import counting_from
from planner.base.errors import LimitError, Overloaded
from planner.base.messages import message
from planner.base.terminal import log
from planner.feeds.realtime import LiveSource
from planner.feeds.sources import identify_feeds, live_sources
from planner.settings import Sources
from planner.timetable.live.notes import as_stale
from planner.web.server import keeper
from planner.web.server.shared_folder import Notice, SharedFolder

AT_ONCE = 8  # requests to one endpoint. Searches release the GIL, so a slow one holds up only its own thread
_LONG_WAIT = 0.25  # as a share of the time limit


class Admission:
    """Each endpoint has its own queue, so that a flood of isochrones holds up neither journeys nor /health."""

    def __init__(self, time_limit: float) -> None:
        self._time_limit = time_limit
        self._slots: dict[str, threading.Semaphore] = {}

    @contextmanager
    def turn(self, endpoint: str, at_once: int) -> Iterator[None]:
        """Waits for a request's turn. The wait counts against its time limit."""
        arrival = time.monotonic()
        slots = self._slots.setdefault(endpoint, threading.Semaphore(at_once))
        if not slots.acquire(timeout=self._time_limit):
            raise Overloaded(message("overloaded"))
        waited = time.monotonic() - arrival
        try:
            with counting_from(arrival):
                yield
        except LimitError:
            is_out_of_time = time.monotonic() - arrival >= self._time_limit
            waited_long = self._time_limit > 0 and waited > _LONG_WAIT * self._time_limit
            if is_out_of_time and waited_long:  # then the queue is to blame, and not the question
                raise Overloaded(message("overloaded")) from None
            raise
        finally:
            slots.release()


_GLANCE = 0.25  # seconds between looks at the folder
_POLLING = "Polling the live sources"


class Host:
    """Serves one planner for good."""

    def __init__(self, city: Planner, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.city, self.feed = self._ready(city), keeper.describe_feed(city)
        self.admission = Admission(settings["time_limit"])
        self.failures: dict[str, str] = {}  # by task, until it next succeeds

    def start(self) -> None:
        """Called in a worker before it answers."""

    def _ready(self, city: Planner) -> Planner:
        city = copy.copy(city)  # the caller's own keeps its time limit; the two share the timetable and the poller
        city.warm_up(fully=True)
        city.time_limit = self.settings["time_limit"]
        return city


class UpdatingHost(Host):
    """Serves the latest usable feed and live data of its sources."""

    def __init__(self, sources: Sources, settings: dict[str, Any]) -> None:
        self.folder = SharedFolder(settings["state"], sources)
        self._sources = replace(sources, ask=None)  # for the keeper, which has nobody to ask
        try:
            city, feed = _open_usable(sources, self.folder)
        except OSError as error:
            cause = error.strerror or error
            raise InputError(f"Cannot write in {self.folder.path.parent}: {cause}. Choose with --state.") from None
        self._live_sources: list[LiveSource] = []
        if city.poller:
            self._live_sources = [LiveSource(source.place, source.feed) for source in city.poller.sources]
            city.overlay, city.poller = city.poller.poll(), None
        super().__init__(city, settings)
        self.feed = feed
        self._live = self.folder.read("live")  # an earlier run's, and older than the poll above
        self._starting = threading.Lock()
        self._process: int | None = None

    def start(self) -> None:
        """Once in each process, since threads do not survive a fork."""
        if self._process == os.getpid():
            return
        with self._starting:
            if self._process == os.getpid():
                return
            self._attempt("Loading an update", self._catch_up)
            self._repeat("Loading an update", self._catch_up, _GLANCE)
            if self.settings["refresh"]:
                self._repeat("Checking the feed", self._keep_feed, self.settings["refresh"])
            if self._live_sources:
                self._repeat(_POLLING, self._keep_live, min(self.settings["poll"], 5))
            self._process = os.getpid()

    def _catch_up(self) -> None:
        feed = self.folder.read("feed")
        if feed is None or self._has_newer_than(feed):
            feed = self._restore_feed()
        if feed.version != self.city.version:
            timetable = self.folder.open(feed)
            if not timetable:  # a yet newer one has taken its place
                return
            city = self._ready(Planner(timetable, feed.notes))
            if self._live_sources:  # until the keeper has polled for this feed, answers say that they have none
                city.overlay = as_stale(self.city.overlay, timetable)
            self.city = city
        self.city.messages, self.feed = feed.notes, feed
        if self._live_sources:
            self._catch_up_live()

    def _catch_up_live(self) -> None:
        live = self.folder.read("live")
        if not live or live == self._live or live.version != self.city.version:
            return
        if overlay := self.folder.open(live, self.city.timetable):
            self.city.overlay, self._live = overlay, live
            self.failures.pop(_POLLING, None)

    def _has_newer_than(self, feed: Notice) -> bool:
        """A new worker begins with the server's first feed, and may be the first to restore the folder."""
        return feed.loaded < self.feed.loaded

    def _restore_feed(self) -> Notice:
        """Puts this worker's feed back in a folder that has lost it."""
        with self.folder.lock("write"):
            feed = self.folder.read("feed")
            if feed is None or self._has_newer_than(feed):
                return self.folder.publish("feed", self.feed, self.city.timetable)
            return feed

    def _keep_feed(self) -> None:
        with self.folder.lock("refresh"):
            known = self.folder.read("feed") or self.feed
            if 0 <= time.time() - (known.checked or known.loaded) < self.settings["refresh"] * 0.9:
                return  # another worker has just done it
            if status := keeper.run(keeper.refresh, self._sources, self.folder):
                keeper.report_failure(self.folder, f"The rebuild ended with status {status}.")

    def _keep_live(self) -> None:
        with self.folder.lock("poll") as lock:
            path = Path(lock.lock_file)
            interval, inode = self.settings["poll"], path.stat().st_ino
            if status := keeper.run(keeper.poll, self._live_sources, self.folder, interval, path, inode):
                raise ChildProcessError(f"it ended with status {status}")

    def _repeat(self, task: str, action: Callable[[], None], pause: float) -> None:
        def loop() -> None:
            while True:
                time.sleep(pause)
                self._attempt(task, action)

        threading.Thread(target=loop, daemon=True).start()

    def _attempt(self, task: str, action: Callable[[], None]) -> None:
        try:
            action()
        except Exception as error:  # serving matters more than updating
            # /health is public, so it gets no path.
            cause = (error.strerror or error) if isinstance(error, OSError) else type(error).__name__
            if task not in self.failures:
                log.warning(f"{task} failed: {error!r}")
            self.failures[task] = f"{task} failed: {cause}."
        else:
            self.failures.pop(task, None)


def _open_usable(sources: Sources, folder: SharedFolder) -> tuple[Planner, Notice]:
    """The sources' feed; or the one that the folder kept, if theirs is broken or would leave riders without service."""
    try:
        city, found = keeper.open_sources(sources, folder)
    except PlannerError as error:
        with folder.lock("write"):
            known = folder.read("feed")
            if not known or not (kept := folder.open(known)):
                raise
            live = live_sources(identify_feeds(sources.feeds, sources.headers), sources.realtime, sources.headers)
            feed = keeper.refused(known, str(error))
            folder.write("feed", feed)
            return Planner(kept, feed.notes, live), feed
    with folder.lock("write"):
        feed = keeper.offer(city, found, folder)
        if feed.version != city.version and (kept := folder.open(feed)):
            city = Planner(kept, feed.notes, city.poller.sources if city.poller else [])
    return city, feed
