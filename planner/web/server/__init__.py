"""The processes that host the planner, and keep its feed and live data up to date."""
