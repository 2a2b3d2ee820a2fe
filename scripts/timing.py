"""What the benchmarks share: fresh processes, rounds, and rows of a table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Container
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
Figures = dict[str, Any]
PLANNER, OURS = (sys.executable, "-m", "planner"), (sys.executable, ROOT / "scripts" / "measures.py")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # so that start-up is timed with bytecode, as when installed


def run(*command: Any, statuses: Container[int] = (0,), **environment: Any) -> str:
    """A command's output. An exit status that is not among `statuses` ends the benchmark."""
    done = subprocess.run(list(map(str, command)), env=os.environ | environment, capture_output=True, text=True)
    if done.returncode not in statuses:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def wall_time(*command: Any, **environment: Any) -> float:
    start = time.perf_counter()
    run(*command, **environment)
    return time.perf_counter() - start


def figure_text(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def row(work: str, ours: float, target: str, peer: str = "", theirs: float | None = None) -> None:
    """Print a Markdown row with our figure, the peer's figure, their ratio and the target."""
    beside = f"{peer} {figure_text(theirs)} | {ours / theirs:.2f}" if theirs else " | "
    print(f"| {work} | {figure_text(ours)} | {beside} | {target} |", flush=True)


def best_of(rounds: int, *measures: Callable[[], Figures]) -> list[Figures]:
    """Run the measures in turn, and keep each figure's minimum, since other work on a machine only adds time."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [{name: min(each[name] for each in own) for name in own[0]} for own in zip(*results, strict=True)]
