"""The folder through which a server's processes hand each other timetables.

A *notice* is a small file that names the timetable to serve. There is one for the feed and one for the live data.
"""

import json
import os
import re
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

import msgspec
import xxhash
from filelock import BaseFileLock, FileLock

from planner.base.messages import Message
from planner.feeds.cache_folder import replacing, temporary_folder
from planner.settings import Sources
from planner.timetable import store
from planner.timetable.cache import code_version
from planner.timetable.tables import Timetable

Kind = Literal["feed", "live"]


@dataclass(frozen=True)
class Notice:
    version: str  # of the feed
    loaded: float  # in Unix time, as is `checked`
    notes: list[Message] = field(default_factory=list)
    checked: float | None = None
    error: str | None = None
    file: str = ""


class SharedFolder:
    """A subfolder of `state`, named for the code and the sources, so that it holds nothing that is meant for others."""

    def __init__(self, state: str | None, sources: Sources) -> None:
        places = [[_absolute(place) for place in group] for group in (sources.feeds, sources.realtime)]
        files = [each and _absolute(each) for each in (sources.streets, sources.places, sources.scenario)]
        name = "planner-" + _digest(code_version("planner.web.server.keeper"), places, sources.encoding, files)
        self._temporary = not state
        self.path = Path(os.path.expanduser(state or temporary_folder())).absolute() / name

    def lock(self, name: Literal["refresh", "poll", "write"]) -> BaseFileLock:
        """Hold `write` for every change to the folder. This also makes the folder, which a cleaner may have removed."""
        if self._temporary:
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
        self._check_owner()
        self.path.mkdir(parents=True, exist_ok=True)
        return FileLock(self.path / f"{name}.lock")

    def read(self, kind: Kind) -> Notice | None:
        """None unless the notice is as it was written for this folder, and its timetable is there."""
        try:
            self._check_owner()
            checksum, _, text = (self.path / f"{kind}.notice").read_text("ascii", "replace").partition("\n")
        except FileNotFoundError:
            return None
        if checksum != _digest(self.path.name, text):
            return None
        notice = msgspec.json.decode(text, type=Notice)
        return notice if (self.path / notice.file).exists() else None

    def open(self, notice: Notice, base: Timetable | None = None) -> Timetable | None:
        """None if it is gone. A damaged one is removed, so that whoever has it writes it again."""
        path = self.path / notice.file
        try:
            return store.open_mapped(Timetable, path, base)
        except FileNotFoundError:
            return None
        except store.Damaged:
            with suppress(OSError):
                path.unlink()
            return None

    def write(self, kind: Kind, notice: Notice) -> None:
        text = json.dumps(asdict(notice))
        with replacing(self.path / f"{kind}.notice") as file:
            file.write(f"{_digest(self.path.name, text)}\n{text}".encode())

    def publish(self, kind: Kind, notice: Notice, timetable: Timetable, base: Timetable | None = None) -> Notice:
        """Writes a timetable and a notice that names it, and removes the earlier timetables of its kind."""
        notice = replace(notice, file=f"{kind}-{uuid.uuid4().hex}.timetable")
        with replacing(self.path / notice.file) as file:
            store.write(timetable, file, base)
        self.write(kind, notice)
        for path in self.path.iterdir():
            if path.name != notice.file and re.fullmatch(kind + r"-[0-9a-f]{32}\.timetable(\.\w+\.part)?", path.name):
                with suppress(OSError):  # Windows keeps a file that is mapped
                    path.unlink()
        return notice

    def _check_owner(self) -> None:
        """Once a temporary folder is removed, any user of the machine could make one of its name."""
        if self._temporary and os.name == "posix" and self.path.parent.lstat().st_uid != os.geteuid():
            raise PermissionError("The temporary folder now belongs to another user")


def _absolute(place: str) -> str:
    path = os.path.expanduser(place)
    return os.path.abspath(path) if os.path.exists(path) else place


def _digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(parts).encode())
