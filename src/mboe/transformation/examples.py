"""Requests and worked examples, checked and tidied, from strings or from a table."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import regex

from mboe.core.errors import FileError, MboeError
from mboe.core.model_folder import json_bytes
from mboe.core.tables import Column, Table
from mboe.core.text import shorten, tidy
from mboe.transformation.changes import Change, parse_change

MAX_SENTENCE_CHARACTERS = 1000

SOURCE = Column(
    "Source",
    (
        "Oración",
        "Oraciones",
        "Oración original",
        "Frase",
        "Frases",
        "Fuente",
        "Origen",
        "Sentence",
        "Sentences",
    ),
)
CHANGE = Column("Change", ("Cambio", "Cambios", "Etiquetas", "Changes", "Tags"))
TARGET = Column(
    "Target",
    (
        "Respuesta",
        "Respuestas",
        "Respuesta correcta",
        "Solución",
        "Resultado",
        "Oración transformada",
        "Answer",
        "Answers",
    ),
)
PREDICTED = Column("Predicted Target", ("Predicción", "Prediction"))
CONFIDENCE = Column("Confidence", ("Confianza",))
EXAMPLE_COLUMNS = (SOURCE, CHANGE, TARGET)

_LETTER = regex.compile(r"\p{L}")
# What is left when a file is saved in an encoding that lacks a letter, or opened in the wrong one.
_LOST_LETTER = regex.compile(r"\p{L}\?+\p{Ll}|[\ufffd\p{Cs}\p{Cc}]|Ã[\xa1-\xbf]|â€")
_QUESTION = regex.compile(r"¿[^¿?]*\?")
# Any other question mark is suspect when a letter follows it, or a word in lower case.
_LOST_MARK = regex.compile(r"(?<!\S)\S*\?['’]?(?:\p{L}| \p{Ll})\S*")
_SPREADSHEET_ERROR = regex.compile(r"#[\p{Lu}/0¡¿_]+[!?]?")


class Request(NamedTuple):
    source: str
    change: Change


class Example(NamedTuple):
    source: str
    change: Change
    target: str

    @property
    def request(self) -> Request:
        return Request(self.source, self.change)


def check_no_lost_mark(text: str) -> None:
    if "?" in text and (lost := _LOST_MARK.search(_QUESTION.sub("", text))):
        raise MboeError(
            f"“{shorten(lost[0])}” has a damaged letter: a mark was saved as “?”, so other rows may have "
            "lost marks too. Save the original as XLSX or CSV UTF-8. If it is a question, open it with ¿."
        )


def parse_sentence(text: str, role: str = "sentence") -> str:
    # Spacing and decomposed marks do not count, but text that could never fit is refused unread.
    sentence = tidy(text) if len(text) <= 10 * MAX_SENTENCE_CHARACTERS else text
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        raise MboeError(
            f"The {role} is over the limit of {MAX_SENTENCE_CHARACTERS:,} characters. Give one sentence."
        )
    if _SPREADSHEET_ERROR.fullmatch(sentence):
        raise MboeError(
            f"The {role} is a spreadsheet's error, {shorten(sentence)}. "
            "Format the cell as text and type it again."
        )
    if not _LETTER.search(sentence):
        raise MboeError(f"The {role} is empty or has no words. Type it in.")
    if lost := _LOST_LETTER.search(sentence):
        raise MboeError(
            f"The {role} has a damaged letter at {shorten(lost[0])!r}, as happens when text is saved in the "
            "wrong encoding. Type it again, and save files as XLSX or UTF-8."
        )
    check_no_lost_mark(sentence)
    return sentence


def parse_example(source: str, change: str, target: str, aliases: Mapping[str, str]) -> Example:
    return Example(parse_sentence(source), parse_change(change, aliases), parse_sentence(target, "answer"))


def answered_rows(table: Table) -> Table:
    """Teachers leave the answer empty where they want a suggestion, and such a row teaches nothing."""
    if not table.rows:
        raise FileError(table.path, "has a header but no rows. Add examples under it.")
    rows = [row for row, target in zip(table.rows, table.texts(TARGET), strict=True) if tidy(target)]
    if not rows:
        raise FileError(table.path, f"has no answers in the column {TARGET.name}. Write some in.")
    return replace(table, rows=rows)


def read_examples(table: Table, aliases: Mapping[str, str]) -> list[Example]:
    """One for each of the `answered_rows`."""
    table = answered_rows(table)
    examples = []
    for row, source, change, target in zip(table.rows, *map(table.texts, EXAMPLE_COLUMNS), strict=True):
        try:
            examples.append(parse_example(source, change, target, aliases))
        except MboeError as error:
            raise FileError(table.path, f"{error} Or delete the row.", row=row.number) from error
    return examples


def data_hash(examples: Iterable[Example]) -> str:
    return hashlib.sha256(json_bytes(list(examples))).hexdigest()
