"""load.py's long run: clients ask without a pause while the server's data changes and its workers fail.

Each source has two editions, which give different answers, and the run swaps one for the other. An answer is right if
the library gives the same one on editions that the server could have had at that moment.
"""

import json
import shutil
import socket
import threading
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import osmium
import psutil
from serving import Client, Server, serving, until
from synthetic import trip_updates, write_docks

from planner import Planner
from planner.web import create_app

CLIENTS = 32
IDLE_CLIENTS = 200  # half of them send half a request
SAMPLES = 4  # of memory, after each swap of the feed
TIME_LIMIT = 60  # seconds: so long that a busy machine cuts no answer short
SETTLING_SECONDS = 3  # from the first worker's taking an update until every worker must have it
PATIENCE = 180  # seconds for the server to take an update or to replace a worker
FEED, STREETS, LIVE, DOCKS = "feed.zip", "streets.osm.pbf", "live.pb", "docks"
STATUS = f"{DOCKS}/station_status.json"


class Length(NamedTuple):
    """How long a run is."""

    swaps: int  # of the feed. After an odd number, a new worker must catch up from the feed that it is forked with
    pause: float  # seconds of requests after each swap


class Editions(NamedTuple):
    """Which edition of each source an answer rests on, 0 or 1. The street map's two give the same answers."""

    feed: int = 0
    live: int | None = 0  # None for no live data, as happens just after a swap of the feed or the map
    docks: int = 0


class Phase(NamedTuple):
    """What clients may get, from one step of the run until the next."""

    editions: frozenset[Editions]
    may_lose: bool = False


class Answer(NamedTuple):
    path: str
    body: bytes | None  # None if the request was lost
    phases: tuple[Phase, ...]  # those that the request lasted through


class Memory(NamedTuple):
    """In megabytes."""

    largest_worker: int
    supervisor: int
    poller: int
    state_folder: int
    mapped_timetables: int  # a file that a process still maps takes room, even after it is deleted


@dataclass
class Tally:
    """What became of the requests."""

    requests: int
    wrong: list[str] = field(default_factory=list)  # paths
    without_live_data: int = 0
    with_rental: int = 0
    lost_at_failures: int = 0  # of a worker
    lost_otherwise: int = 0


class Outcome(NamedTuple):
    tally: Tally
    seconds: float
    changed_by: dict[str, int]  # for each source, the paths that its editions answer differently
    swap_seconds: list[int]
    replacement_seconds: dict[str, int]
    memory: list[Memory]  # after each swap of the feed


