"""Weighing the hidden Markov model's classes against a CRF that learned from labelled texts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mboe.ml.arrays import Doubles
from mboe.tagging.tagger import Tagging
from mboe.tagging.text.labels import parse_label

_LEAST = 1e-3  # so that neither model has a veto
_SURE_ENOUGH = 0.35  # of a class that only the CRF knows, such as a name


def pooled(
    probabilities: Doubles, classes: Sequence[str], opinions: Sequence[Tagging], weight: float
) -> tuple[NDArray[np.object_], Doubles]:
    """Each token's label and confidence, by a logarithmic opinion pool in which the CRF has `weight`.

    `probabilities` are [token, class]. Spans, and classes that plain text cannot teach, are left to the CRF.
    """
    labels = np.array([label for opinion in opinions for label in opinion.labels], object)
    sure = np.array([confidence for opinion in opinions for confidence in opinion.confidences])
    parsed = {label: parse_label(label) for label in set(labels)}
    numbers = {
        label: classes.index(p.language) if p.language in classes else -1 for label, p in parsed.items()
    }
    chosen = np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))
    in_span = np.isin(labels, [label for label in parsed if parsed[label].kind])
    theirs = np.where(chosen[:, None] == np.arange(len(classes)), sure[:, None], (1 - sure[:, None]) / 2)
    pool = np.maximum(theirs, _LEAST) ** weight * np.maximum(probabilities, _LEAST) ** (1 - weight)
    pool /= pool.sum(axis=1, keepdims=True)
    best, confidences = pool.argmax(axis=1), pool.max(axis=1)
    confidences[chosen < 0] *= 1 - sure[chosen < 0]
    kept = np.where(chosen < 0, sure >= _SURE_ENOUGH, in_span & (chosen == best))
    return np.where(kept, labels, np.array(classes, object)[best]), np.where(kept, sure, confidences)
