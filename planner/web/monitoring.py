"""/health and /metrics."""

import os
import time
from collections.abc import Iterator
from typing import Any

from apiflask import APIBlueprint
from flask import Response, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from planner.web import shapes
from planner.web.endpoints import endpoint, host

blueprint = APIBlueprint("monitoring", __name__, tag="Monitoring")
_TEXT_REPLY: Any = {200: {"description": "The figures", "content": {"text/plain": {"schema": {"type": "string"}}}}}
_REQUESTS = Histogram(
    "planner_request_seconds",
    "Time to answer a request.",
    ["path", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=None,
)


@blueprint.before_app_request
def _start_clock() -> None:
    request.environ["planner.start"] = time.perf_counter()


@blueprint.after_app_request
def _count(response: Response) -> Response:
    seconds = time.perf_counter() - request.environ["planner.start"]
    _REQUESTS.labels(request.url_rule.rule if request.url_rule else "other", response.status_code).observe(seconds)
    return response


@endpoint(blueprint, "/health", {}, shapes.HEALTH)
def health(given: dict[str, Any]) -> Any:
    """The state of the feed. `status` is ok, or degraded while the server answers from old or expired data."""
    return host().health()


class _Feed(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        state = host().health()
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
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry)
    else:
        registry.register(_REQUESTS)
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
