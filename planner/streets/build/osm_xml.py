"""Rewrites OpenStreetMap XML in osmium's OPL text format, with one line for each node, way and relation.

osmium can read XML itself, but not all that editors and Overpass write. JOSM keeps what was deleted in its files, and
gives negative ids to what is new. Overpass can put positions inside ways and relations, and leave out the nodes.
"""

import re
from collections.abc import Iterator
from itertools import count
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# osmium's indices hold no negative ids. These two ranges lie far above every id that OpenStreetMap has given out.
_FIRST_DRAWN_ID = 2**40  # for what an editor has drawn, in place of a negative id
_FIRST_INVENTED_ID = 2**41  # for a position that comes with no id
_TO_ESCAPE = re.compile(r"[\x00-\x20\x7f,=@%]")


def opl_lines(xml: IO[bytes]) -> Iterator[str]:
    """Raises a ValueError or a SyntaxError if this is not a whole OpenStreetMap file."""
    events = ElementTree.iterparse(xml, ("start", "end"))
    _, root = next(events)
    if root.tag != "osm":
        raise ValueError(f"it starts with <{root.tag}>")
    converter = _Converter()
    for event, element in events:
        if event == "start":
            continue
        if element.tag == "remark" and "error" in (element.text or ""):  # Overpass ran out of time or memory
            raise ValueError(" ".join((element.text or "").split()))
        if element.tag in ("node", "way", "relation"):
            if element.get("action") != "delete" and element.get("visible") != "false":
                yield from converter.lines(element)
            root.clear()  # so that the whole file is never in memory


class _Converter:
    """Turns elements into lines. A position inside a way or relation gets a line of its own, as a node."""

    def __init__(self) -> None:
        self._node_at: dict[str, int] = {}  # by position, for the positions that were inside ways
        self._written_nodes: set[int] = set()
        self._written_ways: set[int] = set()
        self._invented_ids = count(_FIRST_INVENTED_ID)

    def lines(self, element: Element) -> Iterator[str]:
        own_id = _id(element.get("id"))
        tags = ",".join(f"{_escaped(tag.get('k'))}={_escaped(tag.get('v'))}" for tag in element.findall("tag"))
        if element.tag == "node":
            if position := _position(element):
                yield f"n{own_id} T{tags} {position}\n"
        elif element.tag == "way":
            yield from self._way(own_id, tags, element)
        else:
            members = []
            for member in element.findall("member"):
                kind, member_id = member.get("type", "")[:1], _id(member.get("ref"))
                members.append(f"{kind}{member_id}@{_escaped(member.get('role'))}")
                if member.find("nd") is not None and member_id not in self._written_ways:
                    yield from self._way(member_id, "", member)
            yield f"r{own_id} T{tags} M{','.join(members)}\n"

    def _way(self, way_id: int, tags: str, element: Element) -> Iterator[str]:
        nodes = []
        for nd in element.findall("nd"):
            position = _position(nd)
            # A position with no id stands for the node that another way has there, so that the two ways connect.
            node = _id(nd.get("ref")) if "ref" in nd.attrib else self._node_at.get(position) or next(self._invented_ids)
            nodes.append(f"n{node}")
            if position and node not in self._written_nodes:
                self._node_at[position] = node
                self._written_nodes.add(node)
                yield f"n{node} {position}\n"
        self._written_ways.add(way_id)
        yield f"w{way_id} T{tags} N{','.join(nodes)}\n"


def _id(text: str | None) -> int:
    number = int(text or "")
    return number if number >= 0 else _FIRST_DRAWN_ID - number


def _position(element: Element) -> str:
    """The position as OPL writes it, or "" if there is none or it is off the globe."""
    if "lat" not in element.attrib:
        return ""
    lat, lon = float(element.get("lat") or "nan"), float(element.get("lon") or "nan")
    return f"x{lon:.7f} y{lat:.7f}" if abs(lat) <= 90 and abs(lon) <= 180 else ""


def _escaped(text: str | None) -> str:
    return _TO_ESCAPE.sub(lambda found: f"%{ord(found[0]):x}%", text or "")
