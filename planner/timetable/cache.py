"""Compiled timetables on disk, found by the content of the feed and of the code that builds them."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import xxhash

from planner.base.errors import FeedError, LimitError
from planner.base.terminal import log
from planner.gtfs.problems import Problem, summary
from planner.sources.files import Source
from planner.sources.folders import cache_folder, own_name, prune, remove_own, replacing
from planner.timetable import store
from planner.timetable.code_version import code_version
from planner.timetable.tables import Timetable

BUILDERS = ("planner.gtfs.schedule", "planner.timetable.build", "planner.timetable.store")


def load_timetable(sources: Sequence[Source], encoding: str | None) -> Timetable:
    digests = [source.digest() for source in sources]
    origin = own_name(repr([(source.name, source.origin, source.part) for source in sources]))
    path = (
        cache_folder()
        / "timetables"
        / f"{origin}-{_digest(code_version(*BUILDERS), encoding or '', *digests)}.timetable"
    )
    if timetable := _cached(path):
        return timetable
    from filelock import FileLock

    built = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f"{origin}.lock")):
            if timetable := _cached(path):  # another process built it while this one waited
                return timetable
            built = _build(sources, digests, encoding)
            for older in path.parent.glob(f"{origin}-*"):
                remove_own(older)
            prune(path.parent, ".timetable", origin)
            with replacing(path) as file:
                store.write(built, file)
            built = None  # its memory is free before the file is mapped
            return store.open_mapped(path)
    except OSError as error:
        log.warning(f"The timetable cannot be cached in {path.parent} ({error.strerror}). Set PLANNER_CACHE.")
    memory = io.BytesIO()
    store.write(built or _build(sources, digests, encoding), memory)
    return store.read(memory.getvalue())


def _cached(path: Path) -> Timetable | None:
    try:
        timetable = store.open_mapped(path)
    except OSError:
        return None
    except store.Damaged:
        log.warning("The cached timetable is damaged, so it is built again.")
        return None
    with suppress(OSError):
        path.touch()
    return timetable


def _build(sources: Sequence[Source], digests: list[str], encoding: str | None) -> Timetable:
    from planner.gtfs.schedule import read_schedule
    from planner.timetable.build import build_timetable

    try:
        timetable = build_timetable(read_schedule(sources, encoding))
    except MemoryError:
        raise LimitError("This machine has too little memory to build the feed's timetable.") from None
    if digests != [source.digest() for source in sources]:
        raise FeedError("The feed changed while it was being read. Try again.")
    timetable.about["version"] = _digest(encoding or "", *digests, *(source.name for source in sources))[:16]
    if problems := [Problem(**problem) for problem in timetable.about["problems"]]:
        log.getChild("problems").warning(summary(problems))
    return timetable


def _digest(*texts: str) -> str:
    return xxhash.xxh3_128_hexdigest(repr(texts).encode())
