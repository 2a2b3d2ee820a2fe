"""Reads one or several feeds into a `Schedule`: typed tables whose references are row numbers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from planner.base.arrays import NONE
from planner.base.errors import FeedError, LimitError
from planner.base.language import language_of
from planner.base.memory import plain_allocator, release_memory
from planner.base.terminal import progress
from planner.feeds.files import USED_TABLES, ZONES_FILE, Source, is_hsl_site
from planner.feeds.gtfs import values
from planner.feeds.gtfs.booking_rules import read_booking_rules
from planner.feeds.gtfs.calls import Calls, read_calls, read_stop_times, trip_headsigns
from planner.feeds.gtfs.fare_values import names, read_amount, read_categories
from planner.feeds.gtfs.fares_v1 import read_v1
from planner.feeds.gtfs.fares_v2 import read_v2
from planner.feeds.gtfs.on_demand import (
    OnDemandReader,
    OnDemandSchedule,
    divide_stop_times,
    lines_of_oldest_draft,
    may_be_hailed,
    read_headways,
)
from planner.feeds.gtfs.problems import FeedProblem
from planner.feeds.gtfs.routes import read_agencies, read_lines, read_shapes
from planner.feeds.gtfs.services import read_calendar, read_frequencies
from planner.feeds.gtfs.stops import read_pathways, read_stops, read_transfers, with_missing_stations, with_zones
from planner.feeds.gtfs.streams import check_encoding
from planner.feeds.gtfs.table import UNKNOWN, Table, Tables
from planner.feeds.gtfs.tariff import FaresV1, FaresV2, Price, Tariff
from planner.feeds.gtfs.translated import ANY_FIELD, FIELDS, STOP_NAME, Translation
from planner.feeds.gtfs.zones import read_zones

# The table that a column of this name points into.
_TARGETS = {"agency": "agencies", "line": "lines", "service": "services", "shape": "shapes", "parent": "stops"}
_TARGETS |= {"stop": "stops", "trip": "trips", "group": "groups"}
_TARGETS |= {"pickup_rule": "booking_rules", "drop_off_rule": "booking_rules"}


@dataclass
class Schedule:
    agencies: pd.DataFrame  # id, name, url, phone, timezone
    # id, agency, short_name, long_name, route_type, mode, colour, text_colour, network, description, is_restricted,
    # continuous_pickup, continuous_drop_off, has_unread_service
    lines: pd.DataFrame
    stops: pd.DataFrame  # id, name, code, platform, zone, lat, lon, kind, timezone, wheelchair, on_street, parent
    translations: pd.DataFrame  # stop, name, language
    translated: dict[str, dict[str, list[Translation]]]  # by feed and language
    # id, line, service, shape, headsign, short_name, direction, block, wheelchair, bikes_allowed, calls
    trips: pd.DataFrame
    calls: pd.DataFrame  # stop, arrival, departure, sequence, pickup, drop_off, headsign; in the order of trips
    services: pd.DataFrame  # id
    weeks: pd.DataFrame  # service, start, end, weekdays
    exceptions: pd.DataFrame  # service, day, added
    frequencies: pd.DataFrame  # trip, start, headway, runs, exact
    transfers: pd.DataFrame  # from_ and to_ stop, line and trip; type, seconds
    pathways: pd.DataFrame  # from_stop, to_stop, mode, length, seconds, stair_count, sign, file_line
    shapes: pd.DataFrame  # points: how many
    shape_points: pd.DataFrame  # lat, lon; in the order of shapes
    on_demand: OnDemandSchedule | None
    tariffs: dict[str, Tariff]  # by the feed's name, for each feed that has fares
    feeds: list[dict[str, Any]]  # name, publisher, version, default_lang, ignored, is_hsl
    problems: list[FeedProblem]


class Translations(NamedTuple):
    of_stops: pd.DataFrame  # stop, name, language: for finding stops
    by_language: dict[str, list[Translation]]


def read_schedule(sources: Sequence[Source], encoding: str | None = None) -> Schedule:
    check_encoding(encoding)
    if len(sources) == 1:
        return _read(sources[0], "", encoding)
    return _merge([_read(source, f"{source.name}/", encoding) for source in sources])


def _read(source: Source, prefix: str, encoding: str | None) -> Schedule:
    with source.files() as files, plain_allocator():
        size = sum(file.size for name, file in files.items() if name in USED_TABLES)
        with progress(f"Reading {source.name}", size) as advance:
            return _schedule(Tables(files, prefix, advance, encoding), source)


def _schedule(tables: Tables, source: Source) -> Schedule:
    name = source.name
    lines, agencies = read_lines(tables, read_agencies(tables))
    with ThreadPoolExecutor(1) as executor:
        reading = executor.submit(read_stop_times, tables)  # the largest file by far: read the others meanwhile
        try:
            stops = read_stops(tables, agencies["timezone"].iloc[0])
            optional = (
                "trip_headsign trip_short_name direction_id block_id shape_id wheelchair_accessible bikes_allowed"
                " safe_duration_factor safe_duration_offset mean_duration_factor"
            )
            table = tables.read("trips", "trip_id route_id service_id", optional, needed=True).distinct("trip_id")
            table = table.skip(table.lookup("route_id", lines["id"]) < 0, "trip of an unknown route", "route_id")
            shape_ids, shapes, shape_points = read_shapes(tables)
            service, service_ids = pd.factorize(table.text("service_id"))
            rules = read_booking_rules(tables) if "booking_rules" in tables.files else None
            if rules is not None:  # a rule may count its days by a service that no trip has
                service_ids = pd.unique(np.append(service_ids, rules["service_id"][rules["service_id"] != ""]))
            trips = _trips(table, lines, stops, service, shape_ids)
            weeks, exceptions = read_calendar(tables, table, service_ids)
        finally:
            stop_times = divide_stop_times(reading.result())
    named_trips = stop_times.timetabled.positions("trip_id", trips["id"])
    calls = read_calls(stop_times.timetabled, named_trips, stops)
    stops, on_demand = with_missing_stations(stops), None
    lines["has_unread_service"] = lines.index.isin(lines_of_oldest_draft(stop_times.timetabled, trips))
    if len(stop_times.on_demand) or may_be_hailed(stop_times.timetabled, lines):
        zones = read_zones(tables)
        stops = with_zones(stops, zones, agencies["timezone"].iloc[0])
        rules = read_booking_rules(tables) if rules is None else rules
        rules["service"] = pd.Index(service_ids).get_indexer(rules.pop("service_id"))
        on_demand = OnDemandReader(tables, lines, stops, zones, rules).read(stop_times, table, trips, calls)
    del stop_times, reading
    release_memory()
    if calls.frame.empty and on_demand is None:
        # A lost zone is the cause of the faults in the rows that name it, however many those are.
        worst = max(tables.problems, key=lambda problem: (problem.file.endswith(ZONES_FILE), problem.count))
        raise FeedError(f"No trip of {name} can be used: {worst}.")
    _report_lost_trips(table, named_trips, calls, on_demand)
    trips = trips.iloc[calls.trips].reset_index(drop=True).assign(calls=calls.counts)
    frequencies = read_headways(tables, trips, on_demand) if on_demand else read_frequencies(tables, trips)
    tariff = read_tariff(tables, agencies, lines, stops)
    translations = read_translations(tables, stops)
    return Schedule(
        agencies=agencies,
        lines=lines,
        stops=stops,
        translations=translations.of_stops,
        translated={name: translations.by_language},
        trips=trips,
        calls=calls.frame,
        services=pd.DataFrame({"id": service_ids}),
        weeks=weeks,
        exceptions=exceptions,
        frequencies=frequencies,
        transfers=read_transfers(tables, stops, lines, trips, frequencies["trip"]),
        pathways=read_pathways(tables, stops),
        shapes=shapes,
        shape_points=shape_points,
        on_demand=on_demand,
        tariffs={name: tariff} if tariff else {},
        feeds=[_feed_info(tables, source, agencies)],
        problems=sorted(tables.problems, key=lambda problem: problem.file),
    )


def _report_lost_trips(table: Table, named: np.ndarray, calls: Calls, on_demand: OnDemandSchedule | None) -> None:
    """`named` has the trips with rows in stop_times.txt."""
    is_named, is_checked = (np.isin(np.arange(len(table)), trips) for trips in (named, calls.checked_trips))
    if on_demand:
        is_checked |= table.lookup("trip_id", on_demand.on_demand_trips["id"]) >= 0
    table.report(~is_named, "trip with no stop times, skipped", "trip_id")
    table.report(is_named & ~is_checked, "trip whose stop times were all skipped, never run", "trip_id")


def _trips(
    table: Table, lines: pd.DataFrame, stops: pd.DataFrame, service: np.ndarray, shape_ids: pd.Index
) -> pd.DataFrame:
    headsigns, short_names = trip_headsigns(table, stops["name"])
    shape = table.lookup("shape_id", shape_ids)
    table.report(shape == UNKNOWN, "trip with an unknown shape, drawn from stop to stop", "shape_id")
    return pd.DataFrame(
        {
            "id": table.strings("trip_id"),
            "line": table.lookup("route_id", lines["id"]),
            "service": service,
            "shape": np.maximum(shape, NONE),
            "headsign": headsigns,
            "short_name": short_names,
            "direction": table.parse("direction_id", values.whole, NONE, np.int8, bad=NONE),
            "block": table.strings("block_id"),
            "wheelchair": table.choice("wheelchair_accessible", 2),
            "bikes_allowed": table.choice("bikes_allowed", 2),
        }
    )


def _feed_info(tables: Tables, source: Source, agencies: pd.DataFrame) -> dict[str, Any]:
    table = tables.read_or_ignore("feed_info", "feed_publisher_name", "feed_version default_lang")

    def first_row(column: str) -> str:
        return "".join(table.text(column)[:1])

    ignored = [f"{file}: {', '.join(columns)}" for file, columns in sorted(tables.unread.items()) if columns]
    if files := [file.name.rpartition("/")[2] for table, file in tables.files.items() if table not in tables.opened]:
        ignored.insert(0, ", ".join(files))
    return {
        "name": source.name,
        "publisher": first_row("feed_publisher_name"),
        "version": first_row("feed_version"),
        "default_lang": language_of(first_row("default_lang")),
        "ignored": ignored,
        "is_hsl": source.is_hsl or any(map(is_hsl_site, agencies["url"])),
    }


def _merge(schedules: list[Schedule]) -> Schedule:
    """Concatenates the feeds' tables, shifting row numbers and putting each feed's name before its ids."""
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    headsigns = union_categoricals([schedule.calls.pop("headsign") for schedule in schedules])
    for schedule in schedules:
        before = Counter({name: sum(map(len, frames)) for name, frames in parts.items()})
        for name, frame in _frames(schedule).items():
            for column in frame:
                if target := _TARGETS.get(column.removeprefix("from_").removeprefix("to_")):
                    frame[column] = frame[column].mask(frame[column] >= 0, frame[column] + before[target])
                elif column in ("id", "block"):
                    frame[column] = frame[column].mask(
                        frame[column] != "", schedule.feeds[0]["name"] + ":" + frame[column]
                    )
            parts[name].append(frame)
    frames = {name: pd.concat(each, ignore_index=True) for name, each in parts.items()}
    on_demand = None
    if any(schedule.on_demand for schedule in schedules):
        on_demand = OnDemandSchedule(**{field.name: frames.pop(field.name) for field in fields(OnDemandSchedule)})
    frames["calls"]["headsign"] = headsigns
    feeds = [feed for schedule in schedules for feed in schedule.feeds]
    tariffs = {name: tariff for schedule in schedules for name, tariff in schedule.tariffs.items()}
    problems = [problem for schedule in schedules for problem in schedule.problems]
    translated = {name: rows for schedule in schedules for name, rows in schedule.translated.items()}
    return Schedule(
        **frames, on_demand=on_demand, translated=translated, tariffs=tariffs, feeds=feeds, problems=problems
    )


def _frames(schedule: Schedule) -> dict[str, pd.DataFrame]:
    """The schedule's tables by name, with those of its on-demand service."""
    parts = vars(schedule) | (vars(schedule.on_demand) if schedule.on_demand else {})
    return {name: part for name, part in parts.items() if isinstance(part, pd.DataFrame)}


