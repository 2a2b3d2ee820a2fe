"""Kinds of stop, by `location_type`."""

PLATFORM, STATION, ENTRANCE, INNER_NODE, BOARDING_AREA = 0, 1, 2, 3, 4
