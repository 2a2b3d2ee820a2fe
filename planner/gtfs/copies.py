"""The last good copy of each download."""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

import xxhash
from filelock import FileLock

from planner.errors import FeedError
from planner.folders import cache_folder, prune, replacing
from planner.gtfs.download import Address, fetch
from planner.terminal import duration_text, log


class Copy:
    """A download is a candidate until `accept` makes it the good copy."""

    def __init__(self, good: Path, candidate: Path) -> None:
        self.good, self.candidate = good, candidate
        self._state_path = good.with_suffix(".json")
        self._new_conditions: dict[str, str] | None = None
        try:
            self._state = json.loads(self._state_path.read_bytes())
            self.exists = self._state["digest"] == _digest(good)
            good.touch()
        except (OSError, ValueError, KeyError, TypeError):
            self.exists = False

    @property
    def is_new(self) -> bool:
        return self._new_conditions is not None

    @property
    def path(self) -> Path:
        return self.candidate if self.is_new else self.good

    @property
    def age(self) -> float:
        """Seconds since the good copy was last known to be current."""
        return time.time() - self._state["checked"]

    def refresh(self, address: Address) -> None:
        try:
            with self.candidate.open("wb") as file:
                self._new_conditions = fetch(address, file, self._state["conditions"] if self.exists else {})
        except OSError as error:
            raise FeedError(f"Cannot save {address} in {self.candidate.parent}: {error.strerror}.") from None
        if not self.is_new:
            self._record(self._state["digest"], self._state["conditions"])

    def accept(self) -> None:
        if self._new_conditions is not None:
            with suppress(OSError):
                self._record(_digest(self.candidate.replace(self.good)), self._new_conditions)

    def fall_back(self, error: Exception) -> str:
        """Drop the candidate for the good copy, and say so. Without one, raise the error."""
        if not self.exists:
            raise error
        self._new_conditions = None
        when = f"{datetime.fromtimestamp(self._state['checked']):%Y-%m-%d %H:%M}"
        note = f"{error} Using the last good copy, which is {duration_text(self.age)} old ({when})."
        log.warning(note)
        return note

    def _record(self, digest: str, conditions: dict[str, str]) -> None:
        self._state = {"digest": digest, "conditions": conditions, "checked": time.time()}
        with suppress(OSError), replacing(self._state_path) as file:
            file.write(json.dumps(self._state).encode())


@contextmanager
def held_copy(identity: str) -> Iterator[Copy]:
    """The copy of one address, which no other process touches meanwhile."""
    folder, name = cache_folder() / "downloads", xxhash.xxh3_128_hexdigest(identity.encode(errors="replace"))
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / f"{name}.lock"))
            prune(folder, ".download", name)
            candidate = folder / f"{name}.part"
            candidate.touch()
        except OSError:
            candidate = Path(stack.enter_context(tempfile.TemporaryDirectory())) / name
        stack.callback(candidate.unlink, missing_ok=True)
        yield Copy(folder / f"{name}.download", candidate)


def _digest(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
