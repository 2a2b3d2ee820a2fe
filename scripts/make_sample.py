"""Write the built-in Helsinki sample feed from sample_network.toml."""

import argparse
import csv
import math
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
START, END = "20200101", "20991231"
URL = "https://example.org/"

COLUMNS = {
    "agency": "agency_id agency_name agency_url agency_timezone agency_lang",
    "feed_info": "feed_publisher_name feed_publisher_url feed_lang feed_start_date feed_end_date feed_version",
    "calendar": "service_id monday tuesday wednesday thursday friday saturday sunday start_date end_date",
    "stops": "stop_id stop_code stop_name stop_lat stop_lon location_type parent_station platform_code "
    "wheelchair_boarding zone_id",
    "routes": "route_id agency_id route_short_name route_long_name route_type route_color route_text_color",
    "trips": "route_id service_id trip_id trip_headsign direction_id wheelchair_accessible",
    "stop_times": "trip_id arrival_time departure_time stop_id stop_sequence stop_headsign",
    "frequencies": "trip_id start_time end_time headway_secs exact_times",
    "transfers": "from_stop_id to_stop_id transfer_type min_transfer_time",
    "translations": "table_name field_name language translation field_value",
    "fare_attributes": "fare_id price currency_type payment_method transfers transfer_duration",
    "fare_rules": "fare_id contains_id",
}
DAYS = {"weekday": "1111100", "saturday": "0000010", "sunday": "0000001", "daily": "1111111"}
# Each band is (from hour, to hour, multiple of the line's peak headway).
BANDS = {
    "weekday": [(5, 7, 2), (7, 19, 1), (19, 24, 2)],
    "saturday": [(6, 11, 2), (11, 18, 1), (18, 24, 2)],
    "sunday": [(6, 24, 2)],
}
# Id prefix and a shift north in degrees, so that the stops of one place do not coincide on a map.
KINDS = {"street": ("S", 0.0), "metro": ("M", -0.0003), "train": ("R", 0.0003), "pier": ("F", -0.0003)}


def clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}:00"


def kilometres(a: list[float], b: list[float]) -> float:
    return 111.2 * math.hypot(a[0] - b[0], (a[1] - b[1]) * math.cos(math.radians(a[0])))


