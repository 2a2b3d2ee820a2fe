"""Generated inputs for the benchmarks, at sizes that no public data set has."""

import json
import time
import zipfile
from datetime import date
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import osmium
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from google.transit.gtfs_realtime_pb2 import FeedMessage
from pyarrow import csv

from planner import Planner
from planner.base.clock import clock_text
from planner.timetable.calendar import day_start
from planner.timetable.runs import call_times, run_times, trip_calls


def trip_updates(city: Planner, day: date, count: int) -> bytes:
    """A GTFS Realtime message that updates up to `count` daytime runs, with absolute times at every call.

    Each delay is a random walk, so runs both lose and regain time.
    """
    timetable, random = city.timetable, Random(1)
    running = np.flatnonzero(timetable.calendar.running(day.toordinal(), timetable.forward.run_service))
    hour = call_times(timetable, running, 0) / 3600
    message, daytime_runs = _message_at_noon(city, day), running[(hour > 7) & (hour < 19)].tolist()
    for run in random.sample(daytime_runs, min(count, len(daytime_runs))):
        trip, delay = timetable.runs["trip"].item(run), random.randint(-60, 600)
        update = message.entity.add(id=str(run)).trip_update
        update.trip.trip_id, update.trip.start_date = timetable.trips.id[trip], f"{day:%Y%m%d}"
        arrivals, departures, zero = run_times(timetable, run, day.toordinal())
        for call, arrival, departure in zip(
            trip_calls(timetable, trip), arrivals.tolist(), departures.tolist(), strict=True
        ):
            delay += random.randint(-15, 20)
            event = update.stop_time_update.add(stop_sequence=int(call["sequence"]))
            event.arrival.time, event.departure.time = zero + arrival + delay, zero + departure + delay
    return message.SerializeToString()


def closed_stops(city: Planner, day: date, count: int) -> bytes:
    """A GTFS Realtime message with alerts that each close a stop from that day's noon on."""
    message = _message_at_noon(city, day)
    for stop in Random(1).choices(city.gazetteer.served.stop.tolist(), k=count):
        alert = message.entity.add(id=str(stop)).alert
        alert.effect = alert.NO_SERVICE
        alert.active_period.add(start=message.header.timestamp)
        alert.informed_entity.add(stop_id=city.timetable.stops.id[stop])
        alert.header_text.translation.add(text="The stop is closed.")
    return message.SerializeToString()


def _message_at_noon(city: Planner, day: date) -> Any:
    message = FeedMessage()
    message.header.gtfs_realtime_version = "2.0"
    message.header.timestamp = day_start(day.toordinal(), city.timetable.calendar.timezones[0]) + 12 * 3600
    return message


def write_docks(city: Planner, folder: Path) -> Path:
    """Write a GBFS system of shared bicycles, with a dock at every fifth stop. Returns the folder."""
    stops = city.gazetteer.served
    positions = zip(stops.lat[::5].tolist(), stops.lon[::5].tolist(), strict=True)
    docks = [
        {"station_id": str(n), "name": f"Dock {n}", "lat": lat, "lon": lon} for n, (lat, lon) in enumerate(positions)
    ]
    working = {"is_installed": True, "is_renting": True, "is_returning": True}
    counts = {"num_bikes_available": 5, "num_docks_available": 5}
    files: dict[str, Any] = {
        "system_information": {"name": "Generated"},
        "station_information": {"stations": docks},
        "station_status": {"stations": [{"station_id": dock["station_id"]} | working | counts for dock in docks]},
    }
    files["gbfs"] = {"en": {"feeds": [{"name": name, "url": f"{name}.json"} for name in files]}}
    folder.mkdir()
    header = {"last_updated": int(time.time()), "ttl": 3600, "version": "2.3"}
    for name, data in files.items():
        (folder / f"{name}.json").write_text(json.dumps(header | {"data": data}))
    return folder


