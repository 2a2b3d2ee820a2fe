"""Finds stops, addresses and landmarks by name, id or position."""
