"""Finds, downloads and caches the files of feeds, street maps and live data. `gtfs` reads a feed's tables."""
