"""Grids, geographic files, comparisons and maps."""

import json
import pickle
import re
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from planner import InputError, LimitError, Planner, Scenario, compare
from planner.base.geo import haversine
from tests.live import message
from tests.reference.tables import write
from tests.riverside import write_town
from tests.support import MORNING, feed_tables, planner, write_feed

TRIPS = ("1: A 7:05, B 7:15", "2: B 7:05, C 7:25")
SWAP = Scenario("Swap").remove_line("1").add_line("X", ["C", "A"], headway_minutes=10, hop_minutes=[5])
PLACES = pd.DataFrame({"id": list("abc"), "lat": [60, 60.027, 60.054], "lon": 25.0, "jobs": [1, 200, 30]})
SWAP_FILE = """
[[change]]
type = "remove_line"
line = "1"
[[change]]
type = "add_line"
name = "X"
stops = ["C", "A"]
headway_minutes = 10
hop_minutes = [5]
"""


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    return write_feed(tmp_path_factory.mktemp("feed"), *TRIPS)


@pytest.fixture(scope="module")
def town(feed):
    return Planner.open(feed)


@pytest.fixture(scope="module")
def zones():
    """Squares round the places, in Finland's own projection."""
    points = gpd.GeoSeries.from_xy(PLACES["lon"], PLACES["lat"], crs=4326).to_crs(3067)
    return gpd.GeoDataFrame(PLACES[["id", "jobs"]], geometry=points.buffer(100, cap_style="square"))


def jobs(city, *places, **options):
    return city.access(*places, weight="jobs", minutes=30, depart=MORNING, **options)


def test_a_grid_lies_round_the_stops(town):
    grid = town.grid(200)
    nearest = np.min([haversine(grid["lat"], grid["lon"], lat, 25) for lat in PLACES["lat"]], axis=0)
    assert 950 < nearest.max() < 1005 and len(grid) == pytest.approx(3 * np.pi * 25, rel=0.04)
    assert grid.to_crs(32635).area.to_numpy() == pytest.approx(200**2) and grid["id"].is_unique
    assert town.grid(20_000).union_all().contains(shapely.multipoints(PLACES[["lon", "lat"]].to_numpy()))


def test_a_grid_in_an_area_has_the_cells_whose_centres_are_inside(town, tmp_path):
    ring = shapely.Point(25, 60).buffer(0.008) - shapely.Point(25, 60).buffer(0.003)
    around, grid = town.grid(100), town.grid(100, ring)
    assert grid["id"].tolist() == around["id"][shapely.contains_xy(ring, around["lon"], around["lat"])].tolist()
    gpd.GeoSeries([ring], crs=4326).to_crs(3067).to_file(tmp_path / "area.gpkg")
    assert town.grid(100, tmp_path / "area.gpkg")["id"].equals(grid["id"])


@pytest.mark.parametrize(
    ("metres", "area", "error", "said"),
    [
        (10, shapely.box(20, 55, 30, 65), LimitError, "at most 1,000,000 cells"),
        (0, None, InputError, "at least 10"),
        (100, shapely.Point(25, 60), InputError, "no polygon"),
        (100, shapely.box(385000, 6650000, 386000, 6651000), InputError, "not longitudes and latitudes"),
        (5000, shapely.box(25, 60, 25.0001, 60.0001), InputError, "No cell"),
        (100, "missing.gpkg", InputError, "no file"),
    ],
)
def test_a_bad_grid(town, metres, area, error, said):
    with pytest.raises(error, match=said):
        town.grid(metres, area)


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "parquet"])
def test_places_come_from_geographic_files_and_keep_their_shapes(feed, zones, tmp_path, suffix):
    given, output = tmp_path / f"zones.{suffix}", tmp_path / f"access.{suffix}"
    (zones.to_parquet if suffix == "parquet" else zones.to_file)(given)
    question = ["access", given, "--weight", "jobs", "--minutes", 30, "--depart", MORNING, "--feed", feed]
    assert planner(*question, "-o", output).exit_code == 0
    found = (gpd.read_parquet if suffix == "parquet" else gpd.read_file)(output)
    assert found[["id", "jobs"]].to_numpy().tolist() == [["a", 201], ["b", 230], ["c", 30]]
    assert found.to_crs(3067).geom_equals_exact(zones, 0.05).all()
    assert "is an input" in planner(*question, "-o", given).stderr


