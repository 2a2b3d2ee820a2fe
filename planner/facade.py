"""The library's front door."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Any

from planner.errors import FeedError
from planner.gtfs.files import Source
from planner.options import Options
from planner.transit import router
from planner.transit.cache import load_timetable
from planner.transit.journey import Result
from planner.transit.places import Gazetteer
from planner.transit.timetable import Timetable

SAMPLE_NOTE = "This is the built-in Helsinki sample, and its times are invented. Give a real feed with --feed."


class Planner:
    """A timetable, ready for questions. It is safe to share between threads."""

    def __init__(self, timetable: Timetable, notes: list[str]) -> None:
        self.timetable, self.notes = timetable, notes
        self._gazetteer = Gazetteer(timetable)

    @classmethod
    def open(cls, feed: str | os.PathLike[str] | None = None) -> "Planner":
        """Open a GTFS zip or folder, or with none the sample. It is compiled once, and then read from the cache."""
        path = Path(str(files("gtfs_samples") / "helsinki") if feed is None else feed).expanduser()
        if not path.exists():
            raise FeedError(f"There is no file or folder {path}.")
        return cls(load_timetable([Source(path.stem, path)]), [SAMPLE_NOTE] if feed is None else [])

    def route(self, origin: str, destination: str, /, **options: Any) -> Result:
        """The fastest journey. `planner.options.Options` lists the options."""
        query = router.make_query(self._gazetteer, origin, destination, Options.parse(options))
        return router.route(self._gazetteer, query, list(self.notes))

    def warm_up(self) -> None:
        """Compile or load the kernels now, and not during the first question."""
        stop_id = self.timetable.stops.id[0]
        self.route(stop_id, stop_id)
