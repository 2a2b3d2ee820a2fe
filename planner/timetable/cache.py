"""The disk cache of timetables, streets, walks and a host's places.

An entry's key is a digest of its input and of the code that builds it. So an entry is never stale, and a change to
other code does not rebuild it.
"""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, Literal

import xxhash

from planner.base.errors import LimitError
from planner.base.terminal import log
from planner.feeds.cache_folder import cache_folder, own_name, prune, remove_own, replacing
from planner.timetable import store
from planner.timetable.store import Stored

Kind = Literal["timetable", "streets", "walks", "places"]
_FOLDERS = {"timetable": "timetables", "streets": "streets", "walks": "walks", "places": "places"}
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^\s*from (planner[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


class CacheEntry(Generic[Stored]):
    """One cached file. `origin` says where its input comes from, and `key` which version of input and code it is for.

    Only the newest entry of each origin is kept.
    """

    def __init__(self, kind: Kind, holds: type[Stored], origin: str, key: str) -> None:
        self._kind, self._holds, self._name = kind, holds, own_name(origin)
        self._path: Path = cache_folder() / _FOLDERS[kind] / f"{self._name}-{key}.{kind}"
        self._lock = self._path.with_name(f"{self._name}.lock")

    def get(self, build: Callable[[], Stored], is_enough: Callable[[Stored], bool] = bool) -> Stored:
        """The cached value, if there is one and it `is_enough`. Otherwise the value is built and stored."""
        if (found := self.kept()) and is_enough(found):
            return found
        from filelock import FileLock

        from planner.base.memory import release_memory

        built, folder = None, self._path.parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self._lock):
                if (found := self.kept()) and is_enough(found):  # another process built it while this one waited
                    return found
                built = self._built(build)
                for older in folder.glob(f"{self._name}-*"):
                    remove_own(older)
                prune(folder, self._path.suffix, self._name)
                with replacing(self._path) as file:
                    store.write(built, file)
                built = None
                release_memory()  # before the file is mapped, which takes as much memory again
                return store.open_mapped(self._holds, self._path)
        except OSError as error:
            log.warning(f"The {self._kind} cannot be cached in {folder} ({error.strerror}). Set PLANNER_CACHE.")
        memory = io.BytesIO()
        store.write(built or self._built(build), memory)
        return store.read(self._holds, memory.getvalue())

    def kept(self) -> Stored | None:
        """The cached value, or None if it is missing or damaged."""
        try:
            found = store.open_mapped(self._holds, self._path, remembers=True)
        except OSError:
            return None
        except store.Damaged:
            log.warning(f"The cache's copy of the {self._kind} is damaged, so it is built again.")
            return None
        with suppress(OSError):
            self._lock.touch()  # it notes the entry's use, since touching the entry would change its stamp
        return found

    def _built(self, build: Callable[[], Stored]) -> Stored:
        try:
            return build()
        except MemoryError:
            raise LimitError(f"This machine has too little memory to build the {self._kind}.") from None


def digest(*texts: str) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(texts).encode())


@cache
def code_version(*modules: str) -> str:
    """A digest of these modules, of all our modules that they import, and of the .toml file beside any of them."""
    return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in source_files(*modules)))


def source_files(*modules: str) -> list[Path]:
    found: set[Path] = set()
    waiting = list(modules)
    while waiting:
        stem = _ROOT.joinpath(*waiting.pop().split("."))
        path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
        if path in found or not path.exists():  # the name was a function's or a class's
            continue
        found.add(path)
        if (data := path.with_suffix(".toml")).exists():
            found.add(data)
        for module, names in _IMPORT.findall(path.read_bytes()):
            waiting.append(module.decode())
            if _ROOT.joinpath(*module.decode().split(".")).is_dir():  # a folder, whose modules may be imported by name
                waiting += [f"{module.decode()}.{name}" for name in re.findall(r"\w+", names.decode())]
    return sorted(found)
