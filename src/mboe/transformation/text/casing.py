"""Truecasing: lowering a sentence's first letter unless it starts a name, and restoring it afterwards."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import regex

from mboe.core.alphabet import DEFAULT_ALPHABET

# From its first letter that has a capital, which an apostrophe does not.
_WORD = regex.compile(rf"(?=\p{{L}})(?!\p{{Lm}}){DEFAULT_ALPHABET.word.pattern}")
# A capital at the start of a sentence does not show that a word is a name, so the commonest are listed.
_GIVEN_NAMES = _WORD.findall(
    """Alberto Ana Andrés Antonio Carlos Carmen Daniel David Diego Elena Fernando Francisco Gabriel Guadalupe
    Isabel Javier Jorge José Juan Juana Julia Laura Lucía Luis Luisa Manuel Margarita María Mario Marta Miguel
    Pablo Pedro Rafael Ramón Roberto Rosa Sofía Teresa"""
)


def _recase_first_word(text: str, *, capital: bool) -> str:
    return _WORD.sub(
        lambda word: (word[0][0].title() if capital else word[0][0].lower()) + word[0][1:], text, 1
    )


def _first_word(text: str) -> str:
    found = _WORD.search(text)
    return found[0] if found else ""


def _opens_with_capital(text: str) -> bool:
    return _first_word(text)[:1].isupper() and _first_word(text)[0].title() != _first_word(text)[0].lower()


def _all_capitals(text: str) -> bool:
    return text.isupper() and sum(map(str.isalpha, text)) > 2


@dataclass(frozen=True)
class Casing:
    opens_with_capital: bool  # as most of the examples do
    names: tuple[str, ...]  # words that keep their capital wherever they stand

    @classmethod
    def learn(cls, sentences: Iterable[str]) -> Self:
        mixed_case = [sentence for sentence in sentences if not _all_capitals(sentence)]
        opens_with_capital = 2 * sum(map(_opens_with_capital, mixed_case)) > len(mixed_case)
        inside = Counter(word for sentence in mixed_case for word in _WORD.findall(sentence)[1:])
        # Where sentences open in lower case, even a rare capital means something: German sie and Sie.
        names = (
            word
            for word in inside
            if _opens_with_capital(word) and not (opens_with_capital and word.lower() in inside)
        )
        given = (name for name in _GIVEN_NAMES if name.lower() not in inside)
        return cls(opens_with_capital, tuple(sorted({*names, *given})))

    def fold(self, sentence: str) -> str:
        if _all_capitals(sentence):
            return _WORD.sub(self._uncapped, sentence)
        if _first_word(sentence) in self.names:
            return sentence
        return _recase_first_word(sentence, capital=False)

    def unfold(self, folded: str, source: str) -> str:
        """Capitalise an answer as its `source` was typed."""
        if _all_capitals(source):
            return folded.upper()
        opens_with_name = _first_word(source) in self.names
        if _opens_with_capital(source) and (self.opens_with_capital or not opens_with_name):
            return _recase_first_word(folded, capital=True)
        return folded

    def _uncapped(self, word: regex.Match[str]) -> str:
        name = word[0].capitalize()
        return name if self.opens_with_capital and name in self.names else word[0].lower()
