"""From a request to *plans*: journeys as indices and instants, to which `planner.results` adds names and dates.

Start at `pages.find_page`. docs/routing.md states the rules; what it calls a journey's burden is `cost` here.
"""
