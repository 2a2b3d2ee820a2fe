"""From runs, links and changes to the network and its mirror image."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import group_offsets, layout, offsets, read_only, records, take
from planner.kernels.network import BOARDING, CALL, JUNCTION, LINK, NEVER, NOBODY, PATTERN, Network
from planner.kernels.patterns import lay_out, split_overtaking, time_hops

# A run's times are `times[first : first + calls] + shift`.
SOURCE_RUN = layout(
    first="i8", calls="i4", shift="i4", layout="i4", service="i4", trip="i4", headway="i4", group="i8", pattern="i4"
)
SOURCE_LINK = layout(
    metres="f8", run="i4", position="i4", to_run="i4", to_position="i4", service="i4", next_day="i4", seated="?"
)
# A service with this many runs of a layout gets patterns of its own, which other days skip at a glance.
_OWN_PATTERN = 10


Times = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # the last fields of a Network


class Layout(NamedTuple):
    """What the runs of a pattern share."""

    line: int
    timezone: int
    access: int
    calls: bytes


class Changes(NamedTuple):
    berths: np.ndarray
    changes: np.ndarray


class Patterns(NamedTuple):
    patterns: np.ndarray
    calls: np.ndarray
    runs: np.ndarray  # SOURCE_RUN, in the order of the patterns
    hops: np.ndarray  # per call: the fastest time to the next
    forward_times: tuple[np.ndarray, np.ndarray]  # departures and arrivals
    backward_times: tuple[np.ndarray, np.ndarray]


def call_records(berth: np.ndarray, board: np.ndarray, alight: np.ndarray) -> bytes:
    return records(CALL, berth=berth, board=board, alight=alight).tobytes()


def build_patterns(
    runs: np.ndarray, layouts: list[Layout], arrivals: np.ndarray, departures: np.ndarray, any_service: int
) -> Patterns:
    arrivals, departures = read_only(arrivals), read_only(departures)
    group = runs["layout"].astype(np.int64) << 32
    _, which, count = np.unique(group | runs["service"], return_inverse=True, return_counts=True)
    runs["group"] = group | np.where(count[which] >= _OWN_PATTERN, runs["service"] + 1, 0)
    leaves, arrives = departures[runs["first"]], arrivals[runs["first"] + runs["calls"] - 1]
    runs = runs.take(np.lexsort((arrives + runs["shift"], leaves + runs["shift"], runs["group"])))
    split_overtaking(runs, arrivals, departures, np.empty((len(runs), 2), np.int32))
    runs = runs.take(np.argsort(runs["pattern"], kind="stable"))

    first_run = offsets(np.bincount(runs["pattern"]))
    heads = runs[first_run[:-1]]
    line, timezone, access, packed = zip(*(layouts[number] for number in heads["layout"].tolist()), strict=True)
    mixed = np.bincount(runs["pattern"], runs["service"] != heads["service"][runs["pattern"]]) > 0
    patterns = records(
        PATTERN, line=line, timezone=timezone, access=access, calls=heads["calls"], runs=np.diff(first_run)
    )
    patterns["service"] = np.where(mixed, any_service, heads["service"])
    first_time = offsets(patterns["calls"].astype(np.int64) * patterns["runs"])
    patterns["first_time"], patterns["first_run"] = first_time[:-1], first_run[:-1]
    patterns["first_call"] = offsets(patterns["calls"])[:-1]
    calls = np.frombuffer(bytearray().join(packed), CALL)
    calls["pattern"] = np.repeat(np.arange(len(patterns)), patterns["calls"])

    blocks = np.empty((4, first_time[-1]), np.int32)
    departures_by_call, departures_by_run, arrivals_by_call, arrivals_by_run = blocks
    lay_out(patterns, runs, departures, departures_by_call, departures_by_run)
    lay_out(patterns, runs, arrivals, arrivals_by_call, arrivals_by_run)
    hops = np.empty(len(calls), np.int32)
    time_hops(patterns, departures_by_call, arrivals_by_call, hops)
    for block in (arrivals_by_call, departures_by_run):
        block[:] = -block[::-1]
    return Patterns(
        patterns, calls, runs, hops, (departures_by_call, arrivals_by_run), (arrivals_by_call, departures_by_run)
    )


def networks(built: Patterns, links: np.ndarray, forward: Changes, backward: Changes) -> tuple[Network, Network]:
    none = np.empty(0, np.int32)
    times = (*built.forward_times, none, none), (*built.backward_times, none, none)
    return _mirrored(
        built.patterns, built.calls.copy(), built.runs["service"].copy(), links, times, (forward, backward)
    )


def extended(
    forward: Network, backward: Network, run_service: np.ndarray, live: Patterns, links: np.ndarray
) -> tuple[Network, Network]:
    """With live patterns after their own, other services for their runs, and other links."""
    patterns, calls = live.patterns.copy(), live.calls.copy()
    patterns["first_time"] += len(forward.departures)
    patterns["first_call"] += len(forward.calls)
    patterns["first_run"] += len(run_service)
    calls["pattern"] += len(forward.patterns)
    return _mirrored(
        np.concatenate([forward.patterns, patterns], dtype=PATTERN),
        np.concatenate([forward.calls, calls], dtype=CALL),
        np.concatenate([run_service, live.runs["service"]]),
        links,
        (
            (forward.departures, forward.arrivals, *live.forward_times),
            (backward.departures, backward.arrivals, *live.backward_times),
        ),
        (Changes(forward.berths, forward.changes), Changes(backward.berths, backward.changes)),
    )


def _mirrored(
    patterns: np.ndarray,
    calls: np.ndarray,
    services: np.ndarray,
    links: np.ndarray,
    times: tuple[Times, Times],
    changes: tuple[Changes, Changes],
) -> tuple[Network, Network]:
    first_call = np.repeat(patterns["first_call"], patterns["runs"])
    call, to_call = first_call[links["run"]] + links["position"], first_call[links["to_run"]] + links["to_position"]
    ahead = _network(patterns, calls, services, times[0], links, call, to_call, changes[0])

    patterns, calls, mirrored = patterns[::-1].copy(), calls[::-1].copy(), links.copy()
    patterns["first_call"] = len(calls) - patterns["first_call"] - patterns["calls"]
    patterns["first_run"] = len(services) - patterns["first_run"] - patterns["runs"]
    own, live = len(ahead.departures), len(ahead.live_departures)  # each is mirrored by itself
    size = patterns["calls"].astype(np.int64) * patterns["runs"]
    patterns["first_time"] = np.where(patterns["first_time"] < own, own, 2 * own + live) - patterns["first_time"] - size
    calls["pattern"] = len(patterns) - 1 - calls["pattern"]
    calls["board"], calls["alight"] = ahead.calls["alight"][::-1], ahead.calls["board"][::-1]
    mirrored["run"], mirrored["to_run"] = len(services) - 1 - links["to_run"], len(services) - 1 - links["run"]
    call, to_call = len(calls) - 1 - to_call, len(calls) - 1 - call
    return ahead, _network(patterns, calls, services[::-1].copy(), times[1], mirrored, call, to_call, changes[1])


def _network(
    patterns: np.ndarray,
    calls: np.ndarray,
    run_service: np.ndarray,
    times: Times,
    links: np.ndarray,
    call: np.ndarray,
    to_call: np.ndarray,
    changes: Changes,
) -> Network:
    boardable = np.flatnonzero(calls["board"] != NOBODY)
    boardable = boardable[np.argsort(calls["berth"][boardable], kind="stable")]
    pattern = patterns.take(calls["pattern"][boardable])
    column = pattern["first_time"] + (boardable - pattern["first_call"]) * pattern["runs"]
    boardings = records(
        BOARDING,
        call=boardable,
        pattern=calls["pattern"][boardable],
        earliest=take(times[0], times[2], column),
        latest=take(times[0], times[2], column + pattern["runs"] - 1),
        access=np.minimum(pattern["access"], calls["board"][boardable]),
        **{name: pattern[name] for name in ("service", "line", "timezone")},
    )
    berths = changes.berths.copy()
    first = group_offsets(calls["berth"][boardable], len(berths))
    berths["first_boarding"], berths["end_boarding"] = first[:-1], first[1:]

    key = (call.astype(np.int64) * len(calls) + to_call) * 2 + links["seated"]
    order = np.lexsort((links["run"], key))
    links = links[order]
    _, heads, junction, count = np.unique(key[order], return_index=True, return_inverse=True, return_counts=True)
    junctions = records(
        JUNCTION,
        call=call[order[heads]],
        to_call=to_call[order[heads]],
        first_link=heads,
        end_link=heads + count,
        **{name: links[name][heads] for name in ("seated", "metres")},
    )
    first = group_offsets(junctions["call"], len(calls))
    calls["first_junction"], calls["end_junction"] = first[:-1], first[1:]
    links = records(LINK, junction=junction, **{name: links[name] for name in ("run", "to_run", "service", "next_day")})
    span = np.array([boardings["earliest"].min(initial=NEVER), boardings["latest"].max(initial=-NEVER)], np.int32)
    return Network(berths, changes.changes, boardings, patterns, calls, junctions, links, run_service, span, *times)
