"""Cuts a path along streets into the steps of its directions.

A step starts where the path goes on to another street, or turns where a stranger might go another way. A bend that
offers no choice is no step, and neither is a side street that is crossed on the way.
"""

from collections import defaultdict
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE, offsets, ranges
from planner.kernels.streets.graph import AGAINST, BICYCLE, CLOSED, DEGREE, MILLIMETRES, PAST_WALL, WITH, Profile
from planner.streets.facts import Access, Kind, Road, Setting, Structure, access_of
from planner.streets.paths import Path, lengths_of, polyline_of
from planner.streets.profiles import rates_on
from planner.streets.tables import Streets

_TURN_SPAN = 12 * MILLIMETRES  # a turn's angle is measured over this length before and after the junction
_SHORTEST_BEARING = 4 * MILLIMETRES  # a map is not exact enough to give a shorter way a bearing of its own
_HEADING_SPAN = 50 * MILLIMETRES  # a step's heading is measured over at most this length
_SHORTEST_STEP = 12 * MILLIMETRES  # anything shorter gets no step of its own, unless it is always mentioned
_SHORTEST_PATH_AHEAD = 30 * MILLIMETRES  # the same, for a way with no name that leads straight on
_SHORTEST_DEAD_END = 30 * MILLIMETRES  # anything shorter is plainly not the way to go
_SLIGHT_TURN, _TURN, _SHARP_TURN = 25, 55, 135  # the degrees from which a turn has each name
_FORK = 20  # degrees. Another way that turns less than this much more than the path does may be taken for it
_HEADINGS = ("north", "north_east", "east", "south_east", "south", "south_west", "west", "north_west")
_ALWAYS_MENTIONED = (Kind.STEPS, Kind.ESCALATOR, Kind.LIFT, Kind.ESTIMATE)
PLAIN_WAYS = (Kind.STREET, Kind.PATH, Kind.PAVEMENT)
_STREET_SETTINGS = (Setting.ITSELF, Setting.STREET_BESIDE, Setting.STREET_CROSSED)


class Way(NamedTuple):
    """What a rider is told about a way. The fields are those of `facts.py`."""

    kind: int
    name: str = ""
    setting: int = Setting.ITSELF
    road: int = Road.NONE
    structure: int = Structure.NONE
    access: int = Access.OPEN
    is_pushed: bool = False  # a bicycle is pushed or carried

    @property
    def street_name(self) -> str:
        """Its own name or that of its street, and not that of a park which it runs through."""
        return self.name if self.setting in _STREET_SETTINGS else ""

    @property
    def identity(self) -> tuple[int, str, int, bool]:
        """Two ways with the same identity are one way to a rider."""
        return Kind.STREET if self.kind in PLAIN_WAYS else self.kind, self.street_name, self.access, self.is_pushed


_UNNAMED_PATH = Way(Kind.PATH).identity


class StreetStep(NamedTuple):
    turn: str  # start, straight, left, slight_left, sharp_left, or the same to the right
    way: Way
    metres: float
    lat: float
    lon: float
    heading: str
    stays_on: bool  # this step turns, but stays on the previous step's street
    is_past_wall: bool = False  # an estimate between a stop or point and its join, and not a link across a gap


class _Pieces(NamedTuple):
    """The parts of a path that have a length, and its lines across squares, in order. There is at least one."""

    edge: np.ndarray  # for a line across a square, an edge of that square
    length: np.ndarray
    direction: np.ndarray
    is_across: np.ndarray

    @classmethod
    def of(cls, path: Path) -> "_Pieces":
        parts, start, goal = path.parts, path.start, path.goal
        edge = np.concatenate([[start.join.edge], parts["edge"], [goal.join.edge]])
        length = np.concatenate([[start.across], lengths_of(parts), [goal.across]])
        direction = np.concatenate([[WITH], np.where(parts["end"] < parts["start"], AGAINST, WITH), [WITH]])
        kept = length.nonzero()[0] if length.any() else np.zeros(1, int)
        return cls(edge[kept], length[kept], direction[kept], is_across=(kept == 0) | (kept == len(edge) - 1))

    def are_pushed(self, streets: Streets, profile: Profile) -> np.ndarray:
        if profile.mode != BICYCLE:
            return np.zeros(len(self.edge), bool)
        return rates_on(streets.graph, profile, self.edge, self.direction)["pace"] > 1


