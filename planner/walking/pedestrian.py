"""The walking rules' figures, and the riders for whom the tighter bounds hold."""

DETOUR = 1.3  # of a walk over the straight line
USUAL_SPEED, TOP_SPEED = 1.3, 3.0  # m/s
USUAL_WALK, LONGEST_WALK = 400, 1000  # metres
USUAL_TRANSFER_TIME = 60
