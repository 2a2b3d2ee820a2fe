"""GeoJSON, as plain dictionaries that any map library takes."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from planner.base.printing import about

STREETS_CREDIT = "© OpenStreetMap contributors, ODbL"


class Feature(TypedDict):
    """A leg of a journey, or an isochrone."""

    type: Annotated[Literal["Feature"], about("Always Feature.")]
    geometry: Annotated[
        dict[str, Any] | None,
        about("A GeoJSON geometry, in degrees of longitude and latitude. Null where there is none."),
    ]
    properties: Annotated[
        dict[str, Any], about("Of a leg, its fields and its journey's number from 0. Of an isochrone, its minutes.")
    ]


class FeatureCollection(TypedDict):
    """The answer with format=geojson."""

    type: Annotated[Literal["FeatureCollection"], about("Always FeatureCollection.")]
    features: Annotated[list[Feature], about("A line for each leg, or an area for each band of time.")]
    attribution: NotRequired[Annotated[str, about("The credit to show for the streets, where walks follow a map.")]]


def feature(geometry: dict[str, Any] | None, properties: dict[str, Any]) -> Feature:
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def feature_collection(features: list[Feature]) -> FeatureCollection:
    return {"type": "FeatureCollection", "features": features}
