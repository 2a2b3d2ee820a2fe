"""Live data: GTFS-Realtime messages as an overlay on the timetable."""
