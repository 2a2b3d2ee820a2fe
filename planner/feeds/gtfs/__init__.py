"""Reads GTFS feeds as they are published, faults included. `schedule.read_schedule` is the entry point."""
