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
    encoding: str | None = None  # where the fault is that the file is not Unicode

    def __str__(self) -> str:
        return f"{self.count:,} x {self.kind} ({self.file} line {self.line}: {self.example})"


def summary(problems: list[Problem]) -> str:
    if not problems:
        return "No problems found."
    sentences = []
    if worst := sorted((each for each in problems if not each.encoding), key=lambda problem: -problem.count):
        listed = "; ".join(f"{problem.count:,} x {problem.kind}" for problem in worst[:3])
        more = f"; and {len(worst) - 3} more" if len(worst) > 3 else ""
        sentences.append(f"Problems: {listed}{more}.")
    if legacy := [f"{problem.file} as {problem.encoding}" for problem in problems if problem.encoding]:
        sentences.append(f"Read {', '.join(legacy)}; if names look wrong, give another encoding.")
    return " ".join([*sentences, "`planner info` has the lines."])
