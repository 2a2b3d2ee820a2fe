"""`planner serve`: the page and the HTTP API."""

import os
from functools import partial
from typing import Any

import click

from planner.cli.arguments import feed_options, with_options
from planner.cli.outputs import show_notes
from planner.feeds.cache_folder import temporary_folder
from planner.settings import HOST_OPTIONS, Sources


@click.command()
@feed_options
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to the network.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--workers", type=click.IntRange(1, 256), default=2, show_default=True, help="Processes.")
@with_options(HOST_OPTIONS)
def serve(sources: Sources, host: str, port: int, workers: int, **settings: Any) -> None:
    """Serve the page and the API."""
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = temporary_folder()  # Prometheus's client reads this when it is imported
    from planner.web import create_app
    from planner.web.server.workers import free_address, run

    free_address(host, port)  # a taken port is reported before the long wait for the feed
    create = partial(create_app, sources, **settings)
    app = create()
    show_notes(app.extensions["planner"].city.notes)
    run(app, create, host, port, workers)
