"""Shortest walks on the street graph, and the arrays that hold it."""
