"""Fetching over HTTP. Addresses and headers may hold keys, so no message repeats them.

The standard library does the work, since urllib3 logs each address whole.
"""

import base64
import http.client
import io
import ssl
import time
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO, Any
from urllib.error import HTTPError
from urllib.parse import SplitResult, quote, unquote, urlsplit

import certifi

from planner.errors import FeedError
from planner.gtfs import limits
from planner.terminal import progress

SILENCE = 20  # seconds without a byte
PATIENCE = 3600  # seconds for a whole download
PAUSES = (0.5, 2)  # before each new try
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_ADVICE = {401: " (it needs a key: see --header)", 403: " (it may need a key: see --header)"}


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


@dataclass(frozen=True)
class Address:
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def parts(self) -> SplitResult:
        try:
            parts = urlsplit(self.url.strip())
            if is_url(self.url) and parts.hostname and parts.port != 0:
                return parts
        except ValueError:
            pass
        raise FeedError("A feed's address is not a valid http or https URL.")

    @property
    def host(self) -> str:
        return self.parts.netloc.rpartition("@")[2].lower()

    @property
    def file_name(self) -> str:
        """The end of the path, if it looks like a file's name and not like a key."""
        name = self.parts.path.rpartition("/")[2]
        return name if name.lower().endswith((".zip", ".csv", ".pb")) else ""

    def __str__(self) -> str:
        return f"{self.file_name} at {self.host}".removeprefix(" at ")


def fetch(
    address: Address,
    file: IO[bytes],
    conditions: Mapping[str, str],
    most: int | None = None,
    patience: float | None = None,
) -> dict[str, str] | None:
    """Write the body to `file`, and return the conditions for the next request; or None if these still hold.

    With a `patience` of its own, in seconds, it is tried once.
    """
    pauses = [] if patience else list(PAUSES)
    while True:
        try:
            return _fetch(address, file, conditions, most or limits.DOWNLOAD_BYTES, patience or PATIENCE)
        except HTTPError as error:
            error.close()
            if error.code == 304 and conditions:
                return None
            cause = f"HTTP {error.code}{_ADVICE.get(error.code, '')}"
            passing = error.code in (408, 429) or error.code >= 500
        except _Interrupted as error:
            cause, passing = str(error), True
        if not (passing and pauses):
            raise FeedError(f"Cannot download {address}: {cause}.")
        time.sleep(pauses.pop(0))


class _Interrupted(Exception):
    """The network failed, as against the disk."""


def _fetch(
    address: Address, file: IO[bytes], conditions: Mapping[str, str], most: int, patience: float
) -> dict[str, str]:
    file.seek(0)
    file.truncate()
    deadline = time.monotonic() + patience
    with _network(_open, address, conditions, min(SILENCE, patience)) as reply:
        size = reply.length
        limits.check(size or 0, most, f"Bytes in {address}")
        with progress(f"Downloading {address}", size, shown=not isinstance(file, io.BytesIO)) as advance:
            while block := _network(reply.read1, 1 << 20):
                limits.check(file.tell() + len(block), most, f"Bytes in {address}")
                if time.monotonic() > deadline:
                    raise FeedError(f"Cannot download {address}: it takes over {patience} seconds.")
                file.write(block)
                advance(len(block))
        if size and file.tell() < size:
            raise _Interrupted("the connection closed early")
        return {asked: reply.headers[told] for told, asked in _CONDITIONS.items() if reply.headers[told]}


def _network(action: Any, *arguments: Any) -> Any:
    try:
        return action(*arguments)
    except HTTPError:
        raise
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "reason", None) if isinstance(error, urllib.error.URLError) else error
        text = "no answer in time" if isinstance(cause, TimeoutError) else getattr(cause, "strerror", None)
        raise _Interrupted(text or "the reply is broken") from None


def _open(address: Address, conditions: Mapping[str, str], silence: float) -> http.client.HTTPResponse:
    parts, secrets = address.parts, dict(address.headers)
    if parts.username:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        secrets["Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()

    class Redirects(urllib.request.HTTPRedirectHandler):
        def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
            request = super().redirect_request(*arguments)
            return with_secrets(request) if request and is_url(request.full_url) else None

    def with_secrets(request: urllib.request.Request) -> urllib.request.Request:
        """Keys go to the host that they were given for, and never from https to http."""
        if request.host.lower() == address.host and request.type in (parts.scheme, "https"):
            for name, value in secrets.items():
                request.add_unredirected_header(name, value)
        return request

    trust = ssl.create_default_context()
    trust.load_verify_locations(certifi.where())
    path, query = (quote(part, safe="%/:=&?~+!$,;'@()*[]") for part in (parts.path, parts.query))
    url = parts._replace(netloc=address.host, path=path, query=query).geturl()
    request = urllib.request.Request(url, headers={"User-Agent": "planner", **conditions})
    opener = urllib.request.build_opener(Redirects, urllib.request.HTTPSHandler(context=trust))
    return opener.open(with_secrets(request), timeout=silence)
