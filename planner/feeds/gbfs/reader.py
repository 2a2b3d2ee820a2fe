"""Builds a `System` from its parsed files. An entry that is broken or of no use is counted, and left out."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import msgspec
from msgspec.structs import replace

from planner.feeds.gbfs import schema
from planner.feeds.gbfs.schema import STATUS_FILES, Entry, File, Name, converted, first_text, unix_time
from planner.feeds.gbfs.system import Dock, LooseVehicle, Price, Rate, Rule, System, VehicleType, Zone

_BICYCLES = ("bicycle", "cargo_bicycle")
_SCOOTERS = ("scooter", "scooter_standing", "scooter_seated")
_IMPLICIT_TYPE = schema.VehicleType(vehicle_type_id="", form_factor="bicycle")
_WEB_LINK = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)


def read_system(files: Mapping[Name, File], label: str) -> System:
    """`label` is the name of a system that gives none."""
    return _Reader(files).system(label)


class _Reader:
    def __init__(self, files: Mapping[Name, File]) -> None:
        self._files = files
        self._skipped: Counter[str] = Counter()
        plans = self._entries("system_pricing_plans", schema.Plan, "broken_price")
        self._prices = {str(plan.plan_id): _price(plan) for plan in plans}
        listed = self._entries("vehicle_types", schema.VehicleType, "broken_type")
        self._listed_types = {str(each.vehicle_type_id): each for each in listed}
        self._lists_types = "vehicle_types" in files and bool(files["vehicle_types"].entries)
        self._types: dict[str, VehicleType] = {}  # those in use, by id

    def system(self, label: str) -> System:
        information = self._entries("system_information", schema.SystemInformation, "broken_information")
        about = next(information, schema.SystemInformation())
        docks = list(self._docks())  # before the vehicles, so that the docked half of a split type keeps its id
        vehicles = list(self._loose_vehicles())
        zones = [_zone(each) for each in self._entries("geofencing_zones", schema.Zone, "broken_zone")]
        raw_rules = [rule for file in self._files.values() for rule in file.global_rules]
        global_rules = [_rule(each) for each in self._checked(raw_rules, schema.Rule, "broken_rule")]
        times = [self._files[name].last_updated for name in STATUS_FILES if name in self._files]
        self._skipped += Counter(broken_time=times.count(None))
        return System(
            name=first_text(about.name or label),
            url=_web_link(about.url),
            as_of=min(filter(None, times), default=None),
            types=list(self._types.values()),
            docks=docks,
            vehicles=vehicles,
            zones=zones,
            global_rules=global_rules,
            prices=self._prices,
            skipped=dict(self._skipped),
        )

    def _entries(self, name: Name, kind: type[Entry], if_broken: str) -> Iterator[Entry]:
        return self._checked(self._files[name].entries if name in self._files else [], kind, if_broken)

    def _checked(self, entries: list[Any], kind: type[Entry], if_broken: str) -> Iterator[Entry]:
        for entry in entries:
            if (checked := converted(entry, kind)) is None:
                self._skipped[if_broken] += 1
            else:
                yield checked

    def _docks(self) -> Iterator[Dock]:
        rows = self._entries("station_status", schema.StationStatus, "broken_status")
        statuses = {str(status.station_id): status for status in rows}
        seen = set()
        for station in self._entries("station_information", schema.Station, "broken_station"):
            dock_id = str(station.station_id)
            status = statuses.get(dock_id)
            if dock_id in seen or not _is_placed(station):
                self._skipped["broken_station"] += 1
                continue
            seen.add(dock_id)
            if status and not status.is_installed:
                continue
            counts = self._counts(status or schema.StationStatus(dock_id))
            if not counts:
                self._skipped["station_for_other_vehicles"] += 1
                continue
            yield Dock(
                id=dock_id,
                name=first_text(station.name),
                lat=station.lat,
                lon=station.lon,
                vehicles=counts if status else None,
                spaces=_spaces(station, status),
                spaces_by_type=_spaces_by_type(station, status),
                is_renting=bool(status and status.is_renting),
                is_returning=bool(status and status.is_returning),
                url=_rental_link(station.rental_uris) or _web_link(station.rental_url),
            )

    def _counts(self, status: schema.StationStatus) -> dict[str, int]:
        """The vehicles at a dock, by type. It is empty if the dock counts only types that we cannot use."""
        total = schema.TypeCount(vehicle_type_id=None, count=status.num_vehicles_available)
        counts: Counter[str] = Counter()
        for each in status.vehicle_types_available or [total]:
            listed = self._listed_type(each.vehicle_type_id)
            if reason := _why_unusable(listed):
                self._skipped += Counter({reason: each.count})  # adding Counters leaves out a count of 0
            elif listed:
                counts[self._type(listed, is_loose=False).id] += max(each.count, 0)
        return dict(counts)

    def _loose_vehicles(self) -> Iterator[LooseVehicle]:
        for vehicle in self._entries("vehicle_status", schema.Vehicle, "broken_vehicle"):
            if vehicle.station_id is not None or vehicle.is_disabled or vehicle.is_reserved:
                continue
            listed = self._listed_type(vehicle.vehicle_type_id)
            if vehicle.lat is None or vehicle.lon is None or not _is_placed(vehicle):
                self._skipped["broken_vehicle"] += 1
            elif reason := _why_unusable(listed):
                self._skipped[reason] += 1
            elif listed:
                vehicle_type = self._type(listed, is_loose=True)
                yield LooseVehicle(
                    type_id=vehicle_type.id,
                    lat=vehicle.lat,
                    lon=vehicle.lon,
                    metres_left=_metres_left(vehicle, listed) if _has_motor(listed) else None,
                    price_id=self._price_id(vehicle.pricing_plan_id) or vehicle_type.price_id,
                    url=_rental_link(vehicle.rental_uris),
                )

    def _listed_type(self, listed_id: schema.Id | None) -> schema.VehicleType | None:
        """The type that an entry names. An entry that names none gets the first bicycle, or else the first type."""
        if not self._lists_types:
            return _IMPLICIT_TYPE
        if listed_id is None:
            return min(self._listed_types.values(), key=lambda each: each.form_factor not in _BICYCLES, default=None)
        return self._listed_types.get(str(listed_id))

    def _type(self, listed: schema.VehicleType, is_loose: bool) -> VehicleType:
        """Without a return_constraint, a vehicle is returned as it was found, so one listed type may become two."""
        listed_id = str(listed.vehicle_type_id)
        constraint = listed.return_constraint
        if constraint not in ("free_floating", "any_station", "hybrid"):
            constraint = "free_floating" if is_loose else "any_station"
        found = VehicleType(
            id=listed_id,
            listed_id=listed_id,
            mode="bicycle" if listed.form_factor in _BICYCLES else "scooter",
            ends_at_dock=constraint != "free_floating",
            ends_on_street=constraint != "any_station",
            most_metres=(listed.max_range_meters or None) if _has_motor(listed) else None,
            price_id=self._price_id(listed.default_pricing_plan_id),
        )
        if self._types.get(listed_id, found) != found:
            found = replace(found, id=f"{listed_id}/loose")
        return self._types.setdefault(found.id, found)

    def _price_id(self, plan_id: schema.Id | None) -> str | None:
        return str(plan_id) if plan_id is not None and str(plan_id) in self._prices else None


def _why_unusable(listed: schema.VehicleType | None) -> str | None:
    """The key in `skipped` for vehicles of this type, or None if a journey can use them."""
    if listed is None:
        return "vehicle_of_unknown_type"
    if listed.form_factor not in _BICYCLES + _SCOOTERS:
        return "other_vehicle"
    return "round_trip_vehicle" if listed.return_constraint == "roundtrip_station" else None


def _has_motor(listed: schema.VehicleType) -> bool:
    """Some feeds give a pedal bicycle a range of 0, which must not rule it out."""
    return listed.propulsion_type != "human"


def _metres_left(vehicle: schema.Vehicle, listed: schema.VehicleType) -> float | None:
    charge = vehicle.current_fuel_percent
    if vehicle.current_range_meters is None and charge is not None and listed.max_range_meters:
        return listed.max_range_meters * (charge if charge <= 1 else min(charge / 100, 1))  # some feeds count to 100
    return vehicle.current_range_meters


def _is_placed(entry: schema.Station | schema.Vehicle) -> bool:
    """Feeds write 0, 0 for a position that they do not know."""
    return bool(entry.lat or entry.lon)


def _takes_any_number(station: schema.Station) -> bool:
    return station.is_virtual_station and not station.capacity


def _spaces(station: schema.Station, status: schema.StationStatus | None) -> int | None:
    if _takes_any_number(station) or not status or status.num_docks_available is None:
        return None
    return max(status.num_docks_available, 0)


def _spaces_by_type(station: schema.Station, status: schema.StationStatus | None) -> dict[str, int]:
    spaces: Counter[str] = Counter()
    if status and not _takes_any_number(station):
        for each in status.vehicle_docks_available:
            spaces.update(dict.fromkeys(map(str, each.vehicle_type_ids), max(each.count, 0)))
    return dict(spaces)


def _rental_link(uris: Any) -> str | None:
    """The link for a browser, or else an app's link that a browser can open too."""
    links = (_web_link(uris.get(key)) for key in ("web", "android", "ios")) if isinstance(uris, dict) else ()
    return next(filter(None, links), None)


