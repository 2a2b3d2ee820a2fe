"""Make or update the catalogues in planner/text/locales.

python scripts/translations.py        brings every catalogue in line with the English
python scripts/translations.py de     starts one for German
"""

import argparse
import re
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import write_po

from planner.text.catalogues import FOLDER, MESSAGE, NOUN, catalogue_names, read_catalogue
from planner.text.english import ENGLISH
from planner.web import words

STATIC = Path(words.__file__).with_name("static")


def template() -> Catalog:
    """Every English text."""
    catalogue = Catalog(project="planner")
    for code, text in ENGLISH.items():
        if re.search(r"[A-Za-z]", re.sub(r"\{.*?\}", "", text)):  # else it has no words
            catalogue.add(text, context=MESSAGE + code)
    for noun in sorted(set(re.findall(r":count ([\w ]+)\}", "".join(ENGLISH.values())))):
        catalogue.add((f"{{count}} {noun}", f"{{count}} {noun}s"), context=NOUN)
    for path in sorted(STATIC.rglob("*.js")):
        if "vendor" not in path.relative_to(STATIC).parts:
            _add_words_of_page(catalogue, path)
    return catalogue


def _add_words_of_page(catalogue: Catalog, path: Path) -> None:
    with path.open("rb") as file:
        for _, function, texts, _ in words.extract(file, (), (), {}):
            if function == "pgettext":
                catalogue.add(texts[1], context=texts[0])
            else:
                catalogue.add(texts if function == "ngettext" else texts[0])


def updated(name: str) -> Catalog:
    """A translation whose English has changed is kept, but marked fuzzy."""
    catalogue = read_catalogue(name) if name in catalogue_names() else Catalog(name, project="planner", fuzzy=False)
    catalogue.update(template(), update_creation_date=False)
    return catalogue


def write(name: str, catalogue: Catalog) -> None:
    for entry in catalogue:
        entry.flags.discard("python-format")  # Babel takes a per cent sign for that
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
