"""What the model computes for each distinct word, kept for the next time that it occurs."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mboe.tagging.learners.crf.batch import Numbering, TokenBatch
from mboe.tagging.tagger import Words

Columns = list[NDArray[Any]]  # each has a row for each word

_MOST_WORDS = 250_000  # then it starts afresh, so memory stays bounded
_WORDS_AT_ONCE = 2048  # few enough for the processor's cache


class WordCache:
    def __init__(self, analyse: Callable[[Sequence[str]], Columns]) -> None:
        self._analyse = analyse
        self._numbers, self._analysed = Numbering(), 0
        # Pages that are never written cost no memory.
        self._columns = [np.zeros((_MOST_WORDS, *first.shape[1:]), first.dtype) for first in analyse([""])]

    def read(self, pieces: Sequence[Words]) -> tuple[TokenBatch, Columns]:
        """The pieces as word numbers, and the columns that those index until the next call."""
        if len(self._numbers) + sum(map(len, pieces)) > _MOST_WORDS:
            self._numbers, self._analysed = Numbering(), 0
        batch = TokenBatch(pieces, self._numbers)
        new = list(islice(reversed(self._numbers), len(self._numbers) - self._analysed))[::-1]
        for start in range(0, len(new), _WORDS_AT_ONCE):
            words = new[start : start + _WORDS_AT_ONCE]
            for column, rows in zip(self._columns, self._analyse(words), strict=True):
                column[self._analysed : self._analysed + len(words)] = rows
            self._analysed += len(words)
        return batch, self._columns
