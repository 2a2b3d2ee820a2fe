"""The strategies, against published figures and networkx."""

import math
import random
from collections import Counter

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
