"""HTTP requests, within limits of size and time. URLs and headers may hold keys, so no message or log shows them."""

import gzip
import io
import logging
import socket
import ssl
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import IO, Any

import certifi
import httpx

from planner.base import limits
from planner.base.errors import FeedError
from planner.base.terminal import progress
from planner.feeds.urls import NotFound, Url

SILENCE = 20  # seconds without a byte, after which an attempt fails
_TIMEOUT = 3600  # seconds for a whole download
PAUSES = (0.5, 2)  # seconds before each retry
_REDIRECTS = 10
_BLOCK_BYTES = 1 << 20
_HEADERS = {"User-Agent": "planner", "Accept-Encoding": "gzip"}
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_ADVICE = {401: " (it needs a key: see --header)", 403: " (it may need a key: see --header)"}

# httpx logs each URL whole, and httpcore each reply's headers. Both are muted during our own requests only, so that
# a program that imports the planner keeps its logs.
_fetching = ContextVar("fetching", default=False)
for _name in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy", "httpcore.socks"):
    logging.getLogger(_name).addFilter(lambda record: not _fetching.get())


class _Failure(Exception):
    def __init__(self, cause: str, is_transient: bool, status: int | None = None) -> None:
        self.cause, self.is_transient, self.status = cause, is_transient, status


def fetch(
    url: Url,
    file: IO[bytes],
    conditions: Mapping[str, str],
    max_bytes: int | None = None,
    timeout: float | None = None,
) -> dict[str, str] | None:
    """Download into `file`, and return the headers that make the next request conditional, such as If-None-Match.

    `conditions` are those headers from the last download. Returns None if the server answers 304 Not Modified.
    Transient failures are retried, unless a `timeout` in seconds is given.
    """
    pauses = [] if timeout else list(PAUSES)
    deadline = time.monotonic() + (timeout or _TIMEOUT)
    while True:
        try:
            with _unlogged(), _reworded_errors(deadline):
                return _fetch(url, file, conditions, max_bytes or limits.DOWNLOAD_BYTES, deadline)
        except _Failure as failure:
            cause, is_transient = failure.cause, failure.is_transient
            error = NotFound if failure.status == 404 else FeedError
        if not (is_transient and pauses):
            raise error(f"Cannot download {url}: {cause}.")
        time.sleep(pauses.pop(0))


def size_of(url: Url) -> int | None:
    """The size of a download in bytes, from a single HEAD request, or None if the server does not tell."""
    deadline = time.monotonic() + SILENCE
    try:
        with (
            _unlogged(),
            _reworded_errors(deadline),
            _client(SILENCE) as client,
            _hanging_up_at(deadline) as trace,
            closing(_follow_redirects(client, "HEAD", url, {"Accept-Encoding": "identity"}, trace)) as reply,
        ):
            size = int(reply.headers.get("Content-Length", 0))
    except _Failure:
        return None
    return size if reply.is_success and size else None


def _fetch(
    url: Url, file: IO[bytes], conditions: Mapping[str, str], max_bytes: int, deadline: float
) -> dict[str, str] | None:
    with (
        _client(min(SILENCE, deadline - time.monotonic())) as client,
        _hanging_up_at(deadline) as trace,
        closing(_follow_redirects(client, "GET", url, conditions, trace)) as reply,
    ):
        status = reply.status_code
        if status == 304 and conditions:
            return None
        if not reply.is_success:
            is_transient = status in (408, 429) or status >= 500
            raise _Failure(f"HTTP {status}{_ADVICE.get(status, '')}", is_transient, status)
        _save(reply, file, max_bytes, url)
    if time.monotonic() >= deadline:  # a body of no stated length looks whole when it is cut off
        raise _Failure("no answer in time", is_transient=False)
    validators = {condition: reply.headers.get(header) for header, condition in _CONDITIONS.items()}
    return {condition: value for condition, value in validators.items() if value and value.isascii()}


def _client(silence: float) -> httpx.Client:
    try:
        return httpx.Client(headers=_HEADERS, verify=_tls_context(), timeout=max(silence, 0.001))
    except (ImportError, ValueError, httpx.InvalidURL):
        raise _Failure("the proxy that the environment names cannot be used", is_transient=False) from None


