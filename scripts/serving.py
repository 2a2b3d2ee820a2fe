"""Runs `planner serve` on loopback for the length of a `with` block, for the tests and for load.py."""

import gzip
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from typing import Any

import psutil


@dataclass
class Server:
    process: subprocess.Popen[str]
    port: int
    log: list[str]

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def connect(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port, timeout=30)

    def read(self, path: str) -> bytes:
        with closing(self.send(path)) as connection:
            return connection.getresponse().read()

    def get(self, path: str) -> Any:
        return json.loads(self.read(path))

    def workers(self) -> list[psutil.Process]:
        return self._children(updaters=False)

    def updaters(self) -> list[psutil.Process]:
        """The supervisor's children: the poller, and the rebuild while one runs."""
        return self._children(updaters=True)

    def _children(self, updaters: bool) -> list[psutil.Process]:
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(ProcessLookupError):
                has_own_session = os.getsid(child.pid) == child.pid  # true of updaters only
                if has_own_session == updaters:
                    found.append(child)
        return found

    def send(self, path: str) -> HTTPConnection:
        """Sends a request, and leaves its answer to be read from the connection."""
        connection = self.connect()
        connection.request("GET", path)
        return connection

    def stop_amid(self, paths: Sequence[str]) -> list[HTTPConnection]:
        """Sends a request for each path, and then SIGTERM as soon as the workers have accepted them all."""
        connections = [self.send(path) for path in paths]
        clients = {connection.sock.getsockname() for connection in connections}
        until(lambda: clients <= {each.raddr for worker in self.workers() for each in worker.net_connections()})
        self.process.terminate()
        return connections


class Client:
    """Keeps its connection and accepts compression, as a browser does."""

    def __init__(self, server: Server) -> None:
        self._connection = server.connect()

    def fetch(self, path: str) -> bytes | None:
        """The answer's body, or None if the request was lost."""
        try:
            self._connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
            reply = self._connection.getresponse()
            return gzip.decompress(reply.read()) if reply.headers["Content-Encoding"] else reply.read()
        except (OSError, HTTPException):
            self._connection.close()  # the next request opens it again
            return None


def status_of(connection: HTTPConnection) -> int | None:
    """The HTTP status of the answer, or None if the request was lost."""
    with closing(connection):
        try:
            reply = connection.getresponse()
            reply.read()
        except (OSError, HTTPException):
            return None
        return reply.status


@contextmanager
def serving(*arguments: Any, prelude: str = "") -> Iterator[Server]:
    """A server with these command-line arguments. `prelude` is Python code that its process runs first."""
    program = f"{prelude}\nfrom planner.cli import main\nmain()"
    command = [sys.executable, "-c", program, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            log: list[str] = []
            while not (started := re.search(r"Serving on .*:(\d+)", "".join(log))):
                log.append(process.stderr.readline())
                if not log[-1]:
                    raise RuntimeError("".join(log))
            reader = threading.Thread(target=log.extend, args=[process.stderr])
            reader.start()
            yield Server(process, int(started[1]), log)
        finally:
            process.terminate()
        reader.join()


def until(condition: Callable[[], Any], seconds: float = 90) -> Any:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.1)
    return value
