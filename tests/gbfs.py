"""Writes a system of shared vehicles from a few lines. Keyword arguments are GBFS's own fields.

write_system(folder, dock("a", 50.0, 8.0, bicycles=3), vehicle(50.0, 8.01), zone(box(...), ride_allowed=False))
"""

import json
import time

_LIST_KEYS = {
    "station_information": "stations",
    "station_status": "stations",
    "free_bike_status": "bikes",
    "vehicle_types": "vehicle_types",
    "system_pricing_plans": "plans",
}


def dock(station_id, lat, lon, bicycles=5, spaces=5, information=None, **status):
    """With `bicycles=None`, the dock has no status. `information` has more fields for station_information."""
    station = {"station_id": station_id, "name": f"Dock {station_id}", "lat": lat, "lon": lon} | (information or {})
    if bicycles is None:
        return {"station_information": station}
    usual = {"station_id": station_id, "num_bikes_available": bicycles, "num_docks_available": spaces}
    working = {"is_installed": True, "is_renting": True, "is_returning": True}
    return {"station_information": station, "station_status": usual | working | status}


def vehicle(lat, lon, type_id=None, **fields):
    usual = {"lat": lat, "lon": lon, "vehicle_type_id": type_id, "is_reserved": False, "is_disabled": False}
    return {"free_bike_status": usual | fields}


def vehicle_type(type_id, form_factor="scooter", **fields):
    return {"vehicle_types": {"vehicle_type_id": type_id, "form_factor": form_factor} | fields}


def plan(plan_id, price, per_minute=None, **fields):
    rates = [{"start": 0, "rate": per_minute, "interval": 1}] if per_minute else []
    usual = {"plan_id": plan_id, "currency": "EUR", "price": price, "per_min_pricing": rates}
    return {"system_pricing_plans": usual | fields}


def box(south, west, north, east):
    """A ring for `zone`."""
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def zone(ring, start=None, end=None, **rule):
    geometry = {"type": "MultiPolygon", "coordinates": [[ring]]}
    properties = {"start": start, "end": end, "rules": [rule]}
    return {"zones": {"type": "Feature", "geometry": geometry, "properties": properties}}


def global_rule(**rule):
    return {"global_rules": rule}


def system_files(*parts, name="Example Wheels", as_of=None, ttl=60, **information):
    """The content of each file, by its name. `as_of` is in Unix time or RFC 3339, and by default now."""

    def entries(kind):
        return [part[kind] for part in parts if kind in part]

    data = {"system_information": {"name": name} | information}
    data |= {file: {key: entries(file)} for file, key in _LIST_KEYS.items() if entries(file)}
    if entries("zones") or entries("global_rules"):
        zones = {"type": "FeatureCollection", "features": entries("zones")}
        data["geofencing_zones"] = {"geofencing_zones": zones, "global_rules": entries("global_rules")}
    data["gbfs"] = {"en": {"feeds": [{"name": file, "url": f"{file}.json"} for file in data]}}
    header = {"last_updated": as_of or int(time.time()), "ttl": ttl, "version": "2.3"}
    return {f"{file}.json": json.dumps(header | {"data": each}).encode() for file, each in data.items()}


def write_system(folder, *parts, **about):
    """Returns the folder. The other arguments are those of `system_files`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in system_files(*parts, **about).items():
        (folder / name).write_bytes(content)
    return folder


def serve_system(server, *parts, path="", **about):
    """Puts a system on a `support.file_server`, and returns the URL of its gbfs.json."""
    server.files |= {f"{path}/{name}": content for name, content in system_files(*parts, **about).items()}
    return f"{server.url}{path}/gbfs.json"
