"""The copies that are kept of a download: the one in use, and perhaps a newer one that waits for its turn.

Failures are remembered, so that a dead host or a broken map does not slow every command.

A feed on the web: which of its copies to try, and what to tell the user about that.
"""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

import xxhash

from planner.base.errors import FeedError, MapError, NoRoom, PlannerError
from planner.base.messages import Message, message
from planner.base.terminal import log
from planner.feeds.cache_folder import DAY, HOUR, Memo, cache_folder, own_name, prune, remove_own, replacing
from planner.feeds.files import Source, has_part
from planner.feeds.urls import Url


@dataclass
class Copy:
    path: Path
    digest: str
    conditions: dict[str, str]  # with which to ask whether it has changed
    checked: float  # when it was last known to be current
    from_mirror: bool

    @property
    def age(self) -> float:
        return time.time() - self.checked

    def is_intact(self) -> bool:
        try:
            return _digest(self.path) == self.digest
        except OSError:
            return False

    def fallback_note(self, causes: object, code: str = "older_copy") -> Message:
        checked = f"{datetime.fromtimestamp(self.checked):%Y-%m-%d %H:%M}"
        return message(code, causes=str(causes), age=self.age, checked=checked)


class Copies:
    """Of one address. What is downloaded is on trial, and is lost unless `keep` is called."""

    def __init__(self, folder: Path, name: str, trial_path: Path) -> None:
        self.name, self._folder, self._trial_path = name, folder, trial_path
        self._record_path = folder / f"{name}.json"
        self.all = self._recorded()  # oldest first

    @property
    def newest(self) -> Copy:
        return self.all[-1]

    @property
    def has_trial(self) -> bool:
        return bool(self.all) and self.newest.path == self._trial_path

    def refresh(
        self, address: Url, from_mirror: bool = False, most: int | None = None, patience: float | None = None
    ) -> None:
        """Download it, unless the newest copy is as new. The limits are those of `fetch`."""
        from planner.feeds.fetch import fetch  # a copy that is fresh costs no HTTP client

        try:
            with self._trial_path.open("wb") as file:
                conditions = fetch(address, file, self._conditions(from_mirror), most, patience)
            digest = _digest(self._trial_path)
        except OSError as error:
            raise FeedError(f"Cannot save {address} in {self._trial_path.parent}: {error.strerror}.") from None
        if conditions is None:
            if self.newest.from_mirror == from_mirror:
                self.newest.checked = time.time()
            return
        path = next((copy.path for copy in self.all if copy.digest == digest), self._trial_path)
        others = [copy for copy in self.all if copy.digest != digest]
        self.all = [*others, Copy(path, digest, conditions, time.time(), from_mirror)]

    def drop_newest(self) -> None:
        self.all.pop()

    def drop_damaged(self) -> None:
        """Reads them all."""
        for copy in [copy for copy in self.all if not copy.is_intact()]:
            self.all.remove(copy)
            remove_own(copy.path)

    def keep(self, used: Copy) -> None:
        """Keep the copy that was used and the newest, and no other."""
        self.all = [copy for copy in self.all if copy is used or copy is self.newest]
        with suppress(OSError):  # a cache that cannot be written costs only a download
            if self.has_trial:
                self.newest.path = self._trial_path.replace(self._path(self.newest.digest))
            records = [{key: value for key, value in asdict(copy).items() if key != "path"} for copy in self.all]
            with replacing(self._record_path) as file:
                file.write(json.dumps(records).encode())
            for path in self._folder.glob(f"{self.name}-*"):
                if path not in (copy.path for copy in self.all):
                    remove_own(path)

    def _conditions(self, from_mirror: bool) -> dict[str, str]:
        if self.all and self.newest.from_mirror == from_mirror:
            return self.newest.conditions
        if self.all and from_mirror:  # a mirror lags, and must not displace a later copy from the producer
            from email.utils import formatdate

            return {"If-Modified-Since": formatdate(self.newest.checked, usegmt=True)}
        return {}

    def _path(self, digest: str) -> Path:
        return self._folder / f"{self.name}-{digest}.download"

    def _recorded(self) -> list[Copy]:
        """Those that are there."""
        found = []
        with suppress(OSError, ValueError, KeyError, TypeError):
            for record in json.loads(self._record_path.read_bytes()):
                copy = Copy(self._path(record["digest"]), **record)
                if copy.path.is_file():
                    found.append(copy)
        for copy in found:
            with suppress(OSError):
                copy.path.touch()
        return found


