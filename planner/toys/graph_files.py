"""Graphs from GraphML, or from a CSV of edges."""

import io
import math
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np

from planner.base.errors import InputError
from planner.base.parsing import Document
from planner.feeds.gtfs import values
from planner.feeds.gtfs.table import Table, read_csv

_ENDS = {"source": ("from", "start", "origin", "u"), "target": ("to", "end", "destination", "v")}
_LARGEST_WHOLE = 1e15  # larger costs stay floats, so that their sums fit the 64 bits of JSON's writer
_AXES = ("x", "y", "lat", "lon")
_COSTS = ("weight", "cost", "distance", "length", "km", "time")
_ALIASES = dict.fromkeys(_COSTS, "weight") | {
    f"{alias}{suffix}": f"{end}{suffix}"
    for end, aliases in _ENDS.items()
    for alias in aliases
    for suffix in ("", *(f"_{axis}" for axis in _AXES))
}


def read_graph(file: Document, directed: bool = False, encoding: str | None = None) -> nx.Graph:
    """`directed` and `encoding` apply only to a CSV, since GraphML states both itself."""
    name, content = file.name, file.content
    if not name.lower().endswith((".graphml", ".xml")):
        return _edges(file, directed, encoding)
    try:
        graph = nx.read_graphml(io.BytesIO(content))
    except (ParseError, nx.NetworkXError, ValueError, LookupError) as error:
        raise InputError(f"{name} is not GraphML: {error}.") from None
    defaults = graph.graph.get("edge_default", {})
    keys = set(defaults).union(*(own for _, _, own in graph.edges(data=True)))
    key = next((key for key in _COSTS if key in keys), None)
    for a, b, own in graph.edges(data=True):
        cost = (defaults | own).get(key) if key else 1
        if cost is None:
            raise InputError(f"{name}: the edge from {a} to {b} has no {key}, though others have.")
        try:
            own["weight"] = _int_if_whole(float(str(cost)))  # through str, since float() overflows on a huge int
        except ValueError:
            raise InputError(f"{name}: the edge from {a} to {b} costs {cost!r}, which is not a number.") from None
    return graph


def read_estimates(file: Document, encoding: str | None = None) -> dict[str, float]:
    aliases = {"id": "node", "state": "node", "name": "node", "heuristic": "h", "estimate": "h"}
    table = read_csv(file, "node h", "", aliases, encoding)
    if not (named := table.given("node")).all():
        raise InputError(f"{table.describe(~named, 'node')} is empty, and an estimate needs its node.")
    estimates: dict[str, float] = {}
    _add_node_values(estimates, table, "node", _amounts(table, "h"), "h")
    return estimates


def _edges(file: Document, directed: bool, encoding: str | None) -> nx.Graph:
    columns = [f"{end}_{axis}" for end in _ENDS for axis in _AXES]
    table = read_csv(file, "source target", " ".join(["weight", *columns]), _ALIASES, encoding)
    for end in _ENDS:
        if not (named := table.given(end)).all():
            raise InputError(f"{table.describe(~named, end)} is empty, and an edge needs both its ends.")
    if "weight" not in table.frame and table.unread:
        raise InputError(f"{file.name} has a column {table.unread[0]}, and none named {' or '.join(_COSTS[:3])}.")
    costs = _amounts(table, "weight") if "weight" in table.frame else [1] * len(table)
    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    graph.add_weighted_edges_from(zip(table.text("source"), table.text("target"), costs, strict=True))
    for axis in _AXES:
        positions: dict[str, float] = {}
        for end in _ENDS:
            _add_node_values(
                positions, table, end, table.parse(f"{end}_{axis}", values.number, np.nan, float).tolist(), axis
            )
        nx.set_node_attributes(graph, positions, axis)
    return graph


def _add_node_values(known: dict[str, float], table: Table, column: str, numbers: list[float], noun: str) -> None:
    """Adds each node's number to `known`. Rows may repeat a node's number, but may not disagree on it."""
    for line, node, number in zip(table.frame.index, table.text(column), numbers, strict=True):
        if not math.isnan(number) and known.setdefault(node, number) != number:
            raise InputError(f"{table.label} line {line}: {noun} of {node!r} is {number}, and elsewhere {known[node]}.")


def _amounts(table: Table, column: str) -> list[float]:
    numbers = table.parse(column, values.number, np.nan, float)
    if not (usable := numbers >= 0).all():
        raise InputError(f"{table.describe(~usable, column)} must be given, and not negative.")
    texts = table.frame[column].astype("str")
    grouped = texts.str.fullmatch(r"[1-9]\d{0,2},\d{3}").to_numpy()
    if grouped.any() and grouped.sum() == texts.str.contains(",").sum():
        raise InputError(f"{table.describe(grouped, column)} may have a decimal comma or a thousands separator.")
    # Where decimals follow a comma, as they do in files with semicolons, a point sets off thousands.
    grouped = texts.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}").to_numpy()
    all_grouped = grouped.sum() == texts.str.contains(".", regex=False).sum()
    if grouped.any() and (texts.str.contains(",").any() or (table.delimiter == ";" and all_grouped)):
        raise InputError(f"{table.describe(grouped, column)} may have a decimal point or a thousands separator.")
    return [_int_if_whole(number) for number in numbers.tolist()]


def _int_if_whole(number: float) -> float:
    return int(number) if number.is_integer() and number < _LARGEST_WHOLE else number
