"""Commands for the general search core."""

import json

import click

from planner import search
from planner.cli.common import json_option


@click.group()
def solve() -> None:
    """Solve a classic search problem."""


@solve.command()
@click.option("--from", "start", default="Arad", show_default=True)
@click.option("--to", "goal", default="Bucharest", show_default=True)
@click.option("--algorithm", type=click.Choice(list(search.STRATEGIES)), default="astar", show_default=True)
@json_option
def romania(start: str, goal: str, algorithm: str, as_json: bool) -> None:
    """Drive between two cities of Romania."""
    from planner.toys.romania import Romania

    result = search.solve(Romania(start, goal), algorithm)
    text = f"{' -> '.join(result.path)}\n{result.cost} km, {result.expanded} cities expanded"
    click.echo(json.dumps(result.to_dict()) if as_json else text)
