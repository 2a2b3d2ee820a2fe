"""Tiny street maps, drawn in metres east and north of 60 N, 25 E."""

from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from planner.base.geo import METRES_PER_DEGREE


def at(east, north):
    return round(60 + north / METRES_PER_DEGREE, 7), round(25 + 2 * east / METRES_PER_DEGREE, 7)


def stop_at(east, north, **more):
    lat, lon = at(east, north)
    return {"stop_lat": str(lat), "stop_lon": str(lon), **more}


def way(*corners, **tags):
    return corners, {"highway": "residential"} | tags


def line(*corners, **tags):
    """A way that is not a street, such as a fence."""
    return corners, tags


def ring(west, south, east, north):
    return (west, south), (east, south), (east, north), (west, north), (west, south)


def map_text(*ways, nodes=None, multipolygons=(), restrictions=(), missing=(), ways_first=False):
    """Corners on one position are one node. Those in `missing` are named by their ways, and left out.

    `nodes` has tags by corner. A multipolygon is its tags, and then the corners of each of its ways.
    A turn restriction is its tags, its from way, its via (a corner, or a list of ways) and its to way.
    """
    nodes, ways, relations = nodes or {}, list(ways), []
    for number, (tags, *members) in enumerate(multipolygons, 1):
        refs = "".join(f'<member type="way" ref="{len(ways) + n + 1}" role=""/>' for n in range(len(members)))
        relations.append(f'<relation id="{number}">{refs}{tags_text(tags | {"type": "multipolygon"})}</relation>')
        ways += [(corners, {}) for corners in members]
    corners = [*(corner for corners, _ in ways for corner in corners), *nodes]
    ids = {corner: n for n, corner in enumerate(dict.fromkeys(corners), 1)}
    for number, (tags, from_way, via, to_way) in enumerate(restrictions, len(relations) + 1):
        vias = [("way", ways.index(each) + 1) for each in via] if isinstance(via, list) else [("node", ids[via])]
        members = [("way", ways.index(from_way) + 1, "from"), ("way", ways.index(to_way) + 1, "to")]
        members += [(kind, ref, "via") for kind, ref in vias]
        refs = "".join(f'<member type="{kind}" ref="{ref}" role="{role}"/>' for kind, ref, role in members)
        relations.append(f'<relation id="{number}">{refs}{tags_text(tags | {"type": "restriction"})}</relation>')
    points = [
        '<node id="{}" lat="{}" lon="{}">{}</node>'.format(n, *at(*corner), tags_text(nodes.get(corner, {})))
        for corner, n in ids.items()
        if corner not in missing
    ]
    lines = [
        f'<way id="{number}">'
        + "".join(f'<nd ref="{ids[corner]}"/>' for corner in corners)
        + f"{tags_text(tags)}</way>"
        for number, (corners, tags) in enumerate(ways, 1)
    ]
    body = "\n".join([*(lines + points if ways_first else points + lines), *relations])
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6">\n{body}\n</osm>\n'


def tags_text(tags):
    return "".join(f'<tag k="{key}" v={quoteattr(value)}/>' for key, value in tags.items() if value)


def as_from_overpass(text, has_refs=True):
    """The map as `out geom` gives it: ways and relations hold their positions, and what has no tags is left out."""
    root = ElementTree.fromstring(text)
    positions = {node.get("id"): {axis: node.get(axis) for axis in ("lat", "lon")} for node in root.iter("node")}
    for member in root.iter("member"):
        for nd in root.findall(f"way[@id='{member.get('ref')}']/nd"):
            ElementTree.SubElement(member, "nd", positions[nd.get("ref")])
    for each in root.iter("way"):
        for nd in each.iter("nd"):
            nd.attrib = (nd.attrib if has_refs else {}) | positions[nd.get("ref")]
        each.insert(0, ElementTree.Element("bounds", minlat="60", minlon="25", maxlat="61", maxlon="26"))
    root[:] = [ElementTree.Element("note"), *(each for each in root if each.find("tag") is not None)]
    return ElementTree.tostring(root, encoding="unicode")
