"""Every English text that can be translated, gathered from the planner's messages and from the page's scripts."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from babel.messages import Catalog as PoFile

from planner.base.catalogues import MESSAGE, NOUN
from planner.base.english import ENGLISH

_STATIC = Path(__file__).parents[1] / "static"
_LITERAL = r'"(?:[^"\\]|\\.)*"'
_CALL = re.compile(rf"\b(t|tn|tc)\(\s*({_LITERAL})(?:\s*,\s*({_LITERAL}))?")


class PageText(NamedTuple):
    english: str | tuple[str, ...]  # with a count, its singular and plural
    context: str | None = None


def texts_in(script: str) -> Iterator[PageText]:
    """Find a script's texts by regular expression, since Babel's extractor misses calls within nested templates."""
    for function, first, second in _CALL.findall(script):
        if function == "tc":
            yield PageText(json.loads(second), context=json.loads(first))
        elif function == "tn":
            yield PageText((json.loads(first), json.loads(second)))
        else:
            yield PageText(json.loads(first))


def english_texts() -> PoFile:
    """A PO file with an untranslated entry for each English text, which gettext calls a template."""
    texts = PoFile(project="planner")
    for code, text in ENGLISH.items():
        if re.search(r"[A-Za-z]", re.sub(r"\{.*?\}", "", text)):  # a text of placeholders alone needs no translation
            texts.add(text, context=MESSAGE + code)
    for noun in sorted(set(re.findall(r":count ([\w ]+)\}", "".join(ENGLISH.values())))):
        texts.add((f"{{count}} {noun}", f"{{count}} {noun}s"), context=NOUN)
    for path in sorted(_STATIC.rglob("*.js")):
        if "vendor" not in path.relative_to(_STATIC).parts:
            for found in texts_in(path.read_text(encoding="utf-8")):
                texts.add(found.english, context=found.context)
    return texts