def write_editions(feed: Path, streets: Path, day: date, updates: int, folder: Path) -> Planner:
    """Writes the sources into the subfolders 0 and 1. Returns a planner on the first edition, with no live data."""
    first, second = folder / "0", folder / "1"
    first.mkdir(parents=True)
    second.mkdir()
    shutil.copyfile(feed, first / FEED)
    shutil.copyfile(streets, first / STREETS)
    _write_with_fewer_trips(feed, second / FEED)
    with osmium.SimpleWriter(second / STREETS) as writer:
        writer.add_node(osmium.osm.mutable.Node(id=0, location=(0, 0), tags={"shop": "bakery", "name": "Qqq"}))
        osmium.apply(streets, writer)
    city = Planner.open(first / FEED, streets=first / STREETS)
    (first / LIVE).write_bytes(trip_updates(city, day, updates))
    (second / LIVE).write_bytes(trip_updates(city, day, updates // 2))
    shutil.copytree(write_docks(city, first / DOCKS), second / DOCKS)
    status = json.loads((first / STATUS).read_text()) | {"ttl": 0}
    (first / STATUS).write_text(json.dumps(status))
    for dock in status["data"]["stations"][::2]:
        dock["num_bikes_available"] = 0
    (second / STATUS).write_text(json.dumps(status))
    return city


def _write_with_fewer_trips(feed: Path, output: Path) -> None:
    """Leaves out every tenth trip. That renumbers the runs, so live data that was made for the other feed shows."""
    with zipfile.ZipFile(feed) as source, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            with source.open(name) as table, target.open(name, "w", force_zip64=True) as copy:
                if name == "trips.txt":
                    copy.writelines(line for number, line in enumerate(table) if number % 10 != 9)
                else:
                    shutil.copyfileobj(table, copy)


def own_megabytes(process: psutil.Process) -> int:
    """The memory that a process shares with no other. It leaves out mapped files, which all can use."""
    return round(sum(each.private_dirty for each in process.memory_maps() if not each.path.startswith("/")) / 1e6)


class Run:
    """The steps that disturb a server, and the clients that note what it answers meanwhile."""

    def __init__(self, server: Server, folder: Path) -> None:
        self._server, self._folder = server, folder
        self._editions = Editions()
        self._phases = [Phase(frozenset([self._editions]))]
        self._answers: list[Counter[Answer]] = []  # each client's

    @contextmanager
    def clients_asking(self, paths: Sequence[str]) -> Iterator[None]:
        stopping, turns = threading.Event(), count()
        bodies: dict[bytes | None, bytes | None] = {}  # so that equal answers are kept only once

        def ask(answers: Counter[Answer]) -> None:
            client = Client(self._server)
            while not stopping.is_set():
                path, first_phase = paths[next(turns) % len(paths)], len(self._phases) - 1
                body = client.fetch(path)
                answers[Answer(path, bodies.setdefault(body, body), tuple(self._phases[first_phase:]))] += 1

        self._answers = [Counter() for _ in range(CLIENTS)]
        threads = [threading.Thread(target=ask, args=[answers]) for answers in self._answers]
        with ExitStack() as stack:
            for number in range(IDLE_CLIENTS):
                connection = stack.enter_context(socket.create_connection(("127.0.0.1", self._server.port)))
                if number % 2:
                    connection.sendall(b"GET /health HTTP/1.1\r\nHost: slo")
            for thread in threads:
                thread.start()
                stack.callback(thread.join)
            stack.callback(stopping.set)
            yield

    def answers(self) -> Counter[Answer]:
        return sum(self._answers, Counter())

    def swap_feed(self) -> int:
        new = self._editions._replace(feed=1 - self._editions.feed)
        return self._swap(FEED, new.feed, new, lambda health: health["feed"]["version"])

    def swap_streets(self) -> int:
        return self._swap(STREETS, 1, self._editions, lambda health: health["feed"]["version"])

    def swap_live_data(self) -> int:
        new = self._editions._replace(live=0 if self._editions.live else 1)
        return self._swap(LIVE, new.live, new, lambda health: health["live"]["matched"])

    def swap_docks(self) -> int:
        new = self._editions._replace(docks=1 - self._editions.docks)
        return self._swap(STATUS, new.docks, new, lambda health: health["shared"][0]["vehicles"])

    def _swap(self, name: str, edition: int | None, new: Editions, sign: Callable[[Any], Any]) -> int:
        """Replaces a file, and returns the seconds until its `sign` in /health has changed and there is live data."""
        meanwhile = {self._editions, new}
        if name in (FEED, STREETS):
            meanwhile.add(new._replace(live=None))
        before, start = sign(self._server.get("/health")), time.monotonic()
        self._phases.append(Phase(frozenset(meanwhile)))
        copy = shutil.copyfile(self._folder / str(edition) / name, self._folder / "next")
        Path(copy).replace(self._folder / "served" / name)

        def is_taken() -> bool:
            health = self._server.get("/health")
            return sign(health) != before and health["live"]["age"] is not None

        until(is_taken, PATIENCE)
        seconds = round(time.monotonic() - start)
        self._settle(new)
        return seconds

    def fail_a_worker(self, fail: Callable[[psutil.Process], None]) -> int:
        """Returns the seconds until a new worker listens in its place."""
        workers, start = self._server.workers(), time.monotonic()
        self._phases.append(Phase(frozenset([self._editions]), may_lose=True))
        fail(workers[0])

        def is_replaced() -> bool:
            new_workers = set(self._server.workers()) - set(workers)
            return not workers[0].is_running() and any(worker.net_connections() for worker in new_workers)

        until(is_replaced, PATIENCE)
        seconds = round(time.monotonic() - start)
        self._settle(self._editions)
        return seconds

    def _settle(self, editions: Editions) -> None:
        time.sleep(SETTLING_SECONDS)
        self._editions = editions
        self._phases.append(Phase(frozenset([editions])))

    def least_memory(self, seconds: float) -> Memory:
        """Each figure's least over some seconds, since a request that began on the old feed keeps it for a while."""
        samples = []
        for _ in range(SAMPLES):
            time.sleep(seconds / SAMPLES)
            samples.append(self._memory())
        return Memory(*(min(figures) for figures in zip(*samples, strict=True)))

    def _memory(self) -> Memory:
        supervisor, workers = psutil.Process(self._server.process.pid), self._server.workers()
        poller = min(self._server.updaters(), key=psutil.Process.create_time)  # a rebuild would be younger
        mapped = [each for process in (supervisor, poller, *workers) for each in process.memory_maps(grouped=False)]
        timetables = {each.path.removesuffix(" (deleted)"): each.size for each in mapped if ".timetable" in each.path}
        return Memory(
            largest_worker=max(map(own_megabytes, workers)),
            supervisor=own_megabytes(supervisor),
            poller=own_megabytes(poller),
            state_folder=_megabytes_in(self._folder / "state"),
            mapped_timetables=round(sum(timetables.values()) / 1e6),
        )


def _megabytes_in(folder: Path) -> int:
    try:
        return round(sum(path.stat().st_size for path in folder.rglob("*")) / 1e6)
    except FileNotFoundError:  # the server has just replaced a file
        return _megabytes_in(folder)


class Library:
    """The right answers, from a planner in this process that is never updated."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._client, self.answer = cache(self._open), cache(self._answer)

    def _open(self, editions: Editions) -> Any:
        city = Planner.open(
            self._folder / str(editions.feed) / FEED,
            streets=self._folder / "0" / STREETS,
            realtime=[] if editions.live is None else self._folder / str(editions.live) / LIVE,
            shared=self._folder / str(editions.docks) / DOCKS,
        )
        return create_app(city, time_limit=TIME_LIMIT, tiles="none").test_client()

    def _answer(self, editions: Editions, path: str) -> bytes:
        return self._client(editions).get(path).data

    def editions_behind(self, answer: Answer) -> Editions | None:
        """Editions that the server could have had and that give this answer. None if the answer is wrong."""
        possible = {editions for phase in answer.phases for editions in phase.editions}
        for editions in sorted(possible, key=lambda editions: editions.live is None):
            expected = self.answer(editions, answer.path)
            if answer.body == expected:
                return editions
            # A server that lacks its live data says so in the notes, unlike a planner that was given none.
            if editions.live is None and _without_notes(answer.body) == _without_notes(expected):
                return editions
        return None

    def paths_changed(self, paths: Sequence[str], old: Editions, new: Editions) -> int:
        return sum(_without_notes(self.answer(old, path)) != _without_notes(self.answer(new, path)) for path in paths)


def _without_notes(body: Any) -> Any:
    answer = json.loads(body)
    return {key: value for key, value in answer.items() if key != "notes"} if isinstance(answer, dict) else answer


def endure(folder: Path, paths: Sequence[str], length: Length) -> Outcome:
    """Serves the editions in `folder`, and asks for `paths` in turn."""
    served = Path(shutil.copytree(folder / "0", folder / "served"))
    sources = ["--feed", served / FEED, "--streets", served / STREETS, "--realtime", served / LIVE]
    settings = ["--refresh", 5, "--poll", 5, "--time-limit", TIME_LIMIT, "--state", folder / "state", "--tiles", "none"]
    with serving(*sources, "--shared", served / DOCKS, *settings) as server:
        # Clients keep their connections, so a worker that is not yet listening would get none of them.
        until(lambda: all(worker.net_connections() for worker in server.workers()))
        run, start, swap_seconds, memory = Run(server, folder), time.monotonic(), [], []
        with run.clients_asking(paths):
            run.swap_live_data()
            run.swap_docks()
            run.swap_streets()
            for _ in range(length.swaps):
                swap_seconds.append(run.swap_feed())
                memory.append(run.least_memory(length.pause))
            # The failures come last, since a new worker would hide an old one's growth.
            killed = run.fail_a_worker(psutil.Process.kill)
            frozen = run.fail_a_worker(psutil.Process.suspend)
        seconds = time.monotonic() - start
    library = Library(folder)
    return Outcome(
        tally=_judge(run.answers(), library),
        seconds=seconds,
        changed_by={
            "live data": library.paths_changed(paths, Editions(0, 0, 0), Editions(0, 1, 0)),
            "docks": library.paths_changed(paths, Editions(0, 1, 0), Editions(0, 1, 1)),
            "feed": library.paths_changed(paths, Editions(0, 1, 1), Editions(1, 1, 1)),
        },
        swap_seconds=swap_seconds,
        replacement_seconds={"killed": killed, "frozen": frozen},
        memory=memory,
    )


def _judge(answers: Counter[Answer], library: Library) -> Tally:
    tally = Tally(requests=answers.total())
    for answer, times in answers.items():
        if answer.body is None and any(phase.may_lose for phase in answer.phases):
            tally.lost_at_failures += times
        elif answer.body is None:
            tally.lost_otherwise += times
        elif not (editions := library.editions_behind(answer)):
            tally.wrong += [answer.path] * times
        else:
            if editions.live is None:
                tally.without_live_data += times
            if b'"rental":{' in answer.body:
                tally.with_rental += times
    return tally
