"""The site file: a host's settings for the page, and the host's own translations, named in a TOML file.

Hosts keep their site files, so every later release must read format 1.
"""

import re
import struct
import tomllib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from planner import InputError
from planner.base.catalogues import BUILT_IN, Catalogues, Entries
from planner.base.conventions import CLOCKS, UNITS, Conventions
from planner.base.language import closest
from planner.base.parsing import Document
from planner.base.terminal import log
from planner.web.translations.checks import checked_file
from planner.web.translations.codes import language_code

FORMAT = 1
PAGE_VIEWS = ("journey", "departures", "lines", "disruptions", "reach")
VIEWS = (*PAGE_VIEWS, "learn")
SMALLEST_ICON = 192  # pixels
_LARGEST_PICTURE = 10**6  # bytes
_PICTURE_TYPES = {
    "image/png": rb"\x89PNG\r\n\x1a\n.{4}IHDR.{8}",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/svg+xml": rb"(\xef\xbb\xbf)?\s*(<[?!].*)?<svg[\s>]",
}
_SAFE_URL = re.compile(r"(https?://[^\s/]|mailto:\S|tel:\S|/(?![/\\]))\S*", re.IGNORECASE)

Text = dict[str, str]  # by language. The first entry is used for a language that is missing


class Picture(NamedTuple):
    content: bytes
    media_type: str

    @property
    def icon_side(self) -> int | None:
        """The picture's side in pixels if it can be a home-screen icon (a large enough square PNG), else None."""
        if self.media_type != "image/png":
            return None
        width, height = struct.unpack_from(">II", self.content, 16)
        return width if width == height >= SMALLEST_ICON else None


class Link(NamedTuple):
    text: Text
    url: str


@dataclass(frozen=True)
class Site:
    title: Text = field(default_factory=dict)  # if empty, the page uses its default title
    logo: Picture | None = None
    icon: Picture | None = None
    colour: str = "#0a62ad"
    catalogues: Catalogues = BUILT_IN
    languages: tuple[str, ...] = BUILT_IN.codes  # those that the page offers
    views: tuple[str, ...] = VIEWS
    links: tuple[Link, ...] = ()
    units: str | None = None
    clock: int | None = None

    @property
    def conventions(self) -> Conventions:
        return Conventions(self.units, self.clock)


def in_language(text: Text, language: str) -> str:
    if code := closest(language.lower(), text):
        return text[code]
    return next(iter(text.values()), "")


def read_site(path: Path) -> Site:
    content = Document.of("site", path).content
    try:
        return _site(tomllib.loads(content.decode("utf-8-sig")), path.parent)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _site(table: dict[str, Any], folder: Path) -> Site:
    _check_format(table.pop("format", FORMAT))
    catalogues = _catalogues(table.pop("translations"), folder) if "translations" in table else BUILT_IN
    readers: dict[str, Callable[[Any], Any]] = {
        "title": lambda value: _text("title", value),
        "logo": lambda value: _picture("logo", value, folder),
        "icon": lambda value: _icon(value, folder),
        "colour": _colour,
        "languages": lambda value: _choices("languages", value, catalogues.codes),
        "units": lambda value: _choice("units", value, UNITS),
        "clock": lambda value: _choice("clock", value, CLOCKS),
        "views": _views,
        "links": _links,
    }
    _check_keys(table, ["format", "translations", *readers])
    values = {key: readers[key](value) for key, value in table.items()}
    if "logo" in values and values["logo"].icon_side:
        values.setdefault("icon", values["logo"])
    values.setdefault("languages", catalogues.codes)
    return Site(catalogues=catalogues, **values)


def _check_format(value: Any) -> None:
    if type(value) is not int or value < 1:
        raise InputError(f"format must be {FORMAT}, not {value!r}.")
    if value > FORMAT:
        raise InputError(f"It is of format {value}, and this release reads format {FORMAT}. Upgrade the planner.")


def _check_keys(table: dict[str, Any], known: list[str]) -> None:
    for key in table:
        if key not in known:
            close = get_close_matches(key, known, 1)
            hint = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(known)}."
            raise InputError(f"There is no key {key!r}. {hint}")


