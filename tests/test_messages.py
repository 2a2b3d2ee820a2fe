"""Messages are data, and each has its words."""

import re

from planner.base.english import ENGLISH
from planner.streets.facts import Kind
from planner.streets.walks import MODES
from tests.conftest import ROOT


def test_every_code_has_words_and_all_words_have_a_use():
    paths = [*(ROOT / "planner").rglob("*.py"), *(ROOT / "planner" / "results").rglob("*.html")]
    source = "".join(path.read_text(encoding="utf-8") for path in paths if path.name != "english.py")
    used = set(re.findall(r'\b(?:message|said)\(\s*"(\w+)"', source))
    assert len(used) > 20
    assert used <= ENGLISH.keys()
    built = tuple(re.findall(r'(?:message|said)\(\s*f"(\w+)\{', source))  # the starts of codes that are put together
    named = set(re.findall(r'"(\w+)"', source))
    assert {code for code in ENGLISH if code not in named and not code.startswith(built)} == set()


def test_every_kind_of_way_has_words():
    said = [kind for kind in MODES.values() if "gate" not in kind and kind != "moving_walkway"]
    said += [kind.name.lower() for kind in Kind if kind != Kind.ESTIMATE]
    assert {f"way_{kind}" for kind in said} <= ENGLISH.keys()
