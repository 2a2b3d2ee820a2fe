"""The strategies, against published figures and networkx."""

import math
import random
import re
from collections import Counter
from itertools import pairwise

import networkx as nx
import pytest

from planner import InputError
from planner.search import STRATEGIES, Budget, Problem, Trace, check_heuristic, compare, cost_to_go, solve
from planner.toys.graphs import GraphProblem
from planner.toys.romania import Romania
from planner.toys.sliding import SlidingPuzzle

BY_FAGARAS = ["Arad", "Sibiu", "Fagaras", "Bucharest"]
BY_PITESTI = ["Arad", "Sibiu", "Rimnicu Vilcea", "Pitesti", "Bucharest"]


class Counting(Problem):
    start = 0

    def __init__(self, goal, step=1):
        self.goal, self.step = goal, step

    def is_goal(self, state):
        return state == self.goal

    def successors(self, state):
        return [("next", state + 1, self.step)] if state != self.goal else []

    def heuristic(self, state):
        return max(self.goal - state, 0)


def traced(problem, algorithm):
    trace = Trace(problem)
    return solve(problem, algorithm, observer=trace), trace.steps


@pytest.mark.parametrize(
    ("algorithm", "path", "cost", "figure", "order"),
    [
        ("bfs", BY_FAGARAS, 450, "g", "Ar0 Si140 Ti118 Ze75 Fa239 Or291 Ri220 Lu229 Bu450"),
        ("ucs", BY_PITESTI, 418, "g", "Ar0 Ze75 Ti118 Si140 Or146 Ri220 Lu229 Fa239 Me299 Pi317 Cr366 Dr374 Bu418"),
        ("greedy", BY_FAGARAS, 450, "h", "Ar366 Si253 Fa176 Bu0"),
        ("astar", BY_PITESTI, 418, "f", "Ar366 Si393 Ri413 Fa415 Pi417 Bu418"),
    ],
)
def test_romania_in_the_textbooks_order(algorithm, path, cost, figure, order):
    result, steps = traced(Romania(), algorithm)
    assert (result.path, result.cost, result.expanded) == (path, cost, len(steps) - 1)
    assert " ".join(f"{step['open'][0]['state'][:2]}{step['open'][0][figure]}" for step in steps) == order
    assert steps[-1]["closed"] == [step["open"][0]["state"] for step in steps[:-1]]


def test_depth_limits():
    assert solve(Romania(), "dls", limit=2).status == "cutoff"
    assert solve(Romania(), "dls", limit=3).path == solve(Romania(), "ids").path == BY_FAGARAS


def test_romanias_heuristic_holds_for_every_goal():
    for goal in Romania().graph:
        verdict = check_heuristic(Romania("Arad", goal))
        assert (verdict.inadmissible, verdict.inconsistent, verdict.states) == (None, None, 20)
    optima = {("Sibiu", "Bucharest"): 278, ("Neamt", "Lugoj"): 910, ("Eforie", "Timisoara"): 805}
    assert {pair: solve(Romania(*pair)).cost for pair in optima} == optima


@pytest.mark.parametrize(("algorithm", "expected"), [("bfs", "daf"), ("dfs", "afd"), ("dls", "afd")])
def test_order_of_the_open_list(algorithm, expected):
    graph = nx.DiGraph(["sb", "sd", "ba", "bf", "zs"])
    assert (
        "".join(entry["state"] for entry in traced(GraphProblem(graph, "s", "z"), algorithm)[1][2]["open"]) == expected
    )


