"""Scenarios: each change, the file, the written zip, and the same changes made by hand to random feeds."""

import csv
import io
import json
import subprocess
import sys
import zipfile
from copy import deepcopy

import gtfs_kit
import pytest
import shapely

from planner import FeedError, InputError, Planner, Scenario, ScenarioError
from planner.settings import Sources
from planner.web import create_app
from tests.reference.random_feeds import random_feed, random_queries
from tests.reference.scenarios import ByHand, mark_directions, random_changes
from tests.reference.tables import write
from tests.support import MORNING, arrival, feed_tables, planner, write_feed

TOWN = (*(f"1: A {hour}:00, B {hour}:10, C {hour}:20" for hour in (7, 8, 9)), "2: A 7:05, C 7:45")
SATURDAY = "2026-03-07T00:00"


@pytest.fixture(scope="module")
def town_files(tmp_path_factory):
    return write_feed(tmp_path_factory.mktemp("feed") / "town", *TOWN)


@pytest.fixture(scope="module")
def town(town_files):
    return Planner.open(town_files)


def board(city, stop="A", day="2026-03-04T00:00", line="1", hours=23):
    found = city.departures(stop, depart=day, count=100, within=hours).departures
    return [f"{each.departure:%H:%M}" for each in found if each.line == line]


def rows(path, name):
    with zipfile.ZipFile(path) as archive:
        return list(csv.DictReader(io.StringIO(archive.read(name).decode())))


