"""Puts messages into words, in the language that was asked for."""

from functools import cache

from planner.base.catalogues import catalogue_for
from planner.base.english_forms import EnglishForms
from planner.base.language import asked_language
from planner.base.messages import Message
from planner.base.printing import as_text
from planner.base.terminal import printable


@as_text.register
def say(message: Message) -> str:
    forms = _forms(catalogue_for(asked_language()))
    return printable(forms.format(forms.template(message.code), **message.values))


@cache
def _forms(catalogue: str | None) -> EnglishForms:
    if catalogue is None:
        return EnglishForms()
    from planner.base.local_forms import LocalForms

    return LocalForms(catalogue)
