"""The cache of timetables: never stale, never in the way, and harmless to other files."""

import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from planner import Planner
from planner.base.arrays import Texts
from planner.feeds import checksums, files
from planner.timetable import store
from planner.timetable.cache import source_files
from planner.timetable.from_sources import BUILDERS
from tests.support import arrival, write_feed, zipped


@pytest.fixture
def feed(tmp_path, cache):
    return write_feed(tmp_path / "feed", "1: A 8:00, B 8:10")


def entries(cache):
    return [path for path in (cache / "timetables").iterdir() if path.suffix != ".lock"]


def test_a_change_that_keeps_size_and_date_is_noticed_and_the_old_entry_goes(feed, cache):
    assert arrival(Planner.open(feed)) == "08:10"
    path = feed / "stop_times.txt"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"8:10", b"8:20"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert arrival(Planner.open(feed)) == "08:20"
    assert len(entries(cache)) == 1


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-99], lambda b: b[:-99] + b"\xff" + b[-98:]])
def test_a_damaged_entry_is_built_again(feed, cache, damage):
    Planner.open(feed)
    (path,) = entries(cache)
    whole = path.read_bytes()
    path.unlink()
    path.write_bytes(damage(whole))
    assert arrival(Planner.open(feed)) == "08:10"
    assert path.stat().st_size == len(whole)


