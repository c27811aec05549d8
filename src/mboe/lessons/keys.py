"""On-screen keys for the letters that an ordinary keyboard lacks."""

import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from mboe.core.languages import Language, spelling_of
from mboe.core.spelling import Spelling
from mboe.core.text import graphemes, nfd

_MOST_KEYS = 150  # enough for a syllabary


@cache
def _usual_keys() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def keys_for(language: Language | None, texts: Iterable[str], spelling: Spelling | None = None) -> list[str]:
    """The language's usual keys, then whatever else is needed to type `texts` and the alphabet's letters."""
    usual = _usual_keys().get(language.code, "") if language else ""
    return _completed(usual.split(), spelling or spelling_of(language), texts)


def keys_to_write(language: Language | None, texts: Iterable[str], spelling: Spelling) -> list[str]:
    """As `keys_for`, but a language that mboe does not know gets letters that many use, for new words."""
    return _completed(_usual_keys().get(language.code if language else "other", "").split(), spelling, texts)


def _completed(keys: list[str], spelling: Spelling, texts: Iterable[str]) -> list[str]:
    alphabet = spelling.alphabet
    words = " ".join({word for text in (*texts, alphabet.letters) for word in text.lower().split()})
    for letter in sorted(set(graphemes(spelling.key(words))), key=nfd):
        base, *marks = list(nfd(letter))
        # A phone's keyboard hides the signs that are letters here, or changes them as one types.
        if base == " " or (letter.isascii() and letter not in f"'{alphabet.signs}"):
            continue
        lacking = [part for part in (base, *marks) if part not in keys and not (part.isascii() and marks)]
        if lacking and letter not in keys:
            # Stacked marks get a key each, or there would be dozens of keys.
            keys += [letter] if len(marks) < 2 else lacking
    return sorted(keys[:_MOST_KEYS], key=lambda key: bool(unicodedata.combining(key[0])))
