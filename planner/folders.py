"""Where files are kept, and how they are written whole or not at all."""

import atexit
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path

KEPT, KEPT_DAYS = 20, 60  # files of a kind, and days since their last use


def cache_folder() -> Path:
    return Path(os.environ.get("PLANNER_CACHE") or user_cache_path("planner")).expanduser()


def temporary_folder() -> str:
    """Removed when the process that made it ends, and not when a fork of it does."""
    folder, owner = tempfile.mkdtemp(prefix="planner-"), os.getpid()
    atexit.register(lambda: shutil.rmtree(folder, ignore_errors=True) if os.getpid() == owner else None)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once the block ends without an error."""
    part = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        with part.open("xb") as file:
            yield file
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def prune(folder: Path, suffix: str, own: str) -> None:
    """Make room for one more file with this suffix, and drop what is out of use. Files named `own` stay."""
    with suppress(OSError):  # another process may be at it too
        used = {path: path.stat().st_mtime for path in folder.iterdir() if not path.name.startswith(own)}
        surplus = sorted((path for path in used if path.suffix == suffix), key=used.__getitem__)[: 1 - KEPT]
        kept = {path.name[: len(own)] for path in used if path.suffix == suffix and path not in surplus}
        for path, last in used.items():
            needed = path.suffix != ".part" and path.name[: len(own)] in kept
            if path in surplus or last < time.time() - (KEPT_DAYS if needed else 1) * 86_400:
                path.unlink()