def test_a_killed_build_leaves_nothing_in_the_way(feed, cache):
    script = f"""import os, planner.timetable.store
planner.timetable.store.write = lambda timetable, file: (file.write(b"half"), file.flush(), os._exit(9))
planner.Planner.open({str(feed)!r})"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert [path.suffix for path in entries(cache)] == [".part"]
    assert arrival(Planner.open(feed)) == "08:10"
    assert [path.suffix for path in entries(cache)] == [".timetable"]


def test_a_full_disk_still_gives_the_answer(feed, cache, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pathlib.Path.replace", full)
    assert arrival(Planner.open(feed)) == "08:10"
    assert entries(cache) == []


def test_an_unusable_folder_still_gives_the_answer(feed, cache):
    cache.write_text("a file in the folder's place")
    assert arrival(Planner.open(feed)) == "08:10"


def test_two_processes_can_build_at_once(feed, cache):
    command = [sys.executable, "-m", "planner", "info", "--feed", feed]
    builds = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (build.communicate()[0] for build in builds)
    assert first == second != b""
    assert len(entries(cache)) == 1


def test_entries_do_not_pile_up(tmp_path, cache, monkeypatch):
    monkeypatch.setattr("planner.feeds.cache_folder.KEPT", 2)
    for number in range(4):
        Planner.open(write_feed(tmp_path / str(number), "1: A 8:00, B 8:10"))
    assert len(entries(cache)) == 2


@pytest.mark.parametrize("folder", ["timetables", "downloads"])
def test_files_that_share_the_cache_s_folders_are_left_alone(server, feed, cache, folder, monkeypatch):
    monkeypatch.setattr("planner.feeds.cache_folder.KEPT", 1)
    server.files["/a"] = server.files["/b"] = zipped(feed)
    Planner.open(f"{server.url}/a")
    (ours,) = (path for path in (cache / folder).iterdir() if path.suffix in (".timetable", ".download"))
    name = ours.name.partition("-")[0]
    names = ["city.zip", "a.timetable", "a.download", "a.part", "a.lock", f"{name}-notes.txt", f"{ours.name}.bak"]
    theirs = [cache / folder / each for each in (*names, f"{'0' * 40}.json", f"{'0' * 32}.part")]
    for path in theirs:
        path.write_bytes(zipped(feed))
        os.utime(path, (0, 0))
    link = ours.with_stem(f"{name}-{'0' * 32}")
    link.symlink_to(theirs[0])
    server.files["/a"] = zipped(write_feed(cache.parent / "new", "1: A 8:00, B 8:20"))
    for source in (f"{server.url}/a", f"{server.url}/b", theirs[0]):
        Planner.open(source)
    assert all(path.read_bytes() == zipped(feed) for path in (*theirs, link))
    assert not ours.exists()


def test_a_local_feed_needs_no_http_client(feed):
    Planner.open(feed)
    script = f"import sys, planner; planner.Planner.open({str(feed)!r}); sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_key_follows_what_builds_the_timetable_and_nothing_else():
    listing = "print(*(module.__file__ for name, module in sys.modules.items() if name.startswith('planner.')))"
    script = f"import sys, {', '.join(BUILDERS)}; {listing}"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    followed = source_files(*BUILDERS)
    assert {Path(path) for path in imported if "__init__" not in path} <= set(followed)
    assert not {"routing", "results", "web", "cli"} & {path.parent.name for path in followed}
    assert "astar.py" not in {path.name for path in followed}


def test_a_text_is_found_once_and_only_whole():
    texts = Texts.of(["11", "1", "", "21", "1", "?"])
    assert [texts.find(text) for text in ("1", "", "2", "11\0" + "1", "\ud800")] == [[1, 4], [2], [], [], []]


@pytest.fixture
def remembering(monkeypatch):
    """Makes the checksums of small, new files count as those of large and settled ones do. Gives what was hashed."""
    monkeypatch.setattr(checksums, "LARGE", 0)
    monkeypatch.setattr(checksums, "SETTLED", -1)
    hashed = []

    def note(module, name):
        compute = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *arguments: hashed.append(name) or compute(*arguments))

    note(files, "_digest")
    note(store, "_checksum")
    return hashed


def overwrite(path, position, content):
    """Changes a file in place, and keeps its size and its date."""
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # until the file system's clock ticks
        with path.open("r+b") as file:
            file.seek(position)
            file.write(content)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.skipif(os.name != "posix", reason="checksums are remembered only where files have a ctime")
def test_unchanged_files_are_hashed_again_only_after_a_restart_or_a_day(feed, remembering, monkeypatch):
    def hashed_on_opening():
        remembering.clear()
        assert arrival(Planner.open(feed)) == "08:10"
        return remembering

    Planner.open(feed)
    assert hashed_on_opening() == ["_checksum"]
    assert hashed_on_opening() == []
    monotonic = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() - 60)
    assert hashed_on_opening() == ["_digest", "_checksum"]
    assert hashed_on_opening() == []
    monkeypatch.setattr(checksums, "DAY", 0)
    assert hashed_on_opening() == ["_digest", "_checksum"]


def test_a_remembered_checksum_hides_no_change_and_no_damage(feed, cache, remembering, monkeypatch, caplog):
    monkeypatch.setattr(checksums, "_TAIL", 0)
    Planner.open(feed)
    Planner.open(feed)
    (entry,) = entries(cache)
    overwrite(entry, entry.stat().st_size - 999, b"\xff" * 99)
    assert arrival(Planner.open(feed)) == "08:10"
    assert "damaged" in caplog.text

    table = feed / "stop_times.txt"
    overwrite(table, 0, table.read_bytes().replace(b"8:10", b"8:20"))
    assert arrival(Planner.open(feed)) == "08:20"


def test_the_checksum_of_a_file_that_was_just_written_is_not_remembered(feed, remembering, monkeypatch):
    monkeypatch.setattr(checksums, "SETTLED", 3600)
    Planner.open(feed)
    remembering.clear()
    Planner.open(feed)
    assert remembering == ["_digest", "_checksum"]


def test_an_old_entry_that_is_in_use_stays(feed, tmp_path, cache, monkeypatch):
    monkeypatch.setattr("planner.feeds.cache_folder.KEPT", 2)
    Planner.open(feed)
    (in_use,) = entries(cache)
    Planner.open(write_feed(tmp_path / "second", "1: A 8:00, B 8:10"))
    for path in (cache / "timetables").iterdir():
        os.utime(path, (0, 0))
    Planner.open(feed)
    Planner.open(write_feed(tmp_path / "third", "1: A 8:00, B 8:10"))
    assert in_use in entries(cache)
    assert len(entries(cache)) == 2