@contextmanager
def held_copies(url: str) -> Iterator[Copies]:
    """The copies of one address, which no other process touches meanwhile."""
    with _held(cache_folder() / "downloads", own_name(url)) as copies:
        copies.drop_damaged()
        yield copies


def held_map_copies(name: str) -> AbstractContextManager[Copies]:
    """The same for a street map, by the `own_name` of its address. They are too large to check for damage here."""
    return _held(cache_folder() / "maps", name)


def has_map_copy(name: str) -> bool:
    return any((cache_folder() / "maps").glob(f"{name}-*.download"))


@contextmanager
def _held(folder: Path, name: str) -> Iterator[Copies]:
    from filelock import FileLock

    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / f"{name}.lock"))
            prune(folder, ".download", name)
            trial_path = folder / f"{name}.part"
            remove_own(trial_path)
            trial_path.touch(exist_ok=False)
            stack.callback(remove_own, trial_path)
        except OSError:
            trial_path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / name
        yield Copies(folder, name, trial_path)


def _digest(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


@dataclass(frozen=True)
class _Failure:
    cause: str


class Backoff:
    """A new try waits a day if a good copy serves meanwhile. Else it waits an hour, unless the user named the map."""

    def __init__(self, *subject: object, has_fallback: bool, is_named: bool) -> None:
        self._memo = Memo(_Failure, *subject)
        if has_fallback:
            self._pause = DAY
        else:
            self._pause = 0 if is_named else HOUR

    @property
    def is_over(self) -> bool:
        """Whether it has failed, and may now be tried again."""
        return bool(self._memo.read()) and not self._memo.read(self._pause)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A failure is raised as a `MapError`. During a pause that is the last failure, and the block does not run."""
        if failure := self._memo.read(self._pause):
            raise MapError(failure.cause)
        try:
            yield
        except NoRoom:  # the map may be good, and works as soon as there is room
            raise
        except PlannerError as error:
            self._memo.write(_Failure(str(error)))
            raise MapError(str(error)) from None
        self._memo.forget()


@dataclass(frozen=True)
class Remote:
    name: str
    url: str = field(repr=False)
    mirror: str = field(default="", repr=False)
    keyed: bool = True  # whether headers that name no host are meant for it
    is_hsl: bool = False
    brings_map: bool = False  # whether its streets are downloaded unasked: never for a bare URL


class Download:
    """Tries the producer, then the catalogue's mirror, then the copies that were kept."""

    def __init__(self, remote: Remote, address: Url, copies: "Copies") -> None:
        self.remote, self.address, self.copies = remote, address, copies
        self._untried_mirror = remote.mirror
        self._failures: list[PlannerError] = []

    def refresh(self) -> None:
        try:
            self.copies.refresh(self.address)
        except PlannerError as error:
            self._fall_back(error)

    @property
    def can_reject(self) -> bool:
        return self.copies.has_trial or len(self.copies.all) > 1

    def reject_newest(self, error: PlannerError) -> None:
        self.copies.drop_newest()
        self._fall_back(error)

    def source(self, older: "Copy | None") -> Source:
        """Of the newest copy, unless an older one is given."""
        copy = older or self.copies.newest
        part, label = self.address.fragment, str(self.address)
        if copy.from_mirror:
            label = f"the mirror of {label}"
            if not has_part(copy.path, part):  # a mirror may hold the inner zip by itself
                part = ""
        # With an origin of its own, the older copy's timetable stays in the cache beside the newest's.
        origin = f"{self.copies.name} older" if older else self.copies.name
        return Source(self.remote.name, copy.path, label, origin, part, self.remote.is_hsl)

    def settle(self, used: "Copy", objection: str = "") -> list[Message]:
        """Keep the copy that was used, and return the notes on it. `objection` is to the newest, if there is one."""
        self.copies.keep(used)
        notes = [message("hsl_credit")] if self.remote.is_hsl else []
        causes = " ".join([*map(str, self._failures), objection]).strip()
        if not causes:
            return notes
        if used.from_mirror and len(self._failures) == 1 and not objection:
            return [*notes, message("mirror", causes=causes)]
        note = used.fallback_note(causes)
        log.warning(note)
        return [*notes, note]

    def _fall_back(self, error: PlannerError) -> None:
        """Raises if there is nothing left to try."""
        self._failures.append(error)
        mirror, self._untried_mirror = self._untried_mirror, ""
        if mirror:
            try:
                self.copies.refresh(Url(mirror), from_mirror=True)
            except PlannerError as mirror_error:
                self._failures.append(mirror_error)
        if not self.copies.all:
            first = self._failures[0]
            raise type(first)(" ".join(map(str, self._failures)), **first.extra) from None