class _Stretch(NamedTuple):
    """A part of the path that is on one way, with no turn to tell. Its ends are millimetres along the polyline."""

    way: Way
    start: int
    end: int


class _Polyline:
    """A path's positions and bearings, by the millimetres along it. Bearings are degrees clockwise from north."""

    def __init__(self, line: np.ndarray, walked: np.ndarray) -> None:
        (self._lon, self._lat), self._walked = line.T.copy(), walked.astype(float)  # as `np.interp` needs them

    def position(self, at: Any) -> tuple[Any, Any]:
        return np.interp(at, self._walked, self._lat), np.interp(at, self._walked, self._lon)

    def bearings(self, start: np.ndarray, end: np.ndarray) -> list[float]:
        return _bearings(self.position(start), self.position(end)).tolist()


def _bearings(start: tuple[Any, Any], end: tuple[Any, Any]) -> np.ndarray:
    (lat, lon), (to_lat, to_lon) = start, end
    return np.degrees(np.arctan2((to_lon - lon) * np.cos(np.radians(lat)), to_lat - lat))


def street_steps(streets: Streets, profile: Profile, path: Path) -> tuple[list[list[float]], list[StreetStep]]:
    """The path's longitudes and latitudes from join to join, and its steps. The steps include the joins' lengths."""
    line, walked = polyline_of(streets.way_index, path)
    polyline, pieces = _Polyline(line, walked), _Pieces.of(path)
    at, edges = offsets(pieces.length), streets.graph.edges.take(pieces.edge)
    before, here, after = (polyline.position(at + span) for span in (-_TURN_SPAN, 0, _TURN_SPAN))
    bearings = np.stack([_bearings(before, here), _bearings(here, after)])
    choices, is_pushed = _choices(streets, profile, pieces, edges, *bearings), pieces.are_pushed(streets, profile)

    # Most junctions change nothing for the rider, so the pieces between the others are one stretch.
    is_new = choices | np.append(True, is_pushed[1:] != is_pushed[:-1])
    for field in ("name", "facts", "setting"):
        is_new[1:] |= edges[field][1:] != edges[field][:-1]
    first = is_new.nonzero()[0]
    at, (arriving, leaving) = at[np.append(first, -1)], bearings[:, np.append(first, -1)].tolist()
    stretches = _stretches(streets, profile, edges[first], is_pushed[first], at.tolist())

    starts = _step_starts(stretches, choices[first].tolist(), arriving, leaving, polyline)
    bounds = [0, *(start.stretch for start in starts[1:]), len(stretches)]
    begins, ends = at[bounds[:-1]], at[bounds[1:]]
    headings = polyline.bearings(begins, np.minimum(ends, begins + _HEADING_SPAN))
    lats, lons = (degrees.round(6).tolist() for degrees in polyline.position(begins))
    steps: list[StreetStep] = []
    for number, (start, (first, end)) in enumerate(zip(starts, pairwise(bounds), strict=True)):
        way = _way_of_step(stretches[start.stretch].way, stretches[first:end])
        metres = (stretches[end - 1].end - stretches[first].start) / MILLIMETRES
        stays_on = number > 0 and way.street_name != "" and way.identity == steps[-1].way.identity
        turn = _turn(start.angle) if number else "start"
        steps.append(StreetStep(turn, way, metres, lats[number], lons[number], _heading(headings[number]), stays_on))
    return line.round(6).tolist(), _with_joins(steps, path)


def pushed_length(streets: Streets, profile: Profile, path: Path) -> int:
    """The millimetres of the path along which a bicycle is pushed or carried."""
    pieces = _Pieces.of(path)
    return int(pieces.length[pieces.are_pushed(streets, profile)].sum())


