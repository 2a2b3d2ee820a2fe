"""/health and /metrics."""

import logging
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from flask import Response, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from planner.web import request_times
from planner.web.endpoints import Api, Given, host, reply
from planner.web.errors import Refusal
from planner.web.server.health import Health, health_of

api = Api("Monitoring", Refusal)


@api.before_app_request
def _start_clock() -> None:
    request.environ["planner.start"] = time.perf_counter()


@api.after_app_request
def _record(response: Response) -> Response:
    seconds = time.perf_counter() - request.environ["planner.start"]
    request_times.record(request.url_rule.rule if request.url_rule else "other", response.status_code, seconds)
    if host().settings["access_log"]:
        arrival = (datetime.now(UTC) - timedelta(seconds=seconds)).isoformat(timespec="milliseconds")
        line = f"{arrival} {request.method} {request.full_path!r} {response.status_code} {seconds * 1000:.1f} ms"
        logging.getLogger("planner.access").info(line)
    return response


@api.answers("/health", {}, Health)
def health(given: Given) -> Response:
    """The state of the feed. `status` is ok, or degraded while an update fails or the feed has no service now."""
    return reply(health_of(host()))


class _Feed(Collector):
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


@api.answers("/metrics", {}, strict=False)
def metrics(given: Given) -> Response:
    """Figures for Prometheus, summed over the workers."""
    registry = CollectorRegistry()
    registry.register(_Feed())
    request_times.register(registry)
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