def write_city(output: Path, side: int = 60) -> None:
    """Write a feed whose stops form a square grid, 350 m apart.

    A bus runs along every third row and column, and a metro along every fifteenth.
    """
    random, ids = Random(1), np.arange(side * side).reshape(side, side)
    streets = [*ids, *ids.T]
    routes = [(f"{n}", 3, street, 75) for n, street in enumerate(streets) if n % 3 == 1]
    routes += [(f"M{n}", 1, street[1::3], 100) for n, street in enumerate(streets) if n % 15 == 7]
    trips: list[tuple[str, str, int]] = []
    calls = []
    for name, _, stops, hop in routes:
        for path in (stops, stops[::-1]):
            for start in range(5 * 3600 + random.randrange(600), 24 * 3600, random.choice((300, 600, 900))):
                trips.append((name, "daily", len(trips)))
                times = [clock_text(start + hop * index) for index in range(len(path))]
                calls += [
                    (len(trips) - 1, n, stop, time, time)
                    for n, (stop, time) in enumerate(zip(path, times, strict=True))
                ]
    weekdays = "monday,tuesday,wednesday,thursday,friday,saturday,sunday"
    tables: dict[str, tuple[str, list[Any]]] = {
        "agency": ("agency_name,agency_url,agency_timezone", [("Generated", "https://example.org", "UTC")]),
        "stops": (
            "stop_id,stop_name,stop_lat,stop_lon",
            [(n, street_name(n), 60 + n // side * 0.00315, 25 + n % side * 0.0063) for n in range(ids.size)],
        ),
        "routes": ("route_id,route_short_name,route_type", [(name, name, kind) for name, kind, *_ in routes]),
        "trips": ("route_id,service_id,trip_id", trips),
        "stop_times": ("trip_id,stop_sequence,stop_id,arrival_time,departure_time", calls),
        "calendar": (f"service_id,{weekdays},start_date,end_date", [("daily", *[1] * 7, 20270101, 20271231)]),
    }
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, (header, rows) in tables.items():
            archive.writestr(f"{name}.txt", pd.DataFrame(rows, columns=header.split(",")).to_csv(index=False))


def write_copies(feed: Path, output: Path, copies: int) -> None:
    """Write copies of a feed side by side, joined by transfers between their outermost stops.

    The first copy keeps its ids and positions.
    """
    with zipfile.ZipFile(feed) as source, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        stops = pd.read_csv(source.open("stops.txt"), dtype={"stop_id": str}, usecols=["stop_id", "stop_lon"])
        (west, east) = stops["stop_id"][[stops["stop_lon"].idxmin(), stops["stop_lon"].idxmax()]]
        width = np.ptp(stops["stop_lon"])
        for name in source.namelist():
            columns = source.open(name).readline().decode().strip().split(",")
            table = csv.read_csv(
                source.open(name), convert_options=csv.ConvertOptions(column_types=dict.fromkeys(columns, "string"))
            )
            quoting = csv.WriteOptions(
                quoting_style="none" if name in ("stop_times.txt", "shapes.txt") else "needed", quoting_header="none"
            )
            with (
                target.open(name, "w", force_zip64=True) as file,
                csv.CSVWriter(file, table.schema, write_options=quoting) as writer,
            ):
                for copy in range(1 if name.startswith(("agency", "calendar")) else copies):
                    writer.write_table(_shifted(table, "~" * copy, copy * (width + 0.05)))
                    if name == "transfers.txt" and copy:
                        ends = ("~" * (copy - 1) + east, "~" * copy + west)
                        rows = [dict(zip(columns, (a, b, "2", "600"), strict=False)) for a, b in (ends, ends[::-1])]
                        writer.write_table(pa.Table.from_pylist(rows, table.schema))


def _shifted(table: pa.Table, prefix: str, degrees: float) -> pa.Table:
    for index, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if name.endswith(("stop_id", "trip_id", "route_id", "shape_id", "block_id", "parent_station")):
            column = pc.if_else(pc.equal(column, ""), column, pc.binary_join_element_wise(prefix, column, ""))
        elif name.endswith("_lon"):
            column = pc.round(pc.add(pc.utf8_trim_whitespace(column).cast("double"), degrees), 6).cast("string")
        table = table.set_column(index, name, column)
    return table


def grid(size: int, diagonal: bool) -> str:
    """A maze with a quarter of its cells blocked, but none near two opposite corners."""
    random, wall = Random(1), "@" if diagonal else "#"
    rows = (
        "".join(wall if random.random() < 0.25 and 4 < x + y < 2 * size - 6 else "." for x in range(size))
        for y in range(size)
    )
    return f"type octile\nheight {size}\nwidth {size}\nmap\n" * diagonal + "\n".join(rows)


def write_map(feed: Path, output: Path, tiles: int, side: int = 1000) -> None:
    """Write a street map: a slightly crooked grid of side x side junctions under a feed's stops.

    Each further tile is another such grid, a degree further north.
    """
    with zipfile.ZipFile(feed) as source:
        stops = pd.read_csv(source.open("stops.txt"))
    rows, columns = (np.linspace(stops[axis].min(), stops[axis].max(), side) for axis in ("stop_lat", "stop_lon"))
    random, listing = np.random.default_rng(1), output.with_suffix(".opl")
    ids = np.arange(side * side).reshape(side, side) + 1
    with listing.open("w") as file:
        for tile in range(tiles):
            lat = np.repeat(rows, side) + tile + random.uniform(-1e-4, 1e-4, ids.size)
            lon = np.tile(columns, side) + random.uniform(-1e-4, 1e-4, ids.size)
            nodes = zip((ids.ravel() + tile * ids.size).tolist(), lon.tolist(), lat.tolist(), strict=True)
            file.writelines(f"n{node} x{x:.7f} y{y:.7f}\n" for node, x, y in nodes)
        number = 0
        for tile in range(tiles):
            for street, line in enumerate(np.concatenate([ids, ids.T]) + tile * ids.size):
                for start in range(0, side - 1, 5):
                    number += 1
                    kind = "steps" if number % 50 == 0 else "residential"
                    way = ",".join(f"n{node}" for node in line[start : start + 6].tolist())
                    file.write(f"w{number} Thighway={kind},name=Street{street} N{way}\n")
    with osmium.SimpleWriter(output) as writer:
        osmium.apply(str(listing), writer)
    listing.unlink()


def street_name(number: int) -> str:
    """One of 20,000 street names, which sound alike and share prefixes as real names do."""
    starts = "Al Ash Bar Bel Brook Car Clay Dun East Elm Fair Glen Green Hart Lake Mar New Oak Red Stan"
    middles = ["", "a", "en", "er", "ing", "le", "o", "ry", "s", "ver"]
    ends = "bank bury by cliff croft dale den field ford gate ham hill land ley mont port side ton view wood"
    kinds = ["Street", "Avenue", "Road", "Place", "Lane"]
    start, middle, end, kind = np.unravel_index(number, (20, 10, 20, 5))
    return f"{starts.split()[start]}{middles[middle]}{ends.split()[end]} {kinds[kind]}"


def write_addresses(feed: Path, output: Path, streets: int = 20_000, houses: int = 50) -> None:
    """Write a map of short streets among a feed's stops. Each has houses, a shop, a postcode and a town."""
    with zipfile.ZipFile(feed) as source:
        stops = pd.read_csv(source.open("stops.txt")).sample(streets, replace=True, random_state=1)
    random, listing = np.random.default_rng(1), output.with_suffix(".opl")
    starts = stops[["stop_lat", "stop_lon"]].to_numpy() + random.uniform(-2e-3, 2e-3, (streets, 2))
    names = [street_name(street).replace(" ", "%20%") for street in range(streets)]
    with listing.open("w") as file:
        for street, (lat, lon) in enumerate(starts.tolist()):
            tags = f"addr:street={names[street]},addr:city={street_name(street % 10 * 2005).split()[0]}"
            tags += f",addr:postcode={10_000 + street // 20}"
            for house in range(1, houses + 1):
                shop = f",shop=bakery,name={names[street].split('%')[0]}%20%Bakery" if house == 1 else ""
                position = f"x{lon + house * 3e-4:.7f} y{lat:.7f}"
                file.write(f"n{street * houses + house} Taddr:housenumber={house},{tags}{shop} {position}\n")
        for street, name in enumerate(names):
            nodes = ",".join(f"n{street * houses + house}" for house in (1, houses))
            file.write(f"w{street + 1} Thighway=residential,name={name} N{nodes}\n")
    with osmium.SimpleWriter(output) as writer:
        osmium.apply(str(listing), writer)
    listing.unlink()
