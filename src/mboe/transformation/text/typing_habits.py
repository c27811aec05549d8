"""Writing an answer with the apostrophes and marks that the user typed."""

from collections import Counter
from collections.abc import Iterable, Mapping

import regex

from mboe.core.spelling import Spelling
from mboe.core.text import nfc, nfd

Habits = Mapping[str, str]  # for each standard apostrophe or mark, the character that the user types


def habits_of(sentences: Iterable[str], spelling: Spelling) -> dict[str, str]:
    counts = Counter(pair for sentence in sentences for pair in spelling.variants_in(nfd(sentence)))
    return dict(pair for pair, _ in reversed(counts.most_common()))


def retype(answers: Iterable[str], source: str, spelling: Spelling, usual: Habits) -> list[str]:
    """Unchanged words come back as typed in `source`. New ones follow its habits, then the `usual` ones."""
    habits = {**usual, **habits_of([source], spelling)}
    if spelling.key(source) == source and all(standard == typed for standard, typed in habits.items()):
        return list(answers)
    typed_words = {spelling.key(word): word for word in spelling.alphabet.word.findall(source)}

    def as_typed(word: regex.Match[str]) -> str:
        return typed_words.get(word[0]) or nfc(spelling.vary(nfd(word[0]), habits))

    return [spelling.alphabet.word.sub(as_typed, answer) for answer in answers]
