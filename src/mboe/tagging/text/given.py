"""The texts that Python callers give: strings, lists of tokens, documents and gaps, in any container."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

from mboe.core.arguments import is_series, is_table, refuse_if_used_up, type_name
from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.core.text import shorten
from mboe.tagging.text.documents import Document

Text = str | Iterable[str] | Document
Texts = Iterable[Text | None]
_MOST_SPACES = 2  # in a token: GUA-SPA has `N° 5284/14`, and people join the words of a name


def as_documents(texts: Texts) -> Iterator[Document]:
    """A document for each text, and an empty one for each gap. A list or Series is checked at once."""
    _check_container(texts)
    refuse_if_used_up(texts)
    if isinstance(texts, Collection):
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str | Document | Iterator):
                as_document(text, number)
    index = getattr(texts, "index", None)
    if hasattr(index, "names"):
        return _with_index(texts, index)
    return (as_document(text, number) for number, text in enumerate(texts, 1))


def _check_container(texts: object) -> None:
    if isinstance(texts, str | Document):
        problem = Message(
            "tagging.one_text_not_many",
            "A list of texts is needed, and this is one text. Put it in a list, or use {command:tag}. For a "
            "file, use `mboe.read_documents` or {command:tag_file}.",
        )
    elif is_table(texts) or getattr(texts, "ndim", 1) > 1:
        problem = Message(
            "tagging.table_not_texts",
            "A list of texts is needed, and this is a whole table ({type}). Give its column of texts, as "
            'in df["text"].',
            type=type_name(texts),
        )
    elif isinstance(texts, Mapping):
        problem = Message(
            "tagging.mapping_not_texts",
            "A list of texts is needed, and this is a dictionary. Give its .values(), or the entry that "
            "holds the texts.",
        )
    elif isinstance(texts, os.PathLike):
        problem = Message(
            "tagging.path_not_texts",
            "A list of texts is needed, and this is a path. Read it with `mboe.read_documents`, or use "
            "{command:tag_file}.",
        )
    elif not is_series(texts):
        problem = Message(
            "tagging.not_texts",
            "A list of texts is needed, not {type}. Give strings in a list, a Series or a generator.",
            type=type_name(texts),
        )
    else:
        return
    raise MboeError(problem)


def _with_index(texts: Texts, index: Any) -> Iterator[Document]:  # noqa: ANN401
    """The index of a pandas Series becomes metadata, which leads each result back to its row."""
    default = "index" if index.nlevels == 1 else "level_{}"  # as in pandas' reset_index
    names = [default.format(level) if name is None else str(name) for level, name in enumerate(index.names)]
    for number, (text, key) in enumerate(zip(texts, index.tolist(), strict=True), 1):
        document = as_document(text, number)
        if document is not text:
            fields = dict(zip(names, key if index.nlevels > 1 else [key], strict=True))
            document.id, document.fields = str(fields.pop("id", number)), fields
        yield document


def is_gap(value: object) -> bool:
    """None, NaN, or one of pandas' own missing values."""
    return type_name(value) in ("None", "NAType", "NaTType") or (isinstance(value, Real) and value != value)


def as_document(text: object, number: int) -> Document:
    if isinstance(text, str):
        return Document.from_text(str(text), str(number))
    if isinstance(text, Document):
        return text
    if is_gap(text):
        return Document("", [], id=str(number))
    if is_series(text) and isinstance(text, Iterable):
        return Document.from_words(checked_tokens(text, number), id=str(number))
    if isinstance(text, os.PathLike):
        remedy = Message("tagging.remedy_path", "Give files to {command:tag_file}.")
    elif isinstance(text, bytes | bytearray):
        remedy = Message("tagging.remedy_bytes", "Decode it first, or open its file as text.")
    elif isinstance(text, Mapping):
        remedy = Message("tagging.remedy_record", 'Give the text of each record, as in record["text"].')
    else:
        remedy = Message(
            "tagging.remedy_other_type", 'Check that it is the right column, or use .astype("string").'
        )
    raise MboeError(
        Message(
            "tagging.not_a_text",
            "Text {number:,} is of type {type}, and not a string or a list of tokens. {remedy}",
            number=number,
            type=type_name(text),
            remedy=remedy,
        )
    )


def checked_tokens(tokens: Iterable[object], number: int) -> list[str]:
    words = []
    for token in tokens:
        if not isinstance(token, str):
            problem = Message(
                "tagging.token_not_a_string",
                "Text {number:,} has a token of type {type}. Give each token as a string.",
                number=number,
                type=type_name(token),
            )
        elif not token.strip():
            problem = Message(
                "tagging.blank_token",
                "Text {number:,} has a blank token. Leave it out, or give the text as one string.",
                number=number,
            )
        elif token.count(" ") > _MOST_SPACES:
            problem = Message(
                "tagging.sentence_as_token",
                "Text {number:,} is a list, so “{token}” would be one token. Give each text as a string by "
                "itself, or split it into tokens.",
                number=number,
                token=shorten(token),
            )
        else:
            words.append(str(token))
            continue
        raise MboeError(problem)
    return words
