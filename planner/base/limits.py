"""The most that a feed may hold. Each limit is well above a national feed's needs; docs/feeds.md lists them."""

from planner.base.errors import LimitError

DOWNLOAD_BYTES = 4 * 10**9
REALTIME_BYTES = 100 * 10**6
GBFS_BYTES = 50 * 10**6  # in one file
ZONES_BYTES = 100 * 10**6  # in locations.geojson
UNPACKED_BYTES = 20 * 10**9
PACKING_RATIO = 200  # for a zipped file above PACKING_FLOOR bytes; real tables shrink 5 to 40 times
PACKING_FLOOR = 50 * 10**6
LINE_BYTES = 10**6
ROWS = 300 * 10**6  # in one table
DETOURED_RUNS = 100_000  # in live data, counting each day
FREQUENCY_RUNS = 10 * 10**6
FREQUENCY_CALLS = 150 * 10**6
HOURS = 30 * 24  # the latest time that a timetable may give
CALENDAR_CELLS = 500 * 10**6  # services x dates on which some service starts, ends or has an exception
CHANGES = 60 * 10**6  # pairs of positions between which a rider may change
TRANSFER_RULES = 10 * 10**6  # pairs of stops, routes or trips that transfers.txt covers
BOARDING_POINTS = 65_000  # at one stop
PATHWAY_WALKS = 5 * 10**6  # pairs of platforms and entrances that pathways join
GRID_CELLS = 10**6
MAP_SHAPES = 100_000  # on a drawn map
SCENARIO_BYTES = 10**6
SCENARIO_CALLS = 10 * 10**6  # calls that one change of a scenario adds to a line
MAP_BYTES = 4 * 10**9
DEFAULT_MAP_BYTES = 10**9  # for a street map that is fetched by default, without being asked for
STREET_NODES = 150 * 10**6  # of the walkable ways near a feed's stops


def check(amount: float, limit: int, what: str) -> None:
    if amount > limit:
        raise LimitError(f"{what}: {amount:,.0f} is past the limit of {limit:,}.")
