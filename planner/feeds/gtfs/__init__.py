"""Reading GTFS as it is published. Knows no routing."""
