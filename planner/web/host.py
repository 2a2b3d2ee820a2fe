"""The planner that a worker serves, and its replacement while requests go on.

Workers share a folder. One of them holds its lock, and runs the keepers, which are processes that write new data there.
Every worker watches the folder and maps what appears. If that one worker dies, another takes the lock.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from planner import Planner, keeper
from planner.folders import temporary_folder
from planner.gtfs.realtime import LiveSource
from planner.settings import Sources
from planner.terminal import log
from planner.transit import store

_GLANCE = 0.25  # seconds between looks at the folder


class Host:
    def __init__(self, served: Planner | Sources, settings: dict[str, Any]) -> None:
        self.settings, self._sources = settings, served if isinstance(served, Sources) else None
        self.city = city = self._ready(served.open() if isinstance(served, Sources) else served)
        self._feed, self._started = keeper.describe_feed(city), threading.Lock()
        self._live_sources: list[LiveSource] = []
        self._live_file: str | None = None
        self._process: int | None = None
        if not self._sources:
            return
        if city.poller:
            self._live_sources = [LiveSource(source.place, source.feed) for source in city.poller.sources]
            city.overlay, city.poller = city.poller.poll(), None
        self.folder = Path(settings["state"] or temporary_folder())
        self.folder.mkdir(parents=True, exist_ok=True)
        notice = keeper.Notice(self.folder, "feed")
        known = notice.read()
        # The live keeper needs the timetable, and so do workers that are serving an older one.
        if known.get("version", city.version) != city.version or (self._live_sources and not known.get("file")):
            notice.write(self._feed | notice.attach(city.timetable))
        elif not known:
            notice.write(self._feed)

    def start(self) -> None:
        """Once in each process, since threads do not survive a fork."""
        if self._process == os.getpid() or not self._sources:
            return
        with self._started:
            if self._process != os.getpid():
                self._catch_up()
                _repeat(self._catch_up, _GLANCE)
                if self.settings["refresh"]:
                    _repeat(self._keep_feed, self.settings["refresh"])
                if self._live_sources:
                    _repeat(self._keep_live, min(self.settings["poll"], 5))
                self._process = os.getpid()

    def health(self) -> dict[str, Any]:
        feed, city = self._feed, self.city
        info, live = city.info(), _live_health(city.current(int(time.time())).live.about)
        dates = {"first_date": str(info.first_date), "last_date": str(info.last_date), "days_left": info.days_left}
        troubled = feed["error"] or info.days_left < 0 or (live and (live["errors"] or live["age"] is None))
        return {
            "status": "degraded" if troubled else "ok",
            "feed": {"version": feed["version"], **dates, "notes": info.notes},
            "refresh": {"loaded": _utc(feed["loaded"]), "checked": _utc(feed["checked"]), "error": feed["error"]},
            "live": live,
        }

    def _ready(self, city: Planner) -> Planner:
        city.warm_up(fully=True)
        city.time_limit = self.settings["time_limit"]
        return city

    def _catch_up(self) -> None:
        feed, live = (keeper.Notice(self.folder, name).read() for name in ("feed", "live"))
        city = self.city
        with suppress(FileNotFoundError):  # a yet newer one has taken its place
            if feed["version"] != city.version:
                city = self._ready(Planner(store.open_mapped(self.folder / feed["file"]), feed["notes"]))
                if self._live_sources:  # until the keeper has polled for this feed, answers say that they have none
                    waiting = self.city.overlay.live.about | {"expires": 1}
                    city.overlay = city.timetable._replace(live=city.timetable.live._replace(about=waiting))
            city.notes, self._feed, self.city = feed["notes"], feed, city
            if self._live_sources and live.get("version") == city.version and live["file"] != self._live_file:
                city.overlay = store.open_mapped(self.folder / live["file"], city.timetable)
                self._live_file = live["file"]

    def _keep_feed(self) -> None:
        with FileLock(self.folder / "feed.lock"):
            notice = keeper.Notice(self.folder, "feed")
            known = notice.read()
            if time.time() - (known["checked"] or known["loaded"]) < self.settings["refresh"] * 0.9:
                return  # another worker has just done it
            if status := _run_keeper(keeper.refresh, self._sources, self.folder):
                notice.write(known | {"checked": time.time(), "error": f"The rebuild ended with status {status}."})

    def _keep_live(self) -> None:
        with FileLock(self.folder / "live.lock"):
            _run_keeper(keeper.poll, self._live_sources, self.folder, self.settings["poll"])


def _run_keeper(task: Callable[..., None], *arguments: Any) -> int:
    with subprocess.Popen([sys.executable, "-P", "-m", "planner.keeper"], stdin=subprocess.PIPE, bufsize=0) as process:
        assert process.stdin
        process.stdin.write(pickle.dumps((task, *arguments)))  # keys stay out of the command line
        return process.wait()


def _live_health(about: dict[str, Any]) -> dict[str, Any] | None:
    if not about:
        return None
    total = about["matched"] + sum(about["unmatched"].values())
    return {
        "age": about["as_of"] and round(time.time() - about["as_of"]),
        "match_rate": about["matched"] / total if total else None,
        **{name: about[name] for name in ("matched", "unmatched", "errors")},
    }


def _utc(instant: float | None) -> str | None:
    return datetime.fromtimestamp(instant, UTC).isoformat("T", "seconds") if instant else None


def _repeat(action: Callable[[], None], pause: float) -> None:
    def loop() -> None:
        while True:
            time.sleep(pause)
            try:
                action()
            except Exception as error:  # serving matters more than updating
                log.warning(f"An update failed: {error!r}")

    threading.Thread(target=loop, daemon=True).start()
