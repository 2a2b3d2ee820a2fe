import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from planner.cli import main
from tests.conftest import ROOT
from tests.support import MORNING, planner, write_feed

CASES = ROOT / "tests" / "cases"


def test_a_journey_reads_like_a_timetable():
    feed = CASES / "wait-over-midnight"
    done = planner("route", "stop a", "C", "--feed", feed, "--depart", "2026-03-04T22:00", "--count", 1)
    assert done.exit_code == 0
    assert done.stdout.splitlines()[:-2] == [
        "Stop A to Stop C, leaving 22:00 on Wed 4 Mar 2026",
        "",
        "23:00 - 06:00 (Thu 5 Mar)   7 h 00 min, 1 transfer, with a long wait of 6 h 00 min   [best]",
        "  23:00  Stop A",
        "           bus R1 towards Stop B, 1 stop, 30 min",
        "  23:30  Stop B",
        "           LONG wait 6 h 00 min; if missed, arrive 06:00 (Fri 6 Mar) (24 h 00 min later)",
        "  05:30  Stop B (Thu 5 Mar)",
        "           bus R2 towards Stop C, 1 stop, 30 min",
        "  06:00  Stop C",
    ]


def test_the_sample_says_that_it_is_one():
    assert "invented" in planner("route", "Kamppi", "Pasila").stdout


def test_json_is_alone_on_standard_output(sample):
    done = planner("route", "KAMPPI", "pasila", "--depart", "2027-03-03T08:00", "--max-transfers", 1, "--json")
    assert (
        json.loads(done.stdout)
        == sample.route("Kamppi", "Pasila", depart="2027-03-03T08:00", max_transfers=1).to_dict()
    )


def test_a_date_outside_the_feed_names_its_dates():
    done = planner("route", "Kamppi", "Pasila", "--depart", "2010-01-01T08:00")
    assert done.exit_code == 1
    assert "2020-01-01 to 2099-12-31" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Kamppi", "Xyzzy"], "'Xyzzy'"),
        (["Kamppi", "Pasila", "--depart", "25:00"], "'25:00' is not a time"),
        (["Kamppi", "Pasila", "--depart", "8:00", "--arrive-by", "9:00"], "not both"),
        (["Kamppi", "Pasila", "--max-walk", "1001"], "at most 1000"),
        (["Kamppi", "Pasila", "--walk-speed", "nan"], "must be a number"),
        (["Kamppi", "Pasila", "--modes", "tram,zeppelin"], "'zeppelin'"),
        (["Kamppi", "Pasila", "--avoid-lines", "999"], "no line '999'"),
        (["Kamppi", "Pasila", "--feed", "missing.zip"], "missing.zip"),
        (["Kamppi", "Pasila", "--feed", ROOT / "README.md"], "not a zip"),
        (["Kamppi", "Pasila", "--feed", ROOT / "docs"], "no stop_times.txt"),
    ],
)
def test_bad_input_gets_one_message(arguments, message):
    done = planner("route", *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_romania():
    result = json.loads(planner("solve", "romania", "--from", "Arad", "--to", "Bucharest", "--json").stdout)
    assert result["path"] == ["Arad", "Sibiu", "Rimnicu Vilcea", "Pitesti", "Bucharest"]
    assert (result["cost"], result["expanded"]) == (418, 5)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numba", "pandas"}),
        (["solve", "romania"], {"numba", "pandas"}),
        (["route", "Kamppi", "Pasila"], {"pandas", "gtfs_kit", "flask"}),
        (["departures", "Kamppi"], {"numba", "pandas"}),
        (["stops", "Kamppi"], {"numba", "pandas"}),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted, sample):
    command = [sys.executable, "-X", "importtime", "-m", "planner", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in imported
    assert not imported & unwanted


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("route Kamppi Pasila --via-stay 60", "give via too"),
        ("route Kamppi Pasila --json --geojson", "only one of --json and --geojson"),
        ("reach Kamppi --bands 2", "--bands are those of isochrones"),
        ("reach Kamppi --csv --json", "only one of --csv and --json"),
        ("reach Kamppi --csv --geojson", "only one of --csv and --geojson"),
        ("stats --csv --json", "only one of --csv and --json"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(arguments, message):
    done = planner(*arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize("command", [["reach", "A", "--depart", MORNING], ["stats", "--date", MORNING[:10]]])
def test_csv_is_utf8_whatever_the_terminal(command, tmp_path):
    write_feed(tmp_path, "東京: A 8:00, B 8:10", stops={"A": {"stop_name": "東京"}})
    done = CliRunner(charset="cp1252").invoke(main, [*command, "--feed", str(tmp_path), "--csv"])
    assert "東京" in done.stdout_bytes.decode()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no device that is always full")
@pytest.mark.parametrize("arguments", [["--help"], ["solve", "romania", "--json"]])
def test_a_full_disk_gets_one_message(arguments):
    with open("/dev/full", "w") as full:
        done = subprocess.run([sys.executable, "-m", "planner", *arguments], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"Error: No space left on device. The output is not complete.\n")


def test_leaving_a_game_is_an_interruption():
    assert planner("play", "tictactoe", input="").exit_code == 130


def test_json_has_null_for_no_limit():
    done = planner("solve", "romania", "--trace", "--max-seconds", "inf", "--json")
    assert json.loads(done.stdout)["budget"]["seconds"] is None
