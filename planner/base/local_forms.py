"""How messages and their values are written in a language that has a catalogue."""

from datetime import date
from decimal import Decimal
from gettext import c2py
from typing import Any

from babel import Locale, dates, numbers

from planner.base.catalogues import MESSAGE, NOUN, read_catalogue, translated_entries
from planner.base.english import ENGLISH
from planner.base.english_forms import EnglishForms

_SKELETONS = {"day": "yMMMEd", "short_day": "MMMEd", "date": "yMd"}


class LocalForms(EnglishForms):
    """What the catalogue lacks stays English."""

    def __init__(self, name: str) -> None:
        self._locale, self._entries = Locale.parse(name), translated_entries(name)
        self._plural_form = c2py(read_catalogue(name).plural_expr)
        marks = {",": numbers.get_group_symbol(self._locale), ".": numbers.get_decimal_symbol(self._locale)}
        self._marks = str.maketrans(marks)

    def template(self, code: str) -> str:
        return str(self._entries.get((MESSAGE + code, ENGLISH[code]), ENGLISH[code]))

    def day(self, day: date, form: str) -> str:
        return dates.format_skeleton(_SKELETONS[form], date(day.year, day.month, day.day), locale=self._locale)

    def money(self, amount: Any, currency: str) -> str:
        return numbers.format_currency(Decimal(str(amount)), currency, locale=self._locale, decimal_quantization=False)

    def counted(self, count: int, noun: str) -> str:
        forms = self._entries.get((NOUN, f"{{count}} {noun}"))
        if forms is None:
            return super().counted(count, noun)
        return forms[self._plural_form(round(count))].format(count=self.number(count, ","))

    def number(self, number: float | Decimal, form: str) -> str:
        return format(number, form).translate(self._marks)
