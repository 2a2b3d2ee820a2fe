"""GeoJSON, as plain dictionaries that any map library takes."""

from typing import Any, Literal, NotRequired, TypedDict

STREETS_CREDIT = "© OpenStreetMap contributors, ODbL"


class Feature(TypedDict):
    type: Literal["Feature"]
    geometry: dict[str, Any] | None
    properties: dict[str, Any]


class FeatureCollection(TypedDict):
    type: Literal["FeatureCollection"]
    features: list[Feature]
    attribution: NotRequired[str]


def feature(geometry: dict[str, Any] | None, properties: dict[str, Any]) -> Feature:
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def feature_collection(features: list[Feature]) -> FeatureCollection:
    return {"type": "FeatureCollection", "features": features}
