"""Fuzzy matching of typed words against the names in a `NameIndex`. Each match has a cost, which is 0 if it is exact.

`word_costs.py` finds the indexed words that one typed word may stand for. `Matcher` aligns the typed words with each
name, and adds costs for words that are missing, extra or out of order. See `ranking.py` for the unit of cost, and
`planner/base/spelling.py` for a word's role and a name's parts.
"""

from collections.abc import Iterator, Set
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, concatenated, layout, records
from planner.base.name_index import AIRPORT, ROAD, NameIndex
from planner.base.spelling import (
    FILLER,
    MINOR,
    MOST_WORDS,
    NO_WORD,
    PROPER,
    STATION,
    STREET,
    Phrase,
    Word,
    languages,
    roles,
)
from planner.places.word_costs import (
    ABBREVIATED,
    BEGUN,
    HALF_TYPED,
    INITIAL,
    MISTYPED,
    RESPELT,
    WordCosts,
    known_words,
    word_costs,
)

# The costs of matching a whole name.
NOT_WHOLE = 3.0  # added once if the name has more to it than was typed, or a word is no literal match
_LEFT_OUT = {FILLER: 0.2, STATION: 0.4, MINOR: 0.7, STREET: 1.5, PROPER: 1.0}  # each untyped word in a typed part
_LEFT_OUT_BY_ROLE = np.array([_LEFT_OUT.get(role, 0) for role in range(PROPER + 1)], np.float32)
_FIRST_PROPER_LEFT_OUT = 2.0  # added once if any of those untyped words is a proper word
_OTHER_PART, _IN_OTHER_PART = 0.4, 0.1  # once if a whole part of the name was not typed, and for each of its words
_OTHER_STATION = 1.5  # the name has another word for station than was typed, as bus for train
_ADDED = {FILLER: 0.4, STATION: 1.2, MINOR: 4.0, STREET: 4.5}  # a typed word that the name lacks

# The costs of a matched word that does not directly follow the previous match in the name.
_SKIPPING = 0.1  # it comes later
_BACKWARDS = 1.5  # it comes earlier, in the same part
_CROSSING = 0.3  # it is in another part

FIT = layout(
    owner="i4",
    match_cost="f4",  # 0 for the exact name
    is_literal="?",  # no typed word was matched as only begun or as mistyped
    is_part="?",  # a typed part of the name has a proper word that was not typed
    adds_station="?",  # a word for station was typed, which the name lacks
    is_guess="?",  # it does not quite fit, but is good enough to suggest
    is_half_typed="?",  # the worst word's cost is HALF_TYPED
    omits_road="?",  # only what comes before a word such as Road was typed, as Cardiff for Cardiff Road
    omits_airport="?",  # likewise, as Bristol for Bristol Airport
)


_NO_FITS = np.empty(0, FIT)


class _Change(NamedTuple):
    """A phrase that may replace the typed words from `start` up to `end`."""

    start: int
    end: int
    phrase: Phrase
    cost: float


class _Names(NamedTuple):
    """Some of an index's names. The words' arrays are [position in the name, name], since numpy is quick along rows."""

    owner: np.ndarray
    word: np.ndarray
    part: np.ndarray
    role: np.ndarray
    sense: np.ndarray

    @classmethod
    def of(cls, index: NameIndex, names: np.ndarray) -> "_Names":
        role = index.role.take(names, axis=0).T.copy()
        width = np.count_nonzero(role.any(axis=1))
        word, part = (each.take(names, axis=0).T[:width].copy() for each in (index.word, index.part))
        return cls(index.owner[names], word, part, role[:width], index.sense.take(word))


class _Alignment(NamedTuple):
    used: np.ndarray  # [position in the name, name]: a typed word matched it
    costs: np.ndarray  # [typed word, name]. Infinite if the word matched none
    order_cost: np.ndarray  # per name


