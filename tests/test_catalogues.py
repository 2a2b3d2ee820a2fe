"""Each catalogue has every English text and no other, with the same placeholders."""

import pytest

from planner.base.catalogues import Key, built_in_files
from planner.base.english import ENGLISH
from planner.feeds.gtfs.codes import MODES
from planner.web.translations.checks import checked_file
from planner.web.translations.english_texts import english_texts


@pytest.mark.parametrize(("code", "path"), built_in_files().items(), ids=list(built_in_files()))
def test_every_text_is_translated_with_its_placeholders_and_no_entry_is_stale(code, path):
    checked = checked_file(path, code)
    untranslated = {Key.of(text) for text in english_texts() if text.id} - checked.entries.keys()
    assert (untranslated, checked.warnings) == (set(), []), "run scripts/translations.py, and translate"


def test_every_mode_and_occupancy_has_words():
    from google.transit.gtfs_realtime_pb2 import VehiclePosition

    states = set(VehiclePosition.OccupancyStatus.keys()) - {"NO_DATA_AVAILABLE"}
    assert {f"mode_{mode}" for mode in MODES} | {f"occupancy_{state.lower()}" for state in states} <= ENGLISH.keys()
