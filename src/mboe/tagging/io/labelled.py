"""Checking the labels that a file came with, for training, scoring and converting."""

import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from mboe.core.errors import FileError
from mboe.core.messages import Message
from mboe.core.text import loose, nfc, shorten
from mboe.tagging.io.conllu import missing_key_problem
from mboe.tagging.text.documents import Document, Origin
from mboe.tagging.text.labels import DESCRIPTIONS, parse_label, well_formed

MAX_LABELS = 100
_TEXTS_SAMPLED = 200


class _LabelCases(dict[str, str]):
    """Maps each label to its commonest capitalisation. GUA-SPA's labels map to lower case."""

    def __init__(self, counts: Counter[str]) -> None:
        self._usual = {nfc(label).lower(): nfc(label) for label, _ in reversed(counts.most_common())}
        self._lower = all(
            parse_label(key).language in DESCRIPTIONS and key[1:2] != "-" for key in self._usual
        )

    def __missing__(self, label: str) -> str:
        key = nfc(label).lower()
        self[label] = key if self._lower else self._usual.setdefault(key, nfc(label))
        return self[label]


def respelt(documents: Iterable[Document]) -> Iterator[Document]:
    """`GN`, `Gn` and `gn` become one label. A spreadsheet program adds capitals unasked."""
    documents = iter(documents)
    for first in documents:
        if not first.labels:
            yield first
            continue
        sample = [first, *islice(documents, _TEXTS_SAMPLED)]
        spellings = _LabelCases(Counter(label for document in sample for label in document.labels))
        for document in chain(sample, documents):
            labels = list(map(spellings.__getitem__, document.labels))
            yield replace(document, labels=labels) if labels and labels != document.labels else document


def checked(documents: Iterable[Document], name: str) -> list[Document]:
    """The texts that have words, with each label spelt one way and each span opened by a `b` label."""
    kept: list[Document] = []
    labels: list[str] = []
    for document in respelt(document for document in documents if document.words):
        if len(document.labels) != len(document.words):
            if document.origin and document.origin.conllu_lines:
                raise document.error(missing_key_problem(document.origin))
            raise document.error(
                Message(
                    "tagging.unlabelled_tokens",
                    "has no label for each token. Put one token and its label on each line.",
                ),
                0,
            )
        for label in sorted(set(document.labels).difference(labels)):
            if problem := _problem_with(label, labels):
                raise document.error(problem, document.labels.index(label))
            labels.append(label)
        kept.append(_compact(document))
    if not kept:
        raise FileError(
            name, Message("tagging.no_labelled_text", "has no labelled text. Give tokens with their labels.")
        )
    return kept


def _problem_with(label: str, others: Sequence[str]) -> str | None:
    if len(others) == MAX_LABELS:
        return Message(
            "tagging.too_many_labels",
            "has more different labels than the limit of {limit}, such as “{label}”. Check that the "
            "token comes first and the label second.",
            limit=MAX_LABELS,
            label=shorten(label),
        )
    for other in others:
        if _is_typo(label, other) or _is_typo(other, label):
            return Message(
                "tagging.label_variants",
                "has the label “{label}”, and “{other}” elsewhere. Write them one way.",
                label=shorten(label),
                other=shorten(other),
            )
    return None


def _is_typo(label: str, meant: str) -> bool:
    """`gn.` for `gn`, or the report's `ne:per` for `ne-b-per`. Either would be learned as a new class."""
    language, kind, _ = parse_label(meant)
    return bool(loose(label)) and loose(label) in (loose(meant), loose(language + (kind or "")))


def _compact(document: Document) -> Document:
    """Saves memory when a whole corpus is held: interns the words, and drops what only writers need."""
    read = document.origin
    origin = read and Origin(
        read.path, read.line, array("Q", read.token_lines), label_key=read.label_key, in_table=read.in_table
    )
    words = list(map(sys.intern, map(str, document.words)))
    return Document(
        document.text, words, well_formed(document.labels), (), document.id, origin, document.fields
    )
