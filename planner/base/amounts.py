"""Amounts as people read them."""

from planner.base.messages import said


def duration_text(seconds: float) -> str:
    if 0 < seconds < 60:
        return said("seconds", seconds=seconds)
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 72:
        return said("days_and_hours", days=hours // 24, hours=hours % 24)
    return said("hours_and_minutes", hours=hours, minutes=minutes) if hours else said("minutes", minutes=minutes)


def distance_text(metres: float) -> str:
    if metres >= 995:
        return said("kilometres", kilometres=metres / 1000)
    return said("metres", metres=round(metres, -1 if metres >= 10 else 0))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number_text(number: float) -> str:
    return f"{number:.4f}".rstrip("0").rstrip(".")


def first_few(names: list[str], count: int) -> list[str]:
    return [*names[:count], "..."] if len(names) > count else names
