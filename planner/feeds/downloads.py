"""Remote files and their copies in the cache: feeds, street maps, the catalogue of feeds and the index of maps.

Every kind goes through the same steps, and differs only in its `Policy`:

    download = Download(CATALOGUE_POLICY, url)
    with refreshed([download]):
        entries = use_best_copies([download], lambda: read(download.copy.path))
"""

import hashlib
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import xxhash

from planner.base import limits
from planner.base.errors import FeedError, MapError, NoRoom, PlannerError
from planner.base.messages import Message, message
from planner.feeds.cache_folder import (
    DAY,
    HOUR,
    WEEK,
    Memo,
    cache_folder,
    is_within,
    own_name,
    prune,
    remove_own,
    replacing,
)
from planner.feeds.urls import Url

Result = TypeVar("Result")


@dataclass(frozen=True)
class Policy:
    """How one kind of remote file is downloaded and cached."""

    folder: str = "downloads"  # within the cache
    max_age: float = 0  # seconds for which a copy is used without asking the server
    timeout: float | None = None  # seconds for a single attempt; None allows the retries of `fetch`
    checks_digests: bool = True  # on each use; otherwise only after a copy has failed
    # Whether to pause after a failure. An unusable download is then kept too, so that it is not fetched again.
    backs_off: bool = False
    is_required: bool = True  # whether having no copy is an error
    note_code: str = "older_copy"  # the message that says that an older copy is in use


FEED_POLICY = Policy()
CATALOGUE_POLICY = Policy(max_age=DAY)
INDEX_POLICY = Policy(max_age=WEEK, timeout=60, backs_off=True)
MAP_POLICY = Policy("maps", WEEK, checks_digests=False, backs_off=True, is_required=False, note_code="older_map")


@dataclass
class Copy:
    """One version of a remote file, on disk."""

    path: Path
    digest: str
    conditions: dict[str, str]  # headers, such as If-None-Match, that ask the server whether the file has changed
    checked: float  # when the copy was last known to be current
    from_mirror: bool
    is_good: bool = True  # False until the copy has been used with success


