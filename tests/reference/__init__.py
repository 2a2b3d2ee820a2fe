"""A slow second implementation of the routing rules. It imports nothing from the planner it checks."""
