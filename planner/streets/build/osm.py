"""Reads an OpenStreetMap file, and picks out its walkable ways by their tags.

A call into Python for each node of a country would take too long. So osmium filters the ways, adds their nodes'
positions and writes them to a temporary *listing* in its OPL text format, all in C++. pyarrow then reads the listing
block by block.
"""

import ctypes
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import osmium
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from planner.base import limits
from planner.base.arrays import layout, records
from planner.base.errors import MapError, NoRoom
from planner.kernels.streets.graph import DEGREE
from planner.streets.tables import KINDS, squares_of

WAY_KEYS = ("highway", "railway", "public_transport")  # a way with none of these keys is skipped
USED_KEYS = (*WAY_KEYS, "foot", "access", "motorroad", "route", "wheelchair", "footway", "name", "ref")

_PATHS = ("footway", "path", "pedestrian", "corridor", "track", "cycleway", "bridleway")
_MAIN_ROADS = ("tertiary", "secondary", "primary", "trunk")
_STREETS = ("living_street", "residential", "service", "unclassified", "road", *_MAIN_ROADS)
_WALKABLE = (*_PATHS, *_STREETS, *(f"{road}_link" for road in _MAIN_ROADS), "steps", "platform", "elevator")
_OPEN_ON_FOOT = ("yes", "designated", "permissive", "destination")
_CLOSED_ON_FOOT = ("no", "private", "use_sidepath")

NODE = layout(id="i8", lat="i4", lon="i4", missing="?")
_BLOCK_BYTES = 16 << 20
_FORMATS = {b"\x1f\x8b": "osm.gz", b"BZh": "osm.bz2", b"\x00": "pbf"}  # by a file's first bytes. Anything else is XML
_COLUMNS = {
    osmium.osm.NODE: ["id", "tags", "lon", "lat"],  # nID Tkey=value,... xLON yLAT
    osmium.osm.WAY: ["id", "tags", "nodes"],  # wID Tkey=value,... NnIDxLONyLAT,...
    osmium.osm.RELATION: ["id", "tags", "members"],  # rID Tkey=value,... MwID@role,...
}


class Ways(NamedTuple):
    table: pd.DataFrame  # id, nodes (how many), name, kind, step_free
    nodes: np.ndarray  # NODE, way after way


class OsmFile:
    """An OpenStreetMap file that is being read, with the positions of all its nodes in memory."""

    def __init__(self, path: Path, label: str) -> None:
        self.label = label
        with self._as_map_errors():
            with path.open("rb") as file:
                start = file.read(3)
            if not start:
                raise MapError(f"{label} is empty.")
            kind = next((kind for mark, kind in _FORMATS.items() if start.startswith(mark)), "osm")
            self._source = osmium.io.File(path, kind)
            self._read_positions()

    def blocks(self, entity: Any, *filters: Any) -> Iterator[pa.RecordBatch]:
        """The nodes, ways or relations that pass osmium's filters. OPL escapes spaces and commas in their texts."""
        with _temporary_listing() as listing:
            with self._as_map_errors():
                try:
                    self._write_listing(listing, entity, filters)
                except osmium.InvalidLocationError:  # filtering out bad nodes is slow, so it is done only on need
                    self._read_positions(_OnTheGlobe())
                    self._write_listing(listing, entity, filters)
            if listing.stat().st_size:
                yield from pyarrow.csv.open_csv(
                    listing,
                    pyarrow.csv.ReadOptions(column_names=_COLUMNS[entity], block_size=_BLOCK_BYTES, use_threads=False),
                    pyarrow.csv.ParseOptions(delimiter=" ", quote_char=False),
                )

    def nodes(self, lines: pa.Array) -> np.ndarray:
        """NODE records for the `nodes` column of a block of ways."""
        nodes = _nodes(lines)
        for index in np.flatnonzero(nodes["id"] < 0).tolist():
            if position := self._drawn_nodes.get(node_id := nodes["id"].item(index)):
                nodes[index] = (node_id, *position, False)
        return nodes

    def _read_positions(self, *filters: Any) -> None:
        """Read the nodes' positions in a separate pass, since some files list the ways before their nodes."""
        self._positions = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
        self._positions.ignore_errors()  # a missing node is counted later
        with osmium.io.Reader(self._source, osmium.osm.NODE) as nodes:
            osmium.apply(nodes, *filters, self._positions)

    def _write_listing(self, listing: Path, entity: Any, filters: tuple[Any, ...]) -> None:
        positions = [self._positions] if entity == osmium.osm.WAY else []
        with osmium.io.Reader(self._source, entity) as found, _opl_writer(listing) as writer:
            osmium.apply(found, *filters, *positions, writer)

    @cached_property
    def _drawn_nodes(self) -> dict[int, tuple[int, int]]:
        """The positions of nodes with negative ids, which editors give to new nodes and osmium's index cannot hold."""
        every: Any = osmium.FileProcessor(self._source, osmium.osm.NODE)
        return {node.id: (node.location.y, node.location.x) for node in every if node.id < 0 and node.location.valid()}

    @contextmanager
    def _as_map_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise MapError(f"Cannot read {self.label}: {error.strerror or error}.") from None
        except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
            cause = f"cannot be read as an OpenStreetMap file, and may be cut short ({error})"
            raise MapError(f"{self.label} {cause}.") from None


