"""Sample GTFS feeds that ship with the planner. Their times are invented."""
