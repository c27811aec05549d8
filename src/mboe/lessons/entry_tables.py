"""Entries in a table. Only Target holds a person's answer; Predicted Target is never taken for one."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from mboe.core.errors import FileError, MboeError
from mboe.core.languages import Language, spelling_of
from mboe.core.messages import Message
from mboe.core.tables import Cell, Column, Table
from mboe.core.text import loose, shorten, tidy
from mboe.lessons.answers import answer_key
from mboe.lessons.entries import (
    DETAILS,
    READY,
    Entry,
    ExtraCell,
    Status,
    Suggestion,
    check_is_text,
    parse_answers,
    parse_label,
    parse_note,
    parse_source,
)
from mboe.transformation.change_names import resolver_of
from mboe.transformation.evaluation.outcomes import parse_confidence
from mboe.transformation.io.examples import CHANGE, CONFIDENCE, PREDICTED, SOURCE, TARGET, TRANSLATION
from mboe.transformation.text.changes import Resolve, format_change, parse_change
from mboe.transformation.types import Change

ID = Column("ID", any_value=True)
REVIEW = Column("Review", ("Revisión", "Aprobado", "Aprobada", "Approved"), any_value=True)
TOPIC = Column("Topic", ("Tema",), any_value=True)
UNIT = Column("Unit", ("Unidad",), any_value=True)  # stands in for Topic
ANSWER_TRANSLATION = Column(
    "Answer Translation", ("Traducción de la respuesta", "Target Translation"), any_value=True
)
NOTE = Column("Note", ("Nota", "Notas", "Notes", "Comentario", "Comentarios", "Comment"), any_value=True)
NEEDED_COLUMNS = (SOURCE, CHANGE)
_FREE_TEXT = (TRANSLATION, ANSWER_TRANSLATION, NOTE)
_COLUMNS = (ID, SOURCE, CHANGE, TARGET, REVIEW, PREDICTED, CONFIDENCE, TOPIC, *_FREE_TEXT)
# How a heading starts that may have been meant for a column that decides what reaches an answer key.
_NEAR_MISSES = {
    TARGET: ("respuesta", "answer", "target", "resultado", "solucion", "solution"),
    REVIEW: ("revis", "review", "aprob", "approv"),
}

# A tick box in a spreadsheet is TRUE or FALSE.
_STATUSES = {
    **{status.value: status for status in Status},
    **dict.fromkeys(
        ["aprobada", "aprobado", "si", "yes", "ok", "true", "verdadero", *"✓✔✅"], Status.APPROVED
    ),
    **dict.fromkeys(["corregida", "corregido"], Status.CORRECTED),
    **dict.fromkeys(["rechazada", "rechazado", "no", *"✗✘❌"], Status.REJECTED),
    **dict.fromkeys(["pendiente", "false", "falso"], Status.PENDING),
}


class _Cells(NamedTuple):
    """A row's text under each of `_COLUMNS`."""

    id: str
    source: str
    change: str
    target: str
    review: str
    predicted: str
    confidence: str
    topic: str
    translation: str
    answer_translation: str
    note: str


class TableEntry(NamedTuple):
    entry: Entry
    row: int


def entry_change(text: str, resolve: Resolve) -> Change:
    check_is_text(tidy(text), "change")
    return parse_change(text, resolve)


def read_entries(table: Table, language: Language | None, resolve: Resolve | None = None) -> list[TableEntry]:
    """One entry for each sentence and change: rows that repeat them add accepted answers."""
    _check_headings(table)
    spelling = spelling_of(language).adapted_to([*table.texts(SOURCE), *table.texts_or_blanks(TARGET)])
    change_of = cache(partial(entry_change, resolve=resolve or resolver_of(language)))
    found: dict[tuple[str, Change], TableEntry] = {}
    ids: Counter[str] = Counter()
    extra = extra_columns(table)
    for row, *cells in zip(
        table.rows, *(_texts(table, column) for column in _columns_of(table)), strict=True
    ):
        cell = _Cells(*cells)
        if not tidy(cell.source + cell.change + cell.target):
            continue  # a row that is only numbered, or a note
        try:
            entry = _answered(_described(cell, change_of), cell)
        except MboeError as error:
            raise FileError(table.path, error.message, row=row.number) from error
        request = (answer_key(entry.source, spelling), entry.change)
        if earlier := found.get(request):
            found[request] = earlier._replace(entry=_merged(earlier.entry, entry))
            continue
        # Without an ID, a row is known by its bare letters, so that mending a mark keeps its identity.
        name = entry.own_id or f"{loose(entry.source)} {format_change(entry.change)}"
        ids[name] += 1
        others = tuple((heading, _extra_cell(row.cells[position])) for heading, position in extra.items())
        found[request] = TableEntry(replace(entry, id=f"{name}#{ids[name]}", extra=others), row.number)
    if not found:
        raise FileError(
            table.path, Message("entries.no_rows", "has a header but no rows. Add sentences under it.")
        )
    return list(found.values())


