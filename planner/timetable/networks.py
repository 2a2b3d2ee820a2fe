"""Groups runs into patterns, and builds from patterns and links the network and its mirror image in time."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, Lists, concatenated, group_offsets, layout, offsets, read_only, records, take
from planner.kernels.transit.build import lay_out, split_overtaking
from planner.kernels.transit.network import BOARDING, CALL, LINK, LINK_GROUP, NOBODY, PATTERN, Network, Times

# A run's times are `times[first : first + calls] + shift`.
SOURCE_RUN = layout(
    first="i8", calls="i4", shift="i4", layout="i4", service="i4", trip="i4", headway="i4", group="i8", pattern="i4"
)
SOURCE_LINK = layout(run="i4", position="i4", to_run="i4", to_position="i4", service="i4", next_day="i4", seated="?")
# A service with this many runs of a layout gets patterns of its own, so that on other days one test skips them all.
_RUNS_FOR_OWN_PATTERN = 10
_NO_TIMES = Times(np.empty(0, np.int32), np.empty(0, np.int32))


class Layout(NamedTuple):
    """What the runs of a pattern share."""

    line: int
    timezone: int
    accessibility: int
    takes_bicycles: bool
    calls: bytes  # CALL records


class Patterns(NamedTuple):
    patterns: np.ndarray
    calls: np.ndarray
    runs: np.ndarray  # SOURCE_RUN, in the order of the patterns
    hops: np.ndarray  # per call: the fastest time to the next
    forward_times: Times
    backward_times: Times


def build_patterns(
    runs: np.ndarray, layouts: list[Layout], arrivals: np.ndarray, departures: np.ndarray, any_service: int
) -> Patterns:
    """Groups SOURCE_RUN records into patterns: runs of one layout, of which none overtakes another."""
    arrivals, departures = read_only(arrivals), read_only(departures)
    group = runs["layout"].astype(np.int64) << 32
    _, which, count = np.unique(group | runs["service"], return_inverse=True, return_counts=True)
    runs["group"] = group | np.where(count[which] >= _RUNS_FOR_OWN_PATTERN, runs["service"] + 1, 0)
    leaves, arrives = departures[runs["first"]], arrivals[runs["first"] + runs["calls"] - 1]
    runs = runs.take(np.lexsort((arrives + runs["shift"], leaves + runs["shift"], runs["group"])))
    split_overtaking(runs, arrivals, departures, np.empty((len(runs), 2), np.int32))
    runs = runs.take(np.argsort(runs["pattern"], kind="stable"))

    first_run = offsets(np.bincount(runs["pattern"]))
    first_runs = runs[first_run[:-1]]
    pattern_layouts = [layouts[number] for number in first_runs["layout"].tolist()]
    mixed = np.bincount(runs["pattern"], runs["service"] != first_runs["service"][runs["pattern"]]) > 0
    patterns = records(
        PATTERN,
        line=[each.line for each in pattern_layouts],
        timezone=[each.timezone for each in pattern_layouts],
        accessibility=[each.accessibility for each in pattern_layouts],
        takes_bicycles=[each.takes_bicycles for each in pattern_layouts],
        calls=first_runs["calls"],
        runs=np.diff(first_run),
    )
    patterns["service"] = np.where(mixed, any_service, first_runs["service"])
    first_time = offsets(patterns["calls"].astype(np.int64) * patterns["runs"])
    patterns["first_time"], patterns["first_run"] = first_time[:-1], first_run[:-1]
    patterns["first_call"] = offsets(patterns["calls"])[:-1]
    calls = np.frombuffer(bytearray().join(each.calls for each in pattern_layouts), CALL)
    calls["pattern"] = np.repeat(np.arange(len(patterns)), patterns["calls"])

    forward, backward = (Times(*np.empty((2, first_time[-1]), np.int32)) for _ in range(2))
    hops = np.empty(len(calls), np.int32)
    lay_out(patterns, runs, Times(departures, arrivals), forward, backward, hops)
    return Patterns(patterns, calls, runs, hops, forward, backward)


class _Parts(NamedTuple):
    """A network before it is indexed."""

    patterns: np.ndarray
    calls: np.ndarray
    run_service: np.ndarray
    links: np.ndarray  # SOURCE_LINK
    times: Times
    live_times: Times


def networks(built: Patterns, links: np.ndarray, boarding_points: int) -> tuple[Network, Network]:
    """The network for a search forward in time, and its mirror image for one backward."""
    parts = _Parts(
        built.patterns, built.calls.copy(), built.runs["service"].copy(), links, built.forward_times, _NO_TIMES
    )
    mirror, calls = _mirrored(parts, built.backward_times, _NO_TIMES), range(len(parts.calls))
    return (
        _indexed(parts, _boardings(parts, calls, boarding_points)),
        _indexed(mirror, _boardings(mirror, calls, boarding_points)),
    )


def extended(
    forward: Network, backward: Network, run_service: np.ndarray, live: Patterns, links: np.ndarray
) -> tuple[Network, Network]:
    """Both networks with the live patterns appended.

    `run_service` replaces the services of the existing runs, and `links` replaces all the links.
    """
    patterns = live.patterns.copy()
    patterns["first_time"] += len(forward.departures)
    forward = forward._replace(live_departures=live.forward_times.departures, live_arrivals=live.forward_times.arrivals)
    backward = backward._replace(
        live_departures=live.backward_times.departures, live_arrivals=live.backward_times.arrivals
    )
    run_service = np.concatenate([run_service, live.runs["service"]])
    return with_patterns(forward, backward, patterns, live.calls, run_service, links)


def with_patterns(
    forward: Network,
    backward: Network,
    patterns: np.ndarray,
    calls: np.ndarray,
    run_service: np.ndarray,
    links: np.ndarray,
) -> tuple[Network, Network]:
    """Both networks with more patterns, whose times the networks hold already.

    `run_service` and `links` cover all runs, old and new.
    """
    patterns, calls = patterns.copy(), calls.copy()
    patterns["first_call"] = len(forward.calls) + offsets(patterns["calls"])[:-1]
    patterns["first_run"] = len(forward.run_service) + offsets(patterns["runs"])[:-1]
    calls["pattern"] = len(forward.patterns) + np.repeat(np.arange(len(patterns)), patterns["calls"])
    parts = _Parts(
        patterns=np.concatenate([forward.patterns, patterns], dtype=PATTERN),
        calls=concatenated([forward.calls, calls], CALL),
        run_service=run_service,
        links=links,
        times=Times(forward.departures, forward.arrivals),
        live_times=Times(forward.live_departures, forward.live_arrivals),
    )
    mirror = _mirrored(
        parts, Times(backward.departures, backward.arrivals), Times(backward.live_departures, backward.live_arrivals)
    )
    # The old boardings are sorted already, so the new ones are merged in. The mirror image has the new patterns first.
    boarding_points, moved = forward.boarding_point_count, _as_bytes(backward.boardings).copy().view(BOARDING)
    moved["call"] += len(calls)
    moved["pattern"] += len(patterns)
    new_forward = _boardings(parts, range(len(forward.calls), len(parts.calls)), boarding_points)
    new_backward = _boardings(mirror, range(len(calls)), boarding_points)
    return (
        _indexed(parts, _merged(Lists(forward.boardings, forward.first_boarding), new_forward)),
        _indexed(mirror, _merged(new_backward, Lists(moved, backward.first_boarding))),
    )


def source_links(network: Network) -> np.ndarray:
    """The network's links as SOURCE_LINK records."""
    link_groups = network.link_groups[network.links["link_group"]]
    first_call = np.repeat(network.patterns["first_call"], network.patterns["runs"])
    return records(
        SOURCE_LINK,
        **{name: network.links[name] for name in ("run", "to_run", "service", "next_day")},
        seated=link_groups["seated"],
        position=link_groups["call"] - first_call[network.links["run"]],
        to_position=link_groups["to_call"] - first_call[network.links["to_run"]],
    )


