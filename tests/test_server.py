"""`planner serve` as a process, on loopback."""

import os
import re
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from scripts.serving import serving, until
from tests.conftest import NODE_PACKAGES, ROOT
from tests.reference.tables import write
from tests.support import MORNING, feed_tables, planner, zipped

ROUTE = f"/api/route?from=A&to=B&depart={MORNING}"


@pytest.fixture(scope="module")
def sample_server(sample):
    with serving() as server:
        yield server


def test_a_feed_is_swapped_with_no_failed_request_and_a_bad_one_is_not(tmp_path):
    def publish(trip, years=("2020", "2099")):
        tables = feed_tables(trip)
        tables["calendar"][0] |= {"start_date": f"{years[0]}0101", "end_date": f"{years[1]}1231"}
        (tmp_path / "new").write_bytes(zipped(write(tables, tmp_path / "tables")))
        os.replace(tmp_path / "new", tmp_path / "feed.zip")

    def arrivals():
        return {server.get(ROUTE)["journeys"][0]["arrival"][11:16] for _ in range(20)}

    publish("1: A 8:00, B 8:10")
    with serving("--feed", tmp_path / "feed.zip", "--refresh", 0.3) as server:
        assert arrivals() == {"08:10"}
        publish("1: A 8:00, B 8:20")
        until(lambda: arrivals() == {"08:20"})
        assert server.get("/health")["status"] == "ok"
        for spoil, cause in [
            (lambda: (tmp_path / "feed.zip").write_bytes(b""), "not a zip"),
            (lambda: publish("1: A 8:00, B 8:30", ("2098", "2099")), "not today"),
        ]:
            spoil()
            until(lambda cause=cause: cause in (server.get("/health")["refresh"]["error"] or ""))
            until(lambda: server.get("/health")["status"] == "degraded")
            assert arrivals() == {"08:20"}
        publish("1: A 8:00, B 8:20")
        until(lambda: server.get("/health")["status"] == "ok")


def test_slow_clients_stall_nobody_and_metrics_add_up(sample_server):
    slow = [socket.create_connection(("127.0.0.1", sample_server.port)) for _ in range(40)]
    for connection in slow:
        connection.sendall(b"GET /health HTTP/1.1\r\nHo")
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(lambda _: sample_server.get("/api/departures?stop=Kamppi")["departures"], range(64)))
    metrics = sample_server.read("/metrics").decode()
    assert re.search(r'planner_request_seconds_count\{path="/api/departures",status="200"\} 64', metrics)
    assert "Kamppi" not in metrics + "".join(sample_server.log)
    for connection in slow:
        connection.close()


def test_a_port_in_use_gets_a_message(sample_server):
    done = planner("serve", "--port", sample_server.port, env={"PROMETHEUS_MULTIPROC_DIR": None})
    assert (done.exit_code, "already in use" in done.stderr) == (2, True)


@pytest.mark.skipif(not (shutil.which("node") and NODE_PACKAGES.is_dir()), reason="the npm packages are not installed")
def test_the_published_motis_clients(sample_server):
    command = ["node", ROOT / "tests" / "motis_clients.mjs", sample_server.url, NODE_PACKAGES.parent]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