@dataclass(eq=False)
class Download:
    """A remote file, its copies in the cache, and what has gone wrong with it so far. Use it inside `refreshed`.

    A new copy is on trial: it lies in a temporary file, and is lost unless it proves usable.
    """

    policy: Policy
    url: Url | None  # None to use only the copies that are cached under `name`
    mirror: Url | None = None  # tried once, if `url` fails or gives an unusable file
    name: str = ""  # of its files in the cache; by default derived from `url`
    label: str = ""  # what errors call it: a feed's name or a map's label
    is_requested: bool = False  # whether the user asked for this file, which shortens the pause after a failure
    used_for: str = ""  # a copy that has failed for one use, such as one feed's stops, is still tried for another

    def __post_init__(self) -> None:
        if self.url:
            self.name = own_name(self.url.text)
        self.copies: list[Copy] = []  # oldest first
        self.failures: list[PlannerError] = []
        self._older: Copy | None = None  # the copy to use in place of the newest
        self._folder = cache_folder() / self.policy.folder
        self._record_path = self._folder / f"{self.name}.json"
        self._trial_path = self._folder / f"{self.name}.part"

    @property
    def copy(self) -> Copy:
        """The copy to use."""
        return self._older or self.copies[-1]

    @property
    def causes(self) -> str:
        return " ".join(map(str, self.failures))

    @property
    def can_fall_back(self) -> bool:
        """Whether the copy in use may be given up: there is an older copy, or this one is only on trial."""
        if not self.copies:
            return False
        is_on_trial = self.copy.path == self._trial_path and not self.policy.backs_off
        return is_on_trial or self.copy is not self.copies[0]

    def refresh(self, max_bytes: int, retrying: bool) -> None:
        """Ask the server for a newer copy, if a check is due or when `retrying` after a copy has failed."""
        if self.policy.checks_digests or retrying:
            self._drop_damaged()
        if self.copies and not retrying and is_within(self.policy.max_age, self.copy.checked):
            return
        if not self.url:
            if not self.copies:
                self._fail(MapError(f"{self.label} is no longer in the cache."))
            return
        has_fallback = any(copy.is_good for copy in self.copies)
        try:
            with _Backoff([self], (self.url.text, self.url.headers), has_fallback).attempt():
                self._fetch(self.url, max_bytes=max_bytes)
        except PlannerError as error:
            self._fail(error)
        else:
            if self.policy.backs_off:
                self._keep(self.copies[0])

    def fall_back(self, error: PlannerError) -> None:
        """Give up the copy in use, which `error` has shown to be unusable."""
        if self.policy.backs_off:
            self.use_older(self.copies[0], error)
        else:
            self.copies.pop()
            self._fail(error)

    def use_older(self, copy: Copy, reason: PlannerError) -> None:
        """Use this copy for now, but keep the newest too."""
        self._older = copy
        self.failures.append(reason)

    def note(self) -> Message | None:
        """The note that tells the user why the mirror or an older copy is in use, if either is."""
        if not self.failures:
            return None
        if self.copy.from_mirror and not self._older and len(self.failures) == 1:  # only the producer has failed
            return message("mirror", causes=self.causes)
        checked = f"{datetime.fromtimestamp(self.copy.checked):%Y-%m-%d %H:%M}"
        return message(self.policy.note_code, causes=self.causes, age=time.time() - self.copy.checked, checked=checked)

    def _fail(self, error: PlannerError) -> None:
        """Record a failure and try the mirror. Raises all the failures as one if a required file has no copy left."""
        self.failures.append(error)
        mirror, self.mirror = self.mirror, None
        if mirror:
            try:
                self._fetch(mirror, from_mirror=True)
            except PlannerError as mirror_error:
                self.failures.append(mirror_error)
        if self.policy.is_required and not self.copies:
            first = self.failures[0]
            raise type(first)(self.causes, **first.extra) from None

    def _fetch(self, url: Url, from_mirror: bool = False, max_bytes: int | None = None) -> None:
        """Download a new copy on trial, unless the server says that the newest copy is current."""
        from planner.feeds.fetch import fetch  # imported late, since a fresh copy needs no HTTP client

        try:
            with self._trial_path.open("wb") as file:
                conditions = fetch(url, file, self._conditions(from_mirror), max_bytes, self.policy.timeout)
            digest = _digest(self._trial_path)
        except OSError as error:
            raise FeedError(f"Cannot save {url} in {self._trial_path.parent}: {error.strerror}.") from None
        if conditions is None:  # 304 Not Modified
            if self.copy.from_mirror == from_mirror:
                self.copy.checked = time.time()
            return
        path = next((copy.path for copy in self.copies if copy.digest == digest), self._trial_path)
        others = [copy for copy in self.copies if copy.digest != digest]
        self.copies = [*others, Copy(path, digest, conditions, time.time(), from_mirror, is_good=False)]

    def _conditions(self, from_mirror: bool) -> dict[str, str]:
        if self.copies and self.copy.from_mirror == from_mirror:
            return self.copy.conditions
        if self.copies and from_mirror:  # a mirror lags, and must not displace a later copy from the producer
            from email.utils import formatdate

            return {"If-Modified-Since": formatdate(self.copy.checked, usegmt=True)}
        return {}

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Shut out other processes, and find the cached copies. Keeps the copy in use if the block succeeds."""
        from filelock import FileLock

        with ExitStack() as stack:
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(self._folder / f"{self.name}.lock"))
                prune(self._folder, ".download", self.name)
                remove_own(self._trial_path)
                self._trial_path.touch(exist_ok=False)
                stack.callback(remove_own, self._trial_path)
            except OSError:  # the cache cannot be written
                self._trial_path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / self.name
            self._read_record()
            yield
            if self.copies:
                self.copy.is_good = True
                self._keep(self.copy)

    def _read_record(self) -> None:
        """Find the recorded copies whose files still exist."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            for record in json.loads(self._record_path.read_bytes()):
                copy = Copy(self._copy_path(record["digest"]), **record)
                if copy.path.is_file():
                    self.copies.append(copy)
                    with suppress(OSError):
                        copy.path.touch()  # so that `prune` sees that it is in use

    def _keep(self, kept: Copy) -> None:
        """Record this copy and the newest in the cache, and remove any other."""
        newest = self.copies[-1]
        self.copies = [newest] if kept is newest else [kept, newest]
        with suppress(OSError):  # a cache that cannot be written costs only a download
            if newest.path == self._trial_path:
                newest.path = self._trial_path.replace(self._copy_path(newest.digest))
            records = [{key: value for key, value in asdict(copy).items() if key != "path"} for copy in self.copies]
            with replacing(self._record_path) as file:
                file.write(json.dumps(records).encode())
            for path in self._folder.glob(f"{self.name}-*"):
                if path not in (kept.path, newest.path):
                    remove_own(path)

    def _drop_damaged(self) -> None:
        for copy in list(self.copies):
            with suppress(OSError):
                if _digest(copy.path) == copy.digest:
                    continue
            self.copies.remove(copy)
            remove_own(copy.path)

    def _copy_path(self, digest: str) -> Path:
        return self._folder / f"{self.name}-{digest}.download"


