"""`planner serve` as a process, on loopback."""

import json
import re
import select
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial

import psutil
import pytest

from scripts.serving import serving, status_of, until
from tests.conftest import NODE_PACKAGES, ROOT
from tests.live import late, message, update
from tests.support import MORNING, planner
from tests.test_host import publish

ROUTE = f"/api/route?from=A&to=B&depart={MORNING}"


@pytest.fixture(scope="module")
def sample_server(sample):
    with serving() as server:
        yield server


def arrivals(server):
    return {server.get(ROUTE)["journeys"][0]["arrival"][11:16] for _ in range(20)}


def maps_at_most_one_later_feed(process):
    """The first feed is mapped from the cache, and each later one from the state folder."""
    return sum("/feed-" in each.path for each in process.memory_maps()) <= 1


def test_updates_go_on_past_a_bad_feed_a_cleaner_and_a_killed_worker(tmp_path, monkeypatch):
    feed, temporary = tmp_path / "feed.zip", tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    publish(feed, "8:10")
    with serving("--feed", feed, "--refresh", 0.3) as server:
        assert arrivals(server) == {"08:10"}
        publish(feed, "8:20")
        until(lambda: arrivals(server) == {"08:20"})
        assert server.get("/health")["status"] == "ok"

        feed.write_bytes(b"")
        until(lambda: "not a zip" in (server.get("/health")["refresh"]["error"] or ""))
        for number, folder in enumerate(list(temporary.iterdir())):
            folder.rename(tmp_path / f"removed-{number}")
        killed, survivor = server.workers()
        killed.kill()
        (new,) = until(lambda: set(server.workers()) - {killed, survivor})
        until(new.net_connections)
        until(lambda: arrivals(server) == {"08:20"})

        publish(feed, "8:30")
        until(lambda: arrivals(server) == {"08:30"} and server.get("/health")["status"] == "ok")
        for process in (survivor, psutil.Process(server.process.pid)):
            until(partial(maps_at_most_one_later_feed, process))
        before = counted(server, "/api/route")
        arrivals(server)
        assert counted(server, "/api/route") == before + 20


def test_a_slow_request_holds_up_nobody_and_a_stop_loses_none(sample, tmp_path):
    started, gate = tmp_path / "started", tmp_path / "gate"
    slow_boards = f"""
import os, pathlib, planner
from scripts.serving import until
def departures(*given, real=planner.Planner.departures, **options):
    pathlib.Path({str(started)!r}).touch()
    until(lambda: os.path.exists({str(gate)!r}))
    return real(*given, **options)
planner.Planner.departures = departures"""
    path = "/api/departures?stop=Kamppi"
    with serving("--workers", 1, "--time-limit", 60, prelude=slow_boards) as server:
        slow = server.send(path)
        until(started.exists)
        assert server.get("/health")["feed"]
        assert server.get("/api/stops?q=Kamppi")
        waiting = [slow, *server.stop_amid([path] * 30)]
        until(lambda: refuses(server.port))
        assert not select.select([each.sock for each in waiting], [], [], 0)[0]
        gate.touch()
        assert [status_of(each) for each in waiting] == [200] * 31
        assert server.process.wait() == 0


def test_a_flood_on_one_endpoint_is_shed_and_holds_up_no_other(sample, tmp_path):
    gate = tmp_path / "gate"
    slow_reach = f"""
import os, planner
from scripts.serving import until
def reach(city, *given, real=planner.Planner.reach, **options):
    if given == ("Pasila",):
        until(lambda: os.path.exists({str(gate)!r}))
    return real(city, *given, **options)
planner.Planner.reach = reach"""
    with serving("--workers", 1, "--time-limit", 1, prelude=slow_reach) as server:
        flood = [server.send("/api/reach?from=Pasila") for _ in range(32)]
        assert server.get("/health")["feed"] and server.get("/api/departures?stop=Kamppi")["departures"]

        def answered():
            return select.select([each.sock for each in flood], [], [], 0)[0]

        until(lambda: len(answered()) == 30)
        shed = [each for each in flood if each.sock in answered()]
        under_way = [each for each in flood if each not in shed]
        reply = shed.pop().getresponse()
        assert (json.load(reply)["error"]["code"], reply.headers["Retry-After"]) == ("overloaded", "1")
        assert [status_of(each) for each in shed] == [503] * 29
        gate.touch()
        assert [status_of(each) for each in under_way] == [422] * 2  # their time counts from their arrival


def test_a_worker_that_is_still_starting_obeys_a_stop(sample):
    second_never_starts = """
import os, sys, time, planner.web.server.workers, planner.web.server.host
forks = []
os.register_at_fork(before=lambda: forks.append(1))
def start(host):
    if len(forks) == 2:
        print("waiting", file=sys.stderr, flush=True)
        time.sleep(60)
planner.web.server.host.UpdatingHost.start = start
planner.web.server.workers._GRACE_SECONDS = 60"""
    with serving(prelude=second_never_starts) as server:
        until(lambda: "waiting" in "".join(server.log))
        server.process.terminate()
        assert server.process.wait(30) == 0


def test_no_worker_is_forked_in_the_middle_of_an_import(sample):
    slow_import = """
import os, sys, threading, time
server, importing = os.getpid(), threading.Event()
def dawdle(event, details):
    if event == "exec" and "stringprep" in str(details[0]) and os.getpid() == server:  # a part of the codec idna
        importing.set()
        time.sleep(0.5)
sys.addaudithook(dawdle)
os.register_at_fork(after_in_parent=lambda: importing.wait(0.3))"""
    with serving(prelude=slow_import) as server:
        until(lambda: sum(bool(worker.net_connections()) for worker in server.workers()) == 2)
        assert all(status_of(server.send("/health")) == 200 for _ in range(20))


