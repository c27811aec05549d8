"""Unicode basics: one normal form, and letters with their marks."""

import unicodedata
from collections.abc import Iterable
from typing import Literal

import regex

from mboe.core.alphabet import INVISIBLE
from mboe.core.messages import Message

_GRAPHEME = regex.compile(r"\X")
_WITHOUT_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def nfd(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def tidy(text: str) -> str:
    """NFC with single spaces and nothing invisible. A soft hyphen joins a word across a line break."""
    return nfc(" ".join(text.replace("\u00ad\n", "").translate(_WITHOUT_INVISIBLE).split()))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def graphemes(text: str) -> list[str]:
    """Letters as a reader sees them: `g̃` and `ë̠́` are one each."""
    return _GRAPHEME.findall(text)


def loose(name: str) -> str:
    """A name reduced to its bare letters and digits, so that `Oración ` matches `ORACION`."""
    return "".join(char for char in nfd(name).casefold() if char.isalnum())


def shorten(text: str, width: int = 60) -> str:
    """User's text, cut to fit in a message."""
    return text if len(text) <= width else text[: width - 1] + "…"


def listed(names: Iterable[str], conjunction: Literal["and", "or"] = "and") -> str:
    *first, last = names
    if not first:
        return last
    if conjunction == "or":
        return Message("list.or", "{first} or {last}", first=tuple(first), last=last)
    return Message("list.and", "{first} and {last}", first=tuple(first), last=last)
