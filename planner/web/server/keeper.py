"""The processes that check a server's feed and poll its live sources, so that no worker spends itself on that."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from planner import Planner, PlannerError
from planner.base.errors import MapError, NoRoom
from planner.base.messages import message
from planner.base.terminal import log
from planner.feeds.realtime import LiveSource
from planner.settings import Sources
from planner.timetable.cache import code_version
from planner.timetable.from_sources import with_streets_of
from planner.timetable.tables import Timetable
from planner.web.server.shared_folder import Notice, SharedFolder

_FALLBACKS = ("older_copy", "older_map", "cached_map", "missing_map", "no_map")  # notes that tell of a failure
_MAP_LOST = "The street map cannot be loaded again. The old one is still served."


def describe_feed(city: Planner) -> Notice:
    fallbacks = " ".join(str(note) for note in city.messages if note.code in _FALLBACKS)
    return Notice(city.version, loaded=time.time(), notes=city.messages, error=fallbacks or None)


def open_sources(sources: Sources, folder: SharedFolder) -> tuple[Planner, Notice]:
    """If their map is lost or damaged, their feed goes on the streets that are being served, and updates go on."""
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
    city = Planner(with_streets_of(bare.timetable, served), notes, bare.poller.sources if bare.poller else [])
    found = describe_feed(city)
    return city, replace(found, error=" ".join(filter(None, [found.error, trouble])))


def _served_on_streets(folder: SharedFolder) -> Timetable | None:
    known = folder.read("feed")
    served = folder.open(known) if known else None
    return served if served and served.streets.exist else None


def offer(city: Planner, found: Notice, folder: SharedFolder) -> Notice:
    """Makes this the feed to serve, unless riders are better off today with the folder's. Hold the `write` lock."""
    known = folder.read("feed")
    old = folder.open(known) if known else None
    if not (known and old):
        return folder.publish("feed", found, city.timetable)
    calendar = city.timetable.calendar
    if found.version == known.version:
        notice = replace(known, notes=found.notes, error=found.error, checked=time.time())
    elif calendar.leaves_gap_after(old.calendar):
        amount = "next to no" if calendar.next_service(calendar.today()) == calendar.today() else "no"
        notice = refused(known, f"The new feed has {amount} service today. {calendar.covering()}")
    else:
        loaded = max(found.loaded, known.loaded + 0.001)  # the later feed wins, even if the clock was put back
        return folder.publish("feed", replace(found, loaded=loaded, checked=time.time()), city.timetable)
    folder.write("feed", notice)
    return notice


def refused(known: Notice, cause: str) -> Notice:
    error = f"{cause} The old feed is still served."
    log.warning(error)
    return replace(known, error=error, checked=time.time())


def report_failure(folder: SharedFolder, cause: str) -> None:
    with folder.lock("write"):
        if known := folder.read("feed"):
            folder.write("feed", refused(known, cause))


def refresh(sources: Sources, folder: SharedFolder) -> None:
    try:
        city, found = open_sources(sources, folder)
        with folder.lock("write"):
            known = folder.read("feed")
            if known and folder.open(known):  # else there is none to judge it by, until a worker has restored its own
                offer(city, found, folder)
    except PlannerError as error:
        report_failure(folder, str(error))
    except OSError as error:
        report_failure(folder, f"The feed could not be updated: {error.strerror or error}.")


def poll(sources: list[LiveSource], folder: SharedFolder, interval: float, lock: Path, inode: int) -> None:
    """For as long as its worker's lock file is in place. Once that is removed, another worker may take a new one."""
    city, due = None, 0.0
    while lock.exists() and lock.stat().st_ino == inode:
        feed = folder.read("feed")
        if feed and (not city or city.version != feed.version) and (timetable := folder.open(feed)):
            city, due = Planner(timetable, [], sources), 0
        if city and city.poller and time.monotonic() >= due:
            due = time.monotonic() + interval
            overlay = city.poller.poll()
            with folder.lock("write"):
                folder.publish("live", Notice(city.version, loaded=time.time()), overlay, city.timetable)
        time.sleep(min(interval, 0.25))


def run(task: Callable[..., None], *arguments: Any) -> int:
    """Does `refresh` or `poll` in a process of its own, which ends if this one does. Gives its exit status."""
    command = [sys.executable, "-P", "-m", __name__, code_version("planner.web.server.keeper")]
    # Its own session keeps Ctrl-C from it.
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True) as process:
        assert process.stdin
        process.stdin.write(pickle.dumps((task, *arguments)))  # keys stay out of the command line
        return process.wait()


def _end_with_worker() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the worker's end of the pipe closes
    os._exit(0)


if __name__ == "__main__":
    if sys.argv[1] != code_version(
        "planner.web.server.keeper"
    ):  # the workers could not read what this code would write
        sys.exit("The program has changed since the server started. Restart the server to get updates again.")
    if os.name == "posix":
        os.nice(5)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])  # its worker blocks some
    task, *arguments = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_worker, daemon=True).start()
    task(*arguments)