def test_bad_geographic_files(town, feed, zones, tmp_path):
    path = tmp_path / "data.gpkg"
    zones.to_file(path, layer="good")
    zones.assign(jobs=[1, -2, 3]).to_file(path, layer="bad")
    assert jobs(town, f"{path}#good")["jobs"].tolist() == [201, 230, 30]
    for name in ("broken.geojson", "broken.parquet"):
        (tmp_path / name).write_text("{")
    for given, said in [
        (path, "Name a layer .* good, bad"),
        (f"{path}#bad", "Row 1 of data.gpkg#bad: jobs '-2' is no weight"),
        (zones.set_geometry([*zones.geometry[:2], None]), "Row 2 of the origins has no geometry"),
        (tmp_path / "broken.geojson", "Cannot read"),
        (tmp_path / "broken.parquet", "Cannot read"),
    ]:
        with pytest.raises(InputError, match=said):
            jobs(town, given)
    assert "layers that would be lost" in planner("grid", 500, "--feed", feed, "-o", path).stderr


def test_shapely_points_are_places(town):
    here, there = shapely.Point(25, 60), shapely.Point(25, 60.027)
    legs = town.route(here, there, depart=MORNING).to_geodataframe()
    (ride,) = legs[legs["mode"] == "bus"].itertuples()
    assert (f"{ride.arrival:%H:%M}", ride.geometry) == ("07:15", shapely.LineString([here, there]))
    assert town.matrix([here], gpd.GeoSeries([there]), depart=MORNING)["travel_time"].tolist() == [900]
    reach = town.reach(here, depart=MORNING, minutes=20)
    assert reach.to_geodataframe().geometry.tolist() == [here, there]
    assert reach.to_geodataframe(bands=2).contains(there).tolist() == [True, False]


def test_a_comparison_shows_who_gains_and_who_loses(town):
    before, after = (jobs(city, PLACES, nearest=True) for city in (town, town.edited(SWAP)))
    found = compare(before, after[::-1], people=pd.Series([7, 20, 100], pd.Index(list("cba"), name="id")))
    assert isinstance(before, pd.DataFrame) and type(before.head()) is pd.DataFrame
    assert found[["jobs_change", "people"]].to_numpy().tolist() == [[-170, 100], [0, 20], [1, 7]]
    summary = found.summary().loc["jobs"]
    assert summary[["gain", "lose", "same"]].tolist() == [7, 100, 20]
    assert summary["mean_change"] == pytest.approx((7 - 17_000) / 127)
    assert "'Swap' is in force" in found.attrs["notes"][0]
    assert pickle.loads(pickle.dumps(found)).to_geodataframe().geometry.y.tolist() == PLACES["lat"].tolist()
    for other, people, said in [(after[:2], None, "c is not once in each"), (after, [1], "for each of the 3")]:
        with pytest.raises(InputError, match=said):
            compare(before, other, people)


def test_between_matrices_less_time_or_a_new_way_is_a_gain(town):
    before, after = (
        city.matrix(["A", "C"], ["A", "B", "C"], depart=MORNING, minutes=60)
        for city in (town.edited(Scenario().set_speed("1", 2)), town.edited(SWAP))
    )
    assert compare(before, after, [10, 1]).summary().loc["travel_time", ["gain", "lose", "same"]].tolist() == [
        11,
        10,
        12,
    ]
    assert compare(town.matrix(["A"], ["B"], depart=MORNING), before[1:2]).summary()["gain"].tolist() == [1]


