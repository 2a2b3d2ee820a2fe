"""Works out the turns that a car may make, as the table `Turns` that the street search follows.

A car turns round only where the public road leads no farther. Every other ban comes from one of OpenStreetMap's turn
restrictions, and is written here as a *banned sequence* of arcs. Most have two arcs. A longer one bans, for example, a
U-turn by the link between two carriageways, which others may use. So a turn state remembers the arc by which the car
came, or several arcs if they are the start of a banned sequence.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.base.arrays import NONE, group_offsets, offsets, ranges, records
from planner.kernels.streets.graph import TURN_STATE, Graph, Turns
from planner.streets.build.network import Network, Numbering
from planner.streets.facts import Access

Arcs = tuple[int, ...]
_MOST_SEQUENCES = 1000  # that are tried for one restriction, whose via ways may be a tangle on a faulty map


class Restriction(NamedTuple):
    """A turn restriction. Its ways are indices into the network's, and it has either via ways or a via position."""

    is_only: bool  # it names the only way to go on, and not a banned one
    from_ways: list[int]
    via_ways: list[int]
    via_position: tuple[int, int] | None
    to_ways: list[int]


def restrictions_on(network: Network, numbering: Numbering, tables: Sequence[pd.DataFrame]) -> list[Restriction]:
    """The restrictions whose members are all in the network. `tables` are `MapParts.restrictions`."""
    if not tables:
        return []
    members = pd.concat(tables).drop_duplicates()
    members = members[members["role"].isin(("from", "via", "to")) & members["member"].str.fullmatch(r"[nw]-?\d+")]
    is_node, osm_id = members["member"].str.startswith("n"), members["member"].str.slice(1).astype(np.int64)
    way_numbers = pd.Series(np.arange(len(numbering.ways)), numbering.ways)
    way = osm_id.map(way_numbers[~way_numbers.index.duplicated()]).fillna(NONE).astype(int)
    members = members.assign(
        role=members["role"].mask(is_node, "via_node"),
        number=np.where(is_node, numbering.nodes.get_indexer(osm_id), way),
    )
    by_role = defaultdict[tuple[int, str], dict[str, list[int]]](lambda: defaultdict(list))
    for relation, kind, role, number in members[["id", "kind", "role", "number"]].itertuples(index=False):
        by_role[relation, kind][role].append(number)
    found = []
    for (_, kind), roles in by_role.items():
        is_whole = all(NONE not in numbers for numbers in roles.values())
        # A U-turn on one road is ruled by the dead ends, whatever a restriction says.
        is_on_one_road = roles["from"] == roles["to"] and not roles["via"]
        if is_whole and not is_on_one_road and (roles["via"] or roles["via_node"]):
            position = None if roles["via"] else network.nodes.item(roles["via_node"][0])
            found.append(Restriction(kind == "only", roles["from"], roles["via"], position, roles["to"]))
    return found


def banned_sequences(graph: Graph, way: np.ndarray, is_gate: np.ndarray, restrictions: list[Restriction]) -> set[Arcs]:
    """The sequences of arcs that the restrictions ban. `way` and `is_gate` are per edge."""
    arc_way = way[graph.arcs["edge"]]
    arcs = np.flatnonzero(np.isin(arc_way, [each for restriction in restrictions for each in restriction.from_ways]))
    arcs_of_way = pd.Series(arcs).groupby(arc_way[arcs]).agg(list).to_dict()
    banned = set[Arcs]()
    for restriction in restrictions:
        for first in (arc for each in restriction.from_ways for arc in arcs_of_way.get(each, ())):
            named = list(_named_sequences(graph, way, is_gate, restriction, first))
            if not restriction.is_only:
                banned.update(named)
                continue
            starts = {sequence[:end] for sequence in named for end in range(1, len(sequence))}
            onward = {(*start, arc) for start in starts for arc in _arcs_after(graph, start[-1])}
            banned |= onward - starts - set(named)
    return banned


