"""Monitoring: /health, the Prometheus figures of /metrics, and the access log."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

from flask import Response, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest, multiprocess, values
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from planner.analysis.info import days_left
from planner.base.declared import Declared, about
from planner.feeds.gbfs.system import System
from planner.timetable.calendar import Calendar
from planner.web.endpoints import Api, Given, host, reply
from planner.web.errors import Refusal
from planner.web.server.host import Host

_LONGEST_PAUSE = 7  # days: a feed with service once a week is still in use
_HISTOGRAM = Histogram(
    "planner_request_seconds",
    "Time to answer a request.",
    ["path", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=None,
)
_METRICS_FOLDER = os.environ.get("PROMETHEUS_MULTIPROC_DIR")  # if set, each worker keeps its counts in a file there
_lock = threading.Lock()
_counting_pids: set[int] = set()  # the processes that have counted a request

api = Api("Monitoring", Refusal)


class FeedHealth(Declared):
    """The timetable in use."""

    version: Annotated[str, about("A text that changes whenever the feeds do.")]
    first_date: Annotated[date, about("The first day that it covers.")]
    last_date: Annotated[date, about("The last day that it covers.")]
    days_left: Annotated[int, about("Days of service after today. Negative once the feed has ended.")]
    notes: Annotated[list[str], about("Remarks on the feed, such as that it has no service now.")]


class Refresh(Declared):
    """The checks for a newer feed."""

    loaded: Annotated[datetime, about("When the feed in use was loaded, in UTC.")]
    checked: Annotated[datetime | None, about("When a newer one was last looked for.")]
    error: Annotated[str | None, about("Why updates fail. Null while they do not.")]


class LiveHealth(Declared):
    """The live data in use."""

    age: Annotated[int | None, about("The live data's age in seconds. Null while there is none to use.")]
    match_rate: Annotated[float | None, about("The share of trip updates that were matched, from 0 to 1.")]
    matched: Annotated[int, about("How many trip updates were matched to a run.")]
    unmatched: Annotated[dict[str, int], about("Trip updates, by the code of the cause.")]
    not_applied: Annotated[dict[str, int], about("Calls, detours, closures and vehicles, by the code of their kind.")]
    errors: Annotated[list[str], about("What is wrong with each source that fails.")]


class SharedHealth(Declared):
    """A system of shared bicycles or scooters."""

    name: Annotated[str, about("The system's name, or its host or folder until it gives one.")]
    age: Annotated[int | None, about("The age of its counts and vehicles in seconds. Null if it has given none.")]
    docks: Annotated[int, about("How many docks are installed.")]
    vehicles: Annotated[int, about("How many vehicles can be taken, at docks or loose.")]
    skipped: Annotated[dict[str, int], about("Broken or unusable entries, by the code of their kind.")]
    error: Annotated[str | None, about("Why the latest poll failed. Null if it did not.")]


class Health(Declared):
    """The state of the server."""

    status: Annotated[
        Literal["ok", "degraded"],
        about("ok; or degraded while an update, a live source or a shared system fails, or the feed has no service."),
    ]
    feed: Annotated[FeedHealth, about("The timetable in use.")]
    refresh: Annotated[Refresh, about("The checks for a newer feed.")]
    live: Annotated[LiveHealth | None, about("The live data in use. Null if none was asked for.")]
    shared: Annotated[list[SharedHealth], about("Each system of shared vehicles, in the order of the sources.")]


def health_of(host: Host) -> Health:
    city, feed = host.city, host.feed
    calendar, live = city.timetable.calendar, _live_health(city.current(int(time.time())).live.about)
    failures = [*feed.failures, *host.failures.values(), *host.background().failures.values()]
    error = " ".join(filter(None, [feed.error, *failures])) or None
    notes = city.notes
    if no_service := _why_no_service(calendar):
        notes.append(no_service)
    shared = [_shared_health(system) for system in city.shared_systems()]
    is_live_failing = live and (live.errors or live.age is None)
    troubled = error or no_service or is_live_failing or any(system.error for system in shared)
    first_date, last_date = map(date.fromordinal, (calendar.first_day, calendar.last_day))
    return Health(
        status="degraded" if troubled else "ok",
        feed=FeedHealth(city.version, first_date, last_date, days_left(calendar), notes),
        refresh=Refresh(_utc(feed.loaded), _utc(feed.checked) if feed.checked else None, error),
        live=live,
        shared=shared,
    )


def _why_no_service(calendar: Calendar) -> str | None:
    """Why the feed is of no use to today's riders, or None if it is in service."""
    today = calendar.today()
    next_day = calendar.next_service(today)
    if next_day is None:
        return "The feed has run out."
    if not calendar.covers(today) or (next_day - today).days >= _LONGEST_PAUSE:
        return f"The feed has no service until {next_day}."
    first, last = calendar.levels.usual_span()
    if not first <= today.toordinal() <= last:
        return " ".join(map(str, calendar.remarks_on(today))) or None
    return None


