"""Where a system's geofencing zones forbid a vehicle to start, end or ride."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
import shapely
from shapely.geometry.base import BaseGeometry

from planner.feeds.gbfs.system import Rule, System, Zone

_GLOBE = shapely.box(-180, -90, 180, 90)
_PERMISSIONS = ("may_start", "may_end", "may_ride", "may_park_on_street")  # the fields of a `Rule`
_INSIDE = 0.9  # the share of a ban that a zone must cover to be round it, since zones are drawn loosely


class Areas(NamedTuple):
    """Where each thing is banned, in degrees of longitude and latitude. An area is empty if nothing bans the thing."""

    no_start: BaseGeometry
    no_end: BaseGeometry  # on the street
    no_riding: BaseGeometry


class _RuledArea(NamedTuple):
    """A zone, as it applies to one type of vehicle."""

    shape: BaseGeometry
    permissions: dict[str, bool]  # only those that the zone settles


def banned_areas(system: System, type_id: str, instant: float) -> Areas:
    """The bans on a type of vehicle at a Unix time. The same zones give the same object, from one poll to the next."""
    listed_id = next((each.listed_id for each in system.types if each.id == type_id), type_id)
    zones = tuple(zone for zone in system.zones if zone.holds_at(instant))
    return _banned_areas(zones, tuple(system.global_rules), listed_id)


@lru_cache(maxsize=64)
def _banned_areas(zones: tuple[Zone, ...], global_rules: tuple[Rule, ...], listed_id: str) -> Areas:
    areas = [_RuledArea(_shape(zone), settled) for zone in zones if (settled := _permissions(zone.rules, listed_id))]
    elsewhere = _permissions(global_rules, listed_id)
    banned = {name: _where_banned(name, areas, elsewhere.get(name, True)) for name in _PERMISSIONS}
    no_end = banned["may_end"].union(banned["may_park_on_street"])
    return Areas(no_start=banned["may_start"], no_end=no_end, no_riding=banned["may_ride"])


def _permissions(rules: Sequence[Rule], listed_id: str) -> dict[str, bool]:
    """Each permission, from the first rule for this type that states it.

    In a system that lists no types, a vehicle may be of any type that a rule names, so every rule is for it.
    """
    settled: dict[str, bool] = {}
    for rule in rules:
        if not rule.type_ids or not listed_id or listed_id in rule.type_ids:
            stated = {name: value for name in _PERMISSIONS if (value := getattr(rule, name)) is not None}
            settled = stated | settled
    return settled


def _where_banned(permission: str, areas: Sequence[_RuledArea], is_allowed_elsewhere: bool) -> BaseGeometry:
    """The first zone that settles a permission wins, so each ban loses the parts that earlier zones allow."""
    allowing: list[_RuledArea] = []
    bans = []
    for area in areas:
        if area.permissions.get(permission):
            allowing.append(area)
        elif permission in area.permissions:
            overlapping = [each for each in allowing if each.shape.intersects(area.shape)]
            winners = [each.shape for each in overlapping if not _gives_way(each, area.shape)]
            bans.append(area.shape.difference(shapely.union_all(winners)))
    if not is_allowed_elsewhere:
        bans.append(_GLOBE.difference(shapely.union_all([each.shape for each in allowing])))
    return shapely.union_all(bans)


def _gives_way(earlier: _RuledArea, ban: BaseGeometry) -> bool:
    """Whether an earlier zone bans nothing and lies round a ban.

    Operators list their whole service area first, and then the parks inside it where they ban parking.
    """
    is_round_ban = earlier.shape.area > ban.area and earlier.shape.intersection(ban).area >= _INSIDE * ban.area
    return is_round_ban and all(earlier.permissions.values())


def _shape(zone: Zone) -> BaseGeometry:
    """A zone's polygons, repaired where their rings cross or overlap."""
    polygons = [shapely.Polygon(outer, holes) for outer, *holes in msgspec.json.decode(zone.polygons)]
    return shapely.union_all(shapely.make_valid(polygons, method="structure", keep_collapsed=False))
