"""valhalla_peer.py RIDES MAP: time Valhalla's cycles and drives, and print its figures as a line of JSON.

It runs in an environment of its own, because pyvalhalla needs Python 3.12 or newer.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import valhalla
from measures import timed
from timing import run


def route(actor: Any, costing: str, ride: dict[str, Any]) -> Any:
    """The answer has the path and the directions in words, as the planner's does."""
    ends = [{"lat": lat, "lon": lon} for lat, lon in (ride["from"], ride["to"])]
    return actor.route({"locations": ends, "costing": costing})


def main(rides: dict[str, Any], street_map: str, folder: Path) -> dict[str, float]:
    config = valhalla.get_config(tile_extract="", tile_dir=folder)
    (folder / "config.json").write_text(json.dumps(config))
    run(Path(valhalla.__file__).parent / "bin" / "valhalla_build_tiles", "-c", folder / "config.json", street_map)
    actor = valhalla.Actor(config)
    cycles = timed("cycle", partial(route, actor, "bicycle"), rides["cycles"])
    return cycles | timed("drive", partial(route, actor, "auto"), rides["drives"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(main(json.loads(Path(sys.argv[1]).read_text()), sys.argv[2], Path(scratch))))
