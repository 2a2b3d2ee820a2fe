"""The production server: gunicorn keeps the workers, and in each waitress speaks HTTP.

gunicorn's own threaded worker gives a thread to a client that has sent half a request, so a few slow ones stall it.
waitress reads whole requests first. Where there is no gunicorn, as on Windows, it runs alone.
"""

import logging
import math
import os
import socket
import time
from collections import deque
from typing import Any

from flask import Flask
from waitress import create_server, wasyncore

from planner.errors import InputError

_GRACE = 10  # seconds for the answers under way at a shutdown


class _Queue(deque[Any]):
    """Whole requests that wait for their answers."""

    add_task = deque.append


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        cause = (error.strerror or "").partition(" (while")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose with --host and --port.") from None


def run(app: Flask, listener: socket.socket, workers: int) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        from gunicorn.app.base import BaseApplication
        from gunicorn.workers.base import Worker
    except ImportError:
        return _waitress(app, listener).run()

    class WaitressWorker(Worker):
        """Answers in the loop's own thread, which halves the cost of a request. More workers use more cores."""

        def run(self) -> None:
            sockets: dict[int, Any] = {}
            server = _waitress(app, self.sockets[0].sock, map=sockets, _dispatcher=(queue := _Queue()))
            deadline = math.inf
            while time.monotonic() < deadline:
                self.notify()
                wasyncore.poll2(0.25, sockets)
                while queue:
                    queue.popleft().service()
                    self.notify()
                if not self.alive or self.ppid != os.getppid():
                    unsent = any(channel.total_outbufs_len for channel in server.active_channels.values())
                    server.accepting, deadline = False, min(deadline, time.monotonic() + _GRACE * unsent)

    class Application(BaseApplication):
        def load_config(self) -> None:
            settings = {"bind": f"fd://{listener.detach()}", "workers": workers, "loglevel": "warning"}
            settings["timeout"] = 60 + math.ceil(app.extensions["planner"].settings["time_limit"])
            for name, value in (settings | {"worker_class": WaitressWorker, "control_socket_disable": True}).items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return app

    return Application().run()


def _waitress(app: Flask, listener: socket.socket, **settings: Any) -> Any:
    app.extensions["planner"].start()
    return create_server(
        app,
        sockets=[listener],
        connection_limit=900,  # under the usual limit on open files
        channel_timeout=20,
        cleanup_interval=5,
        asyncore_use_poll=True,
        max_request_header_size=64_000,
        max_request_body_size=1000,
        clear_untrusted_proxy_headers=False,  # nothing reads them
        ident="planner",
        outbuf_high_watermark=2**30,  # never wait for a slow reader
        **settings,
    )
