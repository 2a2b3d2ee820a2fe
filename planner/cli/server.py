"""The production server: gunicorn keeps the workers, and in each waitress speaks HTTP.

gunicorn's own threaded worker gives a thread to a client that has sent half a request, so a few slow ones stall it.
waitress reads whole requests first. Where there is no gunicorn, as on Windows, it runs alone.
"""

import logging
import os
import socket
import threading
import time
from typing import Any

from flask import Flask
from waitress import create_server

from planner.errors import InputError

_GRACE = 10  # seconds for the requests under way at a shutdown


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
        def run(self) -> None:
            server = _waitress(app, self.sockets[0].sock)
            loop = threading.Thread(target=server.run, daemon=True)
            loop.start()
            while self.alive and self.ppid == os.getppid() and loop.is_alive():
                self.notify()
                time.sleep(0.25)
            server.accepting, deadline = False, time.monotonic() + _GRACE
            while time.monotonic() < deadline and any(
                channel.requests or channel.total_outbufs_len for channel in list(server.active_channels.values())
            ):
                time.sleep(0.05)

    class Application(BaseApplication):
        def load_config(self) -> None:
            settings = {"bind": f"fd://{listener.detach()}", "workers": workers, "loglevel": "warning"}
            for name, value in (settings | {"worker_class": WaitressWorker, "control_socket_disable": True}).items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return app

    return Application().run()


def _waitress(app: Flask, listener: socket.socket) -> Any:
    app.extensions["planner"].start()
    return create_server(
        app,
        sockets=[listener],
        threads=4,
        connection_limit=900,  # under the usual limit on open files
        channel_timeout=20,
        cleanup_interval=5,
        asyncore_use_poll=True,
        max_request_header_size=64_000,
        max_request_body_size=1000,
        ident="planner",
    )