@contextmanager
def refreshed(downloads: Sequence[Download], total_bytes: int = sys.maxsize) -> Iterator[None]:
    """Lock the downloads and bring them up to date, within `total_bytes` for them all.

    If the block ends without an error, the copies that are then in use stay in the cache.
    """
    with ExitStack() as locks:
        for download in sorted(downloads, key=lambda each: each.name):  # a fixed order prevents deadlock
            locks.enter_context(download._locked())
        retrying = _backoff_for_copies(downloads).is_over
        bytes_left = total_bytes
        for download in downloads:
            download.refresh(min(max(bytes_left, 1), limits.DOWNLOAD_BYTES), retrying)
            if download.copies:
                bytes_left -= download.copy.path.stat().st_size
        yield


def use_best_copies(downloads: Sequence[Download], use: Callable[[], Result]) -> Result:
    """Call `use`, which reads each download's `copy`. If that fails, fall back on the last good copies and try again.

    An error that names a feed is blamed on that feed's download, and any other error on all the downloads.
    """
    while True:
        try:
            with _backoff_for_copies(downloads).attempt():
                return use()
        except NoRoom:  # no copy is at fault
            raise
        except PlannerError as error:
            feed = error.extra.get("feed")
            blamed = [each for each in downloads if each.can_fall_back and feed in (None, each.label)]
            if not blamed:
                raise
            for download in blamed:
                download.fall_back(error)


def has_copy(policy: Policy, name: str) -> bool:
    return any((cache_folder() / policy.folder).glob(f"{name}-*.download"))


@dataclass(frozen=True)
class _Failure:
    cause: str


class _Backoff:
    """A pause after a failure, so that a dead host or a broken map does not slow every command.

    The pause lasts a day if a good copy serves meanwhile. Otherwise it lasts an hour, or no time at all if the user
    asked for the file. It applies only to downloads whose policy backs off.
    """

    def __init__(self, downloads: Sequence[Download], subject: tuple[object, ...], has_fallback: bool) -> None:
        self._memo = Memo(_Failure, *subject) if any(each.policy.backs_off for each in downloads) else None
        if has_fallback:
            self._pause = DAY
        elif any(each.is_requested for each in downloads):
            self._pause = 0
        else:
            self._pause = HOUR

    @property
    def is_over(self) -> bool:
        """Whether the last attempt failed, and the pause after it has ended."""
        return bool(self._memo and self._memo.read() and not self._memo.read(within=self._pause))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Run the block, and remember and raise its failure as a `MapError`. During a pause, raise the last failure."""
        if not self._memo:
            yield
            return
        if failure := self._memo.read(within=self._pause):
            raise MapError(failure.cause)
        try:
            yield
        except NoRoom:  # the map may be good, and works as soon as there is room
            raise
        except PlannerError as error:
            self._memo.write(_Failure(str(error)))
            raise MapError(str(error)) from None
        self._memo.forget()


def _backoff_for_copies(downloads: Sequence[Download]) -> _Backoff:
    """The pause after the copies that are now in use have failed together."""
    subject = tuple((each.name, each.copy.digest, each.used_for) for each in downloads if each.copies)
    has_fallback = any(each.can_fall_back and each.copies[0].is_good for each in downloads)
    return _Backoff(downloads, subject, has_fallback)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
