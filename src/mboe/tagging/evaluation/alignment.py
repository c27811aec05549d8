"""Checking that two sets of labels are for the same tokens."""

from collections.abc import Sequence
from itertools import zip_longest

from mboe.core.messages import Message
from mboe.core.spelling import Spelling
from mboe.core.text import shorten
from mboe.tagging.text.documents import Document

_REMEDY = Message("tagging.tag_the_gold_file", "Tag the gold file itself, so that its tokens are kept.")
_END = Message("tagging.end_of_text", "the end of a text")


def _check_same_length(truth: Document, guess: Document) -> None:
    if len(truth.labels) != len(guess.labels):
        raise guess.error(
            Message(
                "tagging.label_counts_differ",
                "has {found:,} labels where {place}, has {expected:,}. Tag the gold texts as lists of "
                "tokens, so that their tokens are kept.",
                found=len(guess.labels),
                place=truth.place(),
                expected=len(truth.labels),
            )
        )


def check_same_tokens(gold: Sequence[Document], predicted: Sequence[Document]) -> None:
    key = Spelling().key
    for truth, guess in zip(gold, predicted, strict=False):
        if truth.words == guess.words:
            continue
        if not (any(truth.words) and any(guess.words)):  # labels that were given without their tokens
            _check_same_length(truth, guess)
            continue
        for word, pair in enumerate(zip_longest(truth.words, guess.words, fillvalue="")):
            if key(pair[0]) != key(pair[1]):
                expected, found = (f"“{shorten(text)}”" if text else _END for text in pair)
                problem = Message(
                    "tagging.tokens_differ",
                    "has {found} where {place}, has {expected}. {remedy}",
                    found=found,
                    place=truth.place(word),
                    expected=expected,
                    remedy=_REMEDY,
                )
                raise guess.error(problem, word)
    if len(predicted) > len(gold):
        raise predicted[len(gold)].error(
            Message(
                "tagging.extra_predicted_text",
                "has a text after the gold file's last. {remedy}",
                remedy=_REMEDY,
            )
        )
    if len(gold) > len(predicted):
        raise gold[len(predicted)].error(
            Message(
                "tagging.extra_gold_text", "has a text after the predictions' last. {remedy}", remedy=_REMEDY
            )
        )
