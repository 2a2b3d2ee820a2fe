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

from planner import Planner
from planner.folders import temporary_folder
from planner.keeper import Notice, describe_feed
from planner.settings import Sources
from planner.terminal import log
from planner.transit import store

_GLANCE = 0.25  # seconds between looks at the folder


class Host:
    def __init__(self, served: Planner | Sources, settings: dict[str, Any]) -> None:
        self.settings, self._sources = settings, served if isinstance(served, Sources) else None
        self.city = self._ready(served.open() if isinstance(served, Sources) else served)
        self._feed, self._started = describe_feed(self.city), threading.Lock()
        self._process: int | None = None
        if self._sources:
            self.folder = Path(settings["state"] or temporary_folder())
            self.folder.mkdir(parents=True, exist_ok=True)
            notice = Notice(self.folder, "feed")
            if not (known := notice.read()):
                notice.write(self._feed)
            elif known["version"] != self.city.version:  # other workers may be serving that one
                notice.write(self._feed | notice.attach(self.city.timetable))

    def start(self) -> None:
        """Once in each process, since threads do not survive a fork."""
        if self._process == os.getpid() or not self._sources:
            return
        with self._started:
            if self._process != os.getpid():
                self._catch_up()
                _repeat(self._catch_up, _GLANCE)
                if self.settings["refresh"]:
                    _repeat(lambda: self._keep("feed"), self.settings["refresh"])
                self._process = os.getpid()

    def health(self) -> dict[str, Any]:
        feed, info = self._feed, self.city.info()
        dates = {"first_date": str(info.first_date), "last_date": str(info.last_date), "days_left": info.days_left}
        times = {
            name: feed[name] and datetime.fromtimestamp(feed[name], UTC).isoformat("T", "seconds")
            for name in ("loaded", "checked")
        }
        return {
            "status": "degraded" if feed["error"] or info.days_left < 0 else "ok",
            "feed": {"version": feed["version"], **dates, "notes": info.notes},
            "refresh": times | {"error": feed["error"]},
        }

    def _ready(self, city: Planner) -> Planner:
        city.warm_up(fully=True)
        city.time_limit = self.settings["time_limit"]
        return city

    def _catch_up(self) -> None:
        feed = Notice(self.folder, "feed").read()
        if not feed or feed == self._feed:
            return
        with suppress(OSError):  # a yet newer one has taken its place
            if feed["version"] != self.city.version and feed["file"]:
                self.city = self._ready(Planner(store.open_mapped(self.folder / feed["file"]), feed["notes"]))
            self.city.notes, self._feed = feed["notes"], feed

    def _keep(self, task: str) -> None:
        """Run a keeper, unless another worker is at it or has just been."""
        with FileLock(self.folder / f"{task}.lock"):
            notice = Notice(self.folder, task)
            known = notice.read() or self._feed
            if time.time() - (known["checked"] or known["loaded"]) < self.settings["refresh"] - _GLANCE:
                return
            order = pickle.dumps((self._sources, self.folder))  # keys stay out of the command line
            if code := subprocess.run([sys.executable, "-P", "-m", "planner.keeper"], input=order).returncode:
                notice.write(known | {"checked": time.time(), "error": f"The rebuild ended with status {code}."})


def _repeat(action: Callable[[], None], pause: float) -> None:
    def loop() -> None:
        while True:
            time.sleep(pause)
            try:
                action()
            except Exception as error:  # serving matters more than updating
                log.warning(f"An update failed: {error!r}")

    threading.Thread(target=loop, daemon=True).start()
