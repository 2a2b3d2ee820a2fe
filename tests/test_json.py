"""A result's JSON spells every UTC offset in the same way."""

import pytest

from planner.base.clock import local
from planner.timetable.entities import Vehicle

NOON_IN_JANUARY, NOON_IN_JULY = 1_768_478_400, 1_784_116_800  # in UTC


@pytest.mark.parametrize(
    ("instant", "text"), [(NOON_IN_JANUARY, "2026-01-15T12:00:00+00:00"), (NOON_IN_JULY, "2026-07-15T13:00:00+01:00")]
)
@pytest.mark.parametrize("label", ["7", "2026-01-15T12:00:00Z"])
def test_a_time_has_its_offset_in_figures_and_a_text_stays_as_it_is(instant, text, label):
    fields = Vehicle(label=label, time=local(instant, "Europe/London")).to_dict()
    assert (fields["label"], fields["time"]) == (label, text)