def read_tariff(tables: Tables, agencies: pd.DataFrame, lines: pd.DataFrame, stops: pd.DataFrame) -> Tariff | None:
    """A feed's fares: v2 if it has them, else v1. A fault in the fares is reported, and never refuses the feed."""
    readers = {
        "fare_leg_rules": lambda: read_v2(tables, lines, stops),
        "fare_attributes": lambda: read_v1(tables, agencies, lines, stops),
    }
    for name, read in readers.items():
        if name not in tables.files:
            continue
        try:
            if rules := read():
                return _tariff(tables, rules)
        except (FeedError, LimitError) as error:  # ignore the whole set: the other files alone give wrong prices
            kind = "set of fare files of which one cannot be read, ignored"
            tables.problems.append(FeedProblem(kind, 1, f"{tables.prefix}{name}.txt", 1, str(error)))
    return None


def _tariff(tables: Tables, rules: FaresV1 | FaresV2) -> Tariff:
    prices = _prices(rules)
    currencies = Counter(price.currency for price in prices if price.amount is not None)
    categories = read_categories(tables, {price.category for price in prices} - {""})
    table = tables.read_or_ignore("fare_media", "fare_media_id", "fare_media_name")
    media = names(table, "fare_media_id", "fare_media_name")
    media |= {price.medium: price.medium for price in prices if price.medium and price.medium not in media}
    currency = max(currencies, key=currencies.__getitem__, default="")
    return Tariff(rules, currency, read_amount("0", currency), categories.names, categories.adult, media)


def _prices(rules: FaresV1 | FaresV2) -> list[Price]:
    if isinstance(rules, FaresV1):
        return [price for fare in rules.fares for price in fare.prices]
    return [price for prices in rules.products.values() for price in prices]


def read_translations(tables: Tables, stops: pd.DataFrame) -> Translations:
    """Reads translations.txt: the names of stops and lines, and headsigns, in other languages."""
    optional = "table_name field_name record_id record_sub_id field_value language trans_id lang"
    table = tables.read_or_ignore("translations", "translation", optional)
    # The older form of the file has the columns lang and trans_id. trans_id is the original text, in any field.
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
    return Translations(
        _stop_translations(rows[rows["field"].isin((STOP_NAME, ANY_FIELD))], stops), _by_language(rows, stops)
    )


def _stop_translations(rows: pd.DataFrame, stops: pd.DataFrame) -> pd.DataFrame:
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
