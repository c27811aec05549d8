"""Code-switching analysis: tag texts and files."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TextIO

from mboe.core.errors import FileError, MboeError
from mboe.core.files import StrPath, refuse_to_overwrite
from mboe.core.languages import LANGUAGES_FOLDER, find_language, packaged_languages
from mboe.core.messages import Message
from mboe.core.progress import Progress, silent
from mboe.core.text import listed, shorten
from mboe.tagging.io import label_studio, writing
from mboe.tagging.io.corpus import Corpus, Input
from mboe.tagging.io.reading import ReadOptions
from mboe.tagging.model import TaggerModel
from mboe.tagging.text.documents import Document
from mboe.tagging.text.redaction import redact as redacted

PACKAGED_MODEL = "tagger-model"
_DEFAULT_LANGUAGE = "gn"

TaggerChoice = TaggerModel | StrPath | None


@dataclass
class TaggingSummary:
    """What `tag_file` wrote."""

    format: str  # of the output
    texts: int = 0
    tokens: int = 0
    labels: set[str] = field(default_factory=set)
    passed_over: Sequence[Path] = ()  # what the folders held that mboe does not read


@cache
def packaged_tagger(code: str) -> TaggerModel:
    return TaggerModel.load(LANGUAGES_FOLDER / code / PACKAGED_MODEL)


def load_tagger(model: TaggerChoice = None, *, lang: str | None = None) -> TaggerModel:
    """The tagger in the folder `model`, or the packaged one for `lang` and Spanish (by default, Guarani)."""
    if model is None:
        return packaged_tagger(_DEFAULT_LANGUAGE if lang is None else _packaged_code(lang))
    if lang is not None:
        raise MboeError(
            Message(
                "tagging.lang_and_model",
                "{option:lang} chooses a packaged tagger, and {option:model} your own. Give only one.",
            )
        )
    return model if isinstance(model, TaggerModel) else TaggerModel.load(model)


def _packaged_code(lang: str) -> str:
    offered = [language for language in packaged_languages() if (language.folder / PACKAGED_MODEL).is_dir()]
    with suppress(MboeError):
        if (language := find_language(lang)) in offered:
            return language.code
    raise MboeError(
        Message(
            "tagging.no_packaged_tagger",
            "There is no packaged tagger for “{name}”. Choose {known}. Or train one, which needs no labels: "
            "give {command:train_tagger} some text in each language with {option:texts}, and then give its "
            "folder as {option:model}.",
            name=shorten(lang),
            known=listed((f"{language.code} ({language.name})" for language in offered), "or"),
        )
    )


def tag(text: str, *, lang: str | None = None, model: TaggerChoice = None, redact: bool = False) -> Document:
    """Tag one text. For many, `tag_texts` is far faster."""
    return next(tag_texts([text], lang=lang, model=model, redact=redact))


def tag_texts(
    texts: Iterable[str | Document],
    *,
    lang: str | None = None,
    model: TaggerChoice = None,
    redact: bool = False,
) -> Iterator[Document]:
    """Tag any number of texts as they come. A Document keeps its own tokens."""
    if isinstance(texts, str):
        raise MboeError(
            Message("tagging.one_text_for_many", "tag_texts takes a list of texts. For one text, use tag.")
        )
    documents = load_tagger(model, lang=lang).tag(texts)
    return map(redacted, documents) if redact else documents


def read_documents(
    path: StrPath,
    *,
    format: str | None = None,
    column: str | None = None,
    sheet: str | None = None,
    label_key: str | None = None,
) -> Iterator[Document]:
    """The texts of a file or folder, with their labels if they have any."""
    return Corpus([path], ReadOptions(format, column, sheet, label_key), silent).documents()


def write_documents(
    documents: Iterable[Document],
    output: StrPath | TextIO,
    *,
    format: str | None = None,
    colour: bool = False,
) -> None:
    """Write labelled documents to a stream, or to a file whose name gives the format."""

    def labelled(document: Document) -> Document:
        if len(document.labels) != len(document.words):
            raise document.error(
                Message("tagging.no_labels_to_write", "has no labels to write. Tag it first.")
            )
        return document

    target = _target(output)
    chosen = writing.output_format(format, target if isinstance(target, Path) else None)
    writing.write(map(labelled, documents), target, chosen, colour)


def tag_file(
    inputs: Input | Sequence[Input],
    output: StrPath | TextIO | None = None,
    *,
    lang: str | None = None,
    model: TaggerChoice = None,
    format: str | None = None,
    input_format: str | None = None,
    column: str | None = None,
    sheet: str | None = None,
    label_key: str | None = None,
    keep_labels: bool = False,
    redact: bool = False,
    colour: bool = False,
    progress: Progress = silent,
) -> TaggingSummary:
    """Tag files or folders into `output` (by default, stdout), a batch at a time.

    With `keep_labels`, a text that has labels keeps them: this converts a corpus, or reports on it.
    """
    loaded, target = load_tagger(model, lang=lang), _target(output or sys.stdout)
    options = ReadOptions(
        input_format, column, sheet, label_key or (None if keep_labels else loaded.label_key)
    )
    corpus = Corpus(
        inputs if isinstance(inputs, Sequence) and not isinstance(inputs, str) else [inputs],
        options,
        progress,
    )
    corpus.check_output(target)
    file = target if isinstance(target, Path) else None
    if file and isinstance(model, str | os.PathLike):
        refuse_to_overwrite(file, Path(model))
    documents = corpus.documents()
    first = next(documents, None)
    if first is None:
        raise FileError(
            corpus.name,
            Message("tagging.no_text_to_tag", "has no text to tag. Check that it is the right file."),
        )
    summary = TaggingSummary(
        writing.output_format(format, file, corpus.format), passed_over=corpus.passed_over
    )

    def counted(document: Document) -> Document:
        summary.texts += 1
        summary.tokens += len(document.words)
        summary.labels.update(document.labels)
        return redacted(document) if redact else document

    tagged = loaded.tag(chain([first], documents), keep_labels=keep_labels)
    writing.write(map(counted, tagged), target, summary.format, colour)
    return summary


def label_studio_interface(
    model: TaggerChoice = None, *, lang: str | None = None, labels: Iterable[str] = ()
) -> str:
    """The labelling interface to give Label Studio for a tagger's labels, and any other `labels`."""
    return label_studio.interface([*load_tagger(model, lang=lang).labels, *sorted(labels)])


def _target(output: StrPath | TextIO) -> Path | TextIO:
    return Path(output) if isinstance(output, str | os.PathLike) else output
