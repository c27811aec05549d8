"""Editing an OpenDocument spreadsheet with odfdo, which keeps all that it does not touch."""

import io
from collections.abc import Collection, Sequence
from datetime import time
from typing import Any

import odfdo

from mboe.core.tables.edits import CellEdit, WorkbookEdits
from mboe.core.tables.grids import Sheet

_BACKGROUND = "fo:background-color"
_CENTIMETRES_A_CHARACTER = 0.2


def edited_ods(original: bytes | Sequence[Sheet], edits: WorkbookEdits) -> bytes:
    """From an ODS file, or from the sheets of any other."""
    document = odfdo.Document(io.BytesIO(original)) if isinstance(original, bytes) else _document_of(original)
    tables: dict[str, Any] = {table.name or "": table for table in document.body.tables}
    tables[""] = next(iter(tables.values()))
    for name in edits.removed_sheets:
        tables.pop(name).delete()
    styles: dict[tuple[str | None, str, bool], str | None] = {}
    for name, changes in edits.sheets.items():
        if (table := tables.get(name)) is None:
            last = document.body.tables[-1]
            document.body.insert(table := odfdo.Table(name), position=document.body.index(last) + 1)
        for edit in changes.cells:
            place = (edit.column, edit.row - 1)
            cell = table.get_cell(place, keep_repeated=False)
            if edit.text is not None and cell.is_spanned():
                table.del_span(place)
                cell = table.get_cell(place, keep_repeated=False)
            own: Any = cell.style or table.get_column(edit.column).get_attribute(
                "table:default-cell-style-name"
            )
            if (look := (own, edit.colour, edit.bold)) not in styles:
                styles[look] = _restyled(document, own, edit, edits.palette)
            if edit.text is not None or styles[look] != own:
                cell = cell if edit.text is None else odfdo.Cell(edit.text or None)
                cell.style = styles[look]
                table.set_cell(place, cell)
        for column, width in changes.widths.items():
            _widen(document, table, column, width)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _document_of(sheets: Sequence[Sheet]) -> odfdo.Document:
    document = odfdo.Document("spreadsheet")
    document.body.clear()
    for sheet in sheets:
        table = odfdo.Table(sheet.name or "Sheet1")
        for row in sheet.rows:
            table.set_row_values(
                row.number - 1, [str(c) if isinstance(c, time) else None if c == "" else c for c in row.cells]
            )
        for column, width in enumerate(sheet.widths()):
            _widen(document, table, column, width)
        document.body.append(table)
    return document


def _restyled(
    document: odfdo.Document, own: str | None, edit: CellEdit, palette: Collection[str]
) -> str | None:
    """The name of a style like the cell's own, with the edit's colour and weight."""
    found: Any = document.get_style("table-cell", own) if own else None
    background = str(((found and found.get_properties()) or {}).get(_BACKGROUND, "")).lstrip("#").upper()
    if not (edit.colour or edit.bold or background in palette):
        return own
    style = found.clone if found else odfdo.Style("table-cell")
    style.name = f"mboe_{own or ''}_{edit.colour}{'_bold' if edit.bold else ''}"
    style.set_properties({_BACKGROUND: f"#{edit.colour}" if edit.colour else "transparent"})
    if edit.colour:  # a suggestion, which may replace a form that was struck out
        style.set_properties({"style:text-line-through-style": "none"}, area="text")
    if edit.bold:
        style.set_properties({"fo:font-weight": "bold"}, area="text")
    return str(document.insert_style(style, automatic=True))


def _widen(document: odfdo.Document, table: odfdo.Table, position: int, characters: int) -> None:
    style = odfdo.Style(
        "table-column", name=f"mboe_{characters}", width=f"{characters * _CENTIMETRES_A_CHARACTER:.1f}cm"
    )
    table.set_column(position, odfdo.Column(style=document.insert_style(style, automatic=True)))
