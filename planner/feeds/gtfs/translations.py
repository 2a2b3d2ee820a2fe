"""translations.txt: the names of stops and lines, and headsigns, in other languages."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.feeds.gtfs.table import UNKNOWN, Tables
from planner.feeds.gtfs.translated import ANY_FIELD, FIELDS, STOP_NAME, Translation


class Translations(NamedTuple):
    of_stops: pd.DataFrame  # stop, name, language: for finding stops
    by_language: dict[str, list[Translation]]


def read_translations(tables: Tables, stops: pd.DataFrame) -> Translations:
    optional = "table_name field_name record_id record_sub_id field_value language trans_id lang"
    table = tables.read_if_sound("translations", "translation", optional)
    # The older form of the file has lang, and trans_id: the text that is translated, wherever it stands.
    is_used = np.isin(table.text("table_name") + "." + table.text("field_name"), FIELDS) | table.given("trans_id")
    table = table.only(is_used & table.given("translation"))
    field = np.where(table.given("trans_id"), ANY_FIELD, table.text("table_name") + "." + table.text("field_name"))
    is_unknown = (field == STOP_NAME) & (table.lookup("record_id", stops["id"]) == UNKNOWN)
    table.report(is_unknown, "translation of an unknown stop, skipped", "record_id")
    rows = pd.DataFrame(
        {
            "field": field,
            "id": table.text("record_id"),
            "sequence": table.text("record_sub_id"),
            "name": table.text("field_value") + table.text("trans_id"),
            "translation": table.text("translation"),
            "language": np.where(table.given("language"), table.text("language"), table.text("lang")),
        },
        dtype="str",
    )
    return Translations(_of_stops(rows[rows["field"].isin((STOP_NAME, ANY_FIELD))], stops), _by_language(rows, stops))


def _of_stops(rows: pd.DataFrame, stops: pd.DataFrame) -> pd.DataFrame:
    stops = stops.assign(stop=np.arange(len(stops)))
    found = pd.concat(
        rows.loc[rows[key] != "", [key, "translation", "language"]].merge(stops[[key, "stop"]])
        for key in ("id", "name")
    )
    return found[["stop", "translation", "language"]].drop_duplicates().rename(columns={"translation": "name"})


def _by_language(rows: pd.DataFrame, stops: pd.DataFrame) -> dict[str, list[Translation]]:
    stop_names = dict(zip(stops["id"].tolist(), stops["name"].tolist(), strict=True)) if len(rows) else {}
    found = defaultdict(list)
    for field, record, sequence, original, text, language in rows.drop_duplicates().itertuples(index=False):
        if field == STOP_NAME and record:
            original = stop_names.get(record, "")
        found[language.lower()].append(Translation(field, record, sequence.lstrip("0"), original, text))
    return dict(found)
