"""Corrections to a finished model: the classes that people gave to words, which outweigh their spelling."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mboe.core.spelling import Spelling
from mboe.tagging.learners.crf.word_views import WordViews
from mboe.tagging.words.counts import CountTable
from mboe.tagging.words.evidence import LabelledWords
from mboe.tagging.words.letters import Codes


def word_keys(views: WordViews) -> Codes:
    return views.standard.whole().astype(np.uint32)


def remembered(labelled: LabelledWords, classes: Sequence[str], spelling: Spelling) -> CountTable:
    """How often each word had each class."""
    by_class = [labelled.words.get(name, Counter()) for name in classes]
    words = ["", *sorted({word for counts in by_class for word in counts})]  # WordViews needs a word
    counts = np.array([[counts.get(word, 0) for counts in by_class] for word in words])
    return CountTable.of(word_keys(WordViews(words, spelling)), counts).rounded()