@pytest.mark.parametrize("seed", range(40))
def test_costs_agree_with_networkx(seed):
    rng = random.Random(seed)
    graph = nx.gnm_random_graph(9, rng.randrange(6, 16), seed, directed=seed % 2)
    nx.set_edge_attributes(graph, {edge: rng.randrange(20) for edge in graph.edges}, "weight")
    exact = nx.shortest_path_length(graph, target=8, weight="weight")
    # Admissible but not consistent, so A* has to reopen.
    problem = GraphProblem(graph, 0, 8, {node: rng.randint(0, cost) for node, cost in exact.items()})
    for algorithm, strategy in STRATEGIES.items():
        result = solve(problem, algorithm)
        assert result.status == ("solved" if 0 in exact else "exhausted")
        if result.path:
            assert nx.path_weight(graph, result.path, "weight") == result.cost
            assert result.cost == exact[0] or not strategy.optimal
            assert len(result.actions) == nx.shortest_path_length(graph, 0, 8) or algorithm not in ("bfs", "ids")
    policy = cost_to_go(problem)
    assert policy.cost == {node: exact.get(node, math.inf) for node in nx.descendants(graph, 0) | {0}}
    assert all(policy.cost[node] == step + exact[onward] for node, (_, onward, step) in policy.best.items())


def test_tree_search_repeats_states():
    for algorithm in ("bfs", "ids", "ucs", "idastar"):
        tree, graph = (solve(Romania(), algorithm, tree=tree) for tree in (True, False))
        assert tree.cost == graph.cost
        assert tree.generated >= graph.generated
    assert solve(Romania(), "dfs", Budget(nodes=1000), tree=True).status == "cutoff"


@pytest.mark.parametrize("algorithm", STRATEGIES)
def test_no_strategy_recurses(algorithm):
    assert solve(Counting(1100), algorithm, limit=2000).cost == 1100


@pytest.mark.parametrize("budget", [Budget(nodes=50), Budget(seconds=0.01)])
@pytest.mark.parametrize("algorithm", STRATEGIES)
def test_a_budget_ends_an_endless_search(algorithm, budget):
    result = solve(Counting(-1), algorithm, budget, limit=10**9)
    assert (result.status, result.path, result.cost) == ("cutoff", [], None)
    assert result.generated <= budget.nodes


def test_a_negative_cost_is_named():
    with pytest.raises(InputError, match="next from 0 costs -1"):
        solve(Counting(3, step=-1))


def test_the_eight_puzzles_whole_space():
    costs = cost_to_go(SlidingPuzzle("123456780")).cost
    counts = Counter(costs.values())
    assert (len(costs), counts[12], counts[24], counts[30]) == (181_440, 748, 24_047, 221)
    assert {"".join(map(str, board)) for board, cost in costs.items() if cost == 31} == {"867254301", "647850321"}


def test_a_faulty_heuristic_is_named():
    graph = nx.Graph([("a", "b", {"weight": 1}), ("b", "c", {"weight": 5})])
    high, uneven = (check_heuristic(GraphProblem(graph, "a", "c", h)) for h in ({"a": 6, "b": 7}, {"a": 6, "b": 1}))
    assert high.inadmissible == "h(b) = 7, but a goal is only 5 away"
    assert (uneven.inadmissible, uneven.inconsistent) == (None, "h(a) = 6, but a step of 1 leads to h(b) = 1")


def test_compare_says_which_are_optimal():
    assert [row["algorithm"] for row in compare(Romania()).rows if row["optimal"]] == ["ucs", "astar", "idastar", "dp"]


def whole_trace(problem, algorithm, **options):
    trace = Trace(problem, most_steps=10_000)
    return solve(problem, algorithm, observer=trace, **options), trace


@pytest.mark.parametrize("algorithm", STRATEGIES)
def test_a_trace_tells_the_truth_and_changes_nothing(algorithm):
    problem = Romania("Timisoara", "Neamt")
    result, trace = whole_trace(problem, algorithm)
    assert result == solve(problem, algorithm)
    figure, best = trace.rule.figure, max if trace.rule.highest else min
    for step in trace.steps:
        values = [node[figure] for node in step["open"]]
        assert values[0] == best(values)
        assert (step["reason"] in ("only", "best")) == (values.count(values[0]) == 1)
        assert step["path"][-1] == step["open"][0]
    restarts = {each["first_step"] for each in trace.rounds}
    for step, following in pairwise(trace.steps):
        kept = {(node["state"], node["g"]) for node in step["successors"] if node["fate"] in ("added", "cheaper")}
        before, after = ({(node["state"], node["g"]) for node in each["open"]} for each in (step, following))
        assert following["number"] in restarts or kept <= after <= kept | before
    assert sum(step["successor_count"] for step in trace.steps) == result.generated


