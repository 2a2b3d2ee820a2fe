"""The command that hosts the planner."""

import click

from planner.cli.common import Command, feed_options


@click.command()
@feed_options
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def serve(open_feed: Command, host: str, port: int) -> None:
    """Answer over HTTP."""
    from planner.web import create_app

    create_app(open_feed()).run(host, port, debug=False)
