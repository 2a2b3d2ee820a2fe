"""The processes that check a server's feed and poll its live sources, so that no worker spends itself on that."""

import json
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from planner import FeedError, Planner, PlannerError
from planner.folders import replacing
from planner.gtfs.realtime import LiveSource
from planner.gtfs.sources import Fallback
from planner.settings import Sources
from planner.terminal import log
from planner.transit import store
from planner.transit.timetable import Timetable


class Notice:
    """A small file in the workers' folder, which says what they should serve."""

    def __init__(self, folder: Path, name: str) -> None:
        self.path = folder / f"{name}.json"

    def read(self) -> dict[str, Any]:
        try:
            return json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return {}

    def attach(self, timetable: Timetable, base: Timetable | None = None) -> dict[str, str]:
        """Saves a timetable, for the notice to name."""
        path = self.path.with_name(f"{self.path.stem}-{time.time_ns()}")
        with replacing(path) as file:
            store.write(timetable, file, base)
        return {"file": path.name}

    def write(self, content: dict[str, Any]) -> None:
        """Also drops the files of its kind that it no longer names."""
        with replacing(self.path) as file:
            file.write(json.dumps(content).encode())
        for path in self.path.parent.glob(f"{self.path.stem}-*"):
            if path.name != content["file"]:
                with suppress(OSError):  # Windows keeps a file that is mapped
                    path.unlink()


def describe_feed(city: Planner) -> dict[str, Any]:
    calendar = city.timetable.calendar
    error = next((note for note in city.notes if isinstance(note, Fallback)), None)
    about = {"version": city.version, "days": [calendar.first_day, calendar.last_day], "notes": city.notes}
    return about | {"file": None, "loaded": time.time(), "checked": None, "error": error}


def refresh(sources: Sources, folder: Path) -> None:
    notice = Notice(folder, "feed")
    known = notice.read()
    try:
        city = sources.open()
        found, today = describe_feed(city), date.today().toordinal()
        if found["version"] == known["version"]:
            found |= {"file": known["file"], "loaded": known["loaded"]}
        elif known["days"][0] <= today <= known["days"][1] and not found["days"][0] <= today <= found["days"][1]:
            raise FeedError(f"The new feed covers {city.timetable.calendar.dates()}, and not today.")
        else:
            found |= notice.attach(city.timetable)
    except (PlannerError, OSError) as error:
        found = known | {"error": f"{error} The old feed is still served."}
        log.warning(found["error"])
    notice.write(found | {"checked": time.time()})


def poll(sources: list[LiveSource], folder: Path, interval: float) -> None:
    """Until the worker that started it, and holds its standard input, is gone."""
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    notice, city, due = Notice(folder, "live"), None, 0.0
    while True:
        feed = Notice(folder, "feed").read()
        if not city or city.version != feed["version"]:
            city, due = Planner(store.open_mapped(folder / feed["file"]), [], sources), 0
        if city.poller and time.monotonic() >= due:
            due = time.monotonic() + interval
            notice.write({"version": city.version} | notice.attach(city.poller.poll(), city.timetable))
        time.sleep(min(interval, 0.25))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)
    task, *arguments = pickle.load(sys.stdin.buffer)
    task(*arguments)