def test_the_commands_compare_and_write_files(feed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLANNER_FEED", str(feed))
    (tmp_path / "swap.toml").write_text(SWAP_FILE)
    PLACES.assign(id=["=a", "b", "c"]).to_csv("places.csv", index=False)
    question = ["access", "places.csv", "--weight", "jobs", "--minutes", 30, "--depart", MORNING, "--compare"]
    done = planner(*question, "--scenario", "swap.toml", "--people", "jobs", "--map", "change.html")
    assert done.stdout.splitlines()[:2] == ["id,jobs_before,jobs_after,jobs_change,people", "'=a,201,31,-170,1"]
    assert done.stderr.splitlines()[1].split()[-3:] == ["30", "1", "200"]
    assert "loses 170" in (tmp_path / "change.html").read_text()
    assert "needs a --scenario" in planner(*question).stderr
    assert planner("reach", "A", "--minutes", 20, "--depart", MORNING, "--bands", 2, "-o", "a.geojson").exit_code == 0
    assert gpd.read_file("a.geojson")["minutes"].tolist() == [20, 10]
    assert json.loads(planner("route", "A", "B", "--depart", MORNING, "--json", "--map", "a.html").stdout)["journeys"]
    assert "Stop B" in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize(
    ("options", "status", "text"),
    [
        (["--tiles", "http://127.0.0.1:1/{z}/{x}/{y}.png", "--attribution", "<b>Us"], 0, "lt;b"),
        (["--tiles", "http://127.0.0.1:1/{z}/{x}/{y}.png"], 0, "127.0.0.1:1/{z}/{x}/{y}.png"),
        (["--tiles", "OpenTopoMap"], 0, "tile.opentopomap.org"),
        (["--tiles", "none"], 0, "place-name"),
        (["--tiles", "nonsense"], 2, "no tiles named 'nonsense'"),
        (["--attribution", "Us"], 2, "give --tiles too"),
    ],
)
def test_a_map_takes_a_choice_of_tiles(feed, tmp_path, options, status, text):
    done = planner("reach", "A", "--depart", MORNING, "--feed", feed, "--map", tmp_path / "a.html", *options)
    assert done.exit_code == status
    assert text in (done.stderr if status else (tmp_path / "a.html").read_text())


def test_a_saved_map_opens_with_its_streets_and_calls_no_host(tmp_path, browser):
    feed, streets = write_town(tmp_path)
    ends = Planner.open(feed).timetable.stops.id.all()[:2]
    planner("route", *ends, "--depart", MORNING, "--feed", feed, "--streets", streets, "--map", tmp_path / "a.html")
    page, called = browser.new_page(), []
    page.route(re.compile("^http"), lambda route: (called.append(route.request.url), route.abort()))
    page.goto((tmp_path / "a.html").as_uri())
    page.locator(".place-name").first.wait_for()
    is_drawn = "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
    assert page.locator(".leaflet-background-pane canvas").evaluate(is_drawn)
    assert ("OpenStreetMap" in page.inner_text(".leaflet-control-attribution"), called) == (True, [])


COMMANDS = {
    "matrix": ["matrix", "points.csv", "--depart", MORNING],
    "reach": ["reach", "A", "--depart", MORNING],
    "access": ["access", "points.csv", "--depart", MORNING],
    "compare": ["access", "points.csv", "--depart", MORNING, "--compare"],
    "grid": ["grid", 1000],
}


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    """The options that name one input of each kind. A link leads to each of those whose own name no output can have."""
    monkeypatch.chdir(tmp_path)
    write(feed_tables(*TRIPS), tmp_path / "feed" / "gtfs")
    Path("feed/gtfs/stops.txt").rename("feed/gtfs/stops.csv")
    Path("points.csv").write_text("stop_id\nA\nB\n")
    Path("names.csv").write_text("name,stop_id\nHome,A\n")
    Path("swap.toml").write_text(SWAP_FILE)
    Path("live.pb").write_bytes(message())
    for name in ("swap.toml", "live.pb", "feed/gtfs/trips.txt"):
        Path(Path(name).with_suffix(".csv").name).symlink_to(name)
    return ["--feed", "feed", "--places", "names.csv", "--scenario", "swap.toml", "--realtime", "live.pb"]


@pytest.mark.parametrize("command", COMMANDS)
def test_no_output_replaces_an_input(inputs, command):
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    for output in ("names.csv", "swap.csv", "live.csv", "trips.csv", "feed/gtfs/stops.csv", "feed/gtfs/transfers.csv"):
        done = planner(*COMMANDS[command], *inputs, "-o", output)
        assert (done.exit_code, "is an input" in done.stderr) == (2, True), output
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
    for _ in range(2):
        assert planner(*COMMANDS[command], *inputs, "-o", "feed/gtfs/result.csv").exit_code == 0


def test_the_library_spares_its_inputs_from_another_folder(inputs, tmp_path, monkeypatch):
    city = Planner.open("feed", places="names.csv")
    Path("names.zip").symlink_to("names.csv")
    monkeypatch.chdir("feed")
    with pytest.raises(InputError, match="is an input"):
        city.matrix(["A"], depart=MORNING, output=tmp_path / "names.csv")
    with pytest.raises(InputError, match="is an input"):
        city.to_gtfs(tmp_path / "names.zip")


def test_a_scenario_keeps_the_streets(tmp_path):
    feed, streets = write_town(tmp_path)
    city = Planner.open(feed, streets=streets)
    edited = city.edited(Scenario().set_speed(city.timetable.lines.id[0], 2))
    ends = city.timetable.stops.id.all()[:2]
    assert edited.walk(*ends).geometry == city.walk(*ends).geometry and not edited.walk(*ends).estimated


def test_on_a_map_a_grid_leaves_out_cells_with_no_way(tmp_path):
    feed, streets = write_town(tmp_path)
    mapped, plain = (Planner.open(feed, streets=each).grid(100) for each in (streets, "none"))
    ways = gpd.read_file(streets, layer="lines").dropna(subset="highway").to_crs(32635).union_all()
    is_kept, metres = plain["id"].isin(mapped["id"]), plain.to_crs(32635).centroid.distance(ways)
    assert is_kept[metres < 50].all() and (metres < 50).any() and not is_kept.all()


def test_results_with_nothing_in_them_still_show(town):
    far = (61.0, 25.0)
    for result in (town.route(far, "A", depart=MORNING), town.reach(far, depart=MORNING), jobs(town, PLACES[:1])):
        assert "<iframe" in result._repr_html_()
    times = town.matrix(["A"], depart=MORNING)
    assert "<table" in compare(times, times)._repr_html_()


def test_maps_show_a_feeds_text_as_text(tmp_path, browser):
    name = "</script><img src=x onerror=alert(1)> {{ 6*7 }} {% x %} `${1}` \\"
    tables = feed_tables(*TRIPS, stops={"A": {"stop_name": name}})
    tables["routes"][0]["route_short_name"] = name
    city = Planner.open(write(tables, tmp_path))
    access = jobs(city, PLACES.assign(id=[name, "b", "c"]))
    errors = []
    for result in (city.route("A", "B", depart=MORNING), city.reach("A", depart=MORNING), compare(access, access)):
        page = browser.new_page()
        page.route(re.compile("^http"), lambda route: route.abort())
        page.on("pageerror", lambda error: errors.append(error))
        page.set_content(result.to_map(location=(60, 25), zoom_start=14).get_root().render())
        page.locator(".folium-map").click()
        assert name in page.inner_text(".leaflet-popup-content")
        assert name in page.locator(".place-name").all_text_contents()
        assert not errors and not page.locator("img[src=x]").count()
