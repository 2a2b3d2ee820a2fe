"""A game against a search."""

import math
from random import Random

import click

from planner import search
from planner.toys.games import GAMES, Position

_SEARCHES = {"minimax": search.minimax, "alphabeta": search.alpha_beta}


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