def _live_health(live: dict[str, Any]) -> LiveHealth | None:
    if not live:
        return None
    total = live["matched"] + sum(live["unmatched"].values())
    return LiveHealth(
        age=None if live["as_of"] is None else round(time.time() - live["as_of"]),
        match_rate=live["matched"] / total if total else None,
        matched=live["matched"],
        unmatched=live["unmatched"],
        not_applied=live["not_applied"],
        errors=live["errors"],
    )


def _shared_health(system: System) -> SharedHealth:
    docked = sum(dock.vehicles_for_rent for dock in system.docks)
    return SharedHealth(
        name=system.name,
        age=None if system.as_of is None else round(time.time() - system.as_of),
        docks=len(system.docks),
        vehicles=docked + len(system.vehicles),
        skipped=system.skipped,
        error=system.error,
    )


def _utc(instant: float) -> datetime:
    return datetime.fromtimestamp(int(instant), UTC)


def _count_request(path: str, status: int, seconds: float) -> None:
    with _lock, suppress(OSError):  # the rider's answer matters more than its count
        if _METRICS_FOLDER:
            _restore_file(Path(_METRICS_FOLDER))
        _HISTOGRAM.labels(path, status).observe(seconds)
        _counting_pids.add(os.getpid())


def _register_histogram(registry: CollectorRegistry) -> None:
    if not _METRICS_FOLDER:
        registry.register(_HISTOGRAM)
    elif os.path.isdir(_METRICS_FOLDER):
        multiprocess.MultiProcessCollector(registry, _METRICS_FOLDER)


def _restore_file(folder: Path) -> None:
    """If a cleaner has removed this worker's file, counts begin again in a new one, as they do after a restart."""
    if (folder / f"histogram_{os.getpid()}.db").exists():
        return
    folder.mkdir(mode=0o700, exist_ok=True)
    if os.getpid() in _counting_pids:
        values.ValueClass = values.MultiProcessValue()  # the old class holds the removed file open
        _HISTOGRAM.clear()


@api.before_app_request
def _start_clock() -> None:
    request.environ["planner.start"] = time.perf_counter()


@api.after_app_request
def _record(response: Response) -> Response:
    seconds = time.perf_counter() - request.environ["planner.start"]
    _count_request(request.url_rule.rule if request.url_rule else "other", response.status_code, seconds)
    if host().settings["access_log"]:
        arrival = (datetime.now(UTC) - timedelta(seconds=seconds)).isoformat(timespec="milliseconds")
        line = f"{arrival} {request.method} {request.full_path!r} {response.status_code} {seconds * 1000:.1f} ms"
        logging.getLogger("planner.access").info(line)
    return response


@api.answers("/health", {}, Health)
def health(given: Given) -> Response:
    """The state of the feed. `status` is ok, or degraded while an update fails or the feed has no service now."""
    return reply(health_of(host()))


class _HealthGauges(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        state = health_of(host())
        yield GaugeMetricFamily("planner_feed_days_left", "Days of service after today.", state.feed.days_left)
        yield GaugeMetricFamily("planner_degraded", "1 unless /health says ok.", state.status != "ok")
        live = state.live
        if live and live.age is not None:
            yield GaugeMetricFamily("planner_live_age_seconds", "The live data's age in /health.", live.age)
        if live and live.match_rate is not None:
            yield GaugeMetricFamily(
                "planner_live_match_ratio", "The live data's match_rate in /health.", live.match_rate
            )
        if state.shared:
            yield _shared_ages(state.shared)


def _shared_ages(systems: list[SharedHealth]) -> GaugeMetricFamily:
    """Two systems may have one name, so each is labelled with its source's number too."""
    ages = GaugeMetricFamily("planner_shared_age_seconds", "A system's age in /health.", labels=["source", "system"])
    for number, system in enumerate(systems, 1):
        if system.age is not None:
            ages.add_metric([str(number), system.name], system.age)
    return ages


@api.answers("/metrics", {}, strict=False)
def metrics(given: Given) -> Response:
    """Figures for Prometheus, summed over the workers."""
    registry = CollectorRegistry()
    registry.register(_HealthGauges())
    _register_histogram(registry)
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