def _web_link(link: Any) -> str | None:
    return link if isinstance(link, str) and _WEB_LINK.fullmatch(link) and link.isprintable() else None


def _price(plan: schema.Plan) -> Price:
    def rates(segments: list[schema.Segment]) -> list[Rate]:
        return [
            Rate(amount=Decimal(str(each.rate)), start=each.start, interval=each.interval, end=each.end)
            for each in segments
        ]

    return Price(
        currency=plan.currency.upper(),
        base=Decimal(str(plan.price)),
        per_minute=rates(plan.per_min_pricing),
        per_kilometre=rates(plan.per_km_pricing),
    )


def _zone(zone: schema.Zone) -> Zone:
    geometry, properties = zone.geometry, zone.properties
    polygons = [geometry.coordinates] if isinstance(geometry, schema.Polygon) else geometry.coordinates
    return Zone(
        polygons=msgspec.json.encode(polygons),
        rules=tuple(map(_rule, properties.rules)),
        start=unix_time(properties.start),
        end=unix_time(properties.end),
    )


def _rule(rule: schema.Rule) -> Rule:
    type_ids = rule.vehicle_type_ids or rule.vehicle_type_id
    return Rule(
        type_ids=tuple(map(str, type_ids if isinstance(type_ids, list) else [type_ids])),
        may_start=rule.ride_allowed if rule.ride_start_allowed is None else rule.ride_start_allowed,
        may_end=rule.ride_allowed if rule.ride_end_allowed is None else rule.ride_end_allowed,
        may_ride=rule.ride_through_allowed,
        may_park_on_street=None if rule.station_parking is None else not rule.station_parking,
    )