class Matcher:
    """Matches one query against an index. It caches what it finds, since a query is tried in several forms."""

    def __init__(self, index: NameIndex, allow_typos: bool, operators: Set[str] = frozenset()) -> None:
        """`operators` are agencies' names, which people add to a stop's name just as they add "station"."""
        self._index, self._allow_typos, self._operators = index, allow_typos, operators
        self._costs: dict[tuple[str, bool], WordCosts] = {}
        self._found: dict[tuple[Word, ...], np.ndarray] = {}
        self._is_known: dict[str, bool] = {}  # whether the index has a word of a rewording

    def fits(self, typed: list[Word]) -> np.ndarray:
        """A FIT record for each name that matches. A place may have several records."""
        if not typed or not len(self._index.vocabulary):
            return _NO_FITS
        key = tuple(word._replace(part=word.part - typed[0].part) for word in typed)
        if key not in self._found:
            found = [self._fits(typed, 0)]
            found += [self._fits(other[:MOST_WORDS], cost) for other, cost in self._rewordings(typed)]
            self._found[key] = concatenated(found, FIT)
        return self._found[key]

    def has_literal(self, word: Word) -> bool:
        """Whether some name has the word, in any spelling."""
        return len(self._index.vocabulary) > 0 and self._word_costs(word).least < BEGUN

    def _rewordings(self, typed: list[Word]) -> Iterator[tuple[list[Word], float]]:
        """Variants of the typed words with one change that `word_costs` cannot make, each with its cost.

        The change swaps a phrase for its short or long form, joins two words, drops a genitive ending before a word for
        station, or splits a word. The new words must be in the index.
        """
        known, texts, changes = languages(), [word.text for word in typed], list[_Change]()
        for at, text in enumerate(texts):
            for end in range(at + 1, min(at + 3, len(texts)) + 1):
                phrases = known.readings.get(tuple(texts[at:end]), [])
                changes += [_Change(at, end, each, ABBREVIATED) for each in phrases if len(each) + end - at > 2]
            following = texts[at + 1] if at + 1 < len(texts) else ""
            if following.isalpha() and text.isalpha():
                changes.append(_Change(at, at + 2, (text + following,), RESPELT))
            if following in known.stations:
                changes += [_Change(at, at + 1, (stem,), RESPELT) for stem in known.before_genitive(text)]
            if text.isalpha() and len(text) < 40 and not self.has_literal(typed[at]):
                cuts = (cut for cut in range(1, len(text) - 1) if cut > 1 or text[0] in "ld")
                cuts = (cut for cut in cuts if text[cut:] not in known.fillers)  # Porton is not "Port on"
                changes += [_Change(at, at + 1, (text[:cut], text[cut:]), RESPELT) for cut in cuts]
        if unseen := {text for change in changes for text in change.phrase} - self._is_known.keys():
            found = known_words(self._index.vocabulary, unseen)
            self._is_known |= {text: text in found for text in unseen}
        for start, end, phrase, cost in changes:
            if all(self._is_known[text] for text in phrase):
                yield [*typed[:start], *(Word(text, typed[start].part) for text in phrase), *typed[end:]], cost

    def _word_costs(self, word: Word) -> WordCosts:
        key = word.text, word.is_abbreviated
        if key not in self._costs:
            self._costs[key] = word_costs(self._index, word, self._allow_typos)
        return self._costs[key]

    def _fits(self, typed: list[Word], cost: float) -> np.ndarray:
        typed_roles = [
            STATION if word.text in self._operators else role for word, role in zip(typed, roles(typed), strict=True)
        ]
        if PROPER not in typed_roles:  # as in Avenue U, or The Station
            typed_roles = [PROPER] * len(typed)
        is_numbered = all(word.is_number for word, role in zip(typed, typed_roles, strict=True) if role == PROPER)
        if is_numbered and STREET not in typed_roles:  # as in Terminal 1
            typed_roles = [PROPER if role == STATION else role for role in typed_roles]
        if typed_roles[-1] == MINOR:  # as in Market B
            typed_roles[-1] = PROPER
        rows = self._names_with([word for word, role in zip(typed, typed_roles, strict=True) if role == PROPER])
        if not len(rows):
            return _NO_FITS
        names = _Names.of(self._index, rows)
        return _fit_records(names, self._align(typed, typed_roles, names), typed_roles, cost)

    def _names_with(self, needed: list[Word]) -> np.ndarray:
        """The names that have a match for every one of the `needed` words."""
        index, matches = self._index, []
        for word in needed:
            matches.append(self._word_costs(word).words)
            if not len(matches[-1]):
                return matches[-1]
        found = None
        for words in matches:
            has_it = np.zeros(len(index.owner), bool)
            has_it[index.names_with.joined(words)] = True
            found = has_it.nonzero()[0] if found is None else found[has_it[found]]
            if not len(found):
                break
        return np.empty(0, int) if found is None else found

    def _align(self, typed: list[Word], typed_roles: list[int], names: _Names) -> _Alignment:
        """Greedily match each typed word in turn with the best unused word of each name."""
        width, count = names.word.shape
        position = np.arange(width, dtype=np.int8)[:, None]
        used, costs = np.zeros((width, count), bool), np.empty((len(typed), count), np.float32)
        order_cost = np.zeros(count, np.float32)
        last, last_part = np.full(count, NONE, np.int8), np.zeros(count, np.int8)  # of the previous match
        for at, (word, role) in enumerate(zip(typed, typed_roles, strict=True)):
            cost = self._word_costs(word).costs.take(names.word)
            # Only a proper word or the last word may match as begun or mistyped.
            cost[used if role == PROPER or at == len(typed) - 1 else used | (cost >= BEGUN)] = np.inf
            total = cost
            if at:
                is_other_part, is_earlier = names.part != last_part, position < last
                order = (position > last + 1) * np.float32(_SKIPPING)
                order += is_earlier * np.where(is_other_part, np.float32(_CROSSING), np.float32(_BACKWARDS))
                # Words typed in one part should match in one part: "5 Av" does not mean "5 St/8 Av".
                if word.part == typed[at - 1].part:
                    order += (is_other_part & (position != last + 1)) * np.float32(
                        _BACKWARDS if role == STREET else _CROSSING
                    )
                total = cost + order * (last != NONE)
            least = total.min(axis=0)
            is_found = least < np.inf
            best = np.where(total == least, position, np.int8(width)).min(axis=0)
            cell = best.astype(np.intp) * count + np.arange(count)
            costs[at] = cost.take(cell)
            order_cost[is_found] += least[is_found] - costs[at, is_found]
            used |= (position == best) & is_found
            last, last_part = np.where(is_found, best, last), np.where(is_found, names.part.take(cell), last_part)
        return _Alignment(used, costs, order_cost)


