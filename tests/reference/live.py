"""Random live data for a random feed, and that feed rewritten to say the same. Times are Unix seconds."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import accumulate, pairwise, product
from math import inf
from random import Random

from .brute import Reference
from .calls import DAY, HOUR, Call
from .random_feeds import METRE, clock


def with_unused_stops(tables, seed):
    """A copy of the feed with six more stops that no trip calls at.

    Some are platforms of the feed's stations and some stand alone. Each gets a row in transfers.txt.
    """
    tables, rng = deepcopy(tables), Random(f"unused {seed}")
    used = [row for row in tables["stops"] if is_platform(row) and float(row["stop_lat"] or 0)]
    for number, beside in enumerate(rng.choices(used, k=6)):
        north = f"{float(beside['stop_lat']) + rng.choice((0, 60, 300, 700)) * METRE:.6f}"
        parent = beside["parent_station"] if number % 3 else ""
        tables["stops"].append(beside | {"stop_id": f"U{number}", "stop_lat": north, "parent_station": parent})
        ends = rng.sample([f"U{number}", rng.choice((beside, rng.choice(used)))["stop_id"]], 2)
        rule = {"transfer_type": rng.choice("0123"), "min_transfer_time": "240"}
        route = {"to_route_id": rng.choice(tables["routes"])["route_id"]} if number % 2 else {}
        tables["transfers"].append({"from_stop_id": ends[0], "to_stop_id": ends[1], **rule, **route})
    return tables


@dataclass(eq=False)
class LiveRun:
    row: dict  # its row of trips.txt
    day: object
    calls: list
    planned: list  # its calls before any prediction
    timetabled: object = None  # the reference's run that it stands for
    keeps_start: bool = True
    keeps_end: bool = True
    first_stated: int | None = None  # the index, in `events(calls)`, of the first time that its update predicts
    onward: list = field(default_factory=list)  # the runs that its riders may stay seated into


class Disturbance:
    """Random trip updates, detours and closures for a feed, and the runs that result from them."""

    def __init__(self, tables, seed):
        self.rng, self.tables = Random(f"live {seed}"), tables
        self.timetable = timetable = Reference(tables).timetable
        first = datetime.strptime(tables["calendar"][0]["start_date"], "%Y%m%d").date()
        self.days, self.today = [first + timedelta(n) for n in range(9)], first + timedelta(4)
        self.platforms = [row["stop_id"] for row in tables["stops"] if is_platform(row)]
        changes = [row for row in tables["transfers"] if row["transfer_type"] not in ("4", "5")]
        self.ruled = {row.get(side) for row in changes for side in ("from_trip_id", "to_trip_id")}
        self.updates, self.detours, self.alerts, self.closures = [], [], [], []
        self.now = self.zero(self.today) + 8 * HOUR
        self.standing_for = {
            run: LiveRun(timetable.trips[run.trip], day, run.calls, run.calls, run)
            for day in self.days
            for run in timetable.runs_on(day)
        }
        self.runs = list(self.standing_for.values())
        for run in list(self.runs):
            if run.day in self.days[3:5] and run.row["trip_id"] not in timetable.frequencies:
                self.disturb(run)
        self.carry_delays()
        for _ in range(self.rng.choice((0, 2, 4))):
            self.close()

    def zero(self, day):
        """The instant from which a service day's times count: noon minus 12 hours."""
        return int(datetime(day.year, day.month, day.day, 12, tzinfo=self.timetable.zone).timestamp()) - 12 * HOUR

    def disturb(self, run):
        trip = {"trip_id": run.row["trip_id"], "start_date": f"{run.day:%Y%m%d}"}
        kind = self.rng.choice(["none"] * 5 + ["delay"] * 7 + ["cancel", "detour", "detour", "copy", "new", "replace"])
        if kind == "delay":
            self.predict(run, trip, range(0, 5 * len(run.calls), 5))
        elif kind == "cancel":
            self.updates.append({"trip": trip | {"schedule_relationship": self.rng.choice(("CANCELED", "DELETED"))}})
            self.runs.remove(run)
        elif kind == "detour" and trip["trip_id"] not in self.ruled:
            self.detour(run, trip)
        elif kind == "copy":
            self.copy(run, trip)
        elif kind == "new":
            row = {"trip_id": f"new {len(self.updates)}", "route_id": run.row["route_id"]}
            self.runs.append(LiveRun(row, run.day, run.calls, run.calls))
            self.list_calls(self.runs[-1], row | {"schedule_relationship": "NEW"})
        elif kind == "replace" and trip["trip_id"] not in self.ruled:
            self.list_calls(run, trip | {"schedule_relationship": "REPLACEMENT"})

    def predict(self, run, trip, sequences, **more):
        rng, changes, stated, skipped, calls = self.rng, [], {}, set(), list(run.calls)
        for position, (sequence, call) in enumerate(zip(sequences, run.calls, strict=True)):
            change, chance = {"stop_sequence": sequence}, rng.random()
            if chance < 0.4:
                delay = stated[2 * position] = rng.choice((-900, -60, 0, 45, 600, 2400))
                change["arrival"] = rng.choice(({"delay": delay}, {"time": call.arrival + delay}))
            elif chance < 0.48:
                change["schedule_relationship"] = "SKIPPED"
                skipped.add(position)
                call = call._replace(pickup=False, drop_off=False)
            elif chance < 0.53:
                change["schedule_relationship"], stated[2 * position] = "NO_DATA", None
            elif chance < 0.63:
                call = call._replace(pickup=rng.random() < 0.5, drop_off=rng.random() < 0.5)
                change["stop_time_properties"] = properties(call)
            if rng.random() < 0.3 and run.row["trip_id"] not in self.ruled:
                call = call._replace(stop=rng.choice(self.siblings(call.stop)))
                change.setdefault("stop_time_properties", {})["assigned_stop_id"] = call.stop
            calls[position] = call
            changes += [change] if len(change) > 1 else []
        self.updates.append({"trip": trip, "stop_time_update": changes, **more})
        run.calls = with_delays(calls, stated, skipped, self.now)
        run.first_stated = min((event for event, delay in stated.items() if delay is not None), default=None)

    def siblings(self, stop):
        parent = self.timetable.stops.parent
        return [each for each in self.platforms if each == stop or parent(each) == parent(stop) != ""]

    def copy(self, run, trip):
        shift, row = self.rng.choice((60, 420, 1800)), run.row | {"trip_id": f"copy {len(self.updates)}"}
        calls = [shifted(call, shift) for call in run.calls]
        start = clock(calls[0].departure - self.zero(run.day))
        self.runs.append(LiveRun(row, run.day, calls, calls))
        if self.rng.random() < 0.5:
            self.updates.append({"trip": trip | {"schedule_relationship": "ADDED", "start_time": start}})
        self.predict(
            self.runs[-1],
            trip | {"schedule_relationship": "DUPLICATED"},
            range(0, 5 * len(calls), 5),
            trip_properties=trip | {"trip_id": row["trip_id"], "start_time": start},
        )

    def list_calls(self, run, trip):
        """Give a run random calls, and add an update that lists them. A replacement keeps its run's two end stops."""
        stops = self.rng.sample(self.platforms, self.rng.randint(2, 4))
        if run.timetabled:
            ends = [run.calls[0].stop, run.calls[-1].stop]
            elsewhere = [stop for stop in stops if not any(stop in self.siblings(call.stop) for call in run.calls)]
            stops = [ends[0], *elsewhere, ends[1]]
            run.keeps_end = not any(ends[1] in self.siblings(call.stop) for call in run.calls[1:-1])
        times = accumulate([run.calls[0].departure, *(self.rng.choice((1, 120, 900)) for _ in stops[1:])])
        run.calls = run.planned = [Call(stop, time, time, True, True) for stop, time in zip(stops, times, strict=True)]
        field = self.rng.choice(("time", "scheduled_time"))
        changes = [{"stop_id": call.stop, "departure": {field: call.departure}} for call in run.calls]
        self.updates.append({"trip": trip, "stop_time_update": changes})

    def detour(self, run, trip):
        rng, calls = self.rng, run.calls
        first = rng.randrange(len(calls))
        last, delay = rng.randrange(first, len(calls)), rng.choice((0, 60, 600))
        stops, reference = rng.sample(self.platforms, rng.randint(0, 2)), calls[max(first - 1, 0)].arrival
        new = [Call(stop, reference + 90 * n, reference + 90 * n, True, True) for n, stop in enumerate(stops, 1)]
        calls = [*calls[:first], *new, *(shifted(call, delay) for call in calls[last + 1 :])]
        if len(calls) < 2:
            return
        run.keeps_start, run.keeps_end = first > 0, last < len(run.calls) - 1
        run.calls = run.planned = with_times(calls, accumulate(events(calls), max))
        modification = {
            "start_stop_selector": {"stop_sequence": 5 * first},
            "end_stop_selector": {"stop_sequence": 5 * last},
            "propagated_modification_delay": delay,
            "replacement_stops": [
                {"stop_id": each.stop, "travel_time_to_stop": each.arrival - reference} for each in new
            ],
        }
        selected = {"selected_trips": [{"trip_ids": [trip["trip_id"]]}], "service_dates": [trip["start_date"]]}
        self.detours.append(selected | {"modifications": [modification]})
        if rng.random() < 0.5:
            selector = {"affected_trip_id": trip["trip_id"], "start_date": trip["start_date"]}
            self.predict(run, {"modified_trip": selector}, range(1, len(calls) + 1))

    def carry_delays(self):
        """Pass each late vehicle's delay on to its next run.

        That run keeps its departure times but arrives late. Seated riders go on in a delayed copy of it, which nobody
        else can board.
        """
        timetabled = sorted((run for run in self.runs if run.timetabled), key=lambda run: ends_of(run.timetabled))
        running, ready, for_seated = set(timetabled), defaultdict(int), {}
        for run in timetabled:
            if run.keeps_start and (late := with_late_vehicle(run, ready[run])):
                for_seated[run] = replace(run, calls=[call._replace(pickup=False) for call in late], onward=[])
                run.calls = [call._replace(departure=own.departure) for call, own in zip(late, run.calls, strict=True)]
            for following in self.made_next(run.timetabled) if run.keeps_end else ():
                if run.timetabled.calls[-1].arrival <= following.calls[0].departure < run.calls[-1].arrival:
                    onward = self.standing_for.get(following)
                    ready[onward] = max(ready[onward], run.calls[-1].arrival)
        self.runs += for_seated.values()
        for run in self.runs:
            for promised in self.timetable.continuations(run.timetabled) if run.timetabled and run.keeps_end else ():
                onward = self.standing_for[promised]
                seat = for_seated.get(onward, onward)
                if onward in running and onward.keeps_start and seat.calls[0].departure >= run.calls[-1].arrival:
                    run.onward.append(seat)

    def made_next(self, run):
        """The runs that the vehicle may make next: its in-seat links, and the next run of its block."""
        trips = self.timetable.trips
        runs = self.timetable.single_runs(run.day).values()
        name = trips[run.trip].get("block_id")
        block = [each for each in runs if name and trips[each.trip].get("block_id") == name]
        block.sort(key=ends_of)
        following = [after for before, after in pairwise(block) if before is run]
        return [*self.timetable.continuations(run), *following]

    def close(self):
        """Add a random NO_SERVICE alert for a stop, a line, a line at a stop, or a trip."""
        rng = self.rng
        model = rng.choice([run for run in self.runs if run.day in self.days[3:6]])
        call, route = rng.choice(model.calls), model.row["route_id"]
        stop = rng.choice((call.stop, self.timetable.stops.station(call.stop) or call.stop))
        selector = rng.choice(
            (
                {"stop_id": stop},
                {"stop_id": stop, "route_id": route},
                {"route_id": route},
                {"trip": {"trip_id": model.row["trip_id"]}},
            )
        )
        start = call.departure - rng.choice((0, 300, 2 * HOUR))
        end = start + rng.choice((240, HOUR, 3 * HOUR, DAY, 6 * DAY))
        periods = [{"start": start, "end": end}]
        if rng.random() < 0.2:
            start, end, periods = self.now, self.now + DAY, []
        self.alerts.append({"effect": "NO_SERVICE", "informed_entity": [selector], "active_period": periods})
        self.closures.append((selector, start, end))

    def closed(self, run):
        """A run's calls with all closures applied, and for each call whether the vehicle does not come at all."""
        calls, halted = list(run.calls), [False] * len(run.calls)
        leaves, arrives = calls[0].departure, calls[-1].arrival
        for (selector, start, end), at in product(self.closures, range(len(calls))):
            call = calls[at]
            if selector.get("route_id", run.row["route_id"]) != run.row["route_id"]:
                continue
            if "trip" in selector:
                halted[at] |= selector["trip"]["trip_id"] == run.row["trip_id"] and start <= arrives and leaves < end
            elif "stop_id" not in selector:
                halted[at] |= start <= call.departure < end or leaves < start <= call.departure
            elif selector["stop_id"] in (call.stop, self.timetable.stops.station(call.stop)):
                pickup = call.pickup and not start <= call.departure < end
                calls[at] = call._replace(pickup=pickup, drop_off=call.drop_off and not start <= call.arrival < end)
            if halted[at]:
                calls[at] = call._replace(pickup=False, drop_off=False)
        return calls, halted

    def rewritten(self, street_map=None):
        """A Reference on a static feed with a trip for each live run, and a type 4 transfer for each in-seat link."""
        tables = {name: self.tables.get(name, []) for name in ("agency", "stops", "pathways", "routes")}
        tables |= {name: [] for name in ("trips", "stop_times", "calendar_dates")}
        names, halted, of_trip = {run: f"run {number}" for number, run in enumerate(self.runs)}, {}, defaultdict(list)
        real_calls = {}
        eve = self.days[0] - timedelta(1)  # one service day holds them all
        tables["calendar_dates"].append({"service_id": "all", "date": f"{eve:%Y%m%d}", "exception_type": "1"})
        for run, name in names.items():
            calls, halted[run] = self.closed(run)
            real_calls[name] = calls
            # A static trip is skipped if its times go back or are all equal. So these stand-in calls are written,
            # and the real calls replace them once the feed has been read.
            calls = with_times(calls, accumulate(events(calls), max))
            calls.append(shifted(calls[-1], HOUR))
            tables["trips"].append(run.row | {"trip_id": name, "service_id": "all", "block_id": ""})
            tables["stop_times"] += [stop_time(name, n, call, self.zero(eve)) for n, call in enumerate(calls)]
            of_trip[run.row["trip_id"]].append(name)
        tables["transfers"] = [
            {"transfer_type": "4", "from_trip_id": names[run], "to_trip_id": names[onward]}
            for run in self.runs
            for onward in run.onward
            if not (halted[run][-1] or halted[onward][0])
        ]
        reference = Reference(tables, street_map)
        for name, calls in real_calls.items():
            reference.timetable.calls[name] = [shifted(call, -self.zero(eve)) for call in calls]
        # The other rows of transfers.txt are looked up in the original feed, by each run's original trip id.
        trips, own_rule = {name: trip for trip, runs in of_trip.items() for name in runs}, self.timetable
        own_rule.trips |= {run.row["trip_id"]: run.row for run in self.runs}
        reference.timetable.rows_between = own_rule.rows_between
        reference.timetable.rule = lambda run, a, onward, b: own_rule.rule(trips[run], a, trips[onward], b)
        return reference


