"""Predicting every example with a model that never saw its paradigm."""

from collections.abc import Callable, Sequence

from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.core.progress import Progress
from mboe.transformation.evaluation.outcomes import Outcome
from mboe.transformation.io.examples import one_for_each_answer
from mboe.transformation.model import TransformModel
from mboe.transformation.prediction import Prediction
from mboe.transformation.text.paradigms import assign_folds, paradigms_of, split_fold
from mboe.transformation.types import Example


def held_out_predictions(
    examples: Sequence[Example],
    train: Callable[[Sequence[Example]], TransformModel],
    folds: int,
    seed: int,
    progress: Progress,
) -> list[Prediction]:
    if folds < 2 or seed < 0:
        raise MboeError(
            Message(
                "cross_validation.bad_settings",
                "Cross-validation needs 2 folds or more, and a seed of 0 or more.",
            )
        )
    fold_of = assign_folds(paradigms_of(examples), folds, seed)
    if not max(fold_of):
        raise MboeError(
            Message(
                "cross_validation.one_paradigm",
                "All the examples are forms of one sentence, so none can be held out. Add others.",
            )
        )
    by_fold = []
    for fold in range(max(fold_of) + 1):
        progress(Message("cross_validation.activity", "Cross-validating"), fold, max(fold_of) + 1)
        rest, held_out = split_fold(examples, fold_of, fold)
        by_fold.append(
            iter(train(one_for_each_answer(rest)).answer([example.request for example in held_out]))
        )
    return [next(by_fold[fold]) for fold in fold_of]


def outcomes_of(examples: Sequence[Example], predictions: Sequence[Prediction]) -> list[Outcome]:
    return [
        Outcome(row, *example, prediction.text or "", prediction.confidence)
        for row, (example, prediction) in enumerate(zip(examples, predictions, strict=True), 1)
    ]