def _stretches(
    streets: Streets, profile: Profile, edges: np.ndarray, is_pushed: np.ndarray, at: list[int]
) -> list[_Stretch]:
    """The stretches that begin with these edges. `at` has their starts, and then the end of the last."""
    facts = streets.facts.take(edges["facts"])
    access = access_of(facts, profile.mode).max(axis=1)
    columns = (facts["kind"], edges["name"], edges["setting"], facts["road"], facts["structure"], access, is_pushed)
    stretches = list[_Stretch]()
    for start, end, kind, name, *others in zip(at[:-1], at[1:], *(each.tolist() for each in columns), strict=True):
        way = Way(kind, streets.names[name], *others)
        if kind == Kind.GATE and way.access == Access.OPEN and stretches:  # a bollard or a kerb is not worth a word
            way = stretches[-1].way
        stretches.append(_Stretch(way, start, end))
    return stretches


def _choices(
    streets: Streets, profile: Profile, pieces: _Pieces, edges: np.ndarray, arriving: np.ndarray, leaving: np.ndarray
) -> np.ndarray:
    """Mark the pieces that begin with a turn, at a junction where a stranger might take another way."""
    graph, turns, square = streets.graph, np.abs(_angle(arriving, leaving)), edges["square"]
    is_in_square = pieces.is_across[1:] | pieces.is_across[:-1] | ((square[1:] == square[:-1]) & (square[1:] != NONE))
    piece = 1 + ((turns[1:-1] >= _SLIGHT_TURN) & ~is_in_square).nonzero()[0]
    junction = np.where(pieces.direction == WITH, edges["source"], edges["target"])[piece]
    counts = (graph.first_arc[junction + 1] - graph.first_arc[junction]).astype(int)
    arcs, piece = graph.arcs.take(ranges(graph.first_arc[junction], counts)), piece.repeat(counts)

    is_other_way = (arcs["edge"] != pieces.edge[piece]) & (arcs["edge"] != pieces.edge[piece - 1])
    is_open = (profile.rates["cost"][arcs["facts"], arcs["direction"]] != CLOSED) & (arcs["enters"] & profile.mode == 0)
    leads_somewhere = arcs["leads_on"] | (arcs["length"] >= _SHORTEST_DEAD_END)
    other_turn = np.abs(_angle(arriving[piece], arcs["bearing"] * (360 / 256)))
    may_mislead = (turns[piece] >= _TURN) | (other_turn < turns[piece] + _FORK)
    choices = np.zeros(len(edges), bool)
    choices[piece[is_other_way & is_open & leads_somewhere & may_mislead]] = True
    return choices


class _StepStart(NamedTuple):
    stretch: int
    angle: float  # by which the path has turned to the right, since the way of the step before


def _runs(stretches: list[_Stretch], must_turn: list[bool], arriving: list[float], leaving: list[float]) -> list[range]:
    """The *runs* that are worth a step. A run is a row of stretches on one way, with no turn to tell.

    The other lists have an item for the start of each stretch.
    """
    ways = [each.way for each in stretches]
    identities = [way.identity for way in ways]
    breaks = [at for at in range(1, len(ways)) if must_turn[at] or identities[at] != identities[at - 1]]
    runs = [
        range(first, end)
        for first, end in pairwise([0, *breaks, len(ways)])
        if _is_worth_a_step(ways[first], stretches[end - 1].end - stretches[first].start)
    ]
    side_streets = [
        run
        for before, run, after in zip(runs, runs[1:], runs[2:], strict=False)
        if ways[run.start].kind == Kind.CROSSING
        and identities[before.start] == identities[after.start]
        and ways[before.start].street_name not in ("", ways[run.start].name)
        and abs(_angle(arriving[before.stop], leaving[after.start])) < _TURN
    ]
    short_paths = [
        run
        for run in runs[1:]
        if identities[run.start] == _UNNAMED_PATH
        and all(way.structure == Structure.NONE for way in ways[run.start : run.stop])
        and stretches[run.stop - 1].end - stretches[run.start].start < _SHORTEST_PATH_AHEAD
        and abs(_angle(arriving[run.start], leaving[run.start])) < _SLIGHT_TURN
    ]
    return [run for run in runs if run not in side_streets and run not in short_paths]


