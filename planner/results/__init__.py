"""The results that users get (journeys, boards, trips and walks), and the code that builds them.

`journey.py`, `leg.py`, `board.py` and `on_vehicle.py` declare the fields and print them. `route.py` and the `build_`
modules fill them in, turning the indices and instants of `planner.routing` into names and local times.
"""
