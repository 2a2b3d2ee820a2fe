"""Loads the timetable of some feeds and adds a street map to it. Each part comes from the cache, or is built."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

import numpy as np
import xxhash

from planner.base.errors import FeedError, MapError
from planner.base.memory import gc_paused
from planner.base.terminal import log, progress
from planner.feeds.files import MapFile, Source
from planner.feeds.gtfs.codes import PLATFORM, ZONE
from planner.feeds.gtfs.problems import FeedProblem, summary
from planner.streets.joins import are_on_ways, join_stops
from planner.streets.tables import Streets, area_around
from planner.timetable import store
from planner.timetable.cache import CacheEntry, code_version, digest
from planner.timetable.tables import Timetable, Walks

LARGE_FEED = 5_000_000  # bytes
BUILDERS = ("planner.feeds.gtfs.schedule", "planner.timetable.build", "planner.timetable.store")
_TURN = 0.0002  # seconds
_STREET_RANGE = 20_000  # metres round the stops, from which a rider may cycle or drive to one
_MARGIN = 3000  # metres of map kept beyond the feed's needs, so that its next version, with a few new stops, still fits


def load_timetable(sources: Sequence[Source], encoding: str | None, warns: bool = True) -> Timetable:
    """The feeds' timetable, without streets.

    If it has to be built and `warns` is set, the feeds' problems are logged.
    """
    digests = [source.digest() for source in sources]
    origin = repr([(source.name, source.origin, source.part) for source in sources])

    def build() -> Timetable:
        with gc_paused(), quick_thread_switches():
            timetable = _built(sources, encoding)
        if digests != [source.digest() for source in sources]:
            raise FeedError("The feed changed while it was being read. Try again.")
        timetable.about["version"] = feed_version(sources, digests, encoding)
        timetable.about["origin"] = digest(origin)
        if warns and (problems := [FeedProblem(**problem) for problem in timetable.about["problems"]]):
            log.getChild("problems").warning(summary(problems))
        return timetable

    return CacheEntry("timetable", Timetable, origin, digest(code_version(*BUILDERS), encoding or "", *digests)).get(
        build
    )


def _built(sources: Sequence[Source], encoding: str | None) -> Timetable:
    from concurrent.futures import ThreadPoolExecutor

    from planner.kernels.transit.warm_up import start_compiling

    if sum(source.size() for source in sources) > LARGE_FEED:
        start_compiling()  # before the slow imports too
    from planner.feeds.gtfs.schedule import read_schedule

    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "planner.timetable.build")  # it imports scipy, which is slow
        schedule = read_schedule(sources, encoding)
    from planner.timetable.build import build_timetable

    return build_timetable(schedule)


@contextmanager
def quick_thread_switches() -> Iterator[None]:
    """Makes Python's threads take turns more often.

    A thread that comes back from numpy or a kernel waits a whole turn for one that runs plain Python. The build makes
    thousands of such calls, so with the usual turns of 5 ms its threads would hardly work at the same time.
    """
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_TURN)
    try:
        yield
    finally:
        if usual > _TURN:  # otherwise another build is under way, and will restore the usual turns
            sys.setswitchinterval(usual)


def feed_version(sources: Sequence[Source], digests: Sequence[str], encoding: str | None) -> str:
    return digest(encoding or "", *digests, *(source.name for source in sources))[:16]


def with_streets(timetable: Timetable, maps: Sequence[MapFile]) -> Timetable:
    """The timetable with walks that follow the maps' streets.

    Raises a `MapError` if the maps cannot be read, or are near none of the stops.
    """
    stops, served = timetable.stops, served_stops(timetable)
    lat, lon = _corners_of_zones(timetable)
    streets = _load_streets(maps, np.append(stops.lat[served], lat), np.append(stops.lon[served], lon))
    return _on_streets(timetable, streets, [each.label for each in maps], [each.origin for each in maps])


def with_streets_of(timetable: Timetable, other: Timetable) -> Timetable:
    """The timetable with walks on the streets that `other` holds, so that no map need be read."""
    labels = other.about["streets"]["maps"]
    return _on_streets(timetable, other.streets, labels, origins=labels)


def _on_streets(timetable: Timetable, streets: Streets, labels: list[str], origins: list[str]) -> Timetable:
    stops, served = timetable.stops, served_stops(timetable)
    wrong_map = MapError(
        f"No way of {' and '.join(labels)} is near any stop of the feed. Is it a map of another place?"
    )
    if not streets.exist:
        raise wrong_map

    def build() -> Walks:
        from planner.timetable.build.walks import build_profile_walks, build_walks

        with progress("Finding the walks between stops"):
            has_trains = stops.are_served_by(np.isin(timetable.lines.mode.all(), ("subway", "rail")))
            joins = join_stops(streets, stops.lat, stops.lon, stops.kind == PLATFORM, has_trains)
            stop_groups = timetable.stop_groups
            profiles = build_profile_walks(
                stops.locations(joins), stop_groups, timetable.transfer_rules, timetable.pathways, streets
            )
            return build_walks(profiles, stop_groups, timetable.ride_hops, timetable.forward, timetable.calendar)

    version = digest(timetable.about["version"], streets.about["version"])
    origin = repr([timetable.about["origin"], *origins])
    walks = CacheEntry("walks", Walks, origin, digest(code_version(*BUILDERS), version)).get(build)
    has_entrance = np.diff(timetable.pathways.exits.first)[served] > 0
    off_the_map = ~are_on_ways(walks.joins[served])
    is_zone = stops.kind[served] == ZONE  # a zone's stop may lie far from any road, even on the right map
    if off_the_map.all() and not is_zone.any():
        raise wrong_map
    about = {
        "maps": labels,
        "junctions": len(streets.graph.junctions),
        "broken_ways": streets.about["broken_ways"],
        "stops_off_map": int(np.count_nonzero(off_the_map & ~has_entrance & ~is_zone)),
    }
    about_whole = timetable.about | {"version": version[:16], "streets": about}
    return timetable._replace(about=about_whole, streets=streets, walks=walks)


def served_stops(timetable: Timetable) -> np.ndarray:
    """The stops and zones with a position and any service, on demand too. A map must cover them."""
    return np.flatnonzero(timetable.are_served() & ~np.isnan(timetable.stops.lat))


def _corners_of_zones(timetable: Timetable) -> tuple[np.ndarray, np.ndarray]:
    """The latitudes and longitudes of the corners of each zone's bounding box."""
    zones = timetable.on_demand.zones
    south, north, west, east = zones["south"], zones["north"], zones["west"], zones["east"]
    return np.concatenate([south, north, south, north]), np.concatenate([west, west, east, east])


def _load_streets(maps: Sequence[MapFile], lat: np.ndarray, lon: np.ndarray) -> Streets:
    """A map is read again only when it changes, or when a feed reaches beyond what was kept of it."""
    key = digest(code_version("planner.streets.build", "planner.timetable.store"), *(each.version for each in maps))
    entry = CacheEntry("streets", Streets, repr([each.origin for each in maps]), key)
    needed = area_around(lat, lon, _STREET_RANGE)

    def build() -> Streets:
        from planner.streets.build import build_streets

        area = area_around(lat, lon, _STREET_RANGE + _MARGIN)
        if kept := entry.kept():  # another feed may use this map too
            area = np.union1d(area, kept.area)
        streets = build_streets(maps, area)
        content = xxhash.xxh3_128()
        for _, value in store.leaves(streets):
            if isinstance(value, np.ndarray):
                content.update(value.reshape(-1).view(np.uint8).data)
        streets.about["version"] = content.hexdigest()
        return streets

    return entry.get(build, is_enough=lambda streets: bool(np.isin(needed, streets.area).all()))
