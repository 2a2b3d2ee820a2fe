"""Access is what summing the matrix would give."""

import numpy as np
import pandas as pd
import pytest

from planner import InputError, Planner
from tests.riverside import write_town
from tests.support import planner, write_feed

WEEKDAY = "2027-03-03T08:00"
SHARES = {
    "step": lambda minutes: minutes <= 20,
    "linear": lambda minutes: np.clip(1 - minutes / 40, 0, 1),
    "exponential": lambda minutes: np.exp(-np.log(2) * minutes / 20),
    "logistic": lambda minutes: 1 / (1 + np.exp((minutes - 20) / 2)),
}


@pytest.mark.parametrize("when", ["depart", "arrive_by"])
@pytest.mark.parametrize("decay", SHARES)
def test_access_sums_the_matrix(sample, decay, when):
    rng = np.random.default_rng(1)
    homes = pd.DataFrame({"id": range(30), "lat": rng.uniform(60.15, 60.23, 30), "lon": rng.uniform(24.85, 25.05, 30)})
    work = homes[:20].assign(lat=homes["lat"] + 0.002, jobs=rng.integers(0, 90, 20), clinics=[1, *[0] * 19])
    asked = {when: WEEKDAY, "window": 3, "threads": 4}
    found = sample.access(homes, work, weight=["jobs", "clinics"], minutes=20, decay=decay, nearest=True, **asked)
    seconds = sample.matrix(homes, work, **asked)["travel_time"].to_numpy(float, na_value=1e4).reshape(30, 20)
    shares = np.where(seconds == 1e4, 0, SHARES[decay](seconds / 60))
    assert found["id"].tolist() == list(range(30))
    assert found["jobs"].to_numpy() == pytest.approx(shares @ work["jobs"], abs=1e-3) and found["jobs"].max() > 100
    assert found["nearest_clinics"].fillna(1e4).tolist() == seconds[:, 0].tolist()
    alone = sample.access(homes, work, weight="jobs", minutes=20, decay=decay, **asked)
    assert alone["jobs"].tolist() == pytest.approx(found["jobs"].tolist(), abs=1e-3)


@pytest.fixture
def access(tmp_path):
    feed = write_feed(tmp_path / "feed", "1: A 8:00, B 8:10, C 8:30")

    def run(text, *options):
        (tmp_path / "places.csv").write_text(text)
        return planner("access", tmp_path / "places.csv", "--feed", feed, "--depart", "2026-03-04T08:00", *options)

    return run


def test_the_command_counts_or_weighs_up_to_the_very_second(access):
    places = "stop_id;All Jobs\nA;1\nB;10\nC;100,5\n"
    assert access(places, "--minutes", 10).stdout.split() == ["id,destinations", "A,2", "B,1", "C,1"]
    assert access(places, "--weight", "All Jobs").stdout.splitlines() == [
        "id,All Jobs",
        "A,111.5",
        "B,110.5",
        "C,100.5",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stop_id,people\nA,1\n", "whose columns are: stop_id, people"),
        ("stop_id,jobs\nA,1\nB,many\n", "line 3: jobs 'many' is no weight"),
        ("stop_id,jobs\nA,1\nB,\n", "line 3: jobs '' is no weight"),
        ("stop_id,jobs\nA,-1\n", "line 2: jobs '-1' is no weight"),
        ('stop_id,jobs\nA,"1,200"\n', "line 2: jobs '1,200' may be a thousand times"),
    ],
)
def test_a_bad_weight_is_named_with_its_line(access, text, message):
    done = access(text, "--weight", "jobs")
    assert done.exit_code == 2 and message in done.stderr


def test_a_bad_weight_in_a_frame_is_named_with_its_row(tmp_path):
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10"))
    with pytest.raises(InputError, match="Row 1 of the destinations: jobs 'nan' is no weight"):
        city.access(["A"], pd.DataFrame({"stop_id": ["A", "B"], "jobs": [1, None]}), weight="jobs")


def test_a_weight_cannot_take_the_name_of_a_nearest_column(sample):
    places = pd.DataFrame({"id": [1], "lat": [60.17], "lon": [24.93], "jobs": [1], "nearest_jobs": [5]})
    with pytest.raises(InputError, match="nearest_jobs"):
        sample.access(places, weight=["nearest_jobs", "jobs"], nearest=True)


@pytest.mark.parametrize("weight", [5, ["jobs", 5]])
def test_a_weight_is_named_by_text(sample, weight):
    with pytest.raises(InputError, match="weight"):
        sample.access(["S100"], weight=weight)


@pytest.mark.parametrize("when", ["depart", "arrive_by"])
def test_walks_that_are_found_a_few_at_a_time_give_the_same_times(tmp_path, monkeypatch, when):
    feed, streets = write_town(tmp_path)
    city = Planner.open(feed, streets=streets)
    cells = city.grid(100)
    whole = city.matrix(cells, **{when: "2026-03-04T08:00"}, max_access=300)
    monkeypatch.setattr("planner.analysis.sweeper._TARGETS_AT_ONCE", 7)
    monkeypatch.setattr("planner.streets.walker._PAIRS_AT_ONCE", 3)
    assert len(cells) > 20 and whole.equals(city.matrix(cells, **{when: "2026-03-04T08:00"}, max_access=300))


def test_a_command_that_runs_out_of_memory_says_so(tmp_path, monkeypatch):
    def fail(*arguments):
        raise MemoryError

    monkeypatch.setattr("planner.analysis.access.find_access", fail)
    done = planner("access", tmp_path / "points.csv")
    assert (done.exit_code, "too little memory" in done.stderr) == (2, True)