def _follow_redirects(
    client: httpx.Client, method: str, url: Url, plain_headers: Mapping[str, str], trace: Callable[..., None]
) -> httpx.Response:
    """The reply after redirects. Keys go to the host that they were given for, and never from https to http."""
    first = httpx.URL(url.parts.geturl())
    login = (first.username, first.password) if first.userinfo else None
    target = first
    for _ in range(_REDIRECTS + 1):
        trusted = target.netloc == first.netloc and target.scheme in (first.scheme, "https")
        headers = {**plain_headers, **url.headers} if trusted else plain_headers
        request = client.build_request(method, target, headers=headers, extensions={"trace": trace})
        reply = client.send(request, auth=login if trusted else None, stream=True)
        if not reply.next_request:
            return reply
        reply.close()
        target = reply.next_request.url
    raise _Failure("too many redirects", is_transient=False)


def _save(reply: httpx.Response, file: IO[bytes], max_bytes: int, url: Url) -> None:
    """Write the reply's body to `file`. gzip is unpacked here, since httpx does not limit the unpacked size."""
    size = int(reply.headers.get("Content-Length", 0))
    limits.check(size, max_bytes, f"Bytes in {url}")

    def write(blocks: Iterable[bytes], target: IO[bytes]) -> None:
        target.seek(0)
        target.truncate()
        with progress(f"Downloading {url}", size or None, shown=not isinstance(file, io.BytesIO)) as advance:
            for block in blocks:
                limits.check(target.tell() + len(block), max_bytes, f"Bytes in {url}")
                target.write(block)
                advance(len(block))

    if reply.headers.get("Content-Encoding", "").lower() not in ("gzip", "x-gzip"):
        write(reply.iter_raw(), file)
        return
    with tempfile.SpooledTemporaryFile(limits.REALTIME_BYTES) as packed:
        write(reply.iter_raw(), packed)
        packed.seek(0)
        with gzip.GzipFile(fileobj=packed, mode="rb") as unpacked:
            write(iter(lambda: unpacked.read(_BLOCK_BYTES), b""), file)


@contextmanager
def _hanging_up_at(deadline: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """An httpx trace hook that cuts the connection at the deadline.

    httpx's own timeouts apply to each read, so they never stop a server that drips bytes.
    """

    def hang_up(connection: socket.socket) -> None:
        with suppress(OSError):  # it is closed already
            connection.shutdown(socket.SHUT_RDWR)

    def trace(event: str, details: dict[str, Any]) -> None:
        if event.endswith(".connect_tcp.complete"):
            # The socket is duplicated, because TLS takes over the original.
            connection = stack.enter_context(details["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(deadline - time.monotonic(), hang_up, [connection])
            timer.start()
            stack.callback(timer.cancel)

    with ExitStack() as stack:
        yield trace


@contextmanager
def _reworded_errors(deadline: float) -> Iterator[None]:
    """Turn httpx's errors into a `_Failure` in our own words, since its messages may quote a URL or a header."""
    try:
        yield
    except httpx.HTTPError as error:
        in_time = time.monotonic() < deadline
        if isinstance(error, httpx.TimeoutException) or not in_time:
            raise _Failure("no answer in time", is_transient=in_time) from None
        if isinstance(error, httpx.ConnectError):  # the operating system's message names only the host
            raise _Failure(str(error).rstrip(".") or "no connection", is_transient=True) from None
        if isinstance(error, httpx.ProxyError):
            raise _Failure("the proxy refuses", is_transient=True) from None
        raise _Failure("the reply is broken or cut short", is_transient=True) from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise _Failure("the reply is broken or cut short", is_transient=True) from None
    except (httpx.InvalidURL, ValueError):
        raise _Failure("the address, or one that it leads to, is not valid", is_transient=False) from None


@contextmanager
def _unlogged() -> Iterator[None]:
    token = _fetching.set(True)
    try:
        yield
    finally:
        _fetching.reset(token)


@cache
def _tls_context() -> ssl.SSLContext:
    """A TLS context that trusts both the system's certificate authorities and certifi's."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context
