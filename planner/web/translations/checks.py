"""Checks a PO file's translations against the English texts, so that none can fail when it is shown."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from babel.messages import Catalog as PoFile
from babel.messages import Message as PoEntry

from planner.base.catalogues import Entries, Key, translated_entries
from planner.web.translations.english_texts import english_texts
from planner.web.translations.po_files import LineError, read_po_file

_PLACEHOLDER = re.compile(r"\{[^{}]*\}")


class CheckedFile(NamedTuple):
    entries: Entries  # only those that translate a current English text
    warnings: list[str]


def checked_file(path: Path, code: str) -> CheckedFile:
    """The usable translations in a PO file. A translation that could not be shown is an error."""
    po_file, texts = read_po_file(path, code), english_texts()
    warnings = []
    for entry in po_file:
        if not entry.id or not any(_forms(entry.string)):
            continue
        english = texts.get(entry.id, entry.context)
        if english is None:
            warning = f"matches no English text, and is not used.{_context_hint(entry, texts)}"
        elif entry.fuzzy:
            warning = "is marked fuzzy, and is not used."
        elif fault := _fault_in_forms(entry, english, po_file) or _fault_in_placeholders(entry, english):
            raise LineError(path, entry.lineno, f"The translation of {Key.of(entry).english!r} {fault}")
        elif left_out := _left_out(entry, english):
            warning = f"leaves out {', '.join(left_out)}."
        else:
            continue
        warnings.append(f"{path}, line {entry.lineno}: The translation of {Key.of(entry).english!r} {warning}")
    entries = {key: text for key, text in translated_entries(po_file).items() if texts.get(key.english, key.context)}
    return CheckedFile(entries, warnings)


def _forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    """An entry's English or its translation as a list, which has several items if the text has a count."""
    return [text] if isinstance(text, str) else list(text or ())


def _placeholders(*texts: str) -> set[str]:
    return {placeholder for text in texts for placeholder in _PLACEHOLDER.findall(text)}


def _fault_in_forms(entry: PoEntry, english: PoEntry, po_file: PoFile) -> str | None:
    if english.pluralizable and not entry.pluralizable:
        return f'needs plural forms: msgid_plural "{english.id[1]}", and then msgstr[0], msgstr[1] and so on.'
    if entry.pluralizable and not english.pluralizable:
        return "has plural forms, and the English has none."
    if not all(_forms(entry.string)):
        return f"lacks one of its plural forms. The plural rule is {po_file.plural_forms}"
    return None


def _fault_in_placeholders(entry: PoEntry, english: PoEntry) -> str | None:
    """A placeholder must be just as in the English. A message is a Python format string, so another could fail."""
    allowed = _placeholders(*_forms(english.id))
    for form in _forms(entry.string):
        if unknown := _placeholders(form) - allowed:
            return f"has {min(unknown)}, but the English has {', '.join(sorted(allowed)) or 'no placeholders'}."
        if re.search("[{}]", _PLACEHOLDER.sub("", form)):
            return "has a brace that belongs to no placeholder."
    return None


def _left_out(entry: PoEntry, english: PoEntry) -> list[str]:
    wanted = _placeholders(*_forms(english.id))
    if entry.pluralizable:
        wanted.discard("{count}")  # a form may spell its number out, as in "one stop"
    return sorted({each for form in _forms(entry.string) for each in wanted - _placeholders(form)})


def _context_hint(entry: PoEntry, texts: PoFile) -> str:
    """Advice for an entry whose English is right, but whose msgctxt is missing or wrong."""
    contexts = [text.context or "" for text in texts if text.id == entry.id]
    if not contexts:
        return ""
    closest = get_close_matches(entry.context or "", contexts, n=1, cutoff=0)[0]
    return f' Did you mean msgctxt "{closest}"?' if closest else " Leave out its msgctxt."