def _mirrored(parts: _Parts, times: Times, live_times: Times) -> _Parts:
    """The mirror image: patterns, calls, runs and links reversed. The given times are mirrored already."""
    run_count, old = len(parts.run_service), parts.links
    patterns, calls = np.flip(parts.patterns).copy(), np.flip(_as_bytes(parts.calls)).copy().view(CALL)
    patterns["first_call"] = len(calls) - patterns["first_call"] - patterns["calls"]
    patterns["first_run"] = run_count - patterns["first_run"] - patterns["runs"]
    # The timetable's times and the live ones are each mirrored by themselves.
    own, live = len(times.departures), len(live_times.departures)
    size = patterns["calls"].astype(np.int64) * patterns["runs"]
    patterns["first_time"] = np.where(patterns["first_time"] < own, own, 2 * own + live) - patterns["first_time"] - size
    calls["pattern"] = len(patterns) - 1 - calls["pattern"]
    calls["board"], calls["alight"] = np.flip(parts.calls["alight"]), np.flip(parts.calls["board"])
    last_position = np.repeat(parts.patterns["calls"], parts.patterns["runs"]) - 1
    links = old.copy()
    links["run"], links["position"] = run_count - 1 - old["to_run"], last_position[old["to_run"]] - old["to_position"]
    links["to_run"], links["to_position"] = run_count - 1 - old["run"], last_position[old["run"]] - old["position"]
    return _Parts(patterns, calls, np.flip(parts.run_service).copy(), links, times, live_times)


