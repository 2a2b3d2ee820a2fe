"""Each catalogue has every English text and no other, with the same placeholders."""

from string import Formatter

import pytest

from planner.base import language
from planner.base.english import ENGLISH
from planner.base.language import catalogue_names, read_catalogue, using_language
from planner.base.messages import said
from planner.feeds.gtfs.codes import MODES
from scripts import translations


def keys(catalogue):
    return {(entry.context, entry.id) for entry in catalogue if entry.id}


def placeholders(text):
    return {(name, form, conversion) for _, name, form, conversion in Formatter().parse(text) if name is not None}


@pytest.mark.parametrize("name", catalogue_names())
def test_no_entry_is_missing_or_stale(name):
    wanted, present = keys(translations.template()), keys(read_catalogue(name))
    assert (wanted - present, present - wanted) == (set(), set()), "run scripts/translations.py, and translate"


@pytest.mark.parametrize("name", catalogue_names())
def test_every_entry_is_translated_with_its_placeholders(name):
    catalogue = read_catalogue(name)
    for entry in filter(lambda entry: entry.id, catalogue):
        english, forms = (entry.id[1], entry.string) if entry.pluralizable else (entry.id, [entry.string])
        assert all(forms) and not entry.fuzzy, english
        assert len(forms) == (catalogue.num_plurals if entry.pluralizable else 1), english
        assert [placeholders(form) for form in forms] == [placeholders(english)] * len(forms), english


def test_every_mode_and_occupancy_has_words():
    from google.transit.gtfs_realtime_pb2 import VehiclePosition

    states = set(VehiclePosition.OccupancyStatus.keys()) - {"NO_DATA_AVAILABLE"}
    assert {f"mode_{mode}" for mode in MODES} | {f"occupancy_{state.lower()}" for state in states} <= ENGLISH.keys()


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    def forget():
        language.catalogue_names.cache_clear()
        language.catalogue_for.cache_clear()

    monkeypatch.setattr(language, "FOLDER", tmp_path)
    monkeypatch.setattr(translations, "FOLDER", tmp_path)
    forget()
    yield forget
    forget()


def test_a_new_language_is_one_file_with_its_own_plural_rule(empty_folder):
    polish = translations.updated("pl")
    forms = ("{count} przesiadka", "{count} przesiadki", "{count} przesiadek")
    polish.get("{count} transfer", language.NOUN).string = forms
    translations.write("pl", polish)
    empty_folder()
    with using_language("pl"):
        texts = [said("transfers", count=count) for count in (1, 22, 5)]
        assert texts == ["1 przesiadka", "22 przesiadki", "5 przesiadek"]
        assert said("all_by_walk") == "on foot"
