"""The supervisor: a thread that keeps the shared folder up to date, with the child processes of `updates.py`."""

import atexit
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import IO, Any
from weakref import WeakSet

from planner import InputError
from planner.feeds.realtime import LiveSource
from planner.settings import Sources
from planner.web.server import updates
from planner.web.server.shared_folder import CHECK_SECONDS, HEARTBEAT_SECONDS, Manifest, SharedFolder, code_id

_POLLING = "Polling the live sources"
_GRACE_SECONDS = 2  # for a supervisor to restore a removed folder, before a standby may do it

# Workers are forked while the supervisor runs. A fork waits for the current step, since one in the middle of `Popen`
# would hang it. The fork then closes its copies of the lock file and the children's pipes, which must close with us.
_stepping = threading.Lock()
_private_files: WeakSet[IO[bytes]] = WeakSet()


def _after_fork_in_child() -> None:
    for file in _private_files:
        file.close()
    _stepping.release()


if sys.platform != "win32":
    os.register_at_fork(
        before=_stepping.acquire, after_in_parent=_stepping.release, after_in_child=_after_fork_in_child
    )


class Supervisor:
    """Decides which feed is served. If another supervisor holds the folder's lock, this one waits as a standby."""

    def __init__(self, sources: Sources, settings: dict[str, Any]) -> None:
        self.folder, self.stopping = SharedFolder(settings["state"], sources), threading.Event()
        self._sources = replace(sources, ask=None)  # a child process has no terminal to ask on
        self._refresh, self._poll = settings["refresh"], settings["poll"]
        self._poller_delay = min(self._poll, 5)  # seconds before the poller is started, or started again
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._lock: IO[bytes] | None = None
        self._rebuild: subprocess.Popen[bytes] | None = None
        self._poller: subprocess.Popen[bytes] | None = None
        self._written: Manifest | None = None
        self._failures: dict[str, str] = {}  # by task, until the task next succeeds
        self._file_status: os.stat_result | None = None  # of the feed's timetable, when it was last known to be whole
        try:
            self.folder.create()
            self.first_city, self.feed = updates.open_at_start(sources, self.folder)
            self._first_feed, self._timetable = self.feed, self.first_city.timetable
            with _stepping:
                if self._take_lock():
                    self._write_feed()
        except OSError as error:
            cause = error.strerror or error
            raise InputError(f"Cannot write in {self.folder.path.parent}: {cause}. Choose with --state.") from None
        poller = self.first_city.poller
        self._live_sources = [LiveSource(source.place, source.feed) for source in poller.sources] if poller else []
        self._shared_sources = [each.source for each in self.first_city.system_pollers]
        self._poller_died = 0.0  # in Unix time
        self._feed_seen = now = time.monotonic()
        self._rebuild_due = now + self._refresh
        # The host polls live data once as it starts, but it leaves the first download of a system to the poller.
        self._poller_due = now if self._shared_sources else now + self._poller_delay

    def start(self) -> None:
        atexit.register(self.stop)  # stop before the temporary folder is removed, or we would restore it
        self._thread.start()

    def stop(self) -> None:
        self.stopping.set()
        self._thread.join()

    def _run(self) -> None:
        while not self.stopping.is_set():
            self.step()
            time.sleep(CHECK_SECONDS)
        with _stepping:
            self.resign()
        atexit.unregister(self.stop)

    def step(self) -> None:
        """Does whatever is due, without waiting for a child."""
        with _stepping, updates.recording_failure(self._failures, "Updating the data"):
            if not self._lock and not self._follow_as_standby():
                return
            if not self._take_lock():  # checked at every step, since a cleaner may remove the lock file
                self.resign()
                return
            self._write_feed()
            if self._refresh:
                self._manage_rebuild()
            if self._live_sources or self._shared_sources:
                self._manage_poller()

    def resign(self) -> None:
        """Ends the children and releases the lock."""
        for child in filter(None, [self._rebuild, self._poller]):
            end(child)
        if self._lock:
            self._lock.close()
        self._lock = self._rebuild = self._poller = None

    def _take_lock(self) -> bool:
        self._lock = self.folder.lock(self._lock)
        if self._lock:
            _private_files.add(self._lock)
        return self._lock is not None

    def _follow_as_standby(self) -> bool:
        """Follows the other supervisor's feed. Returns whether to try for the lock."""
        feed = self.folder.read("feed")
        if not feed:  # the other supervisor goes first, since it may have a newer feed to restore
            return time.monotonic() - self._feed_seen > _GRACE_SECONDS
        self._feed_seen = time.monotonic()
        if feed.loaded >= self.feed.loaded:
            self._adopt(feed)
        return True

    def _adopt(self, feed: Manifest) -> None:
        """Makes `feed` the one to serve. Its timetable is kept mapped, so that a removed file can be written again."""
        if feed.file != self.feed.file:
            if not (timetable := self.folder.open(feed)):
                return
            self._timetable, self._file_status = timetable, self.folder.stat(feed)
        self.feed = feed

    def _write_feed(self) -> None:
        """Writes the feed's timetable and manifest, where they are new, lost or damaged."""
        before, now = self._file_status, self.folder.stat(self.feed)
        changed = before and now and (before.st_mtime_ns, before.st_size) != (now.st_mtime_ns, now.st_size)
        if not now or (changed and not self.folder.open(self.feed)):
            if before and now and os.path.samestat(before, now):  # damaged in place, and our mapping with it
                self.feed, self._timetable = replace(self._first_feed, loaded=time.time()), self.first_city.timetable
                self._rebuild_due = 0
            self.feed = self.folder.add("feed", self.feed, self._timetable)
        self._file_status = self.folder.stat(self.feed)
        self.feed = replace(self.feed, failures=list(self._failures.values()))
        is_recent = abs(time.time() - self.feed.written) < HEARTBEAT_SECONDS
        if not (is_recent and self.feed == self._written and self.folder.read("feed")):
            self.feed = self._written = self.folder.write("feed", self.feed)
            if not self._rebuild:  # a rebuild may be adding a timetable
                self.folder.remove_others("feed", self.feed)

    def _manage_rebuild(self) -> None:
        if self._rebuild and self._rebuild.poll() is not None:
            cause, self._rebuild = end(self._rebuild), None
            self._rebuild_due = time.monotonic() + self._refresh
            old_file = self.feed.file
            self._adopt(self.folder.take("rebuilt") or updates.refused(self.feed, f"The rebuild {cause}."))
            if self.feed.file != old_file:
                gc.collect()  # or the old file could stay mapped for days, and keep its room on the disk
        elif not self._rebuild and time.monotonic() >= self._rebuild_due:
            self.folder.take("rebuilt")  # left by a supervisor that was killed
            self._rebuild = spawn(updates.rebuild, self._sources, self.folder)

    def _manage_poller(self) -> None:
        if self._poller and self._poller.poll() is not None:
            cause, self._poller = end(self._poller), None
            self._poller_died, self._poller_due = time.time(), time.monotonic() + self._poller_delay
            updates.record_failure(self._failures, _POLLING, ChildProcessError(f"it {cause}"))
        elif not self._poller and time.monotonic() >= self._poller_due:
            self._poller = spawn(updates.poll, self._live_sources, self._shared_sources, self.folder, self._poll)
        elif _POLLING in self._failures and self._last_published() > self._poller_died:
            del self._failures[_POLLING]

    def _last_published(self) -> float:
        """The Unix time of the poller's last live data, or of its last systems if there are no live sources."""
        if not self._live_sources:
            return self.folder.systems_written()
        live = self.folder.read("live")
        return live.loaded if live else 0


def spawn(task: Callable[..., None], *arguments: Any) -> subprocess.Popen[bytes]:
    """Runs `task` in a child, which ends when its stdin closes. A session of its own shields it from Ctrl-C."""
    command = [sys.executable, "-P", "-c", f"import {updates.__name__} as u; u.main()", code_id()]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
    assert child.stdin
    _private_files.add(child.stdin)
    child.stdin.write(pickle.dumps((task, *arguments)))  # keeps API keys out of the command line
    return child


def end(child: subprocess.Popen[bytes]) -> str:
    """Kills a child if it still runs, and says how it ended. Status 0 says nothing: gunicorn may have reaped it."""
    with child:
        child.kill()
    return f"ended with status {child.returncode}" if child.returncode else "ended unexpectedly"
