"""Make or update the catalogues in planner/base/locales.

python scripts/translations.py        brings every catalogue in line with the English
python scripts/translations.py de     starts one for German
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from babel.messages import Catalog
from babel.messages.pofile import write_po

from planner.base.english import ENGLISH
from planner.base.language import FOLDER, MESSAGE, NOUN, catalogue_names, read_catalogue

STATIC = Path(__file__).resolve().parents[1] / "planner" / "web" / "static"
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


def template() -> Catalog:
    """A catalogue of every English text, from the planner's messages and from the page's scripts."""
    catalogue = Catalog(project="planner")
    for code, text in ENGLISH.items():
        if re.search(r"[A-Za-z]", re.sub(r"\{.*?\}", "", text)):  # a text of placeholders alone needs no translation
            catalogue.add(text, context=MESSAGE + code)
    for noun in sorted(set(re.findall(r":count ([\w ]+)\}", "".join(ENGLISH.values())))):
        catalogue.add((f"{{count}} {noun}", f"{{count}} {noun}s"), context=NOUN)
    for path in sorted(STATIC.rglob("*.js")):
        if "vendor" not in path.relative_to(STATIC).parts:
            for found in texts_in(path.read_text(encoding="utf-8")):
                catalogue.add(found.english, context=found.context)
    return catalogue


def updated(name: str) -> Catalog:
    """A language's catalogue, merged with the English. A translation whose English changed is marked fuzzy."""
    catalogue = read_catalogue(name) if name in catalogue_names() else Catalog(name, project="planner", fuzzy=False)
    catalogue.update(template(), update_creation_date=False)
    return catalogue


def write(name: str, catalogue: Catalog) -> None:
    for entry in catalogue:
        entry.flags.discard("python-format")  # Babel sets this flag on seeing a per cent sign
    with (FOLDER / f"{name}.po").open("wb") as file:
        write_po(file, catalogue, width=120, no_location=True, ignore_obsolete=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("languages", nargs="*", help="codes such as de or pt_BR")
    for name in parser.parse_args().languages or catalogue_names():
        catalogue = updated(name)
        write(name, catalogue)
        left = [entry for entry in catalogue if entry.id and (entry.fuzzy or not any(entry.string or ""))]
        print(f"{FOLDER / name}.po: {len(left)} of {len(catalogue)} entries to translate")


if __name__ == "__main__":
    main()
