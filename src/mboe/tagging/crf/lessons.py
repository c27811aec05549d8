"""Training texts as the batches that the CRF learns from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import regex
from numpy.typing import NDArray

from mboe.core.spelling import Spelling
from mboe.core.text import APOSTROPHES, nfd
from mboe.tagging.addresses import HANDLE_PLACEHOLDER, URL_PLACEHOLDER
from mboe.tagging.crf.batch import Batch, cuts, with_forms
from mboe.tagging.crf.chain import Chain, Floats
from mboe.tagging.crf.features import Extractor, word_measures
from mboe.tagging.crf.forms import Forms
from mboe.tagging.crf.hashing import Hashes, HashIndex
from mboe.tagging.crf.lexicon import Lexicon
from mboe.tagging.crf.matrices import Matrix, Rows
from mboe.tagging.crf.states import States
from mboe.tagging.documents import Document
from mboe.tagging.labels import well_formed

_MARKS = regex.compile(rf"(?<=\p{{L}})[\p{{Mn}}{APOSTROPHES}]+")


@dataclass(frozen=True)
class Lesson:
    """One batch. Its features are numbered among its own `rows`, so a step touches no other weights."""

    batch: Batch
    spelling: Matrix  # [word, row]
    measures: Floats  # [word, measure]
    context: Matrix  # [token, row]
    rows: Rows
    chain: Chain
    allowed: NDArray[np.bool_]  # [token, state]


def in_pieces(documents: Sequence[Document]) -> list[Document]:
    return [
        Document("", document.words[cut], well_formed(document.labels[cut]))
        for document in documents
        for cut in cuts(document.words)
    ]


def unmarked(word: str) -> str:
    return _MARKS.sub("", nfd(word))


def retyped(text: Document, spelling: Callable[[str], str]) -> Document:
    words = [
        word if word.endswith((HANDLE_PLACEHOLDER, URL_PLACEHOLDER)) else spelling(word)
        for word in text.words
    ]
    return Document("", words, text.labels)


def shuffled_groups(
    pieces: Sequence[Document], tokens: int, unmarked_share: float, random: Random
) -> list[list[Document]]:
    """Groups of about `tokens`. Some pieces come twice, once as typed without marks or glottal stops."""
    again = random.sample(pieces, int(unmarked_share * len(pieces)))
    shuffled = [*pieces, *(retyped(piece, unmarked) for piece in again)]
    random.shuffle(shuffled)
    count = min(-(-sum(len(piece.words) for piece in shuffled) // tokens), len(shuffled))
    return [shuffled[first::count] for first in range(count)]


def prepare(
    groups: Sequence[Sequence[Document]], states: States, spelling: Spelling, lexicon: Lexicon | None
) -> tuple[list[Lesson], Hashes]:
    """A lesson for each group, and the keys of all their features."""
    batches = [with_forms([piece.words for piece in group], spelling) for group in groups]
    index = HashIndex(_feature_keys(batches, lexicon))
    extractor, lessons = Extractor(lexicon, index.rows, len(index.keys) + 1), []
    for (batch, forms), group in zip(batches, groups, strict=True):
        of_words, context = extractor.spelling(forms), extractor.context(batch, forms.traits)
        rows = np.union1d(of_words.indices, context.indices)
        allowed = np.vstack([states.allowed_by(piece.labels) for piece in group])
        measures, chain = word_measures(forms, lexicon), Chain(batch.lengths)
        lessons.append(
            Lesson(batch, _among(of_words, rows), measures, _among(context, rows), rows, chain, allowed)
        )
    return lessons, index.keys


def _among(matrix: Matrix, rows: Rows) -> Matrix:
    columns = np.searchsorted(rows, matrix.indices).astype(np.int32)
    return Matrix((matrix.data, columns, matrix.indptr), shape=(matrix.shape[0], len(rows)))


def _feature_keys(batches: Sequence[tuple[Batch, Forms]], lexicon: Lexicon | None) -> Hashes:
    seen = []

    def record(hashes: Hashes) -> Rows:
        seen.append(np.unique(hashes))
        return np.zeros(hashes.shape, dtype=np.int32)

    recorder = Extractor(lexicon, record, 1)
    for batch, forms in batches:
        recorder.spelling(forms)
        recorder.context(batch, forms.traits)
    return np.unique(np.concatenate(seen))
