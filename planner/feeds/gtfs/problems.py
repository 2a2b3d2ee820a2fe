"""What was skipped or repaired while a feed was read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

_MORE_LINES = 4


@dataclass(frozen=True)
class FeedProblem:
    """One kind of fault in one file, with its first occurrence."""

    kind: str  # what was wrong, and what was done
    count: int
    file: str
    line: int
    example: str
    encoding: str | None = None  # the encoding used, if the fault is that the file is not Unicode
    more_lines: Sequence[int] = ()  # the line numbers of the next few occurrences

    @classmethod
    def on_lines(cls, kind: str, file: str, lines: Sequence[int], example: str) -> "FeedProblem":
        """A problem that occurs on all of `lines`. `example` comes from the first line."""
        more_lines = [int(line) for line in lines[1 : 1 + _MORE_LINES]]
        return cls(kind, len(lines), file, int(lines[0]), example, more_lines=more_lines)

    def __str__(self) -> str:
        more = [*map(str, self.more_lines), *(["..."] if self.count > 1 + len(self.more_lines) else [])]
        also = f"; also {', '.join(more)}" if self.more_lines else ""
        return f"{self.count:,} x {self.kind} ({self.file} line {self.line}: {self.example}{also})"


def summary(problems: list[FeedProblem]) -> str:
    if not problems:
        return "No problems found."
    sentences = []
    counts: Counter[str] = Counter()
    for problem in problems:
        if not problem.encoding:
            counts[problem.kind] += problem.count
    if worst := counts.most_common():
        listed = "; ".join(f"{count:,} x {kind}" for kind, count in worst[:3])
        more = f"; and {len(worst) - 3} more" if len(worst) > 3 else ""
        sentences.append(f"Problems: {listed}{more}.")
    if legacy := [f"{problem.file} as {problem.encoding}" for problem in problems if problem.encoding]:
        sentences.append(f"Read {', '.join(legacy)}; if names look wrong, give another encoding.")
    return " ".join([*sentences, "`planner info` has the lines."])
