"""The words for each message's code. `wording.py` says what follows a colon in the braces."""

_COVERS = "The timetable covers {first} to {last}"
_AGAINST_USUAL = "{runs:count run}, against a usual {usual:,}."
_USUAL_DAY = " A day with the usual service is {nearest:day}."
_LEAVES = "leaves at {leaves:%H:%M} on {leaves:day}"
_LIVE = "Live data of {time:%Y-%m-%d %H:%M:%S}"
_SEVERAL = "{text!r} fits several places. Give more of the name, or one of these ids:{places:lines}"

ENGLISH = {
    # Places and trips
    "unknown_place": "No stop is named {text!r}.",
    "misspelt_place": "No stop is named {text!r}. Did you mean {names:or}?",
    "ambiguous_place": _SEVERAL,
    "very_ambiguous_place": _SEVERAL + "\n  ...",
    "choose_place": "{text!r} fits several places:{places:lines}",
    "which_place": "Which one",
    "unknown_trip": "The feed has no trip {trip!r}.",
    "ambiguous_trip": "Several feeds have that trip: {ids:commas}.",
    "trip_never_runs": "Trip {trip!r} does not run on {day:day}.",
    "trip_runs_another_day": "Trip {trip!r} does not run on {day:day}. The nearest day on which it does is {nearest}.",
    # Dates
    "covers": _COVERS + ".",
    "does_not_cover": _COVERS + ", and not {day:day}.",
    "choose_a_time": "{cause} Choose a time with depart.",
    "choose_a_date": "{cause} Choose a date with --date.",
    "little_runs": "{cause} Little runs then.",
    "thin_day": "The timetable has next to no service on {day:day}: " + _AGAINST_USUAL + _USUAL_DAY,
    "empty_day": "The timetable has no service on {day:day}, against a usual {usual:count run}." + _USUAL_DAY,
    "part_has_ended": "{service} ends on {edge} in this timetable. On {day:day} it has " + _AGAINST_USUAL,
    "part_has_not_begun": "{service} begins on {edge} in this timetable. On {day:day} it has " + _AGAINST_USUAL,
    "service_of_mode": "The usual {mode} service",
    "service_of_feed": "The usual service of {feed}",
    "service_of_feed_mode": "The usual {mode} service of {feed}",
    # Why there is no journey
    "no_more_journeys": "There are no more journeys within {hours:g} hours.",
    "only_slower_than_walking": "The next {count} rides are no quicker than walking. The next page goes on from there.",
    "no_stop_near": "No stop is near {place}.",
    "no_trip_calls_at": "No trip calls at {place}.",
    "nearest_stop": "{lead} The nearest stop is {metres:distance} away on foot: {stop}.",
    "nearest_stop_estimated": (
        "{lead} The nearest stop is {metres:distance} away in a straight line, and there may be no way to it: {stop}."
    ),
    "perhaps_possible_with": "It may be possible with {needs:and}.",
    "need_estimated_walk": "a walk of {metres:distance} in a straight line, if nothing is in the way",
    "possible_with": "It is possible with {needs:and}.",
    "possible_with_wider_limits": "It is possible with wider limits.",
    "need_without_wheelchair": "trips or stops that are not accessible",
    "need_without_avoid_lines": "the lines to avoid",
    "need_without_via": "no detour by the via places",
    "need_modes": "{modes:and} too",
    "need_transfers": "{count:count transfer}",
    "need_hours": "a window of {hours:count hour}: the journey " + _LEAVES,
    "need_walk": "a walk of {metres:distance}",
    "never_connected": "Nothing in the timetable connects these places in the year before or after.",
    "first_journey": "The first one " + _LEAVES + ". {covers}",
    "next_journey": "The next one " + _LEAVES + ". {covers}",
    "last_journey": "The last one " + _LEAVES + ". {covers}",
    # Advice
    "nothing_leaves_until": "Nothing leaves until {time:%H:%M} on {time:day}.",
    "last_in_time": "The last journey that is in time arrives at {time:%H:%M} on {time:day}.",
    "walking_is_quicker": "Walking is quicker: {seconds:duration} for {metres:distance}.",
    "walking_may_be_quicker": (
        "Walking is quicker, if nothing is in the way: "
        "about {seconds:duration} for {metres:distance} in a straight line."
    ),
    # Fares
    "unknown_rider_category": "The feed has no rider category {text!r}. It has:{choices:lines}",
    "unknown_fare_media": "The feed has no fare medium {text!r}. It has:{choices:lines}",
    "no_rider_category": "The feed has no rider categories. Leave out rider_category.",
    "no_fare_media": "The feed has no fare media. Leave out fare_media.",
    "fare_choice": "{id} ({name})",
    "fare_not_known": "The fare is not known: the feed has no price for {rides:or}.",
    "fare_ride": "line {line} from {origin} to {destination}",
    "fare_needs_category": "The fare is not known: the feed does not say which is an adult's. Choose a rider category.",
    "fare_in_currencies": "The fare has no total: its tickets are in {currencies:and}.",
    # The fastest journey beside the best
    "gain": "{gain}.",
    "gain_at_a_cost": "{gain}, but with {costs:and}.",
    "arrives_sooner": "Arrives {seconds:duration} sooner",
    "leaves_later": "Leaves {seconds:duration} later",
    "more_transfers": "{count:count transfer} more",
    "a_ride": "a vehicle to catch",
    "more_walking": "{seconds:duration} more on foot",
    "little_to_spare": "only {seconds:duration} to spare at a change",
    "nothing_to_spare": "no time to spare at a change",
    # Directions
    "step_start": "start along {way}, {metres:distance}",
    "step_straight": "continue onto {way}, {metres:distance}",
    "step_left": "left onto {way}, {metres:distance}",
    "step_right": "right onto {way}, {metres:distance}",
    "step_slight_left": "bear left onto {way}, {metres:distance}",
    "step_slight_right": "bear right onto {way}, {metres:distance}",
    "step_sharp_left": "sharp left onto {way}, {metres:distance}",
    "step_sharp_right": "sharp right onto {way}, {metres:distance}",
    "step_inside": "take {way}, {metres:distance}",
    "step_enter": "enter by {way}",
    "step_exit": "leave by {way}",
    "estimated_step": "walk about {metres:distance} in a straight line",
    "signposted": "{way} towards {sign}",
    "named_steps": "the steps of {name}",
    "way_street": "a street",
    "way_path": "a path",
    "way_crossing": "a crossing",
    "way_steps": "steps",
    "way_platform": "the platform",
    "way_lift": "the lift",
    "way_stairs": "the stairs",
    "way_escalator": "the escalator",
    "way_walkway": "the passage",
    "way_entrance": "the entrance",
    "no_way": "No way on foot leads from {origin} to {destination}.",
    # Boards and reach
    "no_trip_calls_here": "No trip calls here.",
    "nothing_leaves": "Nothing leaves within {hours:g} hours. {covers}",
    "nothing_allowed_leaves": "Nothing that the filters allow leaves within {hours:g} hours.",
    "no_stop_within_a_walk": "No stop is within a walk of {place}.",
    # Notes on the data
    "sample": "This is the built-in Helsinki sample, and its times are invented. Give a real feed with --feed.",
    "scenario": "A scenario is in force: this is not the published timetable.",
    "named_scenario": "The scenario {name!r} is in force: this is not the published timetable.",
    "streets_credit": "Streets: © OpenStreetMap contributors, ODbL.",
    "hsl_credit": "Timetable data: © HSL, CC BY 4.0.",
    "mirror": "{causes} Using the catalogue's mirror, which may be older.",
    "older_copy": "{causes} Using the last good copy, which is {age:duration} old ({checked}).",
    "older_map": "{causes} Using the last good copy of the street map, which is {age:duration} old ({checked}).",
    "cached_map": "{causes} Using a street map that was downloaded earlier.",
    "missing_map": "{causes} Walks in its area are estimates.",
    "no_map": "{causes} With no street map, walks are estimates. To try again or use another, give --streets.",
    "map_too_large": (
        "Walks are estimates, since the street map ({names:commas}) is a download of {gigabytes:.1f} GB."
        " Get it with --streets auto, or name a smaller file or URL."
    ),
    "map_past_limit": (
        "Walks are estimates, since the street map ({names:commas}) is past the limit at {gigabytes:.1f} GB."
        " Name a smaller file or URL with --streets."
    ),
    "live_stale": "Timetable only: the live data has gone stale.",
    "live_missing": "Timetable only, with no live data. {errors:sentences}",
    "live_without_updates": _LIVE + ", with no trip updates.",
    "live_matched": _LIVE + ": {matched:,} of {total:count trip update} matched.",
    "live_partly_matched": _LIVE + ": {matched:,} of {total:count trip update} matched ({causes:semicolons}).",
    "counted": "{count:,} x {cause}",
    "live_error": "{error}",
}
