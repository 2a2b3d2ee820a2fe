"""Who pays and how (the rider category and the fare medium), and which prices that rider is eligible for."""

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
    """The rider as one feed's tariff sees them."""

    tariff: Tariff
    categories: list[str]
    media: list[str]  # empty if any medium will do

    @property
    def needs_category(self) -> bool:
        """Whether the user must choose a category: prices depend on it, and none is known to be an adult's."""
        rules = self.tariff.rules
        if self.categories or not isinstance(rules, FaresV2):
            return False
        return any(price.category for prices in rules.products.values() for price in prices)

    def eligible_prices(self, prices: Iterable[Price]) -> list[Price]:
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
    """The eligible prices of one ride, without those whose names suggest that they are for somebody else.

    Many feeds have no categories, and tell a child's or a dog's ticket from an adult's only by its name. A name may
    mislead, as Veterans Express does, so a price that sounds like a concession is kept if there is no other.
    """
    ordinary = [price for price in prices if price.named_for != "concession"] or list(prices)
    for_adults = [price for price in ordinary if price.named_for == "adult"]
    return [price for price in ordinary if not _undercuts(price, for_adults)]


def _undercuts(price: Price, for_adults: list[Price]) -> bool:
    """Whether a price that does not say whom it is for is below every comparable price that is named as an adult's."""
    if price.category or price.named_for or price.amount is None:
        return False
    alike = [each for each in for_adults if each.currency == price.currency and each.medium in ("", price.medium)]
    return bool(alike) and all(each.amount is None or price.amount < each.amount for each in alike)


def find_riders(tariffs: dict[str, Tariff], category: str | None, medium: str | None) -> dict[str, Rider]:
    """The rider for each feed. A feed that lacks the category charges an adult; one that lacks the medium takes any."""
    listed = {feed: tariff.categories for feed, tariff in tariffs.items()}
    # Many feeds list only their concessions, and an adult must not be taken for a "Young adult" there.
    if category and category.casefold() == "adult" and not any(_exact_ids(category, own) for own in listed.values()):
        category = None
    categories = _chosen_ids("rider_category", category, listed)
    media = _chosen_ids("fare_media", medium, {feed: tariff.media for feed, tariff in tariffs.items()})
    return {
        feed: Rider(tariff, categories[feed] or tariff.adult_categories, media[feed])
        for feed, tariff in tariffs.items()
    }


def _chosen_ids(option: str, text: str | None, names: dict[str, dict[str, str]]) -> dict[str, list[str]]:
    """For each feed, the ids that the text stands for."""
    if text is None:
        return {feed: [] for feed in names}
    found = {feed: _matching_ids(option, text.removeprefix(f"{feed}:"), own) for feed, own in names.items()}
    if any(found.values()):
        return found
    pairs = dict.fromkeys(pair for own in names.values() for pair in own.items())
    if not pairs:
        raise InputError(message(f"no_{option}"))
    raise InputError(message(f"unknown_{option}", text=text, choices=_choices(pairs)), option=option)


def _matching_ids(option: str, text: str, names: dict[str, str]) -> list[str]:
    """The ids that the text matches exactly, or else by the starts of words in a name.

    For example, "sen" matches "Senior/Disabled Clipper". It is an error if the text fits several different names.
    """
    if named := _exact_ids(text, names):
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


def _exact_ids(text: str, names: dict[str, str]) -> list[str]:
    """The ids whose id or name is the text."""
    if text in names:
        return [text]
    return [own_id for own_id, name in names.items() if fold(text) in (fold(own_id), fold(name))]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))


def _choices(pairs: Iterable[tuple[str, str]]) -> list[Message]:
    return [message("fare_choice", id=own_id, name=name) for own_id, name in pairs]
