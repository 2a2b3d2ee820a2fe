"""On-demand rides (GTFS-Flex). timetable/on_demand.py explains their trips, calls and areas.

`meeting_points.py` finds where a rider can meet a vehicle, and `rides.py` the rides between such points, within the
rules of `booking.py`. `rows.py` makes the rides into rows of the access table, and `journeys.py` gives one request
those rows, and the rides that are a journey by themselves.
"""
