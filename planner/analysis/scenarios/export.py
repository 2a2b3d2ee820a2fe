"""Feeds written out as GTFS zips."""

import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from planner.analysis.output import check_is_no_input, output_file
from planner.analysis.scenarios.feeds import Feeds
from planner.base.errors import InputError
from planner.feeds.files import USED_TABLES, Source


def write_gtfs(feeds: Feeds, path: Path, inputs: Sequence[Path]) -> list[Path]:
    """One feed goes to the zip `path`. Several go into that folder, each under the name that its ids start with."""
    sources, is_zip = feeds.sources(), path.suffix.lower() == ".zip"
    if len(sources) == 1 and not is_zip:
        raise InputError(f"The output's name must end in .zip, and {path.name} does not.")
    if len(sources) > 1 and is_zip:
        raise InputError(f"Several feeds are written as a zip each. Name a folder for them, not {path.name}.")
    paths = [path] if is_zip else [path / f"{source.name}.zip" for source in sources]
    for each in paths:
        check_is_no_input(each, inputs)
    feeds.check_unchanged()
    for source, each in zip(sources, paths, strict=True):
        _write(source, each, in_new_folder=not is_zip)
    return paths


def _write(source: Source, path: Path, in_new_folder: bool) -> None:
    with source.files() as files, output_file(path, in_new_folder) as output, zipfile.ZipFile(output, "w") as archive:
        for table, file in sorted(files.items()):
            own_name = PurePosixPath(file.name.replace("\\", "/")).name
            member = zipfile.ZipInfo(f"{table}.txt" if table in USED_TABLES else own_name)
            member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, file.size
            member.external_attr = 0o644 << 16  # its permissions
            with file.open() as content, archive.open(member, "w") as packed:
                shutil.copyfileobj(content, packed, 1 << 20)
