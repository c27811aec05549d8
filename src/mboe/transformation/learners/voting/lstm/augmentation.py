"""Synthetic rows to train on: pairs from one paradigm, other stems, and what a grammar writes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from mboe.core.alphabet import DEFAULT_ALPHABET
from mboe.core.text import graphemes
from mboe.transformation.grammar.engine import Grammar
from mboe.transformation.text.changes import tag_key
from mboe.transformation.text.paradigms import paradigms_of
from mboe.transformation.types import Example, Request

_STEM_LENGTHS = range(3, 20)
_SHARED_BY = 0.75  # of a paradigm's sentences
_MOST_SIBLINGS = 60
_MIN_PROBABILITY = 0.5  # of a grammar's answer


def paradigm_pairs(examples: Sequence[Example]) -> list[Example]:
    """From one answer to another of the same source, where the second change overwrites all of the first."""
    siblings = defaultdict(list)
    for example in examples:
        siblings[example.source].append(example)
    pairs = []
    for rows in siblings.values():
        for first, second in permutations(rows[:_MOST_SIBLINGS], 2):
            change = tuple(tag for tag in second.change if tag not in first.change)
            overwritten = set(map(tag_key, first.change)) <= set(map(tag_key, second.change))
            if overwritten and change and first.target != second.target:
                pairs.append(Example(first.target, change, second.target))
    return pairs


def _shared_pieces(sentences: Sequence[str]) -> Iterator[str]:
    """Of each word of the first sentence, the longest piece that most of the others have too."""
    for word in DEFAULT_ALPHABET.word.findall(sentences[0]):
        letters = graphemes(word)
        pieces = (
            "".join(letters[start : start + length])
            for length in reversed(_STEM_LENGTHS)
            for start in range(len(letters) - length + 1)
        )
        for piece in pieces:
            if sum(piece in sentence for sentence in sentences) >= _SHARED_BY * len(sentences):
                yield piece
                break


class StemSubstitution:
    """Data hallucination, after Anastasopoulos and Neubig (2019).

    A stem is a piece of a word that stays the same within a paradigm, and that few other paradigms have.
    """

    def __init__(self, examples: Sequence[Example]) -> None:
        paradigms: dict[int, dict[str, None]] = defaultdict(dict)
        for example, paradigm in zip(examples, paradigms_of(examples), strict=True):
            paradigms[paradigm] |= {example.source: None, example.target: None}
        texts = [" ".join(sentences) for sentences in paradigms.values()]
        self._of_sentence: dict[str, list[str]] = {}
        for sentences in paradigms.values():
            pieces = _shared_pieces(list(sentences))
            stems = [p for p in pieces if sum(p in text for text in texts) <= max(2, len(texts) / 10)]
            self._of_sentence |= dict.fromkeys(sentences, stems)
        self._donors = [
            graphemes(stem) for stem in sorted({s for stems in self._of_sentence.values() for s in stems})
        ]

    def substituted(self, example: Example, random: np.random.Generator) -> Example:
        """With new stems, spliced from known ones. Each keeps its last letter, which endings depend on."""
        source, change, target = example
        for stem in self._of_sentence.get(source, ()):
            if source.count(stem) == target.count(stem) == 1 and random.random() < _SHARED_BY:
                head, tail = (self._donors[n] for n in random.integers(len(self._donors), size=2))
                *_, last = graphemes(stem)
                new = "".join(
                    [*head[: random.integers(1, 4)], *tail[random.integers(1, len(tail)) : -1], last]
                )
                source, target = source.replace(stem, new), target.replace(stem, new)
        return Example(source, change, target)


def grammar_rows(
    examples: Sequence[Example], grammar: Grammar, count: int, random: np.random.Generator
) -> Iterator[Example]:
    """Up to `count` rows: one example's sentence with another's change, where the grammar is fairly sure."""
    for first, second, side in random.integers([len(examples), len(examples), 2], size=(count, 3)):
        request = Request(examples[first].target if side else examples[first].source, examples[second].change)
        for text, proposal in grammar.propose(request).items():
            if proposal.probability * grammar.trust(request.change) > _MIN_PROBABILITY:
                yield Example(*request, text)
