"""Shared bicycles and scooters, from feeds in the General Bikeshare Feed Specification (GBFS)."""
