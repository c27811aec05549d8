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
        if (name := match[1]) and name[0] != "#" and f"{name};" not in html5:
            continue
        pieces.append(text[done : match.start()])
        starts += range(done, match.start())
        ends += range(done + 1, match.start() + 1)
        done = match.end()
        if name and (character := unescape(f"&{name};")[:1].strip() or BLANK) not in invisible:
            pieces.append(character)
            starts.append(match.start())
            ends.append(done)
    rest = range(done, len(text)), range(done + 1, len(text) + 1)
    return (
        Shown("".join([*pieces, text[done:]]), [*starts, *rest[0]], [*ends, *rest[1]])
        if done
        else Shown(text, *rest)
    )
