"""Stops, addresses and landmarks by their names, ids and positions."""
