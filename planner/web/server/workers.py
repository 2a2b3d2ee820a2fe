"""The production server: granian speaks HTTP and keeps the workers, whose threads get only whole requests."""

import gc
import logging
import math
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

import click
from flask import Flask
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from planner.base.errors import InputError
from planner.base.terminal import log

_CONNECTIONS = 900  # in each worker: under the usual limit on open files
_PATIENCE = 20  # seconds for a client to send a request, and at a stop for the requests that wait
_HEARTBEAT = 1  # seconds between a worker's signs of life
_MISSED_HEARTBEATS = 10  # after which a worker counts as frozen
_STOPS = (signal.SIGINT, signal.SIGTERM)
_LOGGING = {
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"]},
    "loggers": {},
}


def free_address(host: str, port: int) -> tuple[str, int]:
    """The host's IP address, and the port or for 0 a free one. granian alone would share a port with another server."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            return trial.getsockname()[:2]
    except OSError as error:
        cause = (error.strerror or "").partition(" (while")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose with --host and --port.") from None


def run(app: Flask, create_app: Callable[[], Flask], host: str, port: int, workers: int) -> None:
    """Workers are forks that share `app`. Where there is no fork, as on Windows, one worker calls `create_app`."""
    heard, heartbeats = multiprocessing.Pipe(duplex=False)
    if "fork" in multiprocessing.get_all_start_methods():
        multiprocessing.set_start_method("fork", force=True)
        os.register_at_fork(after_in_child=_forget_signal_handlers)
        gc.freeze()  # else collections copy what the workers share
        load = partial(_start_fork, app, heartbeats)
    else:
        load = partial(_start_worker, create_app, heartbeats)
    address, port = free_address(host, port)
    server = Granian(
        "planner",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(header_read_timeout=_PATIENCE * 1000),
        workers=workers,
        # A thread for each request, made as needed: it must wait in `Admission`, which knows since when, and not here.
        blocking_threads=_CONNECTIONS,
        backpressure=_CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=_PATIENCE + math.ceil(app.extensions["planner"].settings["time_limit"]),
        log_level=LogLevels.error,
        log_dictconfig=_LOGGING,
    )
    server.on_startup(threading.Thread(target=_announce, args=(host, address, port), daemon=True).start)
    server.on_startup(threading.Thread(target=_kill_frozen_workers, args=(heard,), daemon=True).start)
    server.serve(target_loader=load, wrap_loader=False)


def _announce(host: str, address: str, port: int) -> None:
    """Waits for a worker to listen, so that whoever reads the line can connect at once."""
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    while True:
        time.sleep(0.05)
        with suppress(OSError), socket.create_connection((reachable, port), timeout=1) as connection:
            connection.shutdown(socket.SHUT_RDWR)  # closing is not enough if a fork has just copied it
            break
    click.echo(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}", err=True)


def _kill_frozen_workers(heard: Connection) -> None:
    """granian replaces a worker that dies, but not one that is stopped or hangs, which goes on taking connections.

    Beats are counted and not timed, so a pause of the whole machine kills nobody.
    """
    missed: dict[int | None, int] = {}  # by process id, for the workers that have begun to serve
    while True:
        time.sleep(_HEARTBEAT)
        workers = {worker.pid: worker for worker in multiprocessing.active_children()}
        missed = {pid: count + 1 for pid, count in missed.items() if pid in workers}
        while heard.poll():
            missed[heard.recv()] = 0
        for pid, count in missed.items():
            if count == _MISSED_HEARTBEATS:
                log.warning(f"Worker {pid} has given no sign of life for {count * _HEARTBEAT:g} s, and is replaced.")
                workers[pid].kill()


def _send_heartbeats(heartbeats: Connection) -> None:
    with suppress(OSError):  # the server has gone
        while True:
            heartbeats.send(os.getpid())
            time.sleep(_HEARTBEAT)


def _forget_signal_handlers() -> None:
    """A worker that is still starting has nothing to finish. With its parent's handlers it would miss a stop."""
    for number in _STOPS:
        signal.signal(number, signal.SIG_DFL)


def _start_fork(app: Flask, heartbeats: Connection) -> Flask:
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)  # every later thread inherits this
    threading.Thread(target=_stop_at_first_signal, daemon=True).start()
    return _start_worker(lambda: app, heartbeats)


def _start_worker(get_app: Callable[[], Flask], heartbeats: Connection) -> Flask:
    logging.getLogger("planner").setLevel(logging.INFO)  # a worker that is no fork has not been told
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    app = get_app()
    app.extensions["planner"].start()
    threading.Thread(target=_send_heartbeats, args=(heartbeats,), daemon=True).start()
    return app


def _stop_at_first_signal() -> None:
    """Ctrl-C and systemd signal a worker just as the server does, and granian's handler can miss or hang on the two."""
    number = signal.sigwait(_STOPS)
    handler = signal.getsignal(number)
    if callable(handler):
        handler(number, None)
    else:  # still starting
        os._exit(0)


def _stop_with_parent() -> None:
    """Else the workers of a server that was killed would keep its port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
