"""Street rides: the parts of a journey that are made by bicycle, scooter or car.

Whatever the vehicle, the rider walks to it, takes it, rides, leaves it, and walks on. Either walk may have no length.
A *stand* is a position where a vehicle is taken or left, such as a dock, a car park, or the rider's own door.

`stands.py` finds the stands near some locations. A `Fleet` says which of them a rider may use: `fleets.py` has those
of the rider's own vehicles, and `shared.py` those of shared systems. `search.py` finds the rides between the stands.
`drives.py` times the drive of an on-demand vehicle.
"""