def test_each_bound_is_the_lowest_f_that_the_last_round_dropped():
    _, trace = whole_trace(Romania(), "idastar")
    assert [each["bound"] for each in trace.rounds] == [366, 393, 413, 415, 417, 418]
    for this, following in pairwise(trace.rounds):
        steps = trace.steps[this["first_step"] - 1 : following["first_step"] - 1]
        dropped = [node["f"] for step in steps for node in step["successors"] if node["fate"] == "over_bound"]
        assert min(dropped) == following["bound"]
    assert "Round 2: from the start, with f at most 393\nStep 2: take Arad" in str(trace)


def test_the_trace_of_dp_is_a_table_of_costs_to_go():
    _, trace = whole_trace(Romania(), "dp")
    table = {step["open"][0]["state"]: step["open"][0] for step in trace.steps}
    assert {state: row["f"] for state, row in table.items()} == cost_to_go(Romania()).cost
    assert (next(iter(table)), table["Arad"]["g"], table["Arad"]["parent"]) == ("Bucharest", 418, "Sibiu")
    assert re.search(r"settle Arad\n  open    Arad +cost to go 418 +next Sibiu", str(trace))
    assert "take" not in str(trace)


def test_a_page_of_a_trace_is_that_part_of_the_whole():
    _, whole = whole_trace(Romania("Arad", "Neamt"), "ids")
    page = Trace(whole.problem, most_steps=7, first_step=30)
    solve(whole.problem, "ids", observer=page)
    assert (page.steps, page.rounds, page.omitted) == (whole.steps[29:36], whole.rounds, whole.total - 36)
    assert list(page.footprints.values()) == [each for each in whole.footprints.values() if each["step"] <= 36]


def test_a_trace_tells_the_depth_limit_from_the_budget():
    _, shallow = whole_trace(Romania(), "dls", limit=1)
    _, poor = whole_trace(Romania(), "dls", budget=Budget(nodes=3))
    assert (shallow.spent_budget, shallow.steps[-1]["ending"]) == (False, "at_limit")
    assert (poor.spent_budget, poor.steps[-1]["ending"]) == (True, "cutoff")


def test_a_trace_may_keep_no_step():
    trace = Trace(Romania(), most_steps=0)
    solve(trace.problem, observer=trace)
    assert (trace.steps, trace.omitted) == ([], 6)


def test_a_heuristic_of_ones_own_is_used_by_the_search_and_shown_in_its_trace():
    romania = Romania()
    trace = Trace(romania)
    blind = solve(romania, "astar", heuristic=lambda city: 0, observer=trace)
    assert (blind.cost, blind.expanded) == (418, solve(romania, "ucs").expanded)
    assert {node["h"] for step in trace.steps for node in step["open"]} == {0}
    assert solve(romania, "astar").expanded == 5, "the problem keeps its own heuristic"


def test_an_overestimate_of_ones_own_is_found_out():
    romania = Romania()

    def doubled(city):
        return 2 * romania.heuristic(city)

    assert solve(romania, heuristic=doubled).path == BY_FAGARAS
    assert not check_heuristic(romania, heuristic=doubled).admissible
    optimal = {row["algorithm"]: row["optimal"] for row in compare(romania, heuristic=doubled).rows}
    assert (optimal["ucs"], optimal["astar"]) == (True, False)


@pytest.mark.parametrize("heuristic", ["line", 0, lambda city: None, lambda city: -1, lambda city: math.nan])
@pytest.mark.parametrize("run", [solve, check_heuristic])
def test_a_heuristic_must_be_a_function_that_gives_a_number(run, heuristic):
    with pytest.raises(InputError, match="The heuristic (must be a function|gave .* for [A-Z])"):
        run(Romania(), heuristic=heuristic)
