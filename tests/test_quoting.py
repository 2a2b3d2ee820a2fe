"""A badly quoted name is mended where its meaning is evident, is counted, and never costs another row."""

from random import Random

import pytest

from planner.base.errors import FeedError
from planner.feeds.gtfs.table import read_csv
from tests.test_files import quoted, read, zipped

MENDED = "row with wrong or missing quotes, mended"
NAMES = [
    ('"Inn "Old Mill", Birchby"', 'Inn "Old Mill", Birchby'),
    ('"Inn "Old Mill" yard"', 'Inn "Old Mill" yard'),
    ('"Inn "Old Mill""', 'Inn "Old Mill"'),
    ('""Old Mill" Inn"', '"Old Mill" Inn'),
    ('"Old Mill" Inn', '"Old Mill" Inn'),
    ('"Old Mill" or "New Mill"', '"Old Mill" or "New Mill"'),
    (r'"Inn \"Old Mill\", Birchby"', 'Inn "Old Mill", Birchby'),
    ('"Pier 12" gate"', 'Pier 12" gate'),
    ('"Birch', "Birch"),
    ('"Birch, North', "Birch, North"),
    ('"Inn "Old Mill"', 'Inn "Old Mill"'),
    ('"Inn ""Old Mill""', 'Inn "Old Mill"'),
    ("Calle Mayor, 50", "Calle Mayor, 50"),
    ('Inn "Old Mill", Birchby', 'Inn "Old Mill", Birchby'),
]


def stops_named(written, form=str):
    """Stops of the tiny feed first, and then more."""
    ids = ["007", "7", "NA", *(f"s{number}" for number in range(len(written) - 3))]
    rows = [
        form(f"{stop},@,60.{row + 1:03},24.9").replace(form("@"), name)
        for row, (stop, name) in enumerate(zip(ids, written, strict=True))
    ]
    return "\n".join(["stop_id,stop_name,stop_lat,stop_lon", *rows, ""])


@pytest.mark.parametrize("form", [str, quoted])
def test_each_kind_among_sound_rows(form, tmp_path):
    written, meant = zip(*Random(1).choices([*NAMES, *[('"A, b"', "A, b"), ("C", "C")] * 3], k=400), strict=True)
    schedule = read(zipped(tmp_path / "feed.zip", stops=stops_named(written, form)))
    assert tuple(schedule.stops["name"]) == meant
    assert list(schedule.stops["lat"]) == [float(f"60.{row + 1:03}") for row in range(400)]
    lines = [line for line, name in enumerate(written, 2) if name in dict(NAMES)]
    (problem,) = schedule.problems
    assert (problem.kind, problem.count, [problem.line, *problem.more_lines]) == (MENDED, len(lines), lines[:5])


@pytest.mark.parametrize(("written", "name"), NAMES)
def test_one_such_name_in_a_file(written, name, tmp_path):
    schedule = read(zipped(tmp_path / "feed.zip", stops=stops_named(["A", "B", written]).rstrip()))
    assert list(schedule.stops["name"]) == ["A", "B", name]
    assert [(problem.kind, problem.line) for problem in schedule.problems] == [(MENDED, 4)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace("24.9\n", "24.9,\n"),
    ],
)
def test_however_the_file_is_saved(saved, tmp_path):
    stops = saved(stops_named(['"Töölö', '"Itä\nkeskus"', 'Käpylä"', "Äyri"]))
    assert list(read(zipped(tmp_path / "feed.zip", stops=stops)).stops["name"]) == [
        "Töölö",
        "Itä keskus",
        'Käpylä"',
        "Äyri",
    ]


def test_a_quote_late_in_an_unread_column_swallows_no_row(tmp_path, monkeypatch):
    monkeypatch.setattr("planner.feeds.gtfs.reader._BLOCK_BYTES", 100)
    rows = [f"R{number},A,{number},3,{note}\n" for number, note in enumerate([*"abcdefghijkl", '"open', "m", 'n"'])]
    routes = "route_id,agency_id,route_short_name,route_type,route_desc\nR,A,1,3,\nNA,A,2,0,\n" + "".join(rows)
    schedule = read(zipped(tmp_path / "feed.zip", routes=routes))
    assert (len(schedule.lines), [problem.line for problem in schedule.problems]) == (17, [16])


def test_a_row_that_can_be_read_two_ways_is_skipped(tmp_path):
    stops = 'stop_id,stop_name,stop_desc\n007,A,\n7,B,\nNA,C,\nX,"a "b","c "d","e "f"\n'
    schedule = read(zipped(tmp_path / "feed.zip", stops=stops))
    assert list(schedule.stops["id"]) == ["007", "7", "NA"]
    assert "1 x row whose quotes leave its values in doubt, skipped (stops.txt line 5" in str(schedule.problems[0])


@pytest.mark.parametrize("written", [written for written, _ in NAMES])
def test_a_users_own_table_is_not_mended(written):
    with pytest.raises(FeedError, match="own.csv line 3: "):
        read_csv(("own.csv", stops_named(["A", written, "C"]).encode()), "stop_id", "stop_name", {})
