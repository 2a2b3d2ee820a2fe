"""A file that the user asked us to write."""

import errno
import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from planner.base.errors import InputError
from planner.feeds.files import is_table_of


def check_is_no_input(path: Path, inputs: Iterable[Path]) -> None:
    """`inputs` are files, and the folders of feeds."""
    for each in inputs:
        if os.path.isdir(each):
            if is_table_of(each, path):
                raise InputError(f"{path} is an input, as a table of the feed. Give the output another name.")
        elif os.path.exists(path) and os.path.exists(each) and path.samefile(each):
            raise InputError(f"{path} is an input. Give the output another name.")


@contextmanager
def output_file(path: Path, make_folder: bool = False) -> Iterator[IO[bytes]]:
    """It changes only once the block ends without an error. Its links, owner and permissions stay as they were."""
    try:
        if make_folder:
            path.parent.mkdir(exist_ok=True)
        with _opened(path) as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        old = path.stat()
    except FileNotFoundError:
        old = None
    if old and not stat.S_ISREG(old.st_mode):  # a pipe or a device takes the bytes as they come
        with path.open("wb") as file:
            yield file
        return
    if old and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    target = path.resolve()
    part = target.with_name(f"{target.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        with part.open("xb") as file:
            if old:
                _protect_like(part, old)
            yield file
        if old and old.st_nlink > 1:  # a rename would leave its other names with the old content
            shutil.copyfile(part, target)
        else:
            part.replace(target)
    finally:
        part.unlink(missing_ok=True)


def _protect_like(path: Path, old: os.stat_result) -> None:
    path.chmod(stat.S_IMODE(old.st_mode))
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # each is allowed to some users only
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