def _text(key: str, value: Any) -> Text:
    texts = value if isinstance(value, dict) else {"": value}
    if not (texts and all(isinstance(text, str) and text.strip() for text in texts.values())):
        raise InputError(f'{key} must be text, or text by language such as {{ en = "Buses", fi = "Bussit" }}.')
    for language in texts:
        if not re.fullmatch(r"([a-z]{2,3}(-\w+)*)?", language):
            raise InputError(f"{key} has {language!r}, which is not a language's code such as en.")
    return texts


def _path(key: str, value: Any, folder: Path, example: str) -> Path:
    if not isinstance(value, str) or "://" in value or not (value and value.isprintable()):
        raise InputError(f'{key} must be the path of a file, such as "{example}", not {value!r}.')
    return folder / value


def _catalogues(value: Any, folder: Path) -> Catalogues:
    if not isinstance(value, dict):
        raise InputError('Write each language\'s file under [translations], like de = "de.po".')
    host_entries: dict[str, Entries] = {}
    for language, name in value.items():
        try:
            code = language_code(language)
        except InputError as error:
            raise InputError(f"Under [translations], {error}") from None
        if code in host_entries:
            raise InputError(f"[translations] names two files for {code}.")
        checked = checked_file(_path(f"translations.{language}", name, folder, f"{code}.po"), code)
        for warning in checked.warnings:
            log.warning(f"Warning: {warning}")
        host_entries[code] = checked.entries
    return Catalogues(host_entries)


def _picture(key: str, value: Any, folder: Path) -> Picture:
    content = Document.of(key, _path(key, value, folder, "logo.png")).content
    if len(content) > _LARGEST_PICTURE:
        raise InputError(f"{key} may have at most {_LARGEST_PICTURE:,} bytes.")
    for media_type, start in _PICTURE_TYPES.items():
        if re.match(start, content, re.DOTALL):
            return Picture(content, media_type)
    raise InputError(f"{key} must be a PNG, SVG, JPEG or WebP picture, and {value!r} is none.")


def _icon(value: Any, folder: Path) -> Picture:
    picture = _picture("icon", value, folder)
    if not picture.icon_side:
        raise InputError(f"icon must be a square PNG of at least {SMALLEST_ICON} pixels.")
    return picture


def _colour(value: Any) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", value)):
        raise InputError(f'colour must be written like "#0a62ad", not {value!r}.')
    digits = value[1:].lower()
    return "#" + (digits if len(digits) == 6 else "".join(2 * digit for digit in digits))


def _choice(key: str, value: Any, choices: tuple[str, ...] | tuple[int, ...]) -> Any:
    if type(value) is not type(choices[0]) or value not in choices:
        raise InputError(f"{key} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    return value


def _choices(key: str, value: Any, choices: Collection[str]) -> tuple[str, ...]:
    if not (isinstance(value, list) and value):
        raise InputError(f"{key} must be a list with some of {', '.join(choices)}.")
    for item in value:
        if not isinstance(item, str) or item not in choices:
            raise InputError(f"{key} has no {item!r}. Choose from {', '.join(choices)}.")
    return tuple(dict.fromkeys(value))


def _views(value: Any) -> tuple[str, ...]:
    views = _choices("views", value, VIEWS)
    if not set(views) & set(PAGE_VIEWS):
        raise InputError(f"views needs one of {', '.join(PAGE_VIEWS)}.")
    return views


def _links(value: Any) -> tuple[Link, ...]:
    if not (isinstance(value, list) and all(isinstance(each, dict) for each in value)):
        raise InputError("Write each link under [[links]], with its text and url.")
    return tuple(map(_link, value))


def _link(table: dict[str, Any]) -> Link:
    _check_keys(table, ["text", "url"])
    url = table.get("url")
    if not (isinstance(url, str) and _SAFE_URL.fullmatch(url)):
        raise InputError(f"A link's url must start with https://, http://, mailto:, tel: or /, and {url!r} does not.")
    return Link(_text("A link's text", table.get("text")), url)
