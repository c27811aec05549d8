"""Cells whose spelling is in doubt. They are refused only where they are read as words of the language."""

from typing import Self

import regex

from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.core.text import shorten

_QUESTION = regex.compile(r"¿[^¿?]*\?(?!\p{Ll})")
# Any other question mark is suspect when a letter follows it, or a word in lower case.
_LOST_MARK = regex.compile(r"(?<!\S)\S*\?['’]?(?:\p{L}| \p{Ll})\S*")


class Unclear(str):
    """The likeliest reading of a cell, with what makes it doubtful."""

    problem: str

    @classmethod
    def of(cls, text: str, problem: str) -> Self:
        unclear = cls(text)
        unclear.problem = problem
        return unclear


def check_clear(cell: object) -> None:
    if isinstance(cell, Unclear):
        raise MboeError(cell.problem)


def with_lost_marks_noted(text: str) -> str:
    """For a cell of a file whose encoding lacks these languages' marks, and so saves each as `?`."""
    if "?" in text and (lost := _LOST_MARK.search(_QUESTION.sub("", text))):
        problem = Message(
            "table.lost_mark",
            "“{word}” has a damaged letter: a mark was saved as “?”, so other rows may have lost marks too. "
            "Save the original as XLSX or CSV UTF-8. Do the same if the “?” is meant.",
            word=shorten(lost[0]),
        )
        return Unclear.of(text, problem)
    return text