def answers(city, tables, seed):
    queries = random_queries(tables, seed, 30)
    journeys = [city.route(*ends, **options).journeys for *ends, options in queries]
    stops, days = [row["stop_id"] for row in tables["stops"]], ByHand(tables).dates[3:6]
    boards = [city.departures(stop, depart=day, within=24, count=200).departures for stop in stops for day in days]
    return (
        [[(each.departure, each.arrival, each.transfers) for each in found] for found in journeys],
        [sorted((each.departure, each.line) for each in found if len(found) < 200) for found in boards],
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_scenario_and_its_zip_equal_the_same_changes_made_by_hand(seed, tmp_path):
    tables = random_feed(seed)
    mark_directions(tables)
    city, hand, scenario = Planner.open(write(tables, tmp_path / "feed")), ByHand(tables), Scenario()
    for name, keys in random_changes(tables, seed):
        before = deepcopy(hand)
        getattr(hand, name)(**keys)
        if name in ("remove_line", "set_hours") and hand.all_runs() == before.all_runs():
            hand = before
        else:
            scenario = getattr(scenario, name)(**keys)
    edited, expected = city.edited(scenario), answers(Planner.open(write(hand.tables, tmp_path / "hand")), tables, seed)
    assert answers(edited, tables, seed) == expected != answers(city, tables, seed)
    assert answers(Planner.open(edited.to_gtfs(tmp_path / "new.zip")), tables, seed) == expected


def test_edits_stack_say_so_and_leave_the_original_alone(town):
    fast = town.edited(Scenario("Bus lanes").set_speed("1", 2))
    both = fast.edited(Scenario().remove_stop("Stop C", line=1))
    assert [arrival(each, "A", "C") for each in (town, fast, both)] == ["07:20", "07:10", "07:45"]
    assert arrival(both, "A", "B") == "07:05"
    assert not town.notes
    assert "'Bus lanes' is in force" in fast.route("A", "C", depart=MORNING).notes[0]


@pytest.mark.parametrize(
    ("scenario", "weekday", "saturday"),
    [
        (Scenario().set_headway("1", 40), "07:00 07:40 08:20 09:00", None),
        (Scenario().set_headway("1", 20, start="7:30", end="8:30"), "07:00 07:30 07:50 08:10 09:00", None),
        (Scenario().set_headway("1", 120, days="weekends"), "07:00 08:00 09:00", "07:00 09:00"),
        (Scenario().set_hours("1", "07:30", "11:00"), "08:00 09:00 10:00", None),
        (Scenario().set_hours("1", "05:00", days=["Saturday"]), "07:00 08:00 09:00", "05:00 06:00 07:00 08:00 09:00"),
        (Scenario().remove_line("1", days="weekdays"), "", "07:00 08:00 09:00"),
    ],
)
def test_headways_hours_and_days(town, scenario, weekday, saturday):
    city = town.edited(scenario)
    assert (board(city), board(city, day=SATURDAY)) == (weekday.split(), (saturday or weekday).split())


def test_hours_past_midnight_belong_to_the_day_before(town):
    city = town.edited(Scenario().set_hours("1", end="25:30", days="friday"))
    assert board(city, day=SATURDAY) == ["00:00", "01:00", "07:00", "08:00", "09:00"]


def test_a_headway_window_that_wraps_at_midnight_is_cut_like_any_other(tmp_path):
    window = {"trip_id": "t1", "start_time": "22:00:00", "end_time": "01:00:00", "headway_secs": "3600"}
    city = Planner.open(write_feed(tmp_path, "1: A 7:00, B 7:10", frequencies=[window]))
    edited = city.edited(Scenario().set_headway("1", 20, start="23:00", end="23:30"))
    assert board(edited, day="2026-03-04T12:00") == ["22:00", "23:00", "23:20", "00:00"]


def test_branches_take_turns_and_are_evenly_spaced_where_they_join(tmp_path):
    trips = []
    for hour in (7, 8, 9):  # the feed has no direction_id
        trips += [f"1: A {hour}:00, C {hour}:20, D {hour}:30", f"1: B {hour}:45, C {hour}:50, D {hour + 1}:00"]
        trips += [f"1: D {hour}:05, C {hour}:15, A {hour}:35"]
    city = Planner.open(write_feed(tmp_path, *trips)).edited(Scenario().set_headway("1", 15))
    assert board(city, "A") == ["07:00", "07:30", "08:00", "08:30", "09:00", "09:30"]
    assert board(city, "B") == ["07:30", "08:00", "08:30", "09:00", "09:30"]
    assert board(city, "D") == [f"{7 + minute // 60:02}:{minute % 60:02}" for minute in range(5, 126, 15)]


def test_a_new_line_by_names_and_points_has_a_fare_and_can_be_changed_again(sample):
    stops = ["Kamppi", shapely.Point(24.90, 60.14), {"name": "Island", "lat": 60.12, "lon": 24.90}]
    new = Scenario().add_line("X", stops, headway_minutes=10, hop_minutes=[5, 3], dwell_seconds=60, mode="ferry")
    (journey,) = sample.edited(new).route("Island", "Kamppi", depart=MORNING, fares=True).journeys
    assert [(leg.mode, leg.line, leg.duration) for leg in journey.legs] == [("ferry", "X", 540)]
    assert journey.fare.to_dict()["amount"] == "3.00"
    assert not sample.edited(new.remove_stop("Island")).route("Island", "Kamppi", depart=MORNING).journeys


def test_a_new_line_by_speed_may_replace_one_and_go_one_way(town):
    new = Scenario().remove_line("1").add_line("1", ["B", "A"], headway_minutes=60, speed_kmh=18, both_ways=False)
    city = town.edited(new.set_hours("1", end="07:30"))
    assert (board(city, "A"), board(city, "B")) == ([], ["05:00", "06:00", "07:00"])
    assert arrival(city, "B", "A") == "07:10"  # 3 km


def test_several_feeds(tmp_path, town_files):
    far = write_feed(tmp_path / "far", "1: A 7:00, Z 7:30", stops={"A": {"stop_lon": "26"}, "Z": {"stop_lon": "26"}})
    city = Planner.open(town_files, far)
    with pytest.raises(ScenarioError, match='2 lines go by .* "id:town:1", "id:far:1"'):
        city.edited(Scenario().remove_line("1"))
    link = Scenario().add_line("X", ["town:C", "far:A"], headway_minutes=30, hop_minutes=[15]).set_speed("id:far:1", 2)
    edited = city.edited(link)
    for each in (edited, Planner.open(edited.to_gtfs(tmp_path / "new"))):
        assert arrival(each, "town:C", "far:Z", depart="2026-03-04T06:30") == "07:15"


def test_the_zip_keeps_what_is_not_read_and_never_replaces_an_input(tmp_path):
    tables = feed_tables(*TOWN, depots=[{"depot": "North"}])
    for row in tables["trips"] + tables["stop_times"]:
        row["remark"] = 'Ä, "b"'
    tables["attributions"] = [{"organization_name": name, "trip_id": trip} for name, trip in (("N", "t4"), ("M", ""))]
    city = Planner.open(write(tables, tmp_path / "feed")).edited(Scenario().remove_line("2").set_headway("1", 30))
    (path,) = city.to_gtfs(tmp_path / "new.zip")
    assert [row["remark"] for row in rows(path, "trips.txt") + rows(path, "stop_times.txt")] == ['Ä, "b"'] * 20
    assert rows(path, "depots.txt") == [{"depot": "North"}]
    assert rows(path, "attributions.txt") == tables["attributions"][1:]
    assert arrival(Planner.open(gtfs_kit.read_feed(path, "km")).edited(Scenario().set_speed("1", 2))) == "07:05"
    (tmp_path / "link.zip").symlink_to(path)
    with pytest.raises(InputError, match="is an input"):
        Planner.open(path).to_gtfs(tmp_path / "link.zip")


def test_a_feed_that_changed_since_it_was_opened_is_refused(tmp_path):
    city = Planner.open(write_feed(tmp_path, *TOWN))
    write_feed(tmp_path, *TOWN[1:])
    with pytest.raises(FeedError, match="changed since"):
        city.edited(Scenario().remove_line("2"))


def test_commands_and_the_server_take_a_file_and_a_warm_one_needs_no_pandas(town_files, tmp_path, monkeypatch):
    file = tmp_path / "cuts.toml"
    file.write_text('format = 1\n[[change]]\ntype = "set_hours"\nline = 1\nstart = 08:00:00\n')
    question = ["route", "A", "C", "--depart", MORNING, "--json", "--feed", str(town_files)]
    found = json.loads(planner(*question, "--scenario", file).stdout)
    assert (found["journeys"][0]["legs"][0]["line"], "'cuts' is in force" in found["notes"][0]) == ("2", True)
    monkeypatch.setenv("PLANNER_SCENARIO", str(file))
    client = create_app(Sources.of([str(town_files)]), refresh=0).test_client()
    served = client.get(f"/api/route?from=A&to=C&depart={MORNING}").json
    assert (served["journeys"], served["notes"]) == (found["journeys"], found["notes"])
    assert planner("export", "--feed", town_files, "-o", tmp_path / "cuts.zip").exit_code == 0
    assert len(rows(tmp_path / "cuts.zip", "trips.txt")) == 3
    code = "import sys, planner.cli; planner.cli.main(standalone_mode=False); assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, *question], check=True, capture_output=True)


NEW = 'type = "add_line"\nname = "X"\nheadway_minutes = 5\n'


@pytest.mark.parametrize(
    ("change", "line", "cause"),
    [
        ('type = "remove_line"\nline = "11"', 7, "no line '11'. Did you mean 1?"),
        ('type = "remove_line"\nline = "2"', 7, "has no trips, so nothing would change"),
        ('type = "remove_line"\nline = "1"\ndirection = 1', 7, "no trips with direction_id 1"),
        ('type = "remove_line"\nline = "1"', 7, "leaves the feed town with no trips"),
        ('type = "remove_line"\nline = "1"\ndays = ["mon"]', 8, "days has no 'mon'"),
        ('type = "remove_line"\nlines = "1"', 7, "no key 'lines'. Did you mean line?"),
        ('type = "remove_line"', 6, "remove_line needs line"),
        ('type = "delete"', 6, "no type 'delete'"),
        ('line = "1"', 5, "needs a type"),
        ("type = remove_line", 6, "not TOML"),
        ('[[changes]]\ntype = "remove_line"', 6, "no key 'changes'"),
        ('type = "remove_stop"\nstop = "Nowhere"', 7, "No stop is named 'Nowhere'"),
        ('type = "set_speed"\nline = "1"\nfactor = 1', 8, "changes nothing"),
        ('type = "set_headway"\nline = "1"\nminutes = 0', 8, "at least 0.5"),
        ('type = "set_headway"\nline = "1"\nminutes = 5\nstart = "12:00"', 9, "from 07:00:00 to 09:00:00"),
        ('type = "set_hours"\nline = "1"\nstart = "22:00"\nend = "01:00"', 9, "as 25:30"),
        ('type = "set_hours"\nline = "1"\nstart = 7', 8, "must be a time"),
        ('type = "set_hours"\nline = "1"\nend = "09:30"', 7, "keeps these hours already"),
        (NEW + 'stops = ["A", "B"]', 5, "either speed_kmh or hop_minutes"),
        (NEW + 'stops = ["A", "B"]\nhop_minutes = [1, 2]', 10, "each hop"),
        (NEW + 'stops = ["A", "A"]\nspeed_kmh = 20', 9, "are the same"),
        (NEW + 'stops = ["A", [25.0, 60.0]]\nspeed_kmh = 20', 9, "look swapped"),
    ],
)
def test_a_bad_file_is_told_by_its_line_and_cause(town, tmp_path, change, line, cause):
    (tmp_path / "s.toml").write_text(f'[[change]]\ntype = "remove_line"\nline = "2"\n\n[[change]]\n{change}\n')
    with pytest.raises(ScenarioError) as caught:
        town.edited(tmp_path / "s.toml")
    assert str(caught.value).startswith(f"s.toml line {line}: ") and cause in str(caught.value)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"# new\nformat = 2\nfuture = 1", "s.toml line 2: Format 2 needs a later release"),
        (b"", "s.toml: A scenario needs a change"),
        (b'\nname = "\xe4"', "s.toml line 2: this is not UTF-8"),
        (b'change = [{type = "set_speed", line = "1"}]', "s.toml line 1, change 1: set_speed needs factor"),
    ],
)
def test_a_file_that_is_no_scenario(tmp_path, content, said):
    (tmp_path / "s.toml").write_bytes(content)
    with pytest.raises(ScenarioError, match=said):
        Scenario.read(tmp_path / "s.toml")


