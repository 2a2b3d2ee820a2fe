"""A server on loopback for as long as a block lasts, for the tests and the load run."""

import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any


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
        connection = self.connect()
        connection.request("GET", path, headers={"Connection": "close"})
        return connection.getresponse().read()

    def get(self, path: str) -> Any:
        return json.loads(self.read(path))


@contextmanager
def serving(*arguments: Any) -> Iterator[Server]:
    command = [sys.executable, "-m", "planner", "serve", "--port", "0", *map(str, arguments)]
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
