"""Who pays, and which prices are open to them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from planner.base.errors import InputError
from planner.base.messages import Message, message
from planner.base.spelling import fold
from planner.feeds.gtfs.tariff import FaresV2, Price, Tariff
from planner.results.fares.fare import Ticket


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
    listed = {feed: tariff.categories for feed, tariff in tariffs.items()}
    # Many feeds list only their concessions, and an adult must not be taken for a "Young adult" there.
    if category and category.casefold() == "adult" and not any(_named(category, own) for own in listed.values()):
        category = None
    categories = _chosen("rider_category", category, listed)
    media = _chosen("fare_media", medium, {feed: tariff.media for feed, tariff in tariffs.items()})
    return {
        feed: Rider(tariff, categories[feed] or tariff.adult_categories, media[feed])
        for feed, tariff in tariffs.items()
    }


def _chosen(option: str, text: str | None, names: dict[str, dict[str, str]]) -> dict[str, list[str]]:
    """For each feed, the ids that the text stands for."""
    if text is None:
        return {feed: [] for feed in names}
    found = {feed: _matching(option, text.removeprefix(f"{feed}:"), own) for feed, own in names.items()}
    if any(found.values()):
        return found
    pairs = dict.fromkeys(pair for own in names.values() for pair in own.items())
    if not pairs:
        raise InputError(message(f"no_{option}"))
    raise InputError(message(f"unknown_{option}", text=text, choices=_choices(pairs)), option=option)


def _matching(option: str, text: str, names: dict[str, str]) -> list[str]:
    """The ids that have this id or name; or else the one whose name has a word that starts with each of its words."""
    if named := _named(text, names):
        return named
    typed = _words(text)
    fitting = {
        own_id: name
        for own_id, name in names.items()
        if typed and all(any(word.startswith(each) for word in _words(name)) for each in typed)
    }
    if len(set(fitting.values())) > 1:
        raise InputError(message("ambiguous_fare_choice", text=text, choices=_choices(fitting.items())), option=option)
    return list(fitting)


def _named(text: str, names: dict[str, str]) -> list[str]:
    if text in names:
        return [text]
    return [own_id for own_id, name in names.items() if fold(text) in (fold(own_id), fold(name))]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))


def _choices(pairs: Iterable[tuple[str, str]]) -> list[Message]:
    return [message("fare_choice", id=own_id, name=name) for own_id, name in pairs]
