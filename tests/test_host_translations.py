"""A host's own PO files: what they change, how their faults are reported, and the command that writes them."""

import logging
import re

import pytest

from planner import InputError
from planner.base.catalogues import Key, Plural, built_in_files, using_catalogues
from planner.base.language import using_language
from planner.base.messages import said
from planner.base.terminal import log
from planner.web import create_app
from planner.web.site_file import read_site
from planner.web.translations.checks import checked_file
from planner.web.translations.english_texts import english_texts
from planner.web.translations.po_files import read_po_file
from tests.support import planner

UNKNOWN_PLACE = "/api/departures?stop=Qqqqq"


def header(*fields):
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields) + "\n"


def entry(english, translation, context=None):
    context_line = f'msgctxt "{context}"\n' if context else ""
    return f'{context_line}msgid "{english}"\nmsgstr "{translation}"\n\n'


def no_stop(translation):
    return entry("No stop is named {text!r}.", translation, "message:unknown_place")


def transfers(*forms):
    english = 'msgctxt "message:count"\nmsgid "{count} transfer"\nmsgid_plural "{count} transfers"\n'
    return english + "".join(f'msgstr[{index}] "{form}"\n' for index, form in enumerate(forms)) + "\n"


GERMAN = no_stop("Keine Haltestelle heißt {text!r}.") + entry("Earlier", "Früher")


@pytest.fixture
def site_with(tmp_path):
    """Writes a PO file for each language, and a site file that names them."""

    def write(files, settings=""):
        for code, content in files.items():
            (tmp_path / f"{code}.po").write_bytes(content if isinstance(content, bytes) else content.encode())
        names = "".join(f'{code} = "{code}.po"\n' for code in files)
        (tmp_path / "site.toml").write_text(f"{settings}\n[translations]\n{names}", encoding="utf-8")
        return tmp_path / "site.toml"

    return write


def said_on(site, language, code, **values):
    with using_catalogues(site.catalogues), using_language(language):
        return said(code, **values)


def refusal(client, query="", **request):
    return client.get(UNKNOWN_PLACE + query, **request).json["error"]["message"]


def test_a_new_language_reaches_the_page_and_the_api_with_english_for_what_it_lacks(sample, site_with):
    client = create_app(sample, tiles="none", site=site_with({"de": GERMAN})).test_client()
    browser = {"Accept-Language": "de-AT, en;q=0.5"}
    assert refusal(client, "&lang=de") == refusal(client, headers=browser) == "Keine Haltestelle heißt 'Qqqqq'."
    assert client.get("/api/route?from=Kamppi&lang=de").json["error"]["message"] == "Give to."
    assert client.get("/words/de.json").json == {"Earlier": "Früher"}
    page = client.get("/", headers=browser).text
    assert '<html lang="de"' in page and "Deutsch" in page


def test_the_list_of_languages_may_name_a_new_language_or_leave_it_out(site_with):
    assert read_site(site_with({"de": GERMAN})).languages == ("en", *sorted(["de", *built_in_files()]))
    assert read_site(site_with({"pt_br": GERMAN}, 'languages = ["pt-BR", "en"]')).languages == ("pt-BR", "en")
    assert read_site(site_with({"de": GERMAN}, 'languages = ["fi"]')).languages == ("fi",)


def test_a_correction_changes_only_its_entries_and_only_its_own_app(sample, site_with):
    plain = create_app(sample, tiles="none").test_client()
    before = refusal(plain), refusal(plain, "&lang=es"), plain.get("/words/es.json")
    files = {"en": no_stop("We have no {text!r}."), "es": no_stop("Sin {text!r}.") + entry("Earlier", "Antes")}
    own = create_app(sample, tiles="none", site=site_with(files)).test_client()
    assert (refusal(own), refusal(own, "&lang=es")) == ("We have no 'Qqqqq'.", "Sin 'Qqqqq'.")
    words = own.get("/words/es.json", headers={"If-None-Match": before[2].headers["ETag"]})
    assert words.json == before[2].json | {"Earlier": "Antes"}
    assert (refusal(plain), refusal(plain, "&lang=es")) == before[:2]
    assert plain.get("/words/es.json").json["Earlier"] == "Más temprano"
    assert said("unknown_place", text="A") == "No stop is named 'A'."


def test_corrected_english_keeps_its_formats_and_fills_the_gaps_of_a_new_language(site_with):
    english = entry("subway", "Tube", "message:mode_subway") + transfers("one change", "{count} changes")
    site = read_site(site_with({"en": english, "de": GERMAN}))
    assert [said_on(site, language, "mode_subway") for language in (None, "de", "fi")] == ["Tube", "Tube", "metro"]
    assert [said_on(site, "en-gb", "transfers", count=count) for count in (1, 2)] == ["one change", "2 changes"]
    assert said_on(site, "en", "fare", price=("3.00", "EUR")) == "Fare: 3.00 EUR"


