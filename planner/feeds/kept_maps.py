"""What the downloaded maps cover, so that another feed can use one without a network."""

from dataclasses import dataclass

from planner.feeds.copies import has_map_copy
from planner.feeds.map_downloads import RemoteMap
from planner.feeds.memos import Memo, all_memos
from planner.feeds.positions import Positions


@dataclass(frozen=True)
class _Outline:
    name: str  # the map's. Its URL is not written down, as it may hold a key
    label: str
    text: str  # well-known text
    made_from: str


@dataclass(frozen=True)
class _Cover:
    outlines: list[int]


def note_outline(remote: RemoteMap, feeds: str, joined: Positions) -> None:
    """Without an outline from the index, a map is known to cover only the surroundings of the stops that joined it."""
    if remote.outline:
        memo, made_from = Memo(_Outline, remote.name), "index"
    else:
        memo, made_from = Memo(_Outline, remote.name, feeds), joined.digest()
    known = memo.read()
    if not known or known.made_from != made_from:
        from planner.feeds.outlines import outline_around

        memo.write(_Outline(remote.name, remote.label, remote.outline or outline_around(joined), made_from))


def maps_covering(stops: Positions) -> list[RemoteMap]:
    """Empty unless together they cover the stops."""
    kept = [each for each in all_memos(_Outline) if has_map_copy(each.name)]
    if not kept:
        return []
    memo = Memo(_Cover, stops.digest(), kept)
    cover = memo.read()
    if not cover:
        import shapely

        from planner.feeds.outlines import Coverage

        coverage = Coverage([shapely.from_wkt(each.text) for each in kept], stops)
        cover = _Cover(coverage.parts if coverage.is_whole else [])
        memo.write(cover)
    return list(dict.fromkeys(RemoteMap(kept[number].name, kept[number].label) for number in cover.outlines))
