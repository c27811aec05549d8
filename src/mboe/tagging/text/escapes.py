"""Text as a reader sees it: entities such as `&#39;` decoded, and invisible characters left out."""

import re
from collections.abc import Sequence
from functools import cache
from html import unescape
from html.entities import html5
from typing import NamedTuple

from mboe.core.alphabet import DEFAULT_ALPHABET, Alphabet, escaped

# Text that has passed through two programs is often escaped twice: &amp;quot;
_ENTITY = r"&(?:amp;){0,3}(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});"
_BROKEN_WORD = r"\u00ad\r?\n"  # as text copied from a PDF has at the end of a line
BLANK = "\ufffc"  # stands for an entity with nothing to show, such as &nbsp;, so that it stays a token


class Shown(NamedTuple):
    text: str
    # Where each character starts and ends in the text as it was given.
    starts: Sequence[int]
    ends: Sequence[int]

    def given(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]


@cache
def _escapes(invisible: str) -> re.Pattern[str]:
    return re.compile(f"{_ENTITY}|{_BROKEN_WORD}|[{escaped(invisible)}]")


def shown(text: str, alphabet: Alphabet = DEFAULT_ALPHABET) -> Shown:
    invisible = alphabet.all_invisible
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for match in _escapes(invisible).finditer(text):
        start, end = match.span()
        if (character := _character_of(match, invisible)) is not None:
            pieces += [text[done:start], character]
            starts += range(done, start + len(character))
            ends += [*range(done + 1, start + 1), *([end] if character else [])]
            done = end
    if not done:
        return Shown(text, range(len(text)), range(1, len(text) + 1))
    starts += range(done, len(text))
    ends += range(done + 1, len(text) + 1)
    return Shown("".join(pieces) + text[done:], starts, ends)


def _character_of(match: re.Match[str], invisible: str) -> str | None:
    """One character or none. None if it only looks like an entity."""
    if not (name := match[1]):
        return ""
    if name[0] != "#" and f"{name};" not in html5:
        return None
    character = unescape(f"&{name};")[:1]
    if not character or character.isspace():
        return BLANK
    if character not in invisible:
        return character
    text, (start, end) = match.string, match.span()
    before, after = text[start - 1 : start], text[end : end + 1]
    return "" if before.isalpha() and after.isalpha() else BLANK
