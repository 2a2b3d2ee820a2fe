"""A fare, as results give it. In JSON an amount is text, with its currency's digits."""

from decimal import Decimal
from typing import Annotated

from planner.base.printing import Declared, about
from planner.gtfs.fares_tariff import FaresV1, Tariff


class Ticket(Declared, kw_only=True):
    id: Annotated[str, about("The feed's fare_id or fare_product_id.")]
    name: Annotated[str, about("The id, where the feed gives no name.")]
    amount: Annotated[Decimal, about("Negative for a discount on a transfer.")]
    currency: str
    legs: Annotated[list[int], about("Those that it covers, as positions in the journey's legs, from 0.")]
    zones: Annotated[list[str], about("Those of its rides that decide the price, in the order of travel.")] = []
    valid_zones: Annotated[list[str], about("Of a zone ticket: all those in which it holds.")] = []
    transfer_duration: Annotated[int | None, about("Seconds for which it allows changes, if that is limited.")] = None
    rider_category: Annotated[str | None, about("Its name. Null for a price that anyone pays.")] = None
    fare_media: Annotated[str | None, about("The name of a medium on which it has this price.")] = None


class Fare(Declared):
    """The cheapest tickets that cover all of a journey's rides."""

    amount: Decimal
    currency: str
    tickets: list[Ticket]


class FareInfo(Declared):
    feed: str
    version: Annotated[int, about("Of GTFS's fares: 1 or 2.")]
    rider_categories: Annotated[dict[str, str], about("Names by id.")]
    fare_media: Annotated[dict[str, str], about("Names by id.")]

    @classmethod
    def of(cls, feed: str, tariff: Tariff) -> "FareInfo":
        return cls(feed, 1 if isinstance(tariff.rules, FaresV1) else 2, tariff.categories, tariff.media)