def test_a_regions_file_lies_over_its_language_and_has_the_regions_formats(site_with):
    site = read_site(site_with({"es-MX": entry("bus", "camión", "message:mode_bus")}))
    assert [said_on(site, "es-mx", f"mode_{mode}") for mode in ("bus", "tram")] == ["camión", "tranvía"]
    assert said_on(site, "es-es", "mode_bus") == "autobús"
    assert [said_on(site, tag, "kilometres", kilometres=1.5) for tag in ("es-mx", "es")] == ["1.5 km", "1,5 km"]


def test_a_file_without_plural_forms_takes_its_languages_rule(site_with):
    files = {
        "pl": transfers("{count} przesiadka", "{count} przesiadki", "{count} przesiadek"),
        "es": transfers("{count} cambio", "{count} cambios"),
    }
    site = read_site(site_with(files))
    polish = [said_on(site, "pl", "transfers", count=count) for count in (1, 22, 5)]
    assert polish == ["1 przesiadka", "22 przesiadki", "5 przesiadek"]
    assert said_on(site, "es", "transfers", count=2) == "2 cambios"


def test_a_correction_may_have_another_plural_rule_than_the_package(site_with):
    rule = header("Plural-Forms: nplurals=3; plural=n == 0 ? 0 : n == 1 ? 1 : 2;")
    site = read_site(site_with({"es": rule + transfers("directo", "un cambio", "{count} cambios")}))
    assert [said_on(site, "es", "transfers", count=count) for count in range(3)] == [
        "directo",
        "un cambio",
        "2 cambios",
    ]
    assert said_on(site, "es", "days_and_hours", days=4, hours=1) == "4 días 1 h"


def test_a_rule_that_names_no_form_for_some_large_count_gives_the_first_form():
    assert Plural("n == 5000 ? 7 : 1", ("first", "second")).form_for(5000) == "first"


POEDIT = header(
    "Project-Id-Version: ",
    "POT-Creation-Date: 2026-03-04 08:00+0200",
    "Last-Translator: Jörg",
    "Language: de_DE",
    "Content-Type: text/plain; charset=UTF-8",
    "Plural-Forms: nplurals=2; plural=(n != 1);",
    "X-Generator: Poedit 3.4",
)


