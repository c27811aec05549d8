"""Whether a sentence is in the examples' language at all. A grammar will gladly inflect any text."""

from collections.abc import Sequence

import numpy as np

from mboe.core.alphabet import DEFAULT_ALPHABET
from mboe.ml.arrays import Floats
from mboe.transformation.learners.default.ranking.calibration import FOLDS
from mboe.transformation.learners.default.ranking.character_model import CharacterModel, LetterSequences
from mboe.transformation.text.paradigms import assign_folds, paradigms_of, sentence_paradigms, split_fold
from mboe.transformation.types import Example

_ORDER = 4
_PERCENT_DOUBTED = 5  # of held-out sentences, at most
# In log units a letter. Held-out sentences of the packaged languages lie above it, and other text below 0.
_SURELY_FAMILIAR = 0.3
_FADES_OVER = 0.4
_LEAST_DISCOUNT = 0.05


def _familiarity(sentences: Sequence[str], model: CharacterModel) -> Floats:
    """How much the letters before it help to predict each letter. In another language, they mislead."""
    letters = LetterSequences(
        [" ".join(DEFAULT_ALPHABET.word.findall(sentence.lower())) for sentence in sentences]
    )
    gains = model.log_probabilities(letters, _ORDER) - model.log_probabilities(letters, 1)
    return letters.sum(gains) / letters.sum(np.ones_like(gains))


def usual_familiarity(examples: Sequence[Example], seed: int) -> float | None:
    """The familiarity that nearly every held-out sentence reaches. None if no paradigm can be held out."""
    folds = assign_folds(paradigms_of(examples), FOLDS, seed)
    if not max(folds):
        return None
    found = []
    for fold in range(max(folds) + 1):
        rest, held_out = map(sentence_paradigms, split_fold(examples, folds, fold))
        found.append(_familiarity(list(held_out), CharacterModel.fit(rest)))
    return round(min(float(np.percentile(np.hstack(found), _PERCENT_DOUBTED)), _SURELY_FAMILIAR), 3)


def discounts_of(sentences: Sequence[str], model: CharacterModel, usual: float | None) -> list[float]:
    """What to multiply each sentence's confidences by: less than 1 if it is less familiar than `usual`."""
    if usual is None:
        return [1.0] * len(sentences)
    shortfalls = (usual - _familiarity(sentences, model)) / _FADES_OVER
    return [min(1.0, max(_LEAST_DISCOUNT, 1 - shortfall)) for shortfall in shortfalls.tolist()]
