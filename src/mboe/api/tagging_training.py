"""Training a tagger, and scoring its labels."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mboe.api.tagging import PACKAGED_MODEL, packaged_tagger, read_documents
from mboe.core.arguments import checks_arguments
from mboe.core.checkpoints import work_folder
from mboe.core.errors import FileError, MboeError
from mboe.core.files import StrPath
from mboe.core.languages import find_language
from mboe.core.messages import Message
from mboe.core.model_folder import check_destination
from mboe.core.progress import Progress, silent
from mboe.tagging.evaluation.scoring import TagScores, score
from mboe.tagging.io.corpus import Corpus
from mboe.tagging.io.labelled import LabelledTexts, checked, labelled_documents
from mboe.tagging.io.reading import ReadOptions
from mboe.tagging.model import TaggerModel
from mboe.tagging.tagger import DEFAULT_TAGGER, TrainingData, Words, tagger_class
from mboe.tagging.text.documents import Document

Labelled = StrPath | LabelledTexts
MAX_TOKENS = 5_000_000  # training holds over a kilobyte for each


@checks_arguments
def train_tagger(
    train: Labelled,
    output: StrPath | None = None,
    *,
    dev: Labelled | None = None,
    texts: Sequence[StrPath] = (),
    model_labelled: Labelled | None = None,
    lang: str | None = None,
    learner: str | None = None,
    options: Mapping[str, object] | None = None,
    work: StrPath | None = None,
    label_key: str | None = None,
    sheet: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> TaggerModel:
    """Learn the labels of a file, a folder or some documents, and save to `output` if it is given.

    `texts` are files of unlabelled text, best one for each language. `lang` adds a packaged language's
    spelling rules and, when there are no `texts`, builds on its packaged tagger. `model_labelled` are texts
    that a better model has tagged. Without `work`, checkpoints lie beside `output` until it is saved.
    """
    learner = learner or DEFAULT_TAGGER
    tagger_class(learner)
    if output is not None:
        check_destination(Path(output))
    language = None if lang is None else find_language(lang)
    reading = ReadOptions(label_key=label_key, sheet=sheet, labelled=True, corrected_only=True)
    documents = _labelled(train, "train", reading)
    reading = replace(reading, label_key=_label_key(documents))
    uncorrected = replace(reading, corrected_only=False)
    data = TrainingData(
        documents,
        dev=() if dev is None else _labelled(dev, "dev", reading),
        unlabelled=list(map(_unlabelled, texts)),
        model_labelled=()
        if model_labelled is None
        else _labelled(model_labelled, "model_labelled", uncorrected),
        learner=learner,
        options=options or {},
    )
    if (tokens := sum(len(document.words) for document in data.labelled)) > MAX_TOKENS:
        raise MboeError(
            Message(
                "tagging.too_many_tokens",
                "There are {tokens:,} labelled tokens, and the limit is {limit:,}. Train on a sample.",
                tokens=tokens,
                limit=MAX_TOKENS,
            )
        )
    if language is not None:
        data = replace(data, spelling=language.spelling)
        if not texts and (language.folder / PACKAGED_MODEL).is_dir():
            data = replace(data, packaged=packaged_tagger(language.code).tagger)
    with work_folder(work, output) as folder:
        model = TaggerModel.train(
            replace(data, work=folder), language.code if language else None, seed, progress
        )
        if output is not None:
            model.save(output)
    return model


@checks_arguments
def score_tags(
    gold: Labelled, predicted: Labelled, *, against: Labelled | None = None, label_key: str | None = None
) -> TagScores:
    """Score predicted labels; `against` is another system's labels for the same tokens, to compare.

    Each may be a file, documents, or plain lists: of labels, of (token, label) pairs, or (tokens, labels).
    """
    options = ReadOptions(label_key=label_key, labelled=True)
    guesses = _labelled(predicted, "predicted", options, need_tokens=False)
    # A tagged CoNLL-U file may still hold gold labels under other keys, so every file is read by its key.
    options = replace(options, label_key=_label_key(guesses) or label_key)
    rival = None if against is None else _labelled(against, "against", options, need_tokens=False)
    return score(_labelled(gold, "gold", options, need_tokens=False), guesses, rival)


def _labelled(
    given: Labelled, name: str, options: ReadOptions, *, need_tokens: bool = True
) -> list[Document]:
    if isinstance(given, str | os.PathLike):
        return checked(Corpus([given], options, silent).documents(), str(given))
    return checked(labelled_documents(given, name, need_tokens=need_tokens), f"`{name}`")


def _label_key(documents: Sequence[Document]) -> str | None:
    origin = documents[0].origin
    return origin.label_key if origin else None


def _unlabelled(path: StrPath) -> list[Words]:
    texts = [document.words for document in read_documents(path) if document.words]
    if not texts:
        raise FileError(Path(path), Message("tagging.no_unlabelled_text", "has no text. Leave it out."))
    return texts
