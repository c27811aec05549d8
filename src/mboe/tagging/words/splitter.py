"""Splitting mixed words into a stem of one language and affixes of another: ndo|entendé|i, Luque|-pe."""

from collections.abc import Iterable, Sequence
from itertools import compress, count
from threading import Lock

import numpy as np

from mboe.tagging.text.documents import Document, Part
from mboe.tagging.text.labels import Role, parse_label, role_by_name
from mboe.tagging.words.letters import BEYOND_THE_END, Letters
from mboe.tagging.words.model import WordModel

Parts = tuple[Part, ...]
_MOST_WORDS = 200_000  # then the cache starts afresh
_NAME_IS_MIXED = 0.9  # the probability from which a name is split


def best_parts(model: WordModel, words: Sequence[str]) -> list[tuple[Parts, float]]:
    """Each word's likeliest parts, and the probability that it is mixed. A very short word has one part."""
    found: list[tuple[Parts, float]] = [((), 0)] * len(words)
    mixing = model.mixing * (1 - np.eye(len(model.languages)))
    for rows, letters in Letters.of(words).batches():
        analyses = model.analyse(letters)
        classes = model.probabilities(analyses) * model.mixing
        mixed = 1 - classes.trace(axis1=1, axis2=2) / classes.sum(axis=(1, 2))
        splits = (analyses.splits * mixing).reshape(len(analyses.words), -1)
        scores = splits.max(axis=1)
        tails = np.lexsort((-scores, analyses.words))[analyses.starts == 0]
        sizes, hosts, donors = np.unravel_index(splits[tails].argmax(axis=1), analyses.splits.shape[1:])
        starts, whole = analyses.starts[tails], scores[tails] == 0
        ends = np.where(whole, letters.lengths, starts + sizes)
        donors = np.where(whole, classes.diagonal(axis1=1, axis2=2).argmax(axis=1), donors)
        offsets = np.pad(letters.offsets, ((0, 0), (0, 1)), constant_values=BEYOND_THE_END)
        cuts = np.take_along_axis(offsets, np.column_stack([starts, ends]), axis=1)
        cuts[starts == 0, 0] = 0
        choices = np.column_stack([rows, cuts, hosts, donors]).tolist()
        for (row, start, end, host, donor), probability in zip(choices, mixed.tolist(), strict=True):
            word, affix, stem = words[row], model.languages[host], model.languages[donor]
            pieces = (word[:start], affix), (word[start:end], stem), (word[end:], affix)
            found[row] = tuple(Part(*piece) for piece in pieces if piece[0]), probability
    return found


class Splitter:
    """Gives the parts of the words that a tagger called mixed, and of names that have foreign affixes."""

    def __init__(self, model: WordModel, labels: Iterable[str]) -> None:
        self.model = model
        roles = {label: role_by_name(parse_label(label).language) for label in labels}
        self._mixed = {label for label in roles if roles[label] is Role.MIXED}
        self._wanted = self._mixed | {label for label in roles if roles[label] is Role.NAME}
        self._cache: dict[str, tuple[Parts, float]] = {}
        self._lock = Lock()

    def parts(self, documents: Sequence[Document]) -> dict[int, dict[int, Parts]]:
        """By the index of the document, and then of the word."""
        is_wanted = self._wanted.__contains__
        places = [
            (number, index, document.words[index], document.labels[index])
            for number, document in enumerate(documents)
            for index in compress(count(), map(is_wanted, document.labels))
        ]
        found: dict[int, dict[int, Parts]] = {}
        with self._lock:
            if len(self._cache) > _MOST_WORDS:
                self._cache.clear()
            if new := [word for word in {place[2] for place in places} if word not in self._cache]:
                self._cache.update(zip(new, best_parts(self.model, new), strict=True))
            for number, index, word, label in places:
                parts, probability = self._cache[word]
                if label in self._mixed or probability >= _NAME_IS_MIXED:
                    found.setdefault(number, {})[index] = parts
        return found
