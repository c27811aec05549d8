"""Checking what a learner typed. `export/quiz/checking.js` does the same in the browser."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import regex
from rapidfuzz.distance import Indel
from rapidfuzz.fuzz import ratio

from mboe.core.spelling import Spelling
from mboe.core.text import capitalised, graphemes, nfc, nfd, tidy
from mboe.lessons.words import Piece

_BETWEEN_WORDINGS = (" - ", " / ")
_MIN_SIMILARITY_OF_WORDINGS = 65
_OPTIONAL = regex.compile(r"(?<![^\s.!?])\(([^()]+)\)(?![\p{L}\p{N}])")
_MOST_OPTIONAL = 3
_OPENS_WITH_A_CAPITAL = regex.compile(r"\(\p{Lu}")
_STACKED_MARKS = regex.compile("[\u0300-\u036f]{2,}")
_SPACE_BEFORE_PUNCTUATION = regex.compile(r" (?=[,.;:!?](?!\p{L}))")


@dataclass(frozen=True)
class Verdict:
    """The typed answer and the nearest right one, letter by letter, with the differing letters marked."""

    right: bool
    typed: list[Piece]
    expected: list[Piece]


def answer_key(text: str, spelling: Spelling) -> str:
    """Equal for the same answer by the spelling table. Capitals, ¿, ¡ and a final stop do not count."""
    decomposed = spelling.alphabet.without_optional_marks(nfd(spelling.tidy(text)))
    return nfc(sort_marks(spelling.standardise(decomposed.lower())))


def sort_marks(decomposed: str, *, reverse: bool = False) -> str:
    """Unicode tells ë with an acute from é with a diaeresis, but a learner means one letter by both."""
    return _STACKED_MARKS.sub(lambda marks: "".join(sorted(marks[0], reverse=reverse)), decomposed)


def are_wordings(parts: Sequence[str]) -> bool:
    """Whether the parts are one sentence put in several ways, and not the pieces of a longer one."""
    return all(ratio(parts[0], other) >= _MIN_SIMILARITY_OF_WORDINGS for other in parts[1:])


def wordings(answers: Iterable[str], beside: str = "") -> list[str]:
    """The sentences to show as right. Text in brackets may be a translation, and is left out.

    A dash or a slash separates no wordings if the sentence `beside` them has it too.
    """
    texts = _alternatives(answers, beside)
    return list(dict.fromkeys(_without_and_with_brackets(text)[0] for text in texts))


def accepted(answers: Sequence[str], beside: str = "") -> tuple[str, ...]:
    """Everything that counts as right, the wordings first."""
    texts = _alternatives(answers, beside)
    readings = (reading for text in texts for reading in _without_and_with_brackets(text))
    return tuple(dict.fromkeys([*wordings(answers, beside), *readings, *answers]))


def _alternatives(answers: Iterable[str], beside: str) -> Iterator[str]:
    for answer in answers:
        between = [mark for mark in _BETWEEN_WORDINGS if mark in answer and mark not in beside]
        if between and are_wordings(parts := regex.split("|".join(between), answer)):
            yield from parts
        else:
            yield answer


def _without_and_with_brackets(answer: str) -> list[str]:
    pieces = _OPTIONAL.split(answer) if "(" in answer else []
    if not 0 < len(pieces) // 2 <= _MOST_OPTIONAL:
        return [answer]
    options = (("", piece) if position % 2 else (piece,) for position, piece in enumerate(pieces))
    texts = (_SPACE_BEFORE_PUNCTUATION.sub("", tidy("".join(chosen))) for chosen in product(*options))
    if _OPENS_WITH_A_CAPITAL.match(answer):
        texts = (capitalised(text) for text in texts)
    return [text for text in texts if any(map(str.isalpha, text))] or [answer]


def check_answer(typed: str, answers: Sequence[str], spelling: Spelling) -> Verdict:
    keys = graphemes(answer_key(typed, spelling))
    verdicts = []
    for answer in answers:
        expected_keys = graphemes(answer_key(answer, spelling))
        wrong, missed = _unshared(keys, expected_keys)
        pieces = _pieces(typed, wrong, spelling), _pieces(answer, missed, spelling)
        verdicts.append(Verdict(keys == expected_keys, *pieces))
    return min(verdicts, key=lambda v: (not v.right, sum(piece.marked for piece in v.typed + v.expected)))


def _unshared(first: Sequence[str], second: Sequence[str]) -> tuple[list[bool], list[bool]]:
    """For each item of each sequence, whether it is outside their longest common subsequence."""
    in_first, in_second = [True] * len(first), [True] * len(second)
    for block in Indel.opcodes(first, second).as_matching_blocks():
        in_first[block.a : block.a + block.size] = [False] * block.size
        in_second[block.b : block.b + block.size] = [False] * block.size
    return in_first, in_second


def _pieces(text: str, differs: Sequence[bool], spelling: Spelling) -> list[Piece]:
    """Whole letters as typed. `differs` has a value for each letter of the text's key."""
    in_key, opening = iter(differs), spelling.alphabet.opening_marks
    return [
        Piece(letter, letter not in opening and next(in_key, False))
        for letter in graphemes(spelling.tidy(text))
    ]