class _OnTheGlobe:
    """A filter for osmium, which drops the nodes that are off the globe. They then count as missing."""

    def node(self, node: Any) -> bool:
        return not node.location.valid()


@contextmanager
def _temporary_listing() -> Iterator[Path]:
    try:
        folder = tempfile.TemporaryDirectory(prefix="planner-", ignore_cleanup_errors=True)
    except OSError as error:
        raise _no_room(error.strerror) from None
    with folder:
        yield Path(folder.name) / "listing.opl"


@contextmanager
def _opl_writer(path: Path) -> Iterator[Any]:
    """A writer for the listing. A failure to write raises NoRoom, so that the map is not blamed for a full disk."""
    writer = None
    try:
        output = osmium.io.File(path, "opl,locations_on_ways=true,add_metadata=false")
        writer = osmium.SimpleWriter(output, overwrite=True)
        yield writer
        writer.close()
    except BaseException as error:
        if writer is not None:
            with suppress(RuntimeError, osmium.InvalidLocationError):
                writer.close()
            # pyosmium aborts the process when it frees a writer that has failed, so this one is never freed.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(writer))
            os.truncate(path, 0)  # the writer keeps its file open, and with it the room on the disk
        if isinstance(error, RuntimeError) and str(error).startswith(("Open failed", "Write failed", "Close failed")):
            raise _no_room(str(error).rpartition(": ")[2]) from None
        raise


def _no_room(cause: str | None) -> NoRoom:
    return NoRoom(f"Reading a street map needs room in the temporary folder: {cause}. Free some, or set TMPDIR.")


def read_ways(extract: OsmFile, area: np.ndarray) -> Ways:
    """The walkable ways that have a node in the area."""
    blocks, walkable, count = [], 0, 0
    for block in extract.blocks(osmium.osm.WAY, osmium.filter.KeyFilter(*WAY_KEYS)):
        ways = _walkable(extract, block)
        walkable += len(ways.table)
        blocks.append(_within(ways, area))
        count += len(blocks[-1].nodes)
        limits.check(count, limits.STREET_NODES, f"Nodes of the ways of {extract.label} near the stops")
    if not walkable:
        raise MapError(
            f"{extract.label} has no way that can be walked. Give an OpenStreetMap extract with its streets."
        )
    return concatenated(blocks)


def is_walkable(tags: pd.DataFrame) -> np.ndarray:
    """Which ways are open to pedestrians. `tags` has a column for each of USED_KEYS, with "" for no value."""
    usable = tags["highway"].isin(_WALKABLE) | _is_platform(tags)
    closed = tags["access"].isin(("no", "private")) | (tags["motorroad"] == "yes")
    opened = tags["foot"].isin(_OPEN_ON_FOOT) & (usable | (tags["highway"] != ""))
    never = tags["foot"].isin(_CLOSED_ON_FOOT) | tags["highway"].isin(("construction", "proposed"))
    return (((usable & ~closed) | opened) & ~never & (tags["route"] != "ferry")).to_numpy()


