"""Groups stops into the places, hubs and districts that a name can stand for, and finds an id's platforms."""

import numpy as np
import pandas as pd

from planner.base.arrays import NONE, Lists, Texts, ranges
from planner.base.geo import haversine
from planner.base.name_index import NameIndex, build_index
from planner.base.namesakes import groups, near_namesakes
from planner.base.spelling import STREET, fold, unmarked
from planner.feeds.gtfs.codes import PLATFORM, STATION
from planner.feeds.gtfs.schedule import Schedule
from planner.timetable.build.districts import find_districts
from planner.timetable.tables import Places, Termini

STEP = 500  # metres. Stops of one name are one place if steps no longer than this connect them
_MOST_TERMINI = 4  # of one headsign
_LEAST_RENOWN, _MOST_RENOWN = -3, 4  # in the unit of importance, before these two costs
_STREET_NAME_COST, _SHARED_NAME_COST = 2, 4
_VEHICLE_SIZES = {"rail": 6, "subway": 6, "ferry": 4, "air": 4, "tram": 2}  # as multiples of a bus


def stop_platforms(stops: pd.DataFrame, served: np.ndarray) -> Lists:
    """A station stands for its platforms, and any other stop for itself."""
    kind, parent = stops["kind"].to_numpy(), stops["parent"].to_numpy()
    children = np.flatnonzero((kind == PLATFORM) & (parent != NONE) & (kind[parent] == STATION))
    selves = np.flatnonzero(served | ~np.isin(np.arange(len(stops)), parent[children]))
    owners, members = np.concatenate([selves, parent[children]]), np.concatenate([selves, children])
    return Lists.of(owners, members.astype(np.int32), len(stops))


def stop_service(schedule: Schedule, stop_patterns: Lists, run_trips: np.ndarray) -> np.ndarray:
    """Per stop: the runs that call, weighted by the size of their vehicles. On-demand service counts as one run."""
    line_size = np.array([_VEHICLE_SIZES.get(mode, 1) for mode in schedule.lines["mode"]], float)
    stop_pattern, line = (schedule.trips[name].to_numpy()[run_trips] for name in ("stop_pattern", "line"))
    runs = np.bincount(stop_pattern, line_size[line], len(stop_patterns))
    service = np.bincount(stop_patterns.items["stop"], runs[stop_patterns.owners()], len(schedule.stops)).astype(float)
    if on_demand := schedule.on_demand:
        calls, members = on_demand.on_demand_calls, on_demand.group_members
        stops = np.union1d(calls["stop"][calls["stop"] != NONE], members["stop"][members["group"].isin(calls["group"])])
        service[stops] = np.maximum(service[stops], 1)
    return service


def build_places(
    schedule: Schedule, stop_patterns: Lists, stop_lines: Lists, platforms: Lists, service: np.ndarray
) -> Places:
    stops = schedule.stops.assign(key=_folded(schedule.stops["name"]))
    stops["stop"], stops["is_named"] = stops.index, stops["kind"].isin((PLATFORM, STATION)) & (stops["key"] != "")
    named = stops[stops["is_named"]].assign(is_hub=False)
    cluster = _clusters(stops, stops["is_named"].to_numpy(), stops["key"], np.full(len(stops), STEP))
    named["place"] = pd.factorize(cluster[named.index])[0]
    named = named.sort_values(["place", "kind"], ascending=[True, False], kind="stable")
    hubs = _hub_stops(stops, named, platforms)
    members = pd.concat([named, hubs])
    places = members.drop_duplicates("place").set_index("place")[["stop", "name", "lat", "lon", "is_hub"]]

    pairs = _platform_pairs(members, platforms)
    of_stop = np.full(len(stops), NONE, np.int32)
    own_pairs = pairs[~places["is_hub"].to_numpy()[pairs["place"]]]
    of_stop[own_pairs["stop"]] = own_pairs["place"]  # a platform with no name belongs to its station's place
    of_stop[named["stop"]] = named["place"]
    places["within"] = _larger_places(named, hubs, of_stop, len(places))
    places["service"] = np.bincount(pairs["place"], service[pairs["stop"]], len(places))
    is_served = places["service"] > 0
    median_service = places.loc[is_served, "service"].median()

    districts = find_districts(places[is_served & (places["within"] == NONE) & places["lat"].notna()], len(places))
    district_pairs = districts.members.merge(pairs.rename(columns={"place": "member"}))[["place", "stop"]]
    district_of_stop = np.full(len(stops), NONE, np.int32)
    district_of_stop[district_pairs["stop"]] = district_pairs["place"]
    pairs = pd.concat([pairs, district_pairs.drop_duplicates()])
    places = pd.concat(
        [
            places.assign(is_district=False, radius=0.0),
            districts.table.assign(is_district=True, is_hub=False, within=NONE),
        ]
    )

    own_names = places[["name"]].assign(place=places.index, language="")
    names = pd.concat([own_names, _translations(schedule, named, hubs), districts.other_names.assign(language="")])
    with np.errstate(divide="ignore"):
        importance = np.log2(places["service"].to_numpy(np.float32) / np.float32(np.nan_to_num(median_service, nan=1)))
    index = build_index(names["name"].tolist(), names["language"].tolist(), names["place"].to_numpy())
    return Places(
        stop=places["stop"].to_numpy(np.int32),
        name=Texts.of(places["name"].tolist()),
        is_hub=places["is_hub"].to_numpy(bool),
        is_district=places["is_district"].to_numpy(bool),
        is_station=np.bincount(pairs["place"], _are_in_stations(schedule, stop_lines)[pairs["stop"]], len(places)) > 0,
        radius=places["radius"].to_numpy(np.float32),
        platforms=Lists.of(pairs["place"].to_numpy(), pairs["stop"].to_numpy(), len(places)),
        within=places["within"].to_numpy(np.int32),
        importance=importance,
        renown=_renown(places, importance, index),
        of_stop=of_stop,
        district_of_stop=district_of_stop,
        names=index,
        folded=Texts.of(map(fold, names["name"].tolist())),
        termini=_termini(schedule, stop_patterns, of_stop, places["within"].to_numpy(np.int32)),
    )