@pytest.mark.parametrize(
    "content",
    [
        GERMAN.encode("utf-8-sig"),
        GERMAN.replace("\n", "\r\n").encode(),
        GERMAN.replace("\n", "\r").encode(),
        GERMAN.replace("Früher", 'Frü"\n"her').rstrip().encode(),
        (POEDIT + GERMAN + '#, fuzzy\n#~| msgid "Older"\n#~ msgid "Old"\n#~ msgstr "Alt"\n').encode(),
        (POEDIT.replace("UTF-8", "ISO-8859-1") + GERMAN).encode("latin-1"),
        ("#------\n#, fuzzy\n" + header("Language: de") + GERMAN).encode(),
    ],
    ids=["bom", "crlf", "cr", "wrapped", "poedit", "latin-1", "fuzzy header"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "de.po").write_bytes(content)
    checked = checked_file(tmp_path / "de.po", "de")
    assert list(checked.entries.values()) == ["Keine Haltestelle heißt {text!r}.", "Früher"]
    assert checked.warnings == []


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "is not a PO file"),
        ('{"Earlier": "Früher"}', "is not a PO file"),
        (GERMAN.encode("latin-1"), "line 3: This is not UTF-8 text"),
        (GERMAN.encode("utf-16"), "line 1: This is not UTF-8 text"),
        (header("Content-Type: text/plain; charset=runes") + GERMAN, "declares the charset runes"),
        ('msgid "Earlier"\nmsgstr "Früher', "line 2: A line must be like"),
        (entry("Earlier", 'Das "Frühere"'), "line 2: A line must be like"),
        ('msgid "Earlier"\nmsgid "Later"\nmsgstr "Später"', "line 2: Expected msgstr, and found msgid"),
        ('msgstr "Früher"\n' + GERMAN, "line 1: Expected msgid, and found msgstr"),
        ('msgid "Earlier"', "line 1: Expected msgstr, and found the end"),
        (entry("Earlier", "") + entry("Earlier", "Früher"), "line 4: This entry repeats the one at line 1"),
        (header("Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;"), "line 1: The header's Language, Plural-Forms"),
        (header("Plural-Forms: nplurals=2; plural=n is 1;"), "line 1: Plural-Forms must"),
        (header("Plural-Forms: nplurals=2; plural=n;"), "line 1: Plural-Forms must"),
        (header("Plural-Forms: nplurals=2; plural=1/(n-5000)>0;"), "line 1: Plural-Forms must"),
        (header("Plural-Forms: nplurals=99; plural=0;"), "line 1: Plural-Forms must"),
        (transfers("{count} Umstieg"), "lacks one of its plural forms"),
        (transfers("a", "b", "c"), "line 2: msg has more translations"),
        (entry("{count} stop", "{count} Halt"), "needs plural forms"),
        ('msgid "Map"\nmsgid_plural "Maps"\nmsgstr[0] "Karte"\nmsgstr[1] "Karten"', "the English has none"),
        (no_stop("{name}"), "line 2: The translation of 'No stop is named {text!r}.' has {name}, but the English has"),
        (no_stop("{text.__class__}"), "has {text.__class__}, but the English has {text!r}"),
        (no_stop("{text:distance}"), "has {text:distance}"),
        (no_stop("{}"), "has {}"),
        (no_stop("{text!r"), "has a brace that belongs to no placeholder"),
        (transfers("{count}", "{count[0]}"), "has {count[0]}"),
        (entry("Earlier", "{when}"), "the English has no placeholders"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_line(site_with, content, fault):
    with pytest.raises(InputError, match=rf"de\.po.*{re.escape(fault)}"):
        read_site(site_with({"de": content}))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('translations = "de.po"', "under [translations]"),
        ('translations = { german = "de.po" }', "'german' is not the code of a known language"),
        ('translations = { xx = "de.po" }', "'xx' is not the code of a known language"),
        ("translations = { de = 1 }", "translations.de must be the path of a file"),
        ('translations = { de = "absent.po" }', "Cannot read"),
        ('translations = { de = "de.po", DE = "de.po" }', "names two files for de"),
    ],
)
def test_a_faulty_table_of_translations_is_refused(site_with, text, fault):
    path = site_with({"de": GERMAN})
    path.write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=rf"site\.toml.*{re.escape(fault)}"):
        read_site(path)


def test_entries_that_are_not_used_or_lose_a_placeholder_get_warnings(site_with, caplog, monkeypatch):
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    monkeypatch.setattr(log, "propagate", False)
    content = entry("Gone {x}", "{x.y}") + entry("metro", "U-Bahn") + "#, fuzzy\n" + entry("Later", "{oops}")
    with caplog.at_level(logging.WARNING, log.name):
        site = read_site(site_with({"de": content + no_stop("Unbekannt.")}))
    assert [text.partition("de.po, ")[2] for text in caplog.messages] == [
        "line 1: The translation of 'Gone {x}' matches no English text, and is not used.",
        """line 4: The translation of 'metro' matches no English text, and is not used. Did you mean msgctxt "mode"?""",
        "line 8: The translation of 'Later' is marked fuzzy, and is not used.",
        "line 12: The translation of 'No stop is named {text!r}.' leaves out {text!r}.",
    ]
    assert list(site.catalogues.with_code("de").entries.values()) == ["Unbekannt."]


def test_the_command_writes_every_text_and_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "es-MX.po"
    assert planner("translations", "es_MX").exit_code == 0
    assert list(map(Key.of, read_po_file(path, "es-MX"))) == list(map(Key.of, english_texts()))
    assert checked_file(path, "es-MX") == ({}, [])
    assert '#. Built in: Más temprano\nmsgid "Earlier"\nmsgstr ""' in path.read_text(encoding="utf-8")
    path.write_text("mine", encoding="utf-8")
    again = planner("translations", "es-MX")
    assert (again.exit_code, "Give --update" in again.stderr) == (2, True)
    assert planner("translations", "es-MX", "--update").exit_code == 2
    assert path.read_text(encoding="utf-8") == "mine"


def test_the_command_updates_a_file_and_loses_none_of_its_translations(tmp_path):
    path = tmp_path / "ours.po"
    old = POEDIT.replace("UTF-8", "ISO-8859-1") + "# Agreed with marketing\n" + GERMAN + entry("Gone", "Weg")
    path.write_bytes(old.encode("latin-1"))
    before = checked_file(path, "de").entries
    for _ in range(2):
        assert planner("translations", "de", "-o", path, "--update").exit_code == 0
        assert checked_file(path, "de") == (before, [])
        assert len(read_po_file(path, "de")) == len(english_texts())
        text = path.read_text(encoding="utf-8")
        assert "# Agreed with marketing" in text and '#~ msgstr "Weg"' in text and "Jörg" in text