def test_python_errors_name_the_change(town):
    with pytest.raises(ScenarioError, match=r"Change 2 of the scenario \(set_speed\): factor must be a number"):
        Scenario().remove_line("2").set_speed("1", "fast")
    with pytest.raises(ScenarioError, match="keep what they return"):
        town.edited(Scenario())


def test_a_scenario_does_not_repeat_the_problems_of_its_feed(tmp_path, caplog):
    city = Planner.open(write_feed(tmp_path, *TOWN, "3: A 8:00"))
    city.edited(Scenario().remove_line("2"))
    assert caplog.text.count("Problems:") == 1


def test_a_path_in_the_home_of_nobody_is_a_missing_file(town_files):
    with pytest.raises(InputError, match="Cannot read"):
        Scenario.read("~no-such-user/plan.toml")
    with pytest.raises(InputError, match="Cannot read"):
        Planner.open(town_files, places="~no-such-user/places.csv")


@pytest.mark.parametrize(
    "scenario", [Scenario().set_headway("1", 30), Scenario().set_speed("1", 2, days="weekdays")], ids=["new", "split"]
)
def test_a_copy_of_a_trip_keeps_its_translated_headsign(scenario, tmp_path):
    tables = feed_tables(*TOWN)
    about = {"table_name": "trips", "field_name": "trip_headsign", "language": "sv", "translation": "Hamnen"}
    tables["translations"] = [about | {"record_id": trip["trip_id"]} for trip in tables["trips"]]
    tables["trips"] = [trip | {"trip_headsign": "Satama"} for trip in tables["trips"]]
    city = Planner.open(write(tables, tmp_path / "feed")).edited(scenario)
    assert {each.direction for each in city.departures("A", depart=MORNING, lang="sv").departures} == {"Hamnen"}