def test_a_frozen_worker_is_replaced(sample):
    with serving(prelude="import planner.web.server.workers; planner.web.server.workers._HEARTBEAT = 0.3") as server:
        until(lambda: sum(bool(worker.net_connections()) for worker in server.workers()) == 2)
        frozen, healthy = server.workers()
        frozen.suspend()
        (new,) = until(lambda: set(server.workers()) - {frozen, healthy})
        until(new.net_connections)
        assert [status_of(server.send("/health")) for _ in range(20)] == [200] * 20
        assert (frozen.is_running(), healthy.is_running()) == (False, True)
        assert f"Worker {frozen.pid} has given no sign of life" in "".join(server.log)


def test_workers_stop_at_two_signals_at_once(sample):
    with serving("--workers", 6) as server:
        until(lambda: sum(bool(worker.net_connections()) for worker in server.workers()) == 6)
        workers = server.workers()
        for number in (signal.SIGSTOP, signal.SIGINT, signal.SIGTERM, signal.SIGCONT):
            for worker in workers:
                worker.send_signal(number)
        until(lambda: not any(worker.is_running() for worker in workers), 30)


def test_it_serves_where_there_is_no_fork(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    no_fork = "import multiprocessing as m; m.set_start_method('spawn'); m.get_all_start_methods = lambda: ['spawn']"
    (tmp_path / "live.pb").write_bytes(message())
    live = "--realtime", tmp_path / "live.pb", "--poll", 0.2
    with serving("--workers", 1, "--access-log", *live, prelude=no_fork) as server:
        until(lambda: any(worker.children() for worker in server.workers()))
        assert not server.updaters()  # only the worker polls
        assert server.get("/api/departures?stop=Kamppi")["departures"]
        (line,) = until(lambda: [each for each in server.log if "Kamppi" in each], 10)
        logged = re.fullmatch(r"(\S+) GET '/api/departures\?stop=Kamppi' 200 \d+\.\d ms\n", line)
        assert datetime.fromisoformat(logged[1]).tzinfo == UTC


def test_live_data_goes_on_after_a_cleaner_and_a_killed_poller(tmp_path):
    def delay(seconds):
        (tmp_path / "live.pb").write_bytes(message(update("t1", late("B", seconds))))

    feed, state = tmp_path / "feed.zip", tmp_path / "state"
    publish(feed, "8:10")
    delay(60)
    with serving("--feed", feed, "--realtime", tmp_path / "live.pb", "--poll", 0.2, "--state", state) as server:
        assert arrivals(server) == {"08:11"}
        until(lambda: list(state.glob("*/live.manifest")))
        state.rename(tmp_path / "removed")
        delay(300)
        until(lambda: arrivals(server) == {"08:15"} and len(server.updaters()) == 1)

        server.updaters()[0].kill()
        until(lambda: "live sources failed: it ended" in (server.get("/health")["refresh"]["error"] or ""))
        delay(420)
        until(lambda: arrivals(server) == {"08:17"} and server.get("/health")["refresh"]["error"] is None)


def test_workers_end_with_a_killed_server(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with serving() as server:
        server.process.kill()
        until(lambda: refuses(server.port), 30)


def test_the_poller_and_the_lock_end_with_a_killed_server_even_if_a_later_fork_lives_on(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    feed, live, state = tmp_path / "feed.zip", tmp_path / "live.pb", tmp_path / "state"
    publish(feed, "8:10")
    live.write_bytes(message(update("t1", late("B", 60))))
    arguments = "--feed", feed, "--realtime", live, "--poll", 0.2, "--state", state, "--workers", 1
    with serving(*arguments) as server:
        (poller,), (killed,) = until(server.updaters), server.workers()
        killed.kill()
        (fork,) = until(lambda: set(server.workers()) - {killed})
        until(fork.net_connections)
        fork.suspend()
        try:
            server.process.kill()
            until(lambda: not poller.is_running() or poller.status() == psutil.STATUS_ZOMBIE, 30)
            with serving(*arguments) as successor:
                until(successor.updaters, 30)
        finally:
            fork.kill()


def refuses(port):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) != 0


def counted(server, path):
    pattern = rf'planner_request_seconds_count\{{path="{path}",status="200"\}} (\d+)'
    return int(re.search(pattern, server.read("/metrics").decode())[1])


def test_slow_clients_stall_nobody_and_metrics_add_up(sample_server):
    slow = [socket.create_connection(("127.0.0.1", sample_server.port)) for _ in range(200)]
    for connection in slow[::2]:
        connection.sendall(b"GET /health HTTP/1.1\r\nHo")
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(lambda _: sample_server.get("/api/departures?stop=Kamppi")["departures"], range(64)))
    assert counted(sample_server, "/api/departures") == 64
    slow[1].sendall(b"GET /api/stops?q=Kamppi Kamppi HTTP/1.1\r\n\r\n")
    assert b" 400 " in slow[1].recv(100)
    assert "Kamppi" not in sample_server.read("/metrics").decode() + "".join(sample_server.log)
    for connection in slow:
        connection.close()


def test_a_port_in_use_gets_a_message(sample_server):
    done = planner("serve", "--port", sample_server.port)
    assert (done.exit_code, "already in use" in done.stderr) == (2, True)


@pytest.mark.skipif(not (shutil.which("node") and NODE_PACKAGES.is_dir()), reason="the npm packages are not installed")
def test_the_published_motis_clients(sample_server):
    command = ["node", ROOT / "tests" / "motis_clients.mjs", sample_server.url, NODE_PACKAGES.parent]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
