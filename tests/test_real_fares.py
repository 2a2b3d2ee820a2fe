"""Prices worked out by hand from the rows of real feeds."""

from functools import cache

import pytest

from planner import Planner

HELSINKI, TAMPERE = ("helsinki-hsl-2022-central", "2022-02-22T08:00"), ("tampere", "2022-01-11T08:00")
BART, CALTRAIN = ("bart-2023", "2023-05-09T08:00"), ("caltrain-2023", "2023-11-07T14:00")
REDDING, TRANSCOLLINES = ("redding-raba", "2025-06-10T06:00"), ("transcollines-fares-v2", "2026-03-04T11:00")


@pytest.fixture(scope="module")
def city(real_feed):
    return cache(lambda name: Planner.open(real_feed(name), streets="none"))


@pytest.mark.parametrize(
    ("feed", "origin", "destination", "options", "total", "tickets"),
    [
        # No ticket is for zone A alone.
        (HELSINKI, "1111143", "1240134", {}, "2.80 EUR", [("AB", "A")]),
        (HELSINKI, "1111143", "1331551", {}, "2.80 EUR", [("AB", "A B")]),
        # AB lasts 80 minutes. Two of them cost 5.60, and ABC lasts 90.
        (HELSINKI, "1111143", "1111143", {"via": "1100602", "via_stay": 4700}, "4.10 EUR", [("ABC", "A")]),
        (HELSINKI, "1111143", "1111143", {"via": "1100602", "via_stay": 7200}, "5.60 EUR", [("AB", "A")] * 2),
        (TAMPERE, "0001", "3055", {}, "3.50 EUR", [("AB", "A")]),
        (TAMPERE, "0001", "6052", {}, "5.50 EUR", [("ABC", "A B C")]),
        (BART, "ANTC", "DELN", {}, "6.65 USD", [("2457", "ANTC DELN")]),
        (BART, "ANTC", "DELN", {"rider_category": "Youth Clipper"}, "3.30 USD", [("2457", "ANTC DELN")]),
        (BART, "ANTC", "DELN", {"rider_category": "senior"}, "2.45 USD", [("2457", "ANTC DELN")]),
        (BART, "DUBL", "OAKL", {}, "11.10 USD", [("1245", "DUBL OAKL")]),
        # With a change at Bay Fair, to and from which the fares are 2.15 each.
        (BART, "UCTY", "DUBL", {}, "5.00 USD", None),
        (CALTRAIN, "70012", "70022", {}, "3.75 USD", None),
        (CALTRAIN, "70012", "70262", {}, "10.50 USD", None),
        (CALTRAIN, "70012", "70322", {}, "15.00 USD", None),
        (REDDING, "1417", "1061", {}, "2.00 USD", [("63", "")]),
        (REDDING, "1061", "8004", {}, "6.00 USD", [("63", ""), ("64", "")]),
        # Line 44X has no fare.
        (REDDING, "6015", "1032", {}, None, None),
        (TRANSCOLLINES, "F912-21", "F102-16", {}, "5.00 CAD", None),
        (TRANSCOLLINES, "F912-49", "F123-04", {}, "20.00 CAD", None),
        # There is no transfer rule: 5.00 to Gatineau, and 20.00 from there to Pontiac.
        (TRANSCOLLINES, "F272-25", "F132-14", {}, "25.00 CAD", None),
    ],
)
def test_price(city, feed, origin, destination, options, total, tickets):
    name, depart = feed
    fare = city(name).route(origin, destination, depart=depart, fares=True, **options).journeys[0].fare
    assert (fare and f"{fare.amount} {fare.currency}") == total
    if tickets:
        assert [(ticket.id, " ".join(ticket.zones)) for ticket in fare.tickets] == tickets
