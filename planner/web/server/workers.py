"""The production server: Granian forks the workers and parses HTTP, so a slow client ties up no Python thread."""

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
_GRACE_SECONDS = 20  # for a client to send its headers, and for accepted requests to finish at shutdown
_HEARTBEAT = 1  # seconds between a worker's signs of life
_MISSED_HEARTBEATS = 10  # after which a worker counts as frozen
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_LOGGING = {
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"]},
    "loggers": {},
}


def free_address(host: str, port: int) -> tuple[str, int]:
    """The IP address and port to listen on; port 0 picks a free one. Granian would silently share a taken port."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            return trial.getsockname()[:2]
    except OSError as error:
        cause = (error.strerror or "").partition(" (while")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose with --host and --port.") from None


def run(app: Flask, create_app: Callable[[], Flask], host: str, port: int, workers: int) -> None:
    """Workers are forks that share `app`. Where there is no fork, as on Windows, one worker calls `create_app`."""
    receiver, heartbeats = multiprocessing.Pipe(duplex=False)
    if "fork" in multiprocessing.get_all_start_methods():
        multiprocessing.set_start_method("fork", force=True)
        os.register_at_fork(after_in_child=_forget_signal_handlers)
        gc.freeze()  # else garbage collection would write to the pages that the workers share, and so copy them
        load = partial(_start_fork, app, heartbeats)
    else:
        app.extensions["supervisor"].stop()  # the worker's app has a supervisor of its own
        load = partial(_start_worker, create_app, heartbeats)
    address, port = free_address(host, port)
    server = Granian(
        "planner",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(header_read_timeout=_GRACE_SECONDS * 1000),
        workers=workers,
        # Every request gets a thread at once, so that it queues in `Admission`, which times the wait.
        blocking_threads=_CONNECTIONS,
        backpressure=_CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=_GRACE_SECONDS + math.ceil(app.extensions["planner"].settings["time_limit"]),
        log_level=LogLevels.error,
        log_dictconfig=_LOGGING,
    )
    server.on_startup(threading.Thread(target=_announce, args=(host, address, port, server.workers), daemon=True).start)
    server.on_startup(threading.Thread(target=_kill_frozen_workers, args=(receiver,), daemon=True).start)
    server.serve(target_loader=load, wrap_loader=False)


def _announce(host: str, address: str, port: int, workers: int) -> None:
    """Prints the address once a worker listens, so that whoever reads it can connect at once.

    It waits until every worker is forked, because the first connection imports the codec of host names. A worker that
    was forked during that import would inherit its lock, and every request to it would wait for that lock for ever.
    """
    while len(multiprocessing.active_children()) < workers:
        time.sleep(0.05)
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    while True:
        time.sleep(0.05)
        with suppress(OSError), socket.create_connection((reachable, port), timeout=1) as connection:
            connection.shutdown(socket.SHUT_RDWR)  # closing is not enough if a fork has just copied it
            break
    click.echo(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}", err=True)


def _kill_frozen_workers(receiver: Connection) -> None:
    """Granian replaces a worker that dies, but not one that is stopped or hangs, which goes on taking connections.

    Missed heartbeats are counted rather than timed, so a pause of the whole machine kills no worker.
    """
    missed: dict[int | None, int] = {}  # by process id, for the workers that have begun to serve
    while True:
        time.sleep(_HEARTBEAT)
        workers = {worker.pid: worker for worker in multiprocessing.active_children()}
        missed = {pid: count + 1 for pid, count in missed.items() if pid in workers}
        try:
            while receiver.poll():
                missed[receiver.recv()] = 0
        except EOFError:  # the server has stopped
            return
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
    """Lets a stop signal kill a worker that is still starting. The handlers that it inherits would swallow it."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)


def _start_fork(app: Flask, heartbeats: Connection) -> Flask:
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)  # every later thread inherits this
    threading.Thread(target=_stop_at_first_signal, daemon=True).start()
    return _start_worker(lambda: app, heartbeats)


def _start_worker(get_app: Callable[[], Flask], heartbeats: Connection) -> Flask:
    logging.getLogger("planner").setLevel(logging.INFO)  # a spawned worker does not inherit the level
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    app = get_app()
    app.extensions["planner"].start()
    threading.Thread(target=_send_heartbeats, args=(heartbeats,), daemon=True).start()
    return app


def _stop_at_first_signal() -> None:
    """Passes on only the first stop signal, since Granian's handler can miss or hang on two at once.

    A worker gets two when Ctrl-C or systemd signals every process, and the main process signals it as well.
    """
    number = signal.sigwait(_STOP_SIGNALS)
    handler = signal.getsignal(number)
    if callable(handler):
        handler(number, None)
    else:  # still starting
        os._exit(0)


def _stop_with_parent() -> None:
    """Stops this worker when the main process dies, so that a killed server frees its port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
