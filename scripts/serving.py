"""A server on loopback for as long as a block lasts, for the tests and the load run."""

import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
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
        return psutil.Process(self.process.pid).children()

    def send(self, path: str) -> HTTPConnection:
        """A request whose answer is yet to be read."""
        connection = self.connect()
        connection.request("GET", path)
        return connection

    def stop_amid(self, paths: Sequence[str]) -> list[HTTPConnection]:
        """Sends them all, and SIGTERM as soon as their connections are accepted."""
        connections = [self.send(path) for path in paths]
        clients = {connection.sock.getsockname() for connection in connections}
        until(lambda: clients <= {each.raddr for worker in self.workers() for each in worker.net_connections()})
        self.process.terminate()
        return connections


def status_of(connection: HTTPConnection) -> int | None:
    """None if the request was lost."""
    with closing(connection):
        try:
            reply = connection.getresponse()
            reply.read()
        except (OSError, HTTPException):
            return None
        return reply.status


@contextmanager
def serving(*arguments: Any, prelude: str = "") -> Iterator[Server]:
    """`prelude` is code for the server to run first."""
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
