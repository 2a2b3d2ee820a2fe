"""The streets as nodes and segments, while they are being built. Squares, gates and links are added in this form."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.base.arrays import NONE, layout, records
from planner.kernels.streets.graph import POSITION
from planner.streets.build.osm import Ways
from planner.streets.facts import FACTS, Kind

SEGMENT_ENDS = layout(start="i4", end="i4", way="i4")


class Network(NamedTuple):
    nodes: np.ndarray  # POSITION
    segments: np.ndarray  # SEGMENT_ENDS. A way's segments are in order, and point the way that it does
    ways: pd.DataFrame  # name, square (an index, or NONE) and the fields of FACTS

    def per_segment(self, per_way: np.ndarray | pd.Series) -> np.ndarray:
        return np.asarray(per_way)[self.segments["way"]]

    def degrees(self, counted: np.ndarray) -> np.ndarray:
        """Per node: how many of the segments in the mask `counted` start or end there."""
        segments = self.segments[counted]
        return np.bincount(np.append(segments["start"], segments["end"]), minlength=len(self.nodes))

    def with_segments(self, start: np.ndarray, end: np.ndarray, way: np.ndarray) -> "Network":
        added = records(SEGMENT_ENDS, start=start, end=end, way=way)
        return self._replace(segments=np.concatenate([self.segments, added]))

    def cut(self, segment: np.ndarray, node: np.ndarray, new_nodes: np.ndarray) -> "Network":
        """With the new nodes, and with each segment cut at its node. The cuts must be in the order of the ways."""
        # A cut inserts a copy of its segment, which ends at the node. The segment after the copy then starts there.
        segments = np.insert(self.segments, segment, self.segments[segment])
        inserted = segment + np.arange(len(segment))
        segments["end"][inserted] = segments["start"][inserted + 1] = node
        return Network(np.concatenate([self.nodes, new_nodes]), segments, self.ways)

    def with_ways(self, facts: pd.DataFrame) -> "Network":
        """With more ways, which have no name and as yet no segments."""
        added = facts[list(FACTS.names or ())].assign(name="", square=NONE)
        return self._replace(ways=pd.concat([self.ways, added], ignore_index=True))


class Numbering(NamedTuple):
    """OpenStreetMap's ids of a network's first nodes and ways, and of its squares."""

    nodes: pd.Index
    ways: np.ndarray
    squares: pd.Index


def network_of(ways: Ways, at: np.ndarray) -> tuple[Network, Numbering]:
    """`at` has the indices of the nodes at which the segments start, as `segments_of` gives them."""
    table = ways.table
    node, node_ids = pd.factorize(ways.nodes["id"])
    nodes, known = np.zeros(len(node_ids), POSITION), ~ways.nodes["missing"]
    nodes["lat"][node[known]], nodes["lon"][node[known]] = ways.nodes["lat"][known], ways.nodes["lon"][known]
    segments = records(SEGMENT_ENDS, start=node[at], end=node[at + 1], way=ways.way_of_nodes()[at])
    squares = pd.Index(table.loc[table["square"] != NONE, "square"].unique())
    numbering = Numbering(pd.Index(node_ids), table["id"].to_numpy(), squares)
    table = table.drop(columns=["id", "nodes"]).assign(square=squares.get_indexer(table["square"]))
    return Network(nodes, segments[segments["start"] != segments["end"]], table), numbering


def with_gates(network: Network, gates: pd.DataFrame) -> Network:
    """Give each gate segments of its own, so that a search need only look at edges. `gates` has each one's `node`.

    Each segment that meets a gate ends at a copy of the gate's node. A segment of no length, with the gate's facts,
    leads from the copy to the node. The segments of one square share a copy, since a gate does not divide a square.
    """
    gate_at = np.full(len(network.nodes), NONE, np.int32)
    gate_at[gates["node"]] = np.arange(len(gates))
    segments = network.segments.copy()
    ends = pd.concat(
        pd.DataFrame({"segment": at, "field": field, "gate": gate_at[segments[field][at]]})
        for field in ("start", "end")
        for at in [np.flatnonzero(gate_at[segments[field]] != NONE)]
    )
    ways = network.ways.iloc[segments["way"][ends["segment"]]]
    ends["side"] = np.where(ways["square"] == NONE, NONE - ends["segment"], ways["square"])
    # A crossing's node lies on the street too, but its kerbs and its ban are only for those who cross.
    ends = ends[~(gates["is_crossing"].to_numpy()[ends["gate"]] & (ways["kind"] == Kind.STREET).to_numpy())]
    copies, copy = np.unique(ends[["gate", "side"]].to_numpy(), axis=0, return_inverse=True)
    for field in ("start", "end"):
        these = (ends["field"] == field).to_numpy()
        segments[field][ends["segment"][these]] = len(network.nodes) + copy[these]
    gate = copies[:, 0]
    node = gates["node"].to_numpy()[gate]
    cut = Network(np.concatenate([network.nodes, network.nodes[node]]), segments, network.ways).with_ways(gates)
    return cut.with_segments(len(network.nodes) + np.arange(len(gate)), node, len(network.ways) + gate)
