"""Commands that show the general search core at work: `solve`, `agent` and `play`."""

import math
from random import Random
from typing import Any

import click

from planner import search
from planner.base.parsing import Option, with_defaults
from planner.base.terminal import printable
from planner.cli.arguments import TakesPoints, feed_options, json_option, with_options
from planner.cli.outputs import show, show_notes
from planner.options import PROBLEM_OPTIONS, WALK_OPTIONS
from planner.search import Budget
from planner.settings import Sources
from planner.toys.catalogue import TOYS, Toy
from planner.toys.games import GAMES, Position
from planner.toys.report import SEARCH_OPTIONS, report

_BUDGET = {
    "max_nodes": Option(int, "The most nodes to generate.", 3_000_000, 1),
    "max_seconds": Option(float, "The longest to search.", 45, 0),
}
_SEARCHES = {"minimax": search.minimax, "alphabeta": search.alpha_beta}


@click.group()
def solve() -> None:
    """Solve a classic search problem."""


def _add_toy(name: str, toy: Toy) -> None:
    @solve.command(name, help=toy.help)
    @with_options(toy.options | _BUDGET, toy.argument)
    @json_option
    def command(as_json: bool, **options: Any) -> None:
        given = with_defaults(toy.options | _BUDGET, options)
        _show_report(toy.make(given), given, as_json)


for name, toy in TOYS.items():
    _add_toy(name, toy)


@solve.command(cls=TakesPoints)
@click.argument("origin", metavar="FROM")
@click.argument("destination", metavar="TO")
@feed_options
@with_options(SEARCH_OPTIONS | _BUDGET | PROBLEM_OPTIONS)
@json_option
def journey(sources: Sources, origin: str, destination: str, as_json: bool, **options: Any) -> None:
    """Find the earliest arrival by public transport. Costs are seconds."""
    rules = {name: options.pop(name) for name in PROBLEM_OPTIONS}
    given, city = with_defaults(SEARCH_OPTIONS | _BUDGET, options), sources.open()
    show_notes(city.notes)
    city.warm_up()  # so that no strategy's time includes compiling
    _show_report(city.problem(origin, destination, **rules), given, as_json)


@solve.command(cls=TakesPoints)
@click.argument("origin", metavar="FROM")
@click.argument("destination", metavar="TO")
@feed_options
@with_options(SEARCH_OPTIONS | _BUDGET | {"wheelchair": WALK_OPTIONS["wheelchair"]})
@json_option
def walk(
    sources: Sources, origin: str, destination: str, wheelchair: bool | None, as_json: bool, **options: Any
) -> None:
    """Find the shortest walk along the streets of a map. Costs are metres."""
    given, city = with_defaults(SEARCH_OPTIONS | _BUDGET, options), sources.open()
    show_notes(city.notes)
    _show_report(city.walk_problem(origin, destination, wheelchair), given, as_json)


def _show_report(problem: Any, given: dict[str, Any], as_json: bool) -> None:
    answer, found = report(problem, given, Budget(given["max_nodes"], given["max_seconds"]))
    show(answer, as_json, found)


@click.group()
def agent() -> None:
    """Watch an agent plan, act, and plan again when the world surprises it."""


@agent.command()
@click.option("--rooms", type=click.IntRange(1, 10), default=3, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
def vacuum(rooms: int, seed: int) -> None:
    """A vacuum cleaner, behind which dirt falls."""
    from planner.toys.vacuum import Vacuum, cleaning_story

    click.echo("\n".join(cleaning_story(Vacuum(rooms), Random(seed))))


@agent.command(cls=TakesPoints)
@click.argument("origin", metavar="FROM")
@click.argument("destination", metavar="TO")
@click.option("--delay", type=click.IntRange(0, 86_400), default=600, show_default=True, help="In seconds.")
@feed_options
@with_options(PROBLEM_OPTIONS)
def rider(sources: Sources, origin: str, destination: str, delay: int, **options: Any) -> None:
    """A rider whose first vehicle is late."""
    from planner.routing.problem import riding_story

    city = sources.open()
    city.warm_up()  # otherwise compiling would spend the rider's budget
    click.echo(printable("\n".join(riding_story(city.problem(origin, destination, **options), delay))))
    show_notes(city.notes)


@click.command()
@click.argument("name", metavar="GAME", type=click.Choice(list(GAMES), case_sensitive=False))
@click.option("--algorithm", type=click.Choice([*_SEARCHES, "mcts"]), default="alphabeta", show_default=True)
@click.option("--depth", type=click.IntRange(1), help="Moves to look ahead. Default: all, or 4 to 7 in connect4.")
@click.option("--playouts", type=click.IntRange(1), default=5000, show_default=True, help="Of mcts.")
@click.option("--max-seconds", type=click.FloatRange(0), default=10, show_default=True, help="For each move.")
@click.option("--seed", type=int, default=0, show_default=True, help="Of mcts.")
@click.option("--second", is_flag=True, help="Let the computer begin.")
def play(
    name: str, algorithm: str, depth: int | None, playouts: int, max_seconds: float, seed: int, second: bool
) -> None:
    """Play tictactoe or connect4 against the computer. X begins."""
    game, random = GAMES[name], Random(seed)

    def choose(state: Position) -> search.Choice[int]:
        if algorithm == "mcts":
            return search.monte_carlo(game, state, random, search.Budget(playouts, max_seconds))
        ahead = depth or game.usual_depth.get(algorithm, math.inf)
        return _SEARCHES[algorithm](game, state, ahead, search.Budget(seconds=max_seconds))

    state, yours = game.start, not second
    while moves := game.moves(state):
        if yours:
            click.echo(f"\n{game.draw(state)}\n")
            move = int(click.prompt("Your move", type=click.Choice([str(move) for move in sorted(moves)])))
        else:
            choice = choose(state)
            move = choice.move or moves[0]
            click.echo(f"{algorithm} plays {move}, after {choice.nodes:,} positions.")
        state, yours = game.play(state, move), not yours
    outcome = "A draw." if not game.score(state) else "You lose." if yours else "You win."
    click.echo(f"\n{game.draw(state)}\n\n{outcome}")
