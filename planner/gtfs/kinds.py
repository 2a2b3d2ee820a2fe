"""Kinds of stop, by `location_type`."""

PLATFORM, STATION = 0, 1