def _folded(names: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(names)
    return pd.Series(pd.array(list(map(fold, distinct.tolist())), dtype="str").take(codes), names.index)


def _renown(places: pd.DataFrame, importance: np.ndarray, index: NameIndex) -> np.ndarray:
    """A busy place tells where others are best if its name is unique and no street's: City Hall, and not 23 St."""
    is_street = (index.role[: len(places)] == STREET).any(axis=1)
    is_shared = places["name"].str.lower().where(places["within"] == NONE).duplicated(keep=False).to_numpy()
    renown = importance.clip(_LEAST_RENOWN, _MOST_RENOWN).astype(np.float32)
    renown[is_street] -= _STREET_NAME_COST
    renown[is_shared] -= _SHARED_NAME_COST
    return renown


def _are_in_stations(schedule: Schedule, stop_lines: Lists) -> np.ndarray:
    """Mark the stops that have a parent station, or a line with larger vehicles than buses."""
    is_large = schedule.lines["mode"].isin(_VEHICLE_SIZES).to_numpy()
    large_lines = np.bincount(stop_lines.owners(), is_large[stop_lines.items], len(stop_lines))
    return (large_lines > 0) | (schedule.stops["parent"] != NONE).to_numpy()


def _termini(schedule: Schedule, stop_patterns: Lists, of_stop: np.ndarray, within: np.ndarray) -> Termini:
    """The most usual last places of each headsign. A trip that returns to its start is left out."""
    trips = schedule.trips.groupby(["headsign", "stop_pattern"], observed=True).size().reset_index(name="trips")
    trips = trips[np.diff(stop_patterns.first)[trips["stop_pattern"]] > 0]
    pattern, stop = trips["stop_pattern"].to_numpy(), stop_patterns.items["stop"]
    first, last = stop[stop_patterns.first[pattern]], stop[stop_patterns.first[pattern + 1] - 1]
    lat, lon = schedule.stops["lat"].to_numpy(), schedule.stops["lon"].to_numpy()
    is_loop = haversine(lat[first], lon[first], lat[last], lon[last]) < STEP
    trips = trips.assign(place=of_stop[last])[~is_loop & (of_stop[last] != NONE) & (trips["headsign"] != "")]
    larger = within[trips["place"]]
    bare = {each: unmarked(each).name for each in set(trips["headsign"].tolist())}
    trips = trips.assign(
        place=np.where(larger == NONE, trips["place"], larger), headsign=[bare[each] for each in trips["headsign"]]
    )
    counts = trips.groupby(["headsign", "place"], as_index=False)["trips"].sum()
    usual = counts.sort_values("trips", ascending=False, kind="stable").groupby("headsign").head(_MOST_TERMINI)
    headsigns = usual["headsign"].tolist()
    return Termini(Texts.of(headsigns), Texts.of(map(fold, headsigns)), usual["place"].to_numpy(np.int32))


def _hub_stops(stops: pd.DataFrame, named: pd.DataFrame, platforms: Lists) -> pd.DataFrame:
    """The stops that are in hubs, under their hub's name and number. Each hub's most central stop comes first."""
    station_names = set(named.loc[named["kind"] == STATION, "name"].tolist())
    bare = {name: unmarked(name, name in station_names) for name in set(named["name"].tolist())}
    name = pd.Series([bare[each].name for each in named["name"].tolist()], named.index, dtype="str")
    step = np.full(len(stops), STEP)
    step[named.index] = [bare[each].spread for each in named["name"].tolist()]
    key = _folded(name).reindex(stops.index)
    same_place = np.c_[named["stop"], named.groupby("place")["stop"].transform("first")]
    # Stops of a name from which no stop has lost a mark are grouped already, as places.
    has_mark = (name != named["name"]).reindex(stops.index, fill_value=False)
    number = pd.factorize(key)[0]
    hub = _clusters(stops, np.isin(number, number[has_mark]), key, step, same_place)
    hubs = named.assign(name=name, is_hub=True, hub=hub[named.index])
    hubs = hubs[hubs.groupby("hub")["place"].transform("nunique") > 1]

    # A hub is dropped if one of its places, such as a station, already has the hub's name and all its platforms.
    hub_size = _platform_pairs(hubs.assign(place=hubs["hub"]), platforms).groupby("place").size()
    place_size = _platform_pairs(named, platforms).groupby("place").size()
    has_all = (hubs["key"] == key[hubs.index]) & (hubs["place"].map(place_size) == hubs["hub"].map(hub_size))
    hubs = hubs[~hubs["hub"].isin(hubs.loc[has_all, "hub"])]

    middle = hubs.groupby("hub")[["lat", "lon"]].transform("mean")
    hubs = hubs.assign(off_centre=haversine(hubs["lat"], hubs["lon"], middle["lat"], middle["lon"]))
    hubs = hubs.sort_values(["hub", "off_centre", "stop"])
    return hubs.assign(place=named["place"].nunique() + pd.factorize(hubs["hub"])[0])


def _platform_pairs(members: pd.DataFrame, platforms: Lists) -> pd.DataFrame:
    """Each `place` with each `stop` that its members stand for."""
    members = members.sort_index(kind="stable")
    lengths = np.diff(platforms.first)[members.index]
    stops = platforms.items[ranges(platforms.first[members.index], lengths)]
    return pd.DataFrame({"place": np.repeat(members["place"].to_numpy(), lengths), "stop": stops}).drop_duplicates()


def _translations(schedule: Schedule, named: pd.DataFrame, hubs: pd.DataFrame) -> pd.DataFrame:
    of_places, of_hubs = (schedule.translations.merge(each[["stop", "place"]]) for each in (named, hubs))
    of_hubs["name"] = [unmarked(name).name for name in of_hubs["name"].tolist()]
    return pd.concat([of_places, of_hubs])[["name", "place", "language"]].drop_duplicates()


def _larger_places(named: pd.DataFrame, hubs: pd.DataFrame, of_stop: np.ndarray, count: int) -> np.ndarray:
    """Per place: the hub or station that has all its platforms, or NONE."""
    station = np.where((named["parent"] != NONE) & (named["kind"] == PLATFORM), of_stop[named["parent"]], NONE)
    stations = named.assign(station=station).groupby("place")["station"].agg(["min", "max"])
    inside = stations[(stations["min"] == stations["max"]) & (stations["min"] != stations.index)]
    within = np.full(count, NONE, np.int32)
    within[inside.index] = inside["min"]
    within[of_stop[hubs["stop"]]] = hubs["place"]
    return within


def _clusters(
    stops: pd.DataFrame, chosen: np.ndarray, key: pd.Series, step: np.ndarray, joined: np.ndarray | None = None
) -> np.ndarray:
    """A cluster number for each stop, from the connected components of a graph.

    Its edges join `chosen` stops of one `key` within their `step` in metres, each stop to its station if that has the
    same key, and the pairs in `joined`.
    """
    name, parent = pd.factorize(key)[0], stops["parent"].to_numpy()
    placed = np.flatnonzero(stops["lat"].notna() & chosen)
    lat, lon = stops["lat"].to_numpy()[placed], stops["lon"].to_numpy()[placed]
    children = np.flatnonzero((parent != NONE) & (name[parent] == name))
    pairs = [placed[near_namesakes(name[placed], lat, lon, step[placed])], np.c_[children, parent[children]]]
    return groups(np.concatenate(pairs if joined is None else [*pairs, joined]), len(stops))
