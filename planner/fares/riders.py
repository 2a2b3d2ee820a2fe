"""Who pays, and which prices are open to them."""

from collections.abc import Iterable, Sequence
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
            if (not price.category or price.category in self.categories)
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


def ordinary_prices(prices: Sequence[Price]) -> list[Price]:
    """Of all the prices that are open for one ride, those that a rider can count on.

    Many feeds have no categories, and tell a child's or a dog's ticket from an adult's only by its name. A name may
    mislead, as Veterans Express does, so a price that sounds like a concession stands where there is no other.
    """
    ordinary = [price for price in prices if price.named_for != "concession"] or list(prices)
    for_adults = [price for price in ordinary if price.named_for == "adult"]
    return [price for price in ordinary if not _undercuts(price, for_adults)]


def _undercuts(price: Price, for_adults: list[Price]) -> bool:
    """Whether a price that does not say whom it is for is below all those that are named as an adult's."""
    if price.category or price.named_for or price.amount is None:
        return False
    alike = [each for each in for_adults if each.currency == price.currency and each.medium in ("", price.medium)]
    return bool(alike) and all(each.amount is None or price.amount < each.amount for each in alike)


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
