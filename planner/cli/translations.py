"""`planner translations`: starts or updates a host's PO file."""

from pathlib import Path

import click

from planner.base.catalogues import BUILT_IN, Key, Plural, translated_entries
from planner.base.errors import InputError
from planner.cli.outputs import show_notes


@click.command()
@click.argument("language")
@click.option("-o", "--output", metavar="FILE", type=click.Path(path_type=Path), help="Default: LANGUAGE.po.")
@click.option("--update", is_flag=True, help="Add the new English texts to a file that exists, and keep its own.")
def translations(language: str, output: Path | None, update: bool) -> None:
    """Write a PO file with every English text, to translate.

    LANGUAGE is a code such as de or pt-BR. To use the file, name it under [translations] in the server's site file.
    """
    from planner.web.translations.codes import language_code
    from planner.web.translations.english_texts import english_texts
    from planner.web.translations.po_files import new_po_file, read_po_file, write_po_file

    code = language_code(language)
    path = output or Path(f"{code}.po")
    if path.exists() and not update:
        raise InputError(f"{path} exists. Give --update to add the new English texts to it, or choose another name.")
    po_file = read_po_file(path, code) if update else new_po_file(code)
    # Fuzzy matching would copy a host's few corrections to every text that is a little like them.
    po_file.update(english_texts(), no_fuzzy_matching=True, update_creation_date=False)

    # The package's translations go in as comments. As entries, they would hide the corrections of later releases.
    built_in = BUILT_IN.with_code(code).entries
    for entry in po_file:
        if text := built_in.get(Key.of(entry)):
            forms = text.forms if isinstance(text, Plural) else (text,)
            entry.auto_comments = [f"Built in: {form}" for form in forms]

    write_po_file(path, po_file)
    show_notes([f"Wrote {path}. It translates {len(translated_entries(po_file))} of {len(po_file)} texts."])
