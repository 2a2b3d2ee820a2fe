"""/health and /metrics."""

import time
from collections.abc import Iterator
from typing import Any

from apiflask import APIBlueprint
from flask import Response, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from planner.server.health import health_of
from planner.web import request_times, shapes
from planner.web.endpoints import endpoint, host

blueprint = APIBlueprint("monitoring", __name__, tag="Monitoring")
_TEXT_REPLY: Any = {200: {"description": "The figures", "content": {"text/plain": {"schema": {"type": "string"}}}}}


@blueprint.before_app_request
def _start_clock() -> None:
    request.environ["planner.start"] = time.perf_counter()


@blueprint.after_app_request
def _count(response: Response) -> Response:
    seconds = time.perf_counter() - request.environ["planner.start"]
    request_times.record(request.url_rule.rule if request.url_rule else "other", response.status_code, seconds)
    return response


@endpoint(blueprint, "/health", {}, shapes.HEALTH)
def health(given: dict[str, Any]) -> Any:
    """The state of the feed. `status` is ok, or degraded while an update fails or the feed has no service now."""
    return health_of(host())


class _Feed(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        state = health_of(host())
        yield GaugeMetricFamily("planner_feed_days_left", "Days of service after today.", state["feed"]["days_left"])
        yield GaugeMetricFamily("planner_degraded", "1 unless /health says ok.", state["status"] != "ok")
        for name, field in (("age_seconds", "age"), ("match_ratio", "match_rate")):
            if (value := (state["live"] or {}).get(field)) is not None:
                yield GaugeMetricFamily(f"planner_live_{name}", f"The live data's {field} in /health.", value)


@blueprint.get("/metrics")
@blueprint.doc(responses=_TEXT_REPLY)
def metrics() -> Response:
    """Figures for Prometheus, summed over the workers."""
    registry = CollectorRegistry()
    registry.register(_Feed())
    request_times.register(registry)
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
