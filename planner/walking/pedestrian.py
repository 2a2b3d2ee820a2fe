"""The walking rules' figures, and how one rider walks."""

from typing import NamedTuple

DETOUR = 1.3  # of an estimated walk over the straight line
USUAL_SPEED, TOP_SPEED = 1.3, 3.0  # m/s
USUAL_WALK, LONGEST_WALK = 400, 1000  # metres between stops
USUAL_TRANSFER_TIME = 60


class Pedestrian(NamedTuple):
    speed: float  # m/s
    max_walk: int  # metres between stops
    max_access: int  # metres from or to a point

    @property
    def pace(self) -> float:
        """The time that a walk takes, over its time at the usual speed."""
        return USUAL_SPEED / self.speed
