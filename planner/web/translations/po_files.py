"""Reads and writes PO files. A file may have been typed by hand, so each fault is reported with its line."""

import codecs
import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from babel.messages import Catalog as PoFile
from babel.messages import Message as PoEntry
from babel.messages.pofile import PoFileError, PoFileParser, write_po

from planner.base.catalogues import BUILT_IN, Plural, compiled_rule
from planner.base.errors import InputError
from planner.base.parsing import Document
from planner.feeds.cache_folder import replacing
from planner.web.translations.codes import locale_of

_DECLARED_CHARSET = re.compile(rb'^\s*"Content-Type:[^"]*charset=(?!CHARSET)([\w-]+)', re.MULTILINE | re.IGNORECASE)
_LINE = re.compile(r'(?:(msgctxt|msgid|msgid_plural|msgstr|msgstr\[[0-9]\]) +)?"(?:[^"\\]|\\.)*"')
# What may come next after each part of an entry. `msgstr[n]` stands for any of the plural forms.
_NEXT_PARTS = {
    "a comment": ("msgid", "msgctxt", "a comment"),
    "msgctxt": ("msgid",),
    "msgid": ("msgstr", "msgid_plural"),
    "msgid_plural": ("msgstr[n]",),
    "msgstr": ("msgid", "msgctxt", "a comment"),
    "msgstr[n]": ("msgid", "msgctxt", "msgstr[n]", "a comment"),
}
_MOST_PLURAL_FORMS = 6  # as in Arabic
_TRIED_COUNTS = (*range(1001), 10**6)
_PLURAL_EXAMPLE = "nplurals=2; plural=(n != 1);"


class LineError(InputError):
    """A fault at a line of a PO file."""

    def __init__(self, path: Path, line: int | None, fault: str) -> None:
        super().__init__(f"{path}, line {line}: {fault}")


def new_po_file(code: str) -> PoFile:
    """A file with no entries. It has the plural rule of the package's own file for the language, if there is one."""
    po_file = PoFile(
        locale_of(code),
        header_comment=f"# The planner in {locale_of(code).english_name}.",
        project="planner",
        revision_date=datetime.now(UTC),
        fuzzy=False,
    )
    plurals = [entry for entry in BUILT_IN.with_code(code).entries.values() if isinstance(entry, Plural)]
    if plurals:
        po_file.mime_headers = [("Plural-Forms", f"nplurals={len(plurals[0].forms)}; plural={plurals[0].rule};")]
    return po_file


def read_po_file(path: Path, code: str) -> PoFile:
    """The file's entries. The language's code gives the plural rule, unless the file's header has one."""
    po_file = _StrictPoFile(path, code)
    try:
        PoFileParser(po_file, abort_invalid=True).parse(_checked_lines(path))
    except PoFileError as error:  # with the syntax checked, Babel finds little but a plural form too many
        cause = str(error).rpartition(" on ")[0]
        raise LineError(path, error.lineno + 1, f"{cause}. The plural rule is {po_file.plural_forms}") from None
    return po_file


def write_po_file(path: Path, po_file: PoFile) -> None:
    po_file.charset = "utf-8"  # which can hold every English text, whatever the file was read in
    for entry in po_file:
        entry.flags.discard("python-format")  # Babel sets this flag on seeing a per cent sign
    try:
        with replacing(path.resolve()) as file:
            write_po(file, po_file, width=120, no_location=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _text_of(path: Path) -> str:
    content = Document.of("translations", path).content
    declared = _DECLARED_CHARSET.search(content)
    charset = declared[1].decode() if declared else "UTF-8"
    try:
        return content.decode("utf-8-sig" if content.startswith(codecs.BOM_UTF8) else charset)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LineError(path, line, f"This is not {charset} text. Save the PO file as {charset}.") from None
    except (LookupError, UnicodeError):
        raise InputError(f"{path} declares the charset {charset}, which is not known. Use UTF-8.") from None


def _checked_lines(path: Path) -> Iterator[str]:
    """The file's lines. Their syntax is checked here, since Babel misreads a missing quote or keyword silently."""
    lines = [line.strip() for line in io.StringIO(_text_of(path), newline=None)]
    if not any(line.startswith("msgid") for line in lines):
        raise InputError(f"{path} is not a PO file: it has no msgid. Start one with `planner translations`.")
    previous = "a comment"
    for number, line in enumerate(lines, 1):
        if line.startswith(("#~|", "#-")):  # these are comments to gettext, but Babel refuses them
            line = ""
        if statement := line.removeprefix("#~").strip():  # `#~` marks an obsolete entry, which Babel parses too
            part = _part_of(statement)
            if part is None:
                fault = 'A line must be like msgstr "text". Check its quotes, and write a quote in the text as \\".'
                raise LineError(path, number, fault)
            if part in _NEXT_PARTS[previous]:
                previous = part
            elif part != "more text" or previous == "a comment":
                raise LineError(path, number, f"Expected {_NEXT_PARTS[previous][0]}, and found {part}.")
        yield line
    if previous in ("msgctxt", "msgid", "msgid_plural"):
        raise LineError(path, len(lines), f"Expected {_NEXT_PARTS[previous][0]}, and found the end of the file.")


def _part_of(line: str) -> str | None:
    """The part of an entry that a line is, or None if it is no line of a PO file."""
    if line.startswith("#"):
        return "a comment"
    found = _LINE.fullmatch(line)
    if found is None:
        return None
    keyword = found[1] or "more text"
    return "msgstr[n]" if keyword.startswith("msgstr[") else keyword


class _StrictPoFile(PoFile):
    """Refuses a bad header, and a repeated entry, of which Babel would silently keep the first."""

    def __init__(self, path: Path, code: str) -> None:
        super().__init__(fuzzy=False)
        defaults = new_po_file(code)
        self.mime_headers, self.header_comment = defaults.mime_headers, defaults.header_comment
        self._path = path

    def __setitem__(self, key: str | tuple[str, ...] | list[str], entry: PoEntry) -> None:
        if not entry.id:
            self._set_header(entry)
        elif earlier := self.get(entry.id, entry.context):
            raise LineError(self._path, entry.lineno, f"This entry repeats the one at line {earlier.lineno}.")
        else:
            super().__setitem__(key, entry)

    def _set_header(self, header: PoEntry) -> None:
        try:
            super().__setitem__("", header)
        except (ValueError, TypeError) as error:
            fault = f"The header's Language, Plural-Forms or one of its dates cannot be read: {error}."
            raise LineError(self._path, header.lineno, fault) from None
        if not _is_plural_rule(self.plural_expr, self.num_plurals):
            fault = f"Plural-Forms must give each count one of its forms, as `{_PLURAL_EXAMPLE}` does"
            raise LineError(self._path, header.lineno, f"{fault}, and `{self.plural_forms}` does not.")


def _is_plural_rule(rule: str, forms: int) -> bool:
    may_divide_by_zero = re.search(r"[/%](?!\s*[1-9])", rule)
    if may_divide_by_zero or forms > _MOST_PLURAL_FORMS:
        return False
    try:
        form_index = compiled_rule(rule)
    except (ValueError, SyntaxError):
        return False
    return all(0 <= form_index(count) < forms for count in _TRIED_COUNTS)
