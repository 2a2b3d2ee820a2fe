"""Memory, pauses, threads and the general search core: none of them may change the compiled search's answer."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from planner import Planner
from planner.base.arrays import NEVER
from planner.base.errors import LimitError
from planner.kernels.transit import engine
from planner.options import Options
from planner.routing.cursor import ParetoFront
from planner.routing.problem import TransitProblem
from planner.search import solve
from tests.reference.random_feeds import random_feed, random_queries
from tests.reference.tables import write

MORNING = "2027-03-03T08:00"
TINY = 16  # labels


@pytest.fixture(scope="module")
def questions(sample):
    rng, stops = Random(1), sample.timetable.stops.id.all()
    return [(*rng.sample(stops, 2), {rng.choice(("depart", "arrive_by")): MORNING, "count": 2}) for _ in range(24)]


@pytest.fixture(scope="module")
def usual_answers(sample, questions):
    answers = [answer(sample, question) for question in questions]
    assert all(each["journeys"] for each in answers)
    return answers


@pytest.fixture
def idle(monkeypatch, usual_answers):
    """An empty pool, since engines keep the memory of earlier searches."""
    pool = []
    monkeypatch.setattr(engine, "_idle", pool)
    monkeypatch.setattr(engine, "LABELS_FOR_A_STOP", 0)
    return pool


def answer(city, question, **more):
    """It includes the number of expansions."""
    origin, destination, options = question
    return city.route(origin, destination, **options | more).to_dict()


def test_a_search_that_outgrows_its_memory_equals_one_with_room(sample, questions, usual_answers, idle, monkeypatch):
    monkeypatch.setattr(engine, "FIRST_CAPACITY", TINY)
    capacities = []
    for question, usual in zip(questions, usual_answers, strict=True):
        assert answer(sample, question) == usual
        capacities.append(idle.pop().sizes.labels)
    assert max(capacities) >= 16 * TINY  # it grew twice


def test_an_expansion_that_outgrows_its_memory_equals_one_with_room(sample, questions, idle, monkeypatch):
    usual = [answer(sample, question, count=1, algorithm="astar") for question in questions[:4]]
    monkeypatch.setattr(engine, "FIRST_CAPACITY", 4)
    idle.clear()
    assert [answer(sample, question, count=1, algorithm="astar") for question in questions[:4]] == usual


def test_memory_grows_to_its_limit_and_no_further(sample, questions, usual_answers, idle, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(engine, "FIRST_CAPACITY", TINY)
        patch.setattr(engine, "MOST_LABELS", 4 * TINY)
        with pytest.raises(LimitError, match=f"over {4 * TINY} states"):
            answer(sample, questions[0], heuristic="none")
    assert len(idle) == 1
    assert answer(sample, questions[0]) == usual_answers[0]  # from the engines that gave up


@pytest.mark.parametrize("capacity", [TINY, engine.FIRST_CAPACITY])
def test_a_search_that_pauses_equals_one_that_does_not(sample, questions, usual_answers, idle, capacity, monkeypatch):
    monkeypatch.setattr(engine, "EXPANSIONS_PER_CALL", 3)
    monkeypatch.setattr(engine, "FIRST_CAPACITY", capacity)
    assert [answer(sample, question) for question in questions] == usual_answers


def test_a_search_out_of_time_ends_at_its_first_pause(sample, questions, monkeypatch):
    monkeypatch.setattr(engine, "EXPANSIONS_PER_CALL", 3)
    origin, destination, options = questions[0]
    router, searcher = sample.router(origin, destination, Options.parse(options)), engine.Engine()
    router.effort.abandon()
    with pytest.raises(LimitError, match="takes over"):
        searcher.search(router.ahead, router.back, engine.first_pass([(0, NEVER)], 3600), router.effort)
    assert searcher.work.ahead.counters["expanded"] == 3


def test_threads_on_one_planner_get_the_answers_of_one_thread(questions, usual_answers, idle, monkeypatch):
    monkeypatch.setattr(engine, "EXPANSIONS_PER_CALL", 10)  # other threads get their turn in the middle of a search
    city, threads = Planner.open(), 6  # a new one, so that they also race to fill its caches
    with ThreadPoolExecutor(threads) as pool:
        answers = list(pool.map(lambda question: answer(city, question), questions * 4))
    assert answers == usual_answers * 4
    assert 1 < len(idle) <= engine._MOST_ENGINES < threads  # searches did overlap, and some waited for an engine


@pytest.mark.parametrize("seed", range(12))
def test_a_students_problem_has_the_compiled_searchs_answer_and_an_admissible_heuristic(seed, tmp_path):
    tables = random_feed(seed)
    city, solved = Planner.open(write(tables, tmp_path)), 0
    for origin, destination, options in random_queries(tables, seed, 10):
        router = city.router(origin, destination, Options.parse(options | {"within": 3}))
        problem = TransitProblem(router, print_plan=repr)
        fastest, result = router.find(ParetoFront.starting(0, router.request.max_transfers)), solve(problem)
        assert result.cost == (fastest.end if fastest else None)
        if fastest:
            assert problem.journey(result.path).end == fastest.end
            assert all(state.seconds + problem.heuristic(state) <= fastest.end for state in result.path)
            solved += 1
    assert solved