def _indexed(parts: _Parts, by_boarding_point: Lists) -> Network:
    calls, boardings = parts.calls, by_boarding_point.items
    link_groups, links = _link_groups(parts)
    first_link_group = group_offsets(link_groups["call"], len(calls))
    calls["first_link_group"], calls["end_link_group"] = first_link_group[:-1], first_link_group[1:]
    return Network(
        first_boarding=by_boarding_point.first.astype(np.int32),
        boardings=boardings,
        patterns=parts.patterns,
        calls=calls,
        link_groups=link_groups,
        links=links,
        run_service=parts.run_service,
        earliest=int(boardings["earliest"].min(initial=NEVER)),
        latest=int(boardings["latest"].max(initial=-NEVER)),
        departures=parts.times.departures,
        arrivals=parts.times.arrivals,
        live_departures=parts.live_times.departures,
        live_arrivals=parts.live_times.arrivals,
    )


def _boardings(parts: _Parts, among: range, boarding_points: int) -> Lists:
    """For each boarding point: a BOARDING record for each of these calls at which riders may board there."""
    calls, departures, live_departures = parts.calls, parts.times.departures, parts.live_times.departures
    boardable = among.start + np.flatnonzero(calls["board"][among.start : among.stop] != NOBODY)
    boardable = boardable[np.argsort(calls["boarding_point"][boardable], kind="stable")]
    pattern = parts.patterns.take(calls["pattern"][boardable])
    column = pattern["first_time"] + (boardable - pattern["first_call"]) * pattern["runs"]
    boardings = records(
        BOARDING,
        call=boardable,
        pattern=calls["pattern"][boardable],
        earliest=take(departures, live_departures, column),
        latest=take(departures, live_departures, column + pattern["runs"] - 1),
        accessibility=np.minimum(pattern["accessibility"], calls["board"][boardable]),
        **{name: pattern[name] for name in ("service", "line", "timezone", "takes_bicycles")},
    )
    return Lists(boardings, group_offsets(calls["boarding_point"][boardable], boarding_points))


def _merged(before: Lists, after: Lists) -> Lists:
    """For each boarding point: its boardings in `before`, and then those in `after`."""
    places = np.repeat(before.first[1:], np.diff(after.first))
    merged = np.insert(_as_bytes(before.items), places, _as_bytes(after.items))
    return Lists(merged.view(BOARDING), before.first + after.first)


def _as_bytes(array: np.ndarray) -> np.ndarray:
    """A view of records without their fields. numpy copies these several times quicker."""
    return array.view(f"V{array.itemsize}")


def _link_groups(parts: _Parts) -> tuple[np.ndarray, np.ndarray]:
    """LINK_GROUP records sorted by call, and LINK records sorted by link group and then by run."""
    links, first_call = parts.links, np.repeat(parts.patterns["first_call"], parts.patterns["runs"])
    call, to_call = first_call[links["run"]] + links["position"], first_call[links["to_run"]] + links["to_position"]
    key = (call.astype(np.int64) * len(parts.calls) + to_call) * 2 + links["seated"]
    order = np.lexsort((links["run"], key))
    links, call, to_call = links[order], call[order], to_call[order]
    _, first, link_group, count = np.unique(key[order], return_index=True, return_inverse=True, return_counts=True)
    link_groups = records(
        LINK_GROUP,
        call=call[first],
        to_call=to_call[first],
        first_link=first,
        end_link=first + count,
        seated=links["seated"][first],
    )
    columns = {name: links[name] for name in ("run", "to_run", "service", "next_day")}
    return link_groups, records(LINK, link_group=link_group, **columns)