def _step_starts(
    stretches: list[_Stretch], must_turn: list[bool], arriving: list[float], leaving: list[float], polyline: _Polyline
) -> list[_StepStart]:
    """Where the steps start. What lies between two runs joins the step before."""
    ways, runs = [each.way for each in stretches], _runs(stretches, must_turn, arriving, leaving)
    for run in runs:  # the angles at a short run's ends must not take in the turn at its other end
        start, end = stretches[run.start].start, stretches[run.stop - 1].end
        if _SHORTEST_BEARING <= end - start < _TURN_SPAN:
            leaving[run.start] = arriving[run.stop] = polyline.bearings(np.array([start]), np.array([end]))[0]
    starts = [_StepStart(runs[0].start if runs else 0, 0.0)]
    for before, run in pairwise(runs):
        angle = _angle(arriving[before.stop], leaving[run.start])
        # Two turns on either side of a run that was left out may cancel each other.
        is_turn = abs(angle) >= (_SLIGHT_TURN if before.stop == run.start else _TURN)
        has_choice = any(must_turn[before.stop : run.start + 1]) and ways[run.start].kind != Kind.CROSSING
        if (is_turn and has_choice) or ways[run.start].identity != ways[before.start].identity:
            starts.append(_StepStart(run.start, angle))
    return starts


def _is_worth_a_step(way: Way, length: int) -> bool:
    is_street_crossing = way.kind == Kind.CROSSING and way.name != ""
    return length >= _SHORTEST_STEP or way.kind in _ALWAYS_MENTIONED or way.access != Access.OPEN or is_street_crossing


def _way_of_step(way: Way, stretches: list[_Stretch]) -> Way:
    """The step's first way, with the longest bridge or tunnel in the step, and with what most of it runs through."""
    structures: dict[int, int] = defaultdict(int)
    settings: dict[tuple[int, str], int] = defaultdict(int)
    for each in stretches:
        settings[each.way.setting, each.way.name] += each.end - each.start
        if each.way.structure != Structure.NONE:
            structures[each.way.structure] += each.end - each.start
    if not way.street_name:
        setting, name = max(settings, key=settings.__getitem__)
        if setting not in _STREET_SETTINGS:
            way = way._replace(setting=setting, name=name)
    return way._replace(structure=max(structures, key=structures.__getitem__)) if structures else way


def _with_joins(steps: list[StreetStep], path: Path) -> list[StreetStep]:
    """Add the line between each end and its join. That line is a step of its own only if it crosses a wall."""
    start, goal = path.start, path.goal
    first, last = start.off / MILLIMETRES, goal.off / MILLIMETRES
    if goal.join.approach == PAST_WALL:
        lat, lon = goal.join.lat / DEGREE, goal.join.lon / DEGREE
        way = Way(Kind.ESTIMATE)
        steps.append(StreetStep("straight", way, last, lat, lon, heading="", stays_on=False, is_past_wall=True))
    else:
        steps[-1] = steps[-1]._replace(metres=steps[-1].metres + last)
    if start.join.approach == PAST_WALL:
        return [steps[0]._replace(way=Way(Kind.ESTIMATE), metres=first, heading="", is_past_wall=True), *steps]
    return [steps[0]._replace(metres=steps[0].metres + first), *steps[1:]]


def _angle(arriving: Any, leaving: Any) -> Any:
    """The degrees of a turn to the right, from one bearing to another."""
    return (leaving - arriving + 180) % 360 - 180


def _heading(bearing: float) -> str:
    return _HEADINGS[round(bearing / 45) % len(_HEADINGS)]


def _turn(angle: float) -> str:
    side = "right" if angle > 0 else "left"
    if abs(angle) < _SLIGHT_TURN:
        return "straight"
    if abs(angle) < _TURN:
        return f"slight_{side}"
    return side if abs(angle) < _SHARP_TURN else f"sharp_{side}"
