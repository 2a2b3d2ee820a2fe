"""What a fare depends on. Ids are the feed's own, without its name."""

from datetime import datetime
from typing import NamedTuple


class Ride(NamedTuple):
    leg: int  # its position in the journey
    feed: str
    line: str
    agency: str
    stops: list[str]  # all that it calls at, both ends included
    from_station: str  # or the stop, where it has none
    to_station: str
    departure: int  # instants
    arrival: int
    scheduled_departure: datetime  # on the stop's clock
    scheduled_arrival: datetime
    stay_seated: bool
    follows_on: bool  # from a ride of the same feed, with no stay between the two
