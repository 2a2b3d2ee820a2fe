"""Who pays, and which prices are open to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from planner.base.errors import InputError
from planner.base.messages import message
from planner.fares.results import Ticket
from planner.gtfs.fares_tariff import FaresV2, Price, Tariff


@dataclass(frozen=True)
class Rider:
    """Under one feed's tariff."""

    tariff: Tariff
    categories: list[str]
    media: list[str]  # none stands for any

    @property
    def needs_category(self) -> bool:
        """The tariff's prices go by category, and it does not say which is an adult's."""
        rules = self.tariff.rules
        if self.categories or not isinstance(rules, FaresV2):
            return False
        return any(price.category for prices in rules.products.values() for price in prices)

    def open_prices(self, prices: Iterable[Price]) -> list[Price]:
        return [
            price
            for price in prices
            if not price.is_concession
            and (not price.category or price.category in self.categories)
            and (not price.medium or not self.media or price.medium in self.media)
        ]

    def ticket(self, price: Price, amount: Decimal, legs: list[int], zones: Iterable[str]) -> Ticket:
        return Ticket(
            id=price.id,
            name=price.name,
            amount=amount,
            currency=price.currency,
            legs=legs,
            zones=list(dict.fromkeys(zones)),
            rider_category=self.tariff.categories.get(price.category),
            fare_media=self.tariff.media.get(price.medium),
        )


def find_riders(tariffs: dict[str, Tariff], category: str | None, medium: str | None) -> dict[str, Rider]:
    """By feed. In one that lacks the category or the medium, the rider is an adult, or uses any."""
    categories = _chosen("rider_category", category, {feed: tariff.categories for feed, tariff in tariffs.items()})
    media = _chosen("fare_media", medium, {feed: tariff.media for feed, tariff in tariffs.items()})
    return {
        feed: Rider(tariff, categories[feed] or tariff.adult_categories, media[feed])
        for feed, tariff in tariffs.items()
    }


def _chosen(option: str, text: str | None, names: dict[str, dict[str, str]]) -> dict[str, list[str]]:
    """For each feed, the ids that the text stands for."""
    if text is None:
        return {feed: [] for feed in names}
    found = {feed: _matching(text.removeprefix(f"{feed}:"), own) for feed, own in names.items()}
    if any(found.values()):
        return found
    pairs = dict.fromkeys(pair for own in names.values() for pair in own.items())
    if not pairs:
        raise InputError(message(f"no_{option}"))
    choices = [message("fare_choice", id=own_id, name=name) for own_id, name in pairs]
    raise InputError(message(f"unknown_{option}", text=text, choices=choices), option=option)


def _matching(text: str, names: dict[str, str]) -> list[str]:
    if text in names:
        return [text]
    return [own_id for own_id, name in names.items() if text.casefold() in (own_id.casefold(), name.casefold())]
