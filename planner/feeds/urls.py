"""URLs and their headers. These may hold keys, so this file decides what a message may show of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from planner.base.errors import FeedError, InputError

Headers = Mapping[str, str | Mapping[str, str]]  # by name, or by host and then name

_HOST = re.compile(r"([\w.-]+|\[[\w:.%]+\])(:\d*)?")
_FILE_NAME = re.compile(r"[\w.%+() -]+\.(zip|csv|pbf?|osm(\.gz|\.bz2)?)", re.IGNORECASE)
_URL_START = re.compile(r"[\w+.-]*://|https?[:;/]|([^/?]*@)?[\w-]+(\.[\w-]+)+(:\d+)?[/?]", re.IGNORECASE)
_URL_MARKS = re.compile(r"[@?=&;]|//|:(?![\\/])|\w\w:")  # not the colon of a Windows drive, as in C:\


def web_link(text: str) -> str:
    """A link from a feed if it leads to a web page, or else "". A link such as javascript: would run on our page."""
    return text if text.lower().startswith(("http://", "https://")) else ""


class NotFound(FeedError):
    """A server says that it has no such file."""


@dataclass(frozen=True)
class Url:
    """A URL and the headers to send to it. `str` gives only its file name and host, which are safe to show."""

    text: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def parts(self) -> SplitResult:
        try:
            parts = urlsplit(self.text.strip())
            if parts.scheme in ("http", "https") and _HOST.fullmatch(_host(parts)) and parts.port != 0:
                return parts
        except ValueError:
            pass
        raise FeedError("An address is not a valid http or https URL. It is not shown, as it may hold a key.")

    @property
    def host(self) -> str:
        return _host(self.parts)

    @property
    def file_name(self) -> str:
        """The end of the path, if it looks like a file's name and not like a key."""
        name = self.parts.path.rpartition("/")[2]
        return name if _FILE_NAME.fullmatch(name) else ""

    @property
    def fragment(self) -> str:
        return unquote(self.parts.fragment)

    def __str__(self) -> str:
        # A slash in a login ends the host early, and the start of the login then stands in its place.
        if "." not in self.host and self.text.count("@") > self.parts.netloc.count("@"):
            return "an address with an @ after its host"
        return f"{self.file_name} at {self.host}".removeprefix(" at ")


def starts_like_url(text: str) -> bool:
    """Whether the text starts like a URL, even with its scheme mistyped or left out."""
    return bool(_URL_START.match(text))


def shown(path: str) -> str:
    """A path that was not found, as a message may show it. It is hidden if it may be a mistyped URL."""
    if starts_like_url(path) or _URL_MARKS.search(path):
        return "of the name given (not shown, as it may hold a key)"
    return path


def urls_with_headers(texts: Sequence[tuple[str, bool]], headers: Headers) -> dict[str, Url]:
    """Each URL with the headers to send to it, by its text.

    A header that names a host goes to that host. Other headers go to the URLs that are paired with True, which must
    then all be on one host.
    """
    shared = {name: value for name, value in headers.items() if isinstance(value, str)}
    if shared and len({Url(text).host for text, takes_headers in texts if takes_headers}) > 1:
        raise InputError("The sources are on several hosts, so say which one a header is for: HOST=Name: value")
    urls = {}
    for text, takes_headers in texts:
        bare = Url(text)
        own = dict(shared) if takes_headers else {}
        for host in (bare.parts.hostname or "", bare.host):
            if isinstance(scoped := headers.get(host), Mapping):
                own.update(scoped)
        if not all(re.fullmatch(r"[\w-]+: [ -~]*", f"{name}: {value}", re.ASCII) for name, value in own.items()):
            raise InputError("A header must be one line of plain ASCII, such as: X-Api-Key: 123")
        urls[text] = Url(text, {name: str(value).strip() for name, value in own.items()})
    return urls


def url_with_host_headers(text: str, headers: Headers) -> Url:
    """A URL with only the headers that name its host."""
    return urls_with_headers([(text, False)], headers)[text]


def linked_url(page: Url, link: str, headers: Headers) -> Url:
    """A link in a downloaded file, with the headers for the link's host. No header goes from https to http."""
    try:
        target = Url(urljoin(page.text, link))
        is_downgrade = (page.parts.scheme, target.parts.scheme) == ("https", "http")
    except (FeedError, ValueError):
        raise FeedError(f"{page} lists an address that is not a valid http or https URL.") from None
    if is_downgrade:
        return target
    return Url(target.text, page.headers) if target.host == page.host else url_with_host_headers(target.text, headers)


def _host(parts: SplitResult) -> str:
    return parts.netloc.rpartition("@")[2].lower()
