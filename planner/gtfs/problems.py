"""What was skipped or repaired while a feed was read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One kind of fault in one file, with its first occurrence."""

    kind: str  # what was wrong, and what was done
    count: int
    file: str
    line: int
    example: str

    def __str__(self) -> str:
        return f"{self.count:,} x {self.kind} ({self.file} line {self.line}: {self.example})"


def summary(problems: list[Problem]) -> str:
    if not problems:
        return "No problems found."
    worst = sorted(problems, key=lambda problem: -problem.count)
    listed = "; ".join(f"{problem.count:,} x {problem.kind}" for problem in worst[:3])
    more = f"; and {len(worst) - 3} more" if len(worst) > 3 else ""
    return f"Problems: {listed}{more}. `planner info` has the lines."