def _fit_records(names: _Names, aligned: _Alignment, typed_roles: list[int], cost: float) -> np.ndarray:
    """FIT records for aligned names, with the costs of each name's missing and extra words added to `cost`."""
    used, costs, role_typed = aligned.used, aligned.costs, np.array(typed_roles)
    is_added = np.isinf(costs)
    worst = np.where(is_added, 0, costs).max(axis=0)
    added_costs = np.array([[_ADDED.get(role, np.inf)] for role in typed_roles], np.float32)
    match_cost = cost + aligned.order_cost + np.where(is_added, added_costs, costs).sum(axis=0)

    part_bits = np.left_shift(1, names.part, dtype=np.uint16, casting="unsafe")
    typed_parts = np.bitwise_or.reduce(part_bits * used, axis=0)
    unmatched = ~used & (names.role != NO_WORD)
    beside = unmatched & (part_bits & typed_parts > 0)  # the untyped words in the parts that were typed
    beside_roles = names.role * beside
    elsewhere = (unmatched ^ beside).sum(axis=0, dtype=np.float32)
    is_part, lacks_street = (beside_roles == PROPER).any(axis=0), (beside_roles == STREET).any(axis=0)
    match_cost += _LEFT_OUT_BY_ROLE.take(beside_roles).sum(axis=0)
    match_cost += _FIRST_PROPER_LEFT_OUT * is_part + _OTHER_PART * (elsewhere > 0) + _IN_OTHER_PART * elsewhere
    match_cost += NOT_WHOLE * (is_part | lacks_street | (elsewhere > 0) | (worst >= BEGUN))
    found = records(
        FIT, owner=names.owner, is_literal=worst < BEGUN, is_part=is_part, is_half_typed=worst == HALF_TYPED
    )

    # A match is only a guess if it is one mistyped word of a name that has more proper words. So is one whose name
    # lacks the typed word for street and has another word: King Street is not King Road or King George School.
    found["is_guess"] = is_part & (worst >= MISTYPED) & (is_added.sum(axis=0) == len(typed_roles) - 1)
    if STREET in typed_roles:
        found["is_guess"] |= is_added[role_typed == STREET].any(axis=0) & (is_part | lacks_street)
    else:
        # A sense counts if its word comes after a typed word, and no other part of the name was typed.
        is_after_typed = np.logical_or.accumulate(used, axis=0)
        senses = names.sense * (beside & is_after_typed & (np.bitwise_count(typed_parts) == 1))
        found["omits_road"], found["omits_airport"] = (senses == ROAD).any(axis=0), (senses == AIRPORT).any(axis=0)
    if STATION in typed_roles:
        found["adds_station"] = is_added[role_typed == STATION].any(axis=0)
        match_cost += _OTHER_STATION * (found["adds_station"] & (beside_roles == STATION).any(axis=0))
    found["match_cost"] = match_cost
    rests_on_initials = (costs == INITIAL).any(axis=0) & (costs[role_typed == PROPER] >= BEGUN).all(axis=0)
    return found.compress((match_cost < np.inf) & ~rests_on_initials)
