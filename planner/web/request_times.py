"""The histogram of requests. With PROMETHEUS_MULTIPROC_DIR, each worker keeps its counts in a file there."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from prometheus_client import CollectorRegistry, Histogram, multiprocess, values

_HISTOGRAM = Histogram(
    "planner_request_seconds",
    "Time to answer a request.",
    ["path", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=None,
)
_FOLDER = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
_lock = threading.Lock()
_begun: set[int] = set()  # the processes that have counted a request


def record(path: str, status: int, seconds: float) -> None:
    with _lock, suppress(OSError):  # the rider's answer matters more than its count
        if _FOLDER:
            _restore_file(Path(_FOLDER))
        _HISTOGRAM.labels(path, status).observe(seconds)
        _begun.add(os.getpid())


def register(registry: CollectorRegistry) -> None:
    if not _FOLDER:
        registry.register(_HISTOGRAM)
    elif os.path.isdir(_FOLDER):
        multiprocess.MultiProcessCollector(registry, _FOLDER)


def _restore_file(folder: Path) -> None:
    """If a cleaner has removed this worker's file, counts begin again in a new one, as they do after a restart."""
    if (folder / f"histogram_{os.getpid()}.db").exists():
        return
    folder.mkdir(mode=0o700, exist_ok=True)
    if os.getpid() in _begun:
        values.ValueClass = values.MultiProcessValue()  # the old class holds the removed file open
        _HISTOGRAM.clear()
