"""A matrix's points join back to their input, and a slip in them is named."""

import geopandas
import numpy as np
import pandas as pd
import pytest

from planner import InputError, Planner, PlannerError
from planner.analysis.points import read_points
from planner.base.geo import haversine
from planner.streets.walks import Locations
from tests.support import write_feed


@pytest.fixture(scope="module")
def gazetteer(tmp_path_factory):
    """Stops near 60,25 and one at 35,139, whose longitude is no latitude."""
    stops = {"C": {"stop_lat": "35", "stop_lon": "139"}}
    return Planner.open(
        write_feed(tmp_path_factory.mktemp("feed"), "1: A 8:00, B 8:10, C 20:00", stops=stops)
    ).gazetteer


@pytest.fixture
def read(gazetteer, tmp_path):
    def points(given, encoding=None):
        if isinstance(given, bytes):
            (tmp_path / "p.csv").write_bytes(given)
            given = tmp_path / "p.csv"
        ids, ends, *_ = read_points(gazetteer, given, "origins", encoding)
        return [(name, end.place.lat) for name, end in zip(ids, ends, strict=True)]

    return points


def test_a_repeated_row_with_no_id_keeps_its_number(read):
    assert read(b"lat,lon\n60,25\n60,25\n60.02,25\n\n,\n") == [("1", 60), ("2", 60), ("3", 60.02)]
    assert read(pd.DataFrame({"lat": [60, 60, 60.02], "lon": 25}, [4, 5, 9])) == [(4, 60), (5, 60), (9, 60.02)]


def test_blank_rows_do_not_matter_with_ids(read):
    assert read(b"name,lat,lon\na,60,25\n\n,,\nb,60.02,25\n") == [("a", 60), ("b", 60.02)]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (b"lat,lon\n60,25\n\n60.02,25\n", "line 3 holds no point"),
        (b"lat,lon\n,\n60.02,25\n", "line 2 holds no point"),
        (b"lat,lon,note\n60,25,home\n,,work\n", "line 3: lat ''"),
        (b"id,lat,lon,floor\na,60,25,1\n60,25,2\n", "line 3: 3 values under 4 columns"),
        (pd.DataFrame({"lat": [60, None, 60], "lon": [25, None, 25]}), "lat ''"),
    ],
)
def test_a_row_in_doubt_is_refused(given, message, read):
    with pytest.raises(PlannerError, match=message):
        read(given)


@pytest.mark.parametrize("rows", [[(25, 60)], [(139, 35)], [(60, 25), (25, 60.02)]])
@pytest.mark.parametrize(
    "form",
    [
        list,
        lambda rows: [f"{lat},{lon}" for lat, lon in rows],
        lambda rows: pd.DataFrame(rows, columns=["lat", "lon"]),
        lambda rows: pd.DataFrame(rows, columns=["lat", "lon"]).to_csv(index=False).encode(),
    ],
)
def test_swapped_coordinates_are_refused(form, rows, read):
    with pytest.raises(InputError, match="latitude and longitude look swapped"):
        read(form(rows))


@pytest.mark.parametrize(
    ("given", "warned"),
    [([(10, 10)], True), (b"lat,lon\n10,10\n", True), ([(10, 10), (60, 25)], False), ([(10, 10), "A"], False)],
)
def test_points_that_are_all_far_from_the_feed(given, warned, read, caplog):
    read(given)
    assert ("within 5 km of a stop" in caplog.text) == warned


@pytest.mark.parametrize(("saved", "named"), [("cp1252", None), ("cp850", "cp850")])
def test_a_legacy_encoding_is_said_once(saved, named, read, caplog):
    assert read("name,lat,lon\nMünchen,60,25\nKöln,60,25\n".encode(saved), named) == [("München", 60), ("Köln", 60)]
    assert caplog.text.count(f"read as {saved}") == 1


def test_a_frame_with_two_columns_of_ids_is_refused(read):
    with pytest.raises(InputError, match="Several columns of the origins are named id"):
        read(pd.DataFrame([["a", "b", 60, 25]], columns=["id", "id", "lat", "lon"]))


def test_a_geodataframe_without_geometry_is_a_plain_table(read):
    assert read(geopandas.GeoDataFrame({"id": ["a"], "lat": [60], "lon": [25]})) == [("a", 60)]


def test_the_index_finds_the_stops_that_a_scan_finds():
    random = np.random.default_rng(1)
    lat = np.append(random.uniform(-0.05, 0.05, 500), np.nan)
    lon = np.append((random.uniform(179.95, 180.05, 500) + 180) % 360 - 180, np.nan)  # on both sides of the date line
    stops = Locations(np.arange(len(lat)), lat, lon, np.full(len(lat), -1))
    for centre, metres in zip(range(0, 500, 10), random.uniform(0, 4000, 50), strict=True):
        expected = np.flatnonzero(haversine(lat[centre], lon[centre], lat, lon) <= metres)
        assert stops.within(lat[centre], lon[centre], metres).tolist() == expected.tolist()