def _columns_of(table: Table) -> list[Column]:
    return [UNIT if column is TOPIC and not table.has(TOPIC) else column for column in _COLUMNS]


def _texts(table: Table, column: Column) -> list[str]:
    """Of two columns such as Nota and Comentario, the first is read and the second is an extra one."""
    if column in _FREE_TEXT and table.has(column):
        position = column.positions(table.header)[0]
        return [str(row.cells[position]) for row in table.rows]
    return table.texts_or_blanks(column)


def extra_columns(table: Table) -> dict[str, int]:
    """The position of each column that mboe does not read. A blank or repeated heading gets its number."""
    used = {position for column in _columns_of(table) for position in column.positions(table.header)[:1]}
    found: dict[str, int] = {}
    for position, heading in enumerate(map(tidy, table.header)):
        if position not in used and (heading or any(row.cells[position] != "" for row in table.rows)):
            found[heading if heading and heading not in found else f"{heading} ({position + 1})".strip()] = (
                position
            )
    return found


def _extra_cell(cell: Cell) -> ExtraCell:
    return cell if isinstance(cell, ExtraCell) else str(cell)


def _check_headings(table: Table) -> None:
    """“Respuesta (español)” may be a translation, so such a heading is an error and not a guess."""
    for column, starts in _NEAR_MISSES.items():
        for heading in () if table.has(column) else table.header:
            if loose(heading).startswith(starts) and not ANSWER_TRANSLATION.positions([heading]):
                raise FileError(
                    table.path,
                    Message(
                        "entries.near_miss",
                        "the column “{heading}” may be meant as {name} ({alias}). "
                        "Give it just that heading, or a quite different one.",
                        heading=shorten(heading),
                        name=column.name,
                        alias=column.aliases[0],
                    ),
                )


def _described(cell: _Cells, change_of: Callable[[str], Change]) -> Entry:
    return Entry(
        "",
        parse_source(cell.source),
        change_of(cell.change),
        topic=parse_label(cell.topic, "topic"),
        translation=parse_note(cell.translation, "translation"),
        answer_translation=parse_note(cell.answer_translation, "translation"),
        note=parse_note(cell.note),
        own_id=tidy(cell.id),
    )


def _answered(entry: Entry, cell: _Cells) -> Entry:
    verdict = loose(cell.review) or tidy(cell.review)[:1]
    if verdict and verdict not in _STATUSES:
        raise MboeError(
            Message(
                "entries.unknown_review",
                "The review “{review}” is not approved, rejected or pending. Write one of those, or "
                "give the column another heading.",
                review=shorten(cell.review),
            )
        )
    has_target = bool(tidy(cell.target))
    status = _STATUSES.get(verdict, Status.GIVEN if has_target else Status.PENDING)
    text = cell.target if has_target else cell.predicted
    answers = parse_answers(text, entry.source, entry.change) if tidy(text) else ()
    if answers and (status is Status.APPROVED or (status in READY and has_target)):
        return replace(entry, status=status, answers=answers)
    if answers:
        confidence = None if has_target else parse_confidence(cell.confidence)
        entry = replace(entry, suggestion=Suggestion.of(answers, confidence, entry.source))
    return entry if status in READY else replace(entry, status=status)


def _merged(first: Entry, second: Entry) -> Entry:
    first = replace(first, **{name: getattr(first, name) or getattr(second, name) for name in DETAILS})
    if first.answers:
        return replace(first, answers=tuple(dict.fromkeys(first.answers + second.answers)))
    if second.status is Status.PENDING:
        return first
    return replace(first, status=second.status, answers=second.answers, suggestion=second.suggestion)


def exported_ids(entry: Entry) -> tuple[str, ...]:
    """What the ID column may say of an entry. Beside a teacher's own IDs, mboe's take a prefix."""
    return (entry.own_id,) if entry.own_id else (entry.id, f"mboe-{entry.id}")


def entries_grid(entries: Iterable[Entry]) -> list[list[Cell]]:
    """A table that reads back as the same entries, with one row for each accepted answer."""
    entries = list(entries)
    has_own_ids = any(entry.own_id for entry in entries)
    extra = dict.fromkeys((heading for entry in entries for heading, _ in entry.extra), "")
    grid: list[list[Cell]] = [[*(column.name for column in _COLUMNS), *extra]]
    for entry in entries:
        review = "" if entry.status is Status.PENDING else entry.status.value
        shown = Suggestion() if entry.answers else entry.suggestion or Suggestion()
        confidence: Cell = "" if shown.confidence is None else round(shown.confidence, 3)
        asked = [exported_ids(entry)[-1 if has_own_ids else 0], entry.source, format_change(entry.change)]
        details = [*(getattr(entry, name) for name in DETAILS), *(extra | dict(entry.extra)).values()]
        grid += [
            [*asked, answer, review, shown.text or "", confidence, *details]
            for answer in entry.answers or [""]
        ]
    return grid
