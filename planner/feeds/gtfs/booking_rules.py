"""Reads booking_rules.txt: by when an on-demand ride must be booked, and how."""

import numpy as np
import pandas as pd

from planner.base.arrays import NONE
from planner.base.clock import DAY_SECONDS
from planner.base.errors import FeedError, LimitError
from planner.feeds.gtfs import values
from planner.feeds.gtfs.problems import FeedProblem
from planner.feeds.gtfs.table import Table, Tables

_SAME_DAY, _PRIOR_DAYS = 1, 2  # as booking_type. With 0, a ride can be booked until it starts
_MOST_DAYS = 366  # of notice
_NOTICES = "duration_min duration_max last_day last_time start_day start_time service_id"
_TEXTS = ("message", "pickup_message", "drop_off_message", "phone_number")


def read_booking_rules(tables: Tables) -> pd.DataFrame:
    """A row for each rule. Notices and times are in seconds, and one that the rule lacks is NONE.

    `service_id` names the days on which `last_day` and `start_day` are counted, and is empty for all days.
    """
    optional = " ".join([*(f"prior_notice_{name}" for name in _NOTICES.split()), *_TEXTS, "info_url", "booking_url"])
    table = tables.read_or_ignore("booking_rules", "booking_rule_id", f"booking_type {optional}")
    try:
        return _rules(table.distinct("booking_rule_id"))
    except (FeedError, LimitError) as error:
        tables.problems.append(FeedProblem("file that cannot be read, ignored", 1, table.label, 1, str(error)))
        return _rules(table.only(np.zeros(len(table), bool)))


def _rules(table: Table) -> pd.DataFrame:
    def amount(name: str, most: int, unit: int = 1) -> np.ndarray:
        parser = values.seconds if name.endswith("_time") else values.whole
        numbers = table.parse(f"prior_notice_{name}", parser, NONE, bad=NONE)
        return np.where(numbers == NONE, NONE, np.minimum(numbers, most) * unit)

    kind = table.choice("booking_type", _PRIOR_DAYS)
    least_notice, most_notice = (amount(name, _MOST_DAYS * 24 * 60, 60) for name in ("duration_min", "duration_max"))
    last_day, start_day = (amount(name, _MOST_DAYS) for name in ("last_day", "start_day"))
    last_time, start_time = (amount(name, 2 * DAY_SECONDS) for name in ("last_time", "start_time"))

    lacks_notice = (kind == _SAME_DAY) & (least_notice == NONE) & (last_day == NONE)
    table.report(lacks_notice, "same-day booking with no notice, shown with no deadline", "booking_rule_id")
    lacks_day = (kind == _PRIOR_DAYS) & (last_day == NONE) & (least_notice == NONE)
    table.report(lacks_day, "prior-day booking with no last day, read as the day before", "booking_rule_id")
    last_day[lacks_day] = 1
    lacks_time = (last_day != NONE) & (last_time == NONE)
    table.report(lacks_time & ~lacks_day, "last day to book with no time, read as the day's end", "booking_rule_id")
    last_time[lacks_time] = DAY_SECONDS - 60
    return pd.DataFrame(
        {
            "id": table.text("booking_rule_id"),
            "least_notice": least_notice,
            "most_notice": most_notice,
            "last_day": last_day,
            "last_time": last_time,
            "start_day": start_day,
            "start_time": np.maximum(start_time, 0),
            "service_id": table.text("prior_notice_service_id"),
            **{name: table.text(name) for name in _TEXTS},
            "info_url": _links(table, "info_url"),
            "booking_url": _links(table, "booking_url"),
        }
    )


def _links(table: Table, name: str) -> pd.Series:
    """The web addresses. Any other text is dropped, since a page would run a link such as `javascript:`."""
    links = pd.Series(table.text(name), dtype="str").str.replace(r"(?i)^www\.", "https://www.", regex=True)
    is_link = links.str.fullmatch(r"(?i)https?://\S+").to_numpy()
    table.report(table.given(name) & ~is_link, f"{name} that is not a web address, ignored", name)
    return links.where(is_link, "")
