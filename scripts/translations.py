"""Make or update the catalogues in planner/base/locales.

python scripts/translations.py        brings every catalogue in line with the English
python scripts/translations.py de     starts one for German
"""

import argparse

from planner.base.catalogues import FOLDER, built_in_files, translated_entries
from planner.web.translations.codes import language_code
from planner.web.translations.english_texts import english_texts
from planner.web.translations.po_files import new_po_file, read_po_file, write_po_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("languages", nargs="*", type=language_code, help="codes such as de or pt-BR")
    for code in parser.parse_args().languages or built_in_files():
        path = FOLDER / f"{code}.po"
        po_file = read_po_file(path, code) if path.exists() else new_po_file(code)
        po_file.update(english_texts(), update_creation_date=False)  # marks a translation fuzzy if its English changed
        po_file.obsolete.clear()
        write_po_file(path, po_file)
        print(f"{path}: {len(po_file) - len(translated_entries(po_file))} of {len(po_file)} entries to translate")


if __name__ == "__main__":
    main()
