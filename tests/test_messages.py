"""Messages are data, and each has its words."""

import re

from planner.text.english import ENGLISH
from tests.conftest import ROOT


def test_every_code_has_words_and_all_words_have_a_use():
    source = "".join(
        path.read_text(encoding="utf-8") for path in (ROOT / "planner").rglob("*.py") if path.name != "english.py"
    )
    used = set(re.findall(r'\bmessage\(\s*"(\w+)"', source))
    assert len(used) > 20
    assert used <= ENGLISH.keys()
    named = set(re.findall(r'"(\w+)"', source))
    assert {code for code in ENGLISH if code.removeprefix("need_without_") not in named} == set()
