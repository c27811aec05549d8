"""Editing an XLSX workbook with openpyxl, which keeps its formatting, formulas, comments and other sheets."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Sequence
from copy import copy
from typing import Any
from xml.sax.saxutils import escape

from openpyxl import Workbook, load_workbook
from openpyxl.cell import Cell as XlsxCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import coordinate_to_tuple, get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from mboe.core.tables.edits import CellEdit, WorkbookEdits
from mboe.core.tables.grids import Sheet
from mboe.core.tables.table import Cell

_UNCALCULATED = re.compile(r'<c r="(\w+)"([^>]*)>(<f[^>]*/>|<f[^>]*>[^<]*</f>)<v ?/?>(?:</v>)?</c>')


def has_drawings(data: bytes) -> bool:
    """Pictures, shapes and charts, which openpyxl drops or simplifies."""
    return any(
        name.startswith("xl/drawings/drawing") for name in zipfile.ZipFile(io.BytesIO(data)).namelist()
    )


def edited_xlsx(original: bytes | Sequence[Sheet], edits: WorkbookEdits) -> bytes:
    """From an XLSX file, or from the sheets of any other."""
    with warnings.catch_warnings(action="ignore"):  # about each extension that openpyxl does not know
        workbook = _load(original) if isinstance(original, bytes) else _workbook_of(original)
        for name in edits.removed_sheets:
            del workbook[name]
        for name, changes in edits.sheets.items():
            known = not name or name in workbook.sheetnames
            sheet = (
                (workbook[name] if name else workbook.worksheets[0]) if known else workbook.create_sheet(name)
            )
            for edit in changes.cells:
                _apply(edit, sheet, edits.palette)
            for column, width in changes.widths.items():
                sheet.column_dimensions[get_column_letter(column + 1)].width = width
        file = io.BytesIO()
        workbook.save(file)
        saved = file.getvalue()
        return _with_results(saved, workbook, original) if isinstance(original, bytes) else saved


def _load(data: bytes) -> Workbook:
    return load_workbook(io.BytesIO(data), rich_text=True)


def _workbook_of(sheets: Sequence[Sheet]) -> Workbook:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    for sheet in sheets:
        made = workbook.create_sheet(sheet.name or None)
        for row in sheet.rows:
            for column, value in enumerate(row.cells, 1):
                _set(made.cell(row.number, column), value)
        for column, width in enumerate(sheet.widths(), 1):
            made.column_dimensions[get_column_letter(column)].width = width
    return workbook


def _set(cell: XlsxCell, value: Cell) -> None:
    cell.value = None if value == "" else value
    if value and isinstance(value, str):
        cell.data_type = "s"  # never a formula


def _apply(edit: CellEdit, sheet: Worksheet, palette: Collection[str]) -> None:
    address = f"{get_column_letter(edit.column + 1)}{edit.row}"
    if edit.text is not None:
        for merged in [merged for merged in sheet.merged_cells.ranges if address in merged]:
            sheet.unmerge_cells(str(merged))
        _set(sheet[address], edit.text)
        _show_plainly(sheet[address])
    cell = sheet[address]
    if edit.colour:
        cell.fill = PatternFill("solid", fgColor=f"FF{edit.colour}")
    elif str(cell.fill.fgColor.rgb)[2:] in palette:
        cell.fill = PatternFill()
    if edit.bold:
        cell.font = copy(cell.font) + Font(bold=True)


def _show_plainly(cell: XlsxCell) -> None:
    """New text must not be struck out, or gain an apostrophe, by the format that the cell had."""
    if cell.font.strike:
        font: Any = copy(cell.font)
        font.strike = False
        cell.font = font
    if cell.quotePrefix:
        cell.quotePrefix = False


def _with_results(saved: bytes, workbook: Workbook, original: bytes) -> bytes:
    """openpyxl saves a formula without its result, so the cell would read as empty."""
    archive = zipfile.ZipFile(io.BytesIO(saved))
    parts = {name: archive.read(name) for name in archive.namelist()}
    with_formulas = [sheet for sheet in workbook.worksheets if b"<f" in parts[sheet.path[1:]]]
    if not with_formulas:
        return saved
    results = load_workbook(io.BytesIO(original), data_only=True)
    for sheet in with_formulas:
        parts[sheet.path[1:]] = _restored(parts[sheet.path[1:]].decode(), results[sheet.title]).encode()
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as rewritten:
        for name, part in parts.items():
            rewritten.writestr(name, part)
    return file.getvalue()


def _restored(xml: str, results: Worksheet) -> str:
    def with_result(found: re.Match[str]) -> str:
        address, attributes, formula = found.groups()
        value = results.cell(*coordinate_to_tuple(address)).value
        if type(value) not in (str, int, float):
            return found[0]
        kind = ' t="str"' if isinstance(value, str) else ""
        return f'<c r="{address}"{attributes}{kind}>{formula}<v>{escape(str(value))}</v></c>'

    return _UNCALCULATED.sub(with_result, xml)