def ends_of(run):
    return run.calls[0].departure, run.calls[-1].arrival


def is_platform(row):
    return row["location_type"] in ("", "0")


def properties(call):
    names = {True: "REGULAR", False: "NONE"}
    return {"pickup_type": names[call.pickup], "drop_off_type": names[call.drop_off]}


def stop_time(trip, sequence, call, zero):
    return {
        "trip_id": trip,
        "stop_sequence": str(sequence),
        "stop_id": call.stop,
        "arrival_time": clock(call.arrival - zero),
        "departure_time": clock(call.departure - zero),
        "pickup_type": "0" if call.pickup else "1",
        "drop_off_type": "0" if call.drop_off else "1",
    }


def shifted(call, seconds):
    return call._replace(arrival=call.arrival + seconds, departure=call.departure + seconds)


def events(calls):
    """The calls' times in one list: arrival, departure, arrival, departure, and so on."""
    return [time for call in calls for time in (call.arrival, call.departure)]


def with_times(calls, times):
    times = list(times)
    return [call._replace(arrival=times[2 * n], departure=times[2 * n + 1]) for n, call in enumerate(calls)]


def with_delays(calls, stated, skipped, now):
    """The calls at their live times. `stated` maps an index in `events(calls)` to its delay, or to None for NO_DATA."""
    planned, delay, delays = events(calls), None, []
    for event in range(len(planned)):
        delay = stated.get(event, delay)
        delays.append(delay)
    firm = [event for event in sorted(stated) if stated[event] is not None]
    fixed = dict(zip(firm, accumulate((planned[event] + stated[event] for event in firm), max), strict=True))
    times, moved_earlier = [], []
    for event, (time, delay) in enumerate(zip(planned, delays, strict=True)):
        next_fixed = min((fixed[each] for each in firm if each >= event), default=inf)
        moved_earlier.append(time + (delay or 0) > next_fixed)
        time = fixed.get(event, min(time + (delay or 0), next_fixed))
        times.append(times[-1] if event > 1 and event // 2 in skipped else max([time, *times[-1:]]))
    calls = with_times(calls, times)
    for position, call in enumerate(calls):
        if moved_earlier[2 * position + 1] and 2 * position < firm[0] and times[1] <= now:
            calls[position] = call._replace(pickup=False)
    return calls


def with_late_vehicle(run, ready):
    """A run's calls if its vehicle is not ready until `ready`.

    The result is None if the vehicle is in time, or if the run's own update predicts otherwise.
    """
    own, first = events(run.calls), run.first_stated
    if own[1] >= ready or first == 0 or (first and own[first] < ready):
        return None
    late = [min(time + ready - run.planned[0].departure, own[first] if first else inf) for time in events(run.planned)]
    return with_times(run.calls, map(max, own, late))
