"""pathways.txt, as rows that go one way each."""

import numpy as np
import pandas as pd

from planner.feeds.gtfs import values
from planner.feeds.gtfs.kinds import BOARDING_AREA
from planner.feeds.gtfs.table import NONE, Tables

_WALKWAY = 1  # as a pathway_mode
_METRES_PER_FOOT = 0.3048
_RUNNING_SPEED = 3  # m/s
_FEWEST_WALKWAYS = 10  # from which to judge a feed's unit


def read_pathways(tables: Tables, stops: pd.DataFrame) -> pd.DataFrame:
    """A length or time that is not given is NaN. A boarding area counts as its platform."""
    required = "from_stop_id to_stop_id pathway_mode is_bidirectional"
    optional = "length traversal_time stair_count signposted_as reversed_signposted_as"
    table = tables.read_if_sound("pathways", required, optional)
    for column in ("from_stop_id", "to_stop_id"):
        table = table.skip(table.lookup(column, stops["id"]) < 0, "pathway at an unknown stop", column)
    is_area = (stops["kind"] == BOARDING_AREA) & (stops["parent"] != NONE)
    node = np.where(is_area, stops["parent"], stops.index)

    def amounts(column: str) -> np.ndarray:
        numbers = table.parse(column, values.number, np.nan, float, bad=np.nan)
        table.report(numbers < 0, f"negative {column}, ignored", column)
        return np.where(numbers < 0, np.nan, numbers)

    mode, length, seconds = table.flag("pathway_mode"), amounts("length"), amounts("traversal_time")
    if _are_in_feet(length[mode == _WALKWAY], seconds[mode == _WALKWAY]):
        table.report(~np.isnan(length), "length that is too long for its traversal_time, read as feet", "length")
        length = length * _METRES_PER_FOOT
    onward = pd.DataFrame(
        {
            "from_stop": node[table.lookup("from_stop_id", stops["id"])],
            "to_stop": node[table.lookup("to_stop_id", stops["id"])],
            "mode": mode,
            "length": length,
            "seconds": seconds,
            "stair_count": np.abs(table.parse("stair_count", values.number, 0, float, bad=0)),
            "sign": table.text("signposted_as"),
            "file_line": table.frame.index,
        }
    )
    back = onward.assign(
        from_stop=onward["to_stop"], to_stop=onward["from_stop"], sign=table.text("reversed_signposted_as")
    )
    return pd.concat([onward, back[table.flag("is_bidirectional") == 1]], ignore_index=True)


def _are_in_feet(lengths: np.ndarray, seconds: np.ndarray) -> bool:
    """GTFS asks for metres, and Washington's feed gives feet. Read as metres, most of its walkways need a run."""
    is_timed = (lengths > 0) & (seconds > 0)
    speeds = lengths[is_timed] / seconds[is_timed]
    return len(speeds) >= _FEWEST_WALKWAYS and _RUNNING_SPEED < np.median(speeds) < _RUNNING_SPEED / _METRES_PER_FOOT
