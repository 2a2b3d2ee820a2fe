"""A worker's state: the planner that it serves, and the queues in which its requests wait."""

import copy
import gc
import math
import os
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from planner import Planner
from planner.base.effort import counting_from
from planner.base.errors import LimitError, Overloaded
from planner.base.messages import message
from planner.places.gazetteer import Gazetteer
from planner.timetable.live.notes import as_stale
from planner.web.server.backgrounds import Background
from planner.web.server.shared_folder import CHECK_SECONDS, HEARTBEAT_SECONDS, Manifest, SharedFolder
from planner.web.server.updates import describe_feed, first_systems, recording_failure

AT_ONCE = 8  # requests to one endpoint. Searches release the GIL, so a slow one holds up only its own thread
_LONG_WAIT = 0.25  # as a share of the time limit
_MISSED_HEARTBEATS = 6  # of the supervisor, after which /health says that updates have stopped


class Admission:
    """Load shedding with a queue per endpoint, so that a flood of isochrones holds up neither journeys nor /health."""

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


class Host:
    """Serves one planner, and never updates it."""

    def __init__(self, city: Planner, settings: dict[str, Any], background: Background) -> None:
        self.settings, self._background = settings, background
        self.city, self.feed = self._prepared(city), describe_feed(city)
        self.admission = Admission(settings["time_limit"])
        self.failures: dict[str, str] = {}  # by task, until the task next succeeds

    def start(self) -> None:
        """Called in a worker before it answers a request."""
        self.background()

    def background(self) -> Background:
        """The tiles for what is served now."""
        self._background.follow(self.city.timetable, self.feed)
        return self._background

    def _prepared(self, city: Planner) -> Planner:
        city = copy.copy(city)  # the caller's planner keeps its time limit; the two share the timetable and the poller
        city.warm_up(fully=True)
        city.time_limit = self.settings["time_limit"]
        return city


class UpdatingHost(Host):
    """Serves the feed, live data and shared vehicles that appear in the shared folder. It never writes there."""

    def __init__(
        self,
        city: Planner,
        feed: Manifest,
        folder: SharedFolder,
        settings: dict[str, Any],
        background: Background,
        stopping: threading.Event,
    ) -> None:
        self._has_live_sources = city.poller is not None
        if city.poller:  # poll once here, so that the first answers have live data
            city.overlay, city.poller = city.poller.poll(), None
        city.served_systems, city.system_pollers = first_systems(city.system_pollers, folder), ()
        self._systems_written = 0.0
        super().__init__(city, settings, background)
        self.feed, self._folder, self._stopping = feed, folder, stopping
        self._live = folder.read("live")  # older than the poll above, so never loaded
        self._starting = threading.Lock()
        self._watching_pid: int | None = None

    def start(self) -> None:
        """Starts watching the folder, once in each process, since threads do not survive a fork."""
        if self._watching_pid == os.getpid():
            return
        with self._starting:
            if self._watching_pid != os.getpid():
                self.catch_up()
                threading.Thread(target=self._watch, daemon=True).start()
                self._watching_pid = os.getpid()

    def _watch(self) -> None:
        while not self._stopping.is_set():
            time.sleep(CHECK_SECONDS)
            gazetteer = weakref.ref(self.city.gazetteer)
            self.catch_up()
            if gazetteer() is not self.city.gazetteer:
                threading.Thread(target=self._free, args=(gazetteer,), daemon=True).start()

    def _free(self, old_gazetteer: weakref.ref[Gazetteer]) -> None:
        """Frees a replaced feed as soon as the last request on it has ended.

        A gazetteer refers to itself, so only a full garbage collection frees it, and Python seldom runs one. Until
        then its indexes stay in memory, and its timetable keeps its room on the disk.
        """
        for _ in range(math.ceil(self.settings["time_limit"]) + 1):
            time.sleep(1)
            gc.collect()
            if old_gazetteer() is None:
                return

    def catch_up(self) -> None:
        with recording_failure(self.failures, "Loading an update"):
            self._load_feed()
            self.background()
            if self._has_live_sources:
                self._load_live()
            self._load_systems()
            if time.time() - (self.feed.written or self.feed.loaded) > _MISSED_HEARTBEATS * HEARTBEAT_SECONDS:
                raise TimeoutError("the state folder is no longer being written")

    def _load_feed(self) -> None:
        if not (feed := self._folder.read("feed")):
            return
        if feed.version != self.city.version:
            if not (timetable := self._folder.open(feed)):  # just replaced, or about to be repaired
                return
            city = self._prepared(Planner(timetable, feed.notes))
            if self._has_live_sources:  # until the first poll for this feed, answers say that they lack live data
                city.overlay = as_stale(self.city.overlay, timetable)
            city.served_systems = self.city.served_systems
            self.city = city
        self.city.messages, self.feed = feed.notes, feed

    def _load_live(self) -> None:
        live = self._folder.read("live")
        if not live or live == self._live or live.version != self.city.version:
            return
        if overlay := self._folder.open(live, self.city.timetable):
            self.city.overlay, self._live = overlay, live

    def _load_systems(self) -> None:
        written = self._folder.systems_written()
        if written != self._systems_written and (systems := self._folder.read_systems()):
            # An unchanged system stays the same object, so that what was worked out from it can be kept.
            pairs = zip(self.city.served_systems, systems, strict=True)
            self.city.served_systems = [old if old == new else new for old, new in pairs]
            self._systems_written = written