def _named_sequences(
    graph: Graph, way: np.ndarray, is_gate: np.ndarray, restriction: Restriction, first: int
) -> Iterator[Arcs]:
    """The sequences that start with the arc `first`, and lead by the restriction's via to one of its to ways."""
    edge_of, via_position = graph.arcs["edge"], restriction.via_position
    if via_position and graph.junctions.item(graph.arcs["target"].item(first)) != via_position:
        return
    waiting: list[Arcs] = [(first,)]
    for _ in range(_MOST_SEQUENCES):
        if not waiting:
            return
        sequence = waiting.pop()
        edges = [edge_of.item(arc) for arc in sequence]
        has_passed_via = set(restriction.via_ways) <= {way.item(edge) for edge in edges}
        for arc in _arcs_after(graph, sequence[-1]):
            edge = edge_of.item(arc)
            if has_passed_via and way.item(edge) in restriction.to_ways:
                yield (*sequence, arc)
            elif edge not in edges and (is_gate.item(edge) or way.item(edge) in restriction.via_ways):
                waiting.append((*sequence, arc))


def _arcs_after(graph: Graph, arc: int) -> range:
    junction = graph.arcs["target"].item(arc)
    return range(graph.first_arc.item(junction), graph.first_arc.item(junction + 1))


def build_turns(graph: Graph, access: np.ndarray, banned: set[Arcs]) -> Turns:
    """`access` is a car's `Access`, as [edge, direction]. A search inward gets the same bans, read backward."""
    edge, direction, target = (graph.arcs[field] for field in ("edge", "direction", "target"))
    arc_of = np.empty(access.shape, np.int32)
    arc_of[edge, direction] = np.arange(len(edge))
    opposite, is_road = arc_of[edge, 1 - direction], (access != Access.CLOSED).any(axis=1)[edge]
    is_public = access[edge, direction] == Access.OPEN
    ways_on = np.diff(offsets(is_public)[graph.first_arc])[target] - is_public[opposite]
    back = np.where(ways_on > 0, opposite, NONE)

    banned = {sequence for sequence in banned if is_road[list(sequence)].all()}
    outward = _turns(graph, is_road, back, banned)
    inward = _turns(graph, is_road, back, {tuple(opposite[list(each[::-1])].tolist()) for each in banned})
    inward.states["first_turn"] += len(outward.following)
    inward.following[inward.following != NONE] += len(outward.states)
    return Turns(
        np.stack([outward.first_state, inward.first_state + len(outward.states)]).astype(np.int32),
        np.concatenate([outward.states, inward.states], dtype=TURN_STATE),
        np.concatenate([outward.following, inward.following]),
    )


def _turns(graph: Graph, is_road: np.ndarray, back: np.ndarray, banned: set[Arcs]) -> Turns:
    """The table for one direction of search. `back` has each arc's banned U-turn, or NONE at a dead end."""
    starts = {sequence[:end] for sequence in banned for end in range(1, len(sequence))}
    roads, longer = np.flatnonzero(is_road), sorted(start for start in starts if len(start) > 1)
    came_by = np.append(roads, np.array([start[-1] for start in longer], int))
    junction = graph.arcs["target"][came_by]
    order = np.argsort(junction, kind="stable")
    number, junction, came_by = np.argsort(order), junction[order], came_by[order]
    state_after = np.full(len(is_road), NONE, np.int32)
    state_after[roads] = number[: len(roads)]
    remembering = dict(zip(longer, number[len(roads) :].tolist(), strict=True))

    counts = np.diff(graph.first_arc)[junction]
    first_turn, arc = offsets(counts), ranges(graph.first_arc[junction], counts)
    following = state_after[arc]
    following[arc == back[came_by].repeat(counts)] = NONE
    for start in starts:
        state = remembering[start] if len(start) > 1 else state_after.item(start[0])
        for turn, next_arc in enumerate(_arcs_after(graph, start[-1]), first_turn.item(state)):
            endings = [(*start[first:], next_arc) for first in range(len(start))]  # the longest first
            if any(ending in banned for ending in endings):
                following[turn] = NONE
            elif following[turn] != NONE:
                following[turn] = next((remembering[each] for each in endings if each in remembering), following[turn])
    states = records(TURN_STATE, junction=junction, came_by=came_by, first_turn=first_turn[:-1])
    return Turns(group_offsets(junction, len(graph.junctions)), states, following)