def is_step_free(tags: pd.DataFrame) -> np.ndarray:
    return ((tags["highway"] != "steps") & (tags["wheelchair"] != "no")).to_numpy()


def kinds(tags: pd.DataFrame) -> np.ndarray:
    """Each way's index into KINDS. Directions use the kind to describe a way that has no name."""
    tests = {
        "steps": tags["highway"] == "steps",
        "lift": tags["highway"] == "elevator",
        "platform": _is_platform(tags),
        "crossing": tags["footway"] == "crossing",
        "path": tags["highway"].isin(_PATHS),
    }
    return np.select(list(tests.values()), [KINDS.index(kind) for kind in tests], KINDS.index("street"))


def _is_platform(tags: pd.DataFrame) -> pd.Series:
    return (tags[list(WAY_KEYS)] == "platform").any(axis=1)


def ids(block: pa.RecordBatch) -> np.ndarray:
    return pc.utf8_slice_codeunits(block["id"], 1).cast(pa.int64()).to_numpy()


def concatenated(parts: list[Ways]) -> Ways:
    table = pd.concat([part.table for part in parts], ignore_index=True)
    return Ways(table, np.concatenate([part.nodes for part in parts], dtype=NODE))


def only(ways: Ways, kept: np.ndarray) -> Ways:
    return Ways(ways.table[kept], ways.nodes[np.repeat(kept, ways.table["nodes"])])


def count_per_way(ways: Ways, marks: np.ndarray) -> np.ndarray:
    """How many of each way's nodes are marked."""
    way = np.repeat(np.arange(len(ways.table)), ways.table["nodes"])
    return np.bincount(way[marks], minlength=len(ways.table))


def _walkable(extract: OsmFile, block: pa.RecordBatch) -> Ways:
    tags = _tags(block["tags"])
    kept = is_walkable(tags) & (pc.binary_length(block["nodes"]).to_numpy() > 1)
    block, tags = block.filter(kept), tags[kept]
    table = pd.DataFrame(
        {
            "id": ids(block),
            "nodes": pc.count_substring(block["nodes"], ",").to_numpy() + 1,
            "name": tags["name"].where(tags["name"] != "", tags["ref"]).array,
            "kind": kinds(tags),
            "step_free": is_step_free(tags),
        }
    )
    return Ways(table, extract.nodes(block["nodes"]))


def _tags(lines: pa.Array) -> pd.DataFrame:
    def column(key: str) -> pd.Series:
        values = pc.extract_regex(lines, f"(?:^T|,){key}=(?P<value>[^,]*)").flatten()[0]
        return values.fill_null("").to_pandas()

    return pd.DataFrame({key: column(key) for key in USED_KEYS})


def _nodes(lines: pa.Array) -> np.ndarray:
    """Parse lists of nodes such as "Nn1x24.9y60.1,n2x25.0y60.2", by rewriting them as CSV with a row for each node."""
    if not len(lines):
        return np.empty(0, NODE)
    text = ",".join(lines.to_pylist()).encode().translate(bytes.maketrans(b"xy,", b"  \n"), delete=b"Nn") + b"\n"
    columns = {"id": pa.int64(), "lon": pa.float64(), "lat": pa.float64()}
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text),
        pyarrow.csv.ReadOptions(column_names=list(columns)),
        pyarrow.csv.ParseOptions(delimiter=" "),
        pyarrow.csv.ConvertOptions(column_types=columns),
    )
    lat, lon = table["lat"].to_numpy(), table["lon"].to_numpy()
    return records(
        NODE,
        id=table["id"].to_numpy(),
        lat=np.rint(np.nan_to_num(lat) * DEGREE),
        lon=np.rint(np.nan_to_num(lon) * DEGREE),
        missing=np.isnan(lat),
    )


def _within(ways: Ways, area: np.ndarray) -> Ways:
    nodes = ways.nodes
    inside = np.isin(squares_of(nodes["lat"] / DEGREE, nodes["lon"] / DEGREE), area) & ~nodes["missing"]
    return only(ways, count_per_way(ways, inside) > 0)


def unescaped(text: str) -> str:
    """Decode OPL's %hex% escapes. A control character becomes a space."""
    return re.sub(r"%([0-9a-f]+)%", lambda code: chr(max(int(code[1], 16), ord(" "))), text)
