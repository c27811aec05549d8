"""Writing a file back with some cells changed, in its own format or another."""

import io
import logging
import zipfile
from collections.abc import Sequence
from pathlib import Path

from mboe.core.errors import FileError
from mboe.core.files import atomic_path
from mboe.core.messages import Message
from mboe.core.tables.edits import SheetEdits, WorkbookEdits
from mboe.core.tables.grids import Sheet, sheets_in
from mboe.core.tables.sheets import TableFile
from mboe.core.tables.table import Cell
from mboe.core.tables.writing import delimited_text, table_bytes

_MAIN_PARTS = {".xlsx": "xl/workbook.xml", ".ods": "content.xml"}

_log = logging.getLogger(__name__)


def is_workbook_name(path: Path) -> bool:
    return path.suffix.lower() in _MAIN_PARTS


def write_edited(file: TableFile, output: Path, edits: WorkbookEdits) -> None:
    """A text file takes the edits of one sheet, and no colours."""
    sheets = sheets_in(file)
    if is_workbook_name(output):
        written = _workbook(file.data, sheets, file.path, output, edits)
    else:
        ((name, changes),) = edits.sheets.items()
        (sheet,) = (sheet for sheet in sheets if sheet.name == name)
        grid = _edited_grid(sheet, changes)
        # Where the decimal mark is a comma, Excel reads only semicolons.
        keeps_semicolons = sheet.separator == ";" and output.suffix.lower() == ".csv"
        written = (
            delimited_text(grid, ";").encode("utf-8-sig") if keeps_semicolons else table_bytes(output, grid)
        )
    with atomic_path(output) as scratch:
        scratch.write_bytes(written)


def _workbook(data: bytes, sheets: Sequence[Sheet], path: Path, output: Path, edits: WorkbookEdits) -> bytes:
    suffix, file = output.suffix.lower(), io.BytesIO(data)
    same_format = zipfile.is_zipfile(file) and _MAIN_PARTS[suffix] in zipfile.ZipFile(file).namelist()
    original = data if same_format else sheets
    try:
        if suffix == ".ods":
            from mboe.core.tables.ods_editing import edited_ods

            return edited_ods(original, edits)
        from mboe.core.tables.xlsx_editing import edited_xlsx, has_drawings

        if same_format and has_drawings(data):
            _log.warning(
                Message(
                    "table.drawings_lost",
                    "{output} may lack the pictures and charts of {path}. An ODS file would keep them.",
                    output=str(output),
                    path=str(path),
                )
            )
        return edited_xlsx(original, edits)
    except Exception as error:  # both libraries raise many kinds, for files that others can read
        problem = Message(
            "table.not_editable",
            "cannot be written back in this format ({cause}). Save it again, or write a CSV file.",
            cause=str(error)[:100],
        )
        raise FileError(path, problem) from error


def _edited_grid(sheet: Sheet, edits: SheetEdits) -> list[list[Cell]]:
    width = max([len(sheet.rows[0].cells), *(edit.column + 1 for edit in edits.cells)])
    blank: list[Cell] = [""] * width
    rows = {row.number: row.cells + blank[len(row.cells) :] for row in sheet.rows}
    for edit in edits.cells:
        if edit.text is not None:
            rows.setdefault(edit.row, blank.copy())[edit.column] = edit.text
    return [rows.get(number, blank) for number in range(1, max(rows) + 1)]
