"""pathways.txt, as rows that go one way each."""

import numpy as np
import pandas as pd

from planner.gtfs import values
from planner.gtfs.kinds import BOARDING_AREA
from planner.gtfs.table import NONE, Tables


def read_pathways(tables: Tables, stops: pd.DataFrame) -> pd.DataFrame:
    """A length or time that is not given is NaN. A boarding area counts as its platform."""
    required = "from_stop_id to_stop_id pathway_mode is_bidirectional"
    optional = "length traversal_time signposted_as reversed_signposted_as"
    table = tables.read_if_sound("pathways", required, optional)
    for column in ("from_stop_id", "to_stop_id"):
        table = table.skip(table.lookup(column, stops["id"]) < 0, "pathway at an unknown stop", column)
    is_area = (stops["kind"] == BOARDING_AREA) & (stops["parent"] != NONE)
    node = np.where(is_area, stops["parent"], stops.index)

    def amounts(column: str) -> np.ndarray:
        numbers = table.parse(column, values.number, np.nan, float, bad=np.nan)
        table.report(numbers < 0, f"negative {column}, ignored", column)
        return np.where(numbers < 0, np.nan, numbers)

    onward = pd.DataFrame(
        {
            "from_stop": node[table.lookup("from_stop_id", stops["id"])],
            "to_stop": node[table.lookup("to_stop_id", stops["id"])],
            "mode": table.flag("pathway_mode"),
            "length": amounts("length"),
            "seconds": amounts("traversal_time"),
            "sign": table.text("signposted_as"),
            "file_line": table.frame.index,
        }
    )
    back = onward.assign(
        from_stop=onward["to_stop"], to_stop=onward["from_stop"], sign=table.text("reversed_signposted_as")
    )
    return pd.concat([onward, back[table.flag("is_bidirectional") == 1]], ignore_index=True)