class Feed:
    def __init__(self, network: dict[str, Any]) -> None:
        self.network = network
        self.rows: dict[str, list[tuple[object, ...]]] = {table: [] for table in COLUMNS}
        self.stop_ids: dict[tuple[str, str], str] = {}
        self.platforms: dict[str, dict[str, str]] = defaultdict(dict)

        self.add("agency", "sample", "Helsinki sample (invented times)", URL, "Europe/Helsinki", "fi")
        self.add("feed_info", "planner sample (invented times, not for travel)", URL, "fi", START, END, 1)
        for service, days in DAYS.items():
            self.add("calendar", service, *days, START, END)
        for line in network["lines"]:
            self.add_line(line)
        for name_a, kind_a, name_b, kind_b, seconds in network["transfers"]:
            a, b = self.stop_ids[name_a, kind_a], self.stop_ids[name_b, kind_b]
            self.add("transfers", a, b, 2, seconds)
            self.add("transfers", b, a, 2, seconds)
        for finnish, swedish in network["swedish"].items():
            self.add("translations", "stops", "stop_name", "sv", swedish, finnish)
        for zones, ticket in network["tickets"].items():
            self.add("fare_attributes", zones, ticket["price"], "EUR", 1, "", 60 * ticket["minutes"])
            for zone in zones:
                self.add("fare_rules", zones, zone)

    def add(self, table: str, *row: object) -> None:
        self.rows[table].append(row)

    def zone(self, name: str) -> str:
        places = self.network["places"]
        distance = kilometres(places[self.network["centre"]], places[name])
        return next(zone for zone, radius in self.network["zones"].items() if distance <= radius)

    def stop(self, name: str, kind: str, towards: str) -> str:
        """Return the id to call at, adding the stop on first use. Stations get a platform per neighbour."""
        prefix, shift = KINDS[kind]
        lat, lon = self.network["places"][name]
        number = list(self.network["places"]).index(name) + 1
        stop_id, north = f"{prefix}{number:03}", f"{lat + shift:.4f}"
        is_station = kind in ("metro", "train")
        if (name, kind) not in self.stop_ids:
            self.stop_ids[name, kind] = stop_id
            access = 1
            if name in self.network["not_accessible"]:
                access = 2
            elif name in self.network["unknown_access"]:
                access = 0
            code = "" if is_station else f"{prefix}{number:04}"
            self.add(
                "stops", stop_id, code, name, north, f"{lon:.4f}", int(is_station), "", "", access, self.zone(name)
            )
        if not is_station:
            return stop_id
        platforms = self.platforms[stop_id]
        if towards not in platforms:
            track = len(platforms) + 1
            platforms[towards] = f"{stop_id}-{track}"
            east = f"{lon + 0.0001 * track:.4f}"
            code = f"{stop_id}{track}"
            self.add("stops", platforms[towards], code, name, north, east, 0, stop_id, track, 1, self.zone(name))
        return platforms[towards]

    def calls(self, line: dict[str, Any], names: list[str]) -> Iterator[tuple[str, int, str]]:
        """Yield each call's stop id, minutes from the start and headsign override."""
        mode, places = self.network["modes"][line["mode"]], self.network["places"]
        minutes = [0]
        for a, b in pairwise(names):
            hop = 60 * kilometres(places[a], places[b]) / mode["speed"] + mode["dwell"] / 60
            minutes.append(minutes[-1] + max(1, round(hop)))
        # A ring ends where it began, so the headsign on its first half names the far side instead.
        turn = names.index(line["via"]) if "via" in line else 0
        for i, (name, towards) in enumerate(zip(names, [*names[1:], names[-2]], strict=True)):
            yield self.stop(name, mode["kind"], towards), minutes[i], line["via"] if i < turn else ""

    def add_line(self, line: dict[str, Any]) -> None:
        route, names, mode = line["name"], line["stops"], self.network["modes"][line["mode"]]
        title = " - ".join(filter(None, [names[0], line.get("via"), names[-1]]))
        self.add("routes", route, "sample", route, title, mode["route_type"], mode["color"], "FFFFFF")
        directions = {line["ring"]: names} if "ring" in line else {0: names, 1: names[::-1]}
        offset = line.get("offset", 0)
        for direction, path in directions.items():
            for departure in line.get("departures", []):
                hours, minutes = map(int, departure.split(":"))
                self.add_trip(line, direction, path, "daily", 60 * hours + minutes + offset)
            if "headway" not in line:
                continue
            for service, bands in BANDS.items():
                start = 60 * bands[0][0] + offset
                trip = self.add_trip(line, direction, path, service, start)
                for _, until, factor in bands:
                    headway = line["headway"] * factor
                    last = range(start, 60 * until + offset, headway)[-1]
                    # With exact_times, GTFS wants the end strictly between the last departure and the next.
                    self.add("frequencies", trip, clock(start), clock(last + 1), 60 * headway, 1)
                    start = last + headway

    def add_trip(self, line: dict[str, Any], direction: int, path: list[str], service: str, start: int) -> str:
        suffix = f"{start // 60:02}{start % 60:02}" if service == "daily" else service[:3]
        trip = f"{line['name']}-{direction}-{suffix}"
        self.add("trips", line["name"], service, trip, path[-1], direction, line.get("wheelchair", 1))
        for sequence, (stop_id, minutes, headsign) in enumerate(self.calls(line, path), 1):
            time = clock(start + minutes)
            self.add("stop_times", trip, time, time, stop_id, sequence, headsign)
        return trip

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for table, columns in COLUMNS.items():
            with (folder / f"{table}.txt").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows([columns.split(), *self.rows[table]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = HERE.parent / "gtfs_samples" / "helsinki"
    parser.add_argument("folder", nargs="?", type=Path, default=default, help="default: %(default)s")
    folder = parser.parse_args().folder
    Feed(tomllib.loads((HERE / "sample_network.toml").read_text(encoding="utf-8"))).write(folder)


if __name__ == "__main__":
    main()
