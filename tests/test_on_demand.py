"""On-demand service (GTFS-Flex): what is read, what is planned, and what the rider is told."""

import json
import zipfile
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import shapely

from planner import FeedError, InputError, Planner
from planner.base import limits
from tests.conftest import SHARED
from tests.live import at, closure, late, message, update
from tests.reference.tables import write
from tests.support import feed_tables, planner

DAY = "2026-03-04"  # a Wednesday
# Stop A is at 60,25 and B at 60.027,25. The zone lies east of them, and the car takes 482 s from HOME to SHOP.
HOME, SHOP, FAR_AWAY = "60,25.06", "60,25.12", "60.1,25.12"
ZONE = shapely.box(25.05, 59.99, 25.13, 60.01)
RULE = {"booking_rule_id": "rule", "booking_type": "0", "phone_number": "555 0100"}


def zones(**outlines):
    features = [
        {"type": "Feature", "id": name, "properties": {"stop_name": name.title()}, "geometry": each.__geo_interface__}
        for name, each in outlines.items()
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def window(start="9:00", end="15:00", trip="van", **columns):
    area = {} if columns.keys() & {"stop_id", "location_group_id"} else {"location_id": "east"}
    times = {"start_pickup_drop_off_window": start, "end_pickup_drop_off_window": end}
    rules = {"pickup_booking_rule_id": "rule", "drop_off_booking_rule_id": "rule"}
    return {"trip_id": trip, "pickup_type": "2", "drop_off_type": "2"} | area | times | rules | columns


def timed(stop, time, trip="van"):
    return {"trip_id": trip, "stop_id": stop, "arrival_time": time, "departure_time": time}


def with_van(*rows, trips=("1: A 8:00, B 8:10",), rule=None, van=None, line=None, **more):
    """A fixed line, and an on-demand trip with these rows. By default it goes anywhere within the zone."""
    tables = feed_tables(*trips, **more)
    tables["routes"].append({"route_id": "D", "route_short_name": "Dial", "route_type": "3"} | (line or {}))
    tables["trips"].append({"trip_id": "van", "route_id": "D", "service_id": "daily"} | (van or {}))
    tables["stop_times"] += [{"stop_sequence": str(n)} | row for n, row in enumerate(rows or [window(), window()])]
    return tables | {"booking_rules": [RULE | (rule or {})]}


def deviating(**more):
    return with_van(timed("A", "9:00"), window("9:00", "9:40"), timed("B", "9:40"), **more)


def hailed(*trips, **line):
    """Line 1 goes straight north through its stops, and can be hailed."""
    tables = feed_tables(*(trips or ["1: A 8:00, B 8:10, C 8:20"]))
    tables["routes"][0] |= {"continuous_pickup": "0", "continuous_drop_off": "3"} | line
    tables["trips"][0]["shape_id"] = "north"
    points = [{"shape_pt_lat": lat, "shape_pt_sequence": n} for n, lat in enumerate(("60", "60.054"))]
    return tables | {"shapes": [each | {"shape_id": "north", "shape_pt_lon": "25"} for each in points]}


@pytest.fixture
def town(tmp_path):
    def open_town(tables=None, geojson=None, live=None):
        folder = write(tables or with_van(), tmp_path / "feed")
        content = geojson or zones(east=ZONE)
        (folder / "locations.geojson").write_bytes(content if isinstance(content, bytes) else content.encode())
        if live:
            (tmp_path / "live.pb").write_bytes(live)
        return Planner.open(folder, streets="none", realtime=tmp_path / "live.pb" if live else ())

    return open_town


def ask(city, origin=HOME, destination=SHOP, time="10:00", **options):
    when = {} if "arrive_by" in options else {"depart": f"{DAY}T{time}"}
    return city.route(origin, destination, **when | {"on_demand": True, "within": 10} | options)


def times(result):
    return [f"{each.departure:%H:%M:%S}-{each.arrival:%H:%M:%S}" for each in result.journeys]


def kinds(city):
    return {problem.kind: problem.count for problem in city.info().problems}


# Reading


def test_a_feed_with_only_zones_and_no_stops_plans(town):
    tables = with_van()
    del tables["stops"], tables["routes"][0], tables["trips"][0], tables["stop_times"][:2]
    city = town(tables)
    assert times(ask(city)) == ["10:00:00-10:15:27"]
    assert city.matrix([HOME], [SHOP], depart=f"{DAY}T10:00", on_demand=True)["travel_time"].tolist() == [927]
    assert "Dial comes on request between 09:00 and 15:00: 1 zone, 1 trip" in str(city.info())
    assert city.stops("anything") == [] and city.stats(DAY).empty and not kinds(city)
    grid = city.grid(500)
    assert len(grid) > 30 and shapely.contains_xy(ZONE, grid["lon"], grid["lat"]).all()


def test_a_missing_file_of_zones_is_named(tmp_path):
    city = Planner.open(write(with_van(), tmp_path / "feed"), streets="none")
    assert "on-demand call at an unknown stop, zone or group (the feed has no locations.geojson), skipped" in kinds(
        city
    )


def test_the_draft_names_zones_in_stop_id_and_has_durations_in_minutes(town):
    row = window(stop_id="east", stop_sequence="1", safe_duration_factor="2", safe_duration_offset="10")
    assert times(ask(town(with_van(row, row)))) == ["10:00:00-10:26:04"]


def test_the_durations_of_a_trip_are_seconds_and_win_over_the_drafts(town):
    row = window(safe_duration_factor="2", safe_duration_offset="10")
    assert times(ask(town(with_van(row, row, van={"safe_duration_offset": "10"})))) == ["10:00:00-10:08:12"]


def test_a_group_of_the_draft_may_hold_zones_and_stops(town):
    members = [{"location_group_id": "all", "location_id": each} for each in ("east", "B")]
    city = town(with_van(window(stop_id="all"), window(stop_id="all"), location_groups=members))
    assert [leg.destination.stop_id for leg in ask(city, HOME, "B").journeys[0].legs] == ["B"]


def test_a_window_that_wraps_at_midnight_ends_on_the_next_day(town):
    city = town(with_van(window("22:00", "2:00"), window("22:00", "2:00")))
    assert times(ask(city, time="01:00")) == ["01:00:00-01:15:27"]


def test_a_trip_with_one_timed_call_runs_at_each_headway(town):
    headway = {"trip_id": "van", "start_time": "9:00", "end_time": "11:01", "headway_secs": "3600"}
    city = town(with_van(window("6:40", "7:00"), timed("B", "7:00"), frequencies=[headway]))
    assert times(ask(city, HOME, "B", "06:00", count=5)) == [f"{h:02}:40:00-{h + 1:02}:00:00" for h in (8, 9, 10)]


def test_the_oldest_draft_makes_no_departure_and_riders_are_told_whom_to_ask(town):
    tables = with_van(
        timed("A", "0:00") | {"start_service_area_id": "1"}, timed("B", "25:00") | {"end_service_area_id": "1"}
    )
    tables["agency"][0]["agency_phone"] = "555 0199"
    city = town(tables)
    assert {row.line for row in city.departures("A", depart=DAY).departures} == {"1"}
    assert kinds(city)["row in the unsupported oldest draft of Flex, not a departure"] == 2
    assert "cannot be planned here: Dial. Ask at 555 0199." in ask(city).advice[0]
    assert not ask(city, "A", "B", "07:55").advice


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_zones_are_read_as_people_save_them(town, encoding):
    collection = json.loads(zones(east=shapely.force_3d(ZONE.reverse())))
    feature = collection["features"][0]
    feature["properties"] = {"id": feature.pop("id"), "stop_name": "Itäinen kylä"}
    del feature["geometry"]["coordinates"][0][-1]  # the ring is left open
    city = town(geojson=json.dumps(collection, ensure_ascii=False, indent=1).encode(encoding))
    assert [zone.name for zone in ask(city).journeys[0].legs[0].on_demand.zones] == ["Itäinen kylä"]


def test_a_zone_whose_ring_crosses_itself_is_repaired(town):
    bow_tie = shapely.Polygon([(25.05, 59.99), (25.05, 60.01), (25.13, 59.99), (25.13, 60.01)])
    assert ask(town(geojson=zones(east=bow_tie))).journeys


BROKEN_ZONES = {
    "cut short": (zones(east=ZONE)[:-20], "not JSON"),
    "a list": ("[1, 2]", "not a GeoJSON FeatureCollection"),
    "nested": ("[" * 100_000, "nested too deeply"),
    "too large": (zones(east=ZONE) + " " * 200_000, "past the limit of 200,000"),
    "a point": (zones(east=shapely.Point(25, 60)), "not a polygon in degrees"),
    "in metres": (zones(east=shapely.box(380e3, 6650e3, 390e3, 6660e3)), "not a polygon in degrees"),
    "no geometry": ('{"features": [{"id": "east", "geometry": null}]}', "not a polygon in degrees"),
    "text for numbers": (zones(east=ZONE).replace("25.05", '"x"'), "not a polygon in degrees"),
    "no id": ('{"features": [7, {"properties": 3}]}', "zone with no id"),
}


@pytest.mark.parametrize(("geojson", "says"), BROKEN_ZONES.values(), ids=BROKEN_ZONES)
def test_broken_zones_are_counted_and_the_fixed_lines_still_work(town, monkeypatch, geojson, says):
    monkeypatch.setattr(limits, "ZONES_BYTES", 200_000)
    city = town(geojson=geojson)
    assert says in str(city.info()) and times(ask(city, "A", "B", "07:00")) == ["08:00:00-08:10:00"]
    tables = with_van()
    del tables["trips"][0], tables["stop_times"][:2]
    with pytest.raises(FeedError, match=says):
        town(tables, geojson)


def test_faulty_on_demand_rows_are_counted(town):
    rows = [window(), window(location_id="nowhere"), window("soon"), window(pickup_booking_rule_id="none")]
    city = town(with_van(*rows, rule={"booking_url": "javascript:alert(1)"}, van={"safe_duration_factor": "-1"}))
    assert kinds(city) == {
        "booking_url that is not a web address, ignored": 1,
        "on-demand call at an unknown stop, zone or group, skipped": 1,
        "on-demand call with no usable window or time, skipped": 1,
        "unknown booking rule, ignored": 1,
        "safe_duration_factor that cannot be used, ignored": 1,
    }
    assert ask(city).journeys[0].legs[0].on_demand.booking.url is None


# Booking


def test_on_demand_is_for_the_best_journeys_and_is_otherwise_named_as_the_fix(town):
    city = town()
    assert ask(city, on_demand=None, prefer="best").journeys
    for options in ({"on_demand": None}, {"on_demand": False, "prefer": "best"}):
        assert ask(city, **options).reason.fix == {"on_demand": True}
    assert "Try it with --on-demand." in str(ask(city, on_demand=None))
    assert not ask(city, modes="none").journeys and not ask(city, avoid_lines="Dial").journeys


def test_the_command_can_turn_on_demand_rides_off(town):
    arguments = "route", HOME, SHOP, "--depart", f"{DAY}T10:00", "--streets", "none", "--feed", town().input_paths[0]
    assert "Phone: 555 0100" in planner(*arguments).output
    assert "No journey." in planner(*arguments, "--no-on-demand").output


def test_a_leg_says_how_to_book_and_who_may_ride(town):
    rule = {"booking_type": "1", "prior_notice_duration_min": "120", "prior_notice_duration_max": "1440"}
    rule |= {"message": "For residents.", "booking_url": "www.example.org/book"}
    city = town(with_van(rule=rule, line={"route_desc": "Over 60 only", "eligibility_restricted": "1"}))
    result = ask(city, booked_at="2026-03-01T12:00", details=True)
    (leg,) = result.to_dict()["journeys"][0]["legs"]
    service, booking = leg["on_demand"], leg["on_demand"]["booking"]
    assert (leg["mode"], leg["approximate"], service["restricted"]) == ("on_demand", True, True)
    assert (booking["opens"], booking["deadline"]) == ("2026-03-03T10:00:00+02:00", "2026-03-04T08:00:00+02:00")
    assert shapely.geometry.shape(service["zones"][0]["geometry"]).equals(ZONE)
    for text in ("~10:00 - ~10:15", "booked by 08:00", "https://www.example.org/book", "For residents.", "Over 60"):
        assert text in str(result)
    assert ask(city, booked_at=f"{DAY}T07:00").journeys[0].legs[0].on_demand.booking.opens is None


def test_days_of_notice_are_counted_on_the_rules_own_service(town):
    rule = {"booking_type": "2", "prior_notice_last_day": "1", "prior_notice_last_time": "17:00"}
    tables = with_van(rule=rule | {"prior_notice_service_id": "office"})
    tables["calendar"].append(tables["calendar"][0] | {"service_id": "office", "saturday": "0", "sunday": "0"})
    city, monday = town(tables), "2026-03-09T10:00"
    (leg,) = ask(city, depart=monday, booked_at="2026-03-06T17:00").journeys[0].legs
    assert f"{leg.on_demand.booking.deadline:%a %H:%M}" == "Fri 17:00"
    reason = ask(city, depart=monday, booked_at="2026-03-06T17:01").reason
    assert reason.message.startswith("It is too late to book Dial") and "09:00 on Tue 10 Mar" in reason.message
    assert reason.fix == {"depart": "2026-03-10T09:00+02:00"}


def test_booking_is_from_now_unless_the_asked_time_is_past(town):
    all_day, rule = window("0:00", "30:00"), {"booking_type": "1", "prior_notice_duration_min": "120"}
    tables = with_van(all_day, all_day, rule=rule)
    tables["calendar"][0] |= {"start_date": "20200101", "end_date": "20991231"}
    city, now = town(tables), datetime.now(ZoneInfo("UTC"))
    result = ask(city, depart="now")
    assert timedelta(minutes=119) < result.journeys[0].departure - now < timedelta(minutes=125)
    assert result.advice[-1].startswith("It is too late to book Dial")
    assert times(ask(city, depart="2021-03-04T10:00")) == ["10:00:00-10:15:27"]


# Reasons, lists and boards


def test_a_reason_names_the_zone_the_hours_or_the_direction(town):
    city = town()
    assert "is 10.0 km outside the on-demand zone of Dial" in ask(city, HOME, FAR_AWAY).reason.message
    reason = ask(city, time="15:30").reason
    assert reason.message.startswith("That time is outside the on-demand hours of Dial.")
    assert times(ask(city, **reason.fix)) == ["09:00:00-09:15:27"]
    one_way = town(with_van(window(), window(stop_id="B")))
    assert ask(one_way, "B", HOME).reason.message.startswith("No on-demand service goes from Stop B")


def test_a_ride_that_can_start_at_any_moment_is_listed_once_for_each_window(town):
    city = town()
    for prefer in ("fastest", "best"):
        result = ask(city, prefer=prefer, count=2, within=60)
        assert times(result) == ["10:00:00-10:15:27", "09:00:00-09:15:27"]
        earlier = ask(city, prefer=prefer, count=2, within=60, cursor=result.earlier)
        assert [each.departure.day for each in earlier.journeys] == [2, 3]
    assert times(ask(city, arrive_by=f"{DAY}T20:00")) == ["14:44:33-15:00:00"]


def test_no_list_changes_to_a_bus_where_the_ride_alone_does_as_well(town):
    stops = {"A": {"stop_lat": "60", "stop_lon": "25.10"}, "B": {"stop_lat": "60", "stop_lon": "25.12"}}
    city = town(with_van(trips=["1: A 11:00, B 11:05"], stops=stops))
    for prefer in ("fastest", "best"):
        assert times(ask(city, prefer=prefer, count=5)) == ["10:00:00-10:15:27"]


def test_a_bus_that_deviates_is_listed_once_between_its_stops(town):
    city = town(deviating(), zones(east=shapely.box(24.9, 59.9, 25.2, 60.1)))
    for prefer in ("fastest", "best"):
        (journey,) = ask(city, "A", "B", "08:30", prefer=prefer, count=5).journeys
        assert [leg.mode for leg in journey.legs] == ["bus"]


def test_a_rider_outside_a_zone_walks_to_a_stop_inside_it(town):
    city = town(with_van(stops={"A": {"stop_lat": "60", "stop_lon": "25.051"}}))
    legs = ask(city, "60,25.045").journeys[0].legs
    assert [(leg.mode, leg.destination.stop_id) for leg in legs] == [("walk", "A"), ("on_demand", None)]


def test_a_board_mentions_the_service_once_and_invents_no_departure(town):
    rows = [window(start, end, stop_id=stop) for start, end in (("9:00", "12:00"), ("13:00", "15:00")) for stop in "CA"]
    rule = {"booking_type": "1", "prior_notice_duration_min": "30"}
    city = town(with_van(*rows, rule=rule, stops={"C": {"stop_lat": "60.2"}}))
    board = city.departures("C", depart=f"{DAY}T10:00")
    assert not board.departures and len(board.on_demand) == 1
    assert "On demand: Dial, from 09:00 to 12:00 and from 13:00 to 15:00 on Wed 4 Mar 2026." in str(board)
    assert "at least 30 min ahead" in str(board) and "No trip calls" not in str(board)
    assert "Thu 5 Mar" in city.departures("C", depart=f"{DAY}T16:00").on_demand[0].summary
    assert not city.departures("B", depart=DAY).on_demand and city.stops("Stop C")[0].lines == ["Dial"]
    with pytest.raises(InputError, match="runs on demand"):
        city.trip("van")


def test_a_board_at_a_stop_says_how_to_book_the_way_into_the_zone(town):
    (service,) = town(deviating()).departures("A", depart=f"{DAY}T08:00").on_demand
    assert service.booking.phone == "555 0100"


def test_a_reach_counts_the_stops_that_are_served_only_on_demand(town):
    city = town(with_van(window(), window(stop_id="C"), stops={"C": {"stop_lat": "60", "stop_lon": "25.2"}}))
    reach = city.reach(HOME, depart=f"{DAY}T10:00", minutes=60, on_demand=True)
    assert [each.stop.stop_id for each in reach.stops] == ["C"] and str(reach).startswith("1 stop ")


def test_without_a_map_the_best_journey_takes_no_long_walk_from_a_quay_to_a_van(town):
    stops = {"C": {"stop_lat": "60", "stop_lon": "25.015"}}
    tables = with_van(window(stop_id="C"), window(), stops=stops)
    assert ask(town(tables), "A", prefer="best").journeys
    tables["routes"][0]["route_type"] = "4"
    assert not ask(town(tables), "A", prefer="best").journeys


# Hailing


def test_a_bus_is_hailed_and_left_along_its_shape(town):
    city = town(hailed())
    result = ask(city, "60.0135,25.001", "60.0405,25.001", "07:00", details=True)
    _, ride, _ = result.journeys[0].legs
    assert f"{ride.departure:%H:%M}-{ride.arrival:%H:%M}" in ("08:05-08:15", "08:04-08:15")
    assert (ride.pickup, ride.drop_off, ride.on_demand.booking) == ("hail", "tell_driver", None)
    assert (ride.origin.name, ride.distance) == ("Roadside between Stop A and Stop B", 3002)
    assert [call.stop_id for call in ride.stops] == ["B"]
    assert not ask(city, "60.015,25", "60.011,25", "07:00", max_walk_alone=0).journeys  # against its direction
    assert not city.departures("B", depart=DAY).on_demand and city.departures("60.0135,25", depart=DAY).on_demand


def test_a_stop_time_overrides_its_routes_continuous_stopping(town):
    tables = hailed()
    tables["stop_times"][0]["continuous_pickup"] = "1"
    city = town(tables)
    assert not ask(city, "60.0135,25", "C", "07:00").journeys and ask(city, "60.0405,25", "C", "07:00").journeys


# Live data, fares and scenarios


@pytest.mark.parametrize(
    ("live", "expected"),
    [
        (message(update("van", late("A", 300))), ["09:05:00-09:45:00"]),
        (message(update("van", schedule_relationship="CANCELED")), []),
        (message(alerts=[closure(route_id="D")]), []),
        (message(alerts=[closure(stop_id="B")]), []),
    ],
    ids=["late", "cancelled", "closed line", "closed stop"],
)
def test_a_deviating_bus_follows_live_data(town, live, expected):
    assert times(ask(town(deviating(), live=live), HOME, "B", "08:00")) == expected


def test_a_closed_line_gives_no_ride_until_it_opens(town):
    live = message(alerts=[closure({"start": at("09:30"), "end": at("11:00")}, route_id="D")])
    result = ask(town(live=live))
    assert times(result) == ["11:00:00-11:15:27"]
    assert "Dial" in result.advice[0]


def test_a_closure_ends_by_the_clock_of_the_stop_where_the_line_is_boarded(town):
    stops = {stop: {"stop_timezone": "Europe/Stockholm"} for stop in "BC"}
    tables = with_van(trips=("1: A 8:00, B 8:10", "2: B 8:20, C 8:30"), stops=stops)
    live = message(alerts=[closure({"start": at("08:00"), "end": at("11:00")}, route_id="2")])
    assert "until 10:00" in ask(town(tables, live=live), "A", "C", "07:50").advice[0]


def test_fares_go_by_a_zones_fare_zone_or_area(town):
    collection = json.loads(zones(east=ZONE))
    collection["features"][0]["properties"]["zone_id"] = "outer"
    v1 = {
        "fare_attributes": [{"fare_id": "van", "price": "4.00", "currency_type": "EUR"}],
        "fare_rules": [{"fare_id": "van", "origin_id": "outer", "destination_id": "outer"}],
    }
    assert str(ask(town(with_van(**v1), json.dumps(collection)), fares=True).journeys[0].fare.amount) == "4.00"
    v2 = {
        "areas": [{"area_id": "country"}],
        "stop_areas": [{"area_id": "country", "stop_id": "east"}],
        "fare_products": [{"fare_product_id": "van", "amount": "5.00", "currency": "EUR"}],
        "fare_leg_rules": [{"fare_product_id": "van", "from_area_id": "country"}],
    }
    assert str(ask(town(with_van(**v2)), fares=True).journeys[0].fare.amount) == "5.00"


def edited(city, tmp_path, change):
    (tmp_path / "scenario.toml").write_text(f'[[change]]\nline = "Dial"\n{change}')
    return city.edited(tmp_path / "scenario.toml")


def test_a_scenario_moves_a_deviating_trips_windows_with_it(town, tmp_path):
    city = town(deviating())
    faster = edited(city, tmp_path, 'type = "set_speed"\nfactor = 2')
    assert times(ask(faster, "A", HOME, "08:00")) == ["09:00:00-09:20:00"]
    hourly = edited(city, tmp_path, 'type = "set_headway"\nminutes = 60\nstart = "09:00"\nend = "10:30"')
    assert times(ask(hourly, HOME, "B", "08:00", count=3)) == ["09:00:00-09:40:00", "10:00:00-10:40:00"]


def test_a_scenario_can_remove_an_on_demand_line_and_an_export_keeps_the_zones(town, tmp_path):
    city = town()
    assert not ask(edited(city, tmp_path, 'type = "remove_line"')).journeys
    with pytest.raises(InputError, match="runs only on demand"):
        edited(city, tmp_path, 'type = "set_speed"\nfactor = 2')
    (path,) = city.to_gtfs(tmp_path / "copy.zip")
    assert "locations.geojson" in zipfile.ZipFile(path).namelist()


def test_a_saved_map_draws_the_zone(town):
    assert "Polygon" in ask(town(), details=True).to_map().get_root().render().rpartition("JSON.parse")[2]


def test_an_isochrone_covers_the_part_of_a_zone_that_is_reached(town):
    reach = town().reach(HOME, depart=f"{DAY}T10:00", minutes=12, on_demand=True)
    area = shapely.geometry.shape(reach.to_geojson()["features"][0]["geometry"])
    assert area.contains(shapely.Point(25.095, 60)) and not area.contains(shapely.Point(25.11, 60))


# Real feeds


def test_cobb_county_does_as_well_as_opentripplanner(real_feed):
    feeds = map(real_feed, ("cobblinc-flex", "cobblinc-bus-30", "marta-bus-856"))
    city = Planner.open(*feeds, streets=SHARED / "walking" / "cobb-county.osm.pbf")
    options = {"depart": "2021-12-02T12:00", "on_demand": True, "max_walk_alone": 0}
    near = city.route("33.85281,-84.60271", "33.867013,-84.617879", prefer="best", **options).journeys[0]
    far = city.route("33.7552,-84.4631", "33.8694,-84.6233", **options).journeys[0]
    assert (near.legs[-1].line, f"{near.arrival:%H:%M}") == ("Zone 2", "13:00")  # OpenTripPlanner's leaves at 13:00
    assert (far.legs[-1].line, f"{far.arrival:%H:%M}") == ("Zone 2", "14:00")  # OpenTripPlanner's arrives at 15:00


REAL_RIDES = {
    "aspen-flex": ("39.18648,-106.80951", "39.19653,-106.82691", "2021-06-02T12:00", "12:24", "877-230-6045"),
    "auburn-flex": ("2583254", "2583259", "2024-03-06T08:40", "09:14", "530-906-3171"),
    "ctran-flex": ("45.59178,-122.47074", "45.60353,-122.44982", "2026-03-04T08:00", "08:05", "360-695-0123"),
    "sandy-flex": ("45.34269,-122.35250", "45.39238,-122.25347", "2025-09-10T10:00", "10:30", "503-668-3466"),
    "vermont-rct-flex": ("44.49712,-72.01355", "44.46093,-72.01389", "2017-02-01T12:00", "13:25", "hail it"),
}


@pytest.mark.parametrize("name", REAL_RIDES)
def test_a_ride_on_each_real_feed(real_feed, name):
    origin, destination, depart, arrival, shown = REAL_RIDES[name]
    result = Planner.open(real_feed(name), streets="none").route(origin, destination, depart=depart, prefer="best")
    assert f"{result.journeys[0].arrival:%H:%M}" == arrival and shown in str(result)
