"""A file's cells, before any header is found: a workbook's sheets, or text split at a separator."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from mboe.core.decoding import encoding_of
from mboe.core.errors import FileError
from mboe.core.messages import Message
from mboe.core.tables.formulas import unshield
from mboe.core.tables.table import Cell, Row
from mboe.core.tables.unclear import with_lost_marks_noted
from mboe.core.tables.workbooks import workbook_sheets
from mboe.core.text import listed, loose

SEPARATORS = "\t,;|"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # XLSX and ODS; XLS


class TableFile:
    """A file that is parsed once, in however many ways it is then looked at."""

    def __init__(self, data: bytes, path: Path) -> None:
        self.data, self.path = data, path
        self.is_workbook = data.startswith(WORKBOOK_SIGNATURES)
        if self.is_workbook:
            self._sheets = workbook_sheets(data, path)
        else:
            encoding = encoding_of(data, path)
            self.lines = io.StringIO(data.decode(encoding).removeprefix("\ufeff"), newline="").readlines()
            self.may_have_lost_marks = encoding == "cp1252" or data.isascii()

    def sheets(self, name: str | None, *, as_laid_out: bool = False) -> dict[str, Iterator[Row]]:
        """The rows of a workbook's sheet of that name, or else of all that are visible."""
        chosen = [own for own in self._sheets if name is None or loose(own) == loose(name)]
        if self._sheets and not chosen:
            raise FileError(
                self.path,
                Message(
                    "table.unknown_sheet",
                    "has no sheet “{sheet}”. Its sheets are {names}.",
                    sheet=str(name),
                    names=listed(f"“{own}”" for own in self._sheets),
                ),
            )
        return {own: self._sheets[own].rows(as_laid_out=as_laid_out) for own in chosen}


def split_line(line: str, separator: str) -> list[Cell]:
    """One line's cells, read leniently: enough to tell whether it is the header."""
    return list(
        next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
    )


def _swallows_rows(cell: str) -> bool:
    return "\t" in cell and ("\n" in cell or "\r" in cell)


def too_many_cells(path: Path, row: int, cells: int, width: int) -> FileError:
    return FileError(
        path,
        Message(
            "table.too_many_cells",
            "has {cells} cells but the header has {width}. Give every column a heading, and wrap a "
            'cell that contains the separator in "…".',
            cells=cells,
            width=width,
        ),
        row=row,
    )


def delimited_rows(file: TableFile, first: int, separator: str) -> Iterator[Row]:
    """The rows from `file.lines[first]` on. A quoted cell may run over several lines."""
    lines, path = file.lines, file.path
    start, number = first, first + 1
    width, full_row_seen = len(split_line(lines[first], separator)), False
    shifted: FileError | None = None
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=separator != "\t")
        try:
            cells: list[str] | None = next(reader)
        except csv.Error:
            cells = None
        length = reader.line_num
        # In a TSV file, quotation marks that do not wrap one cell are part of the sentence.
        if separator == "\t" and (cells is None or any(map(_swallows_rows, cells))):
            cells, length = lines[start].rstrip("\r\n").split("\t"), 1
        if cells is None:
            raise FileError(
                path,
                Message(
                    "table.stray_quotation_mark",
                    "has a quotation mark out of place, or a cell that is far too long. Wrap the whole cell "
                    "in quotes and double those inside it, or save the table as XLSX.",
                ),
                row=number,
            )
        # An unquoted comma pushes cells to the right, which an empty last column would hide.
        if separator != "\t" and start > first and any(cells):
            full_row_seen |= len(cells) == width
            if not shifted and len(cells) > width and cells[width - 1]:
                shifted = too_many_cells(path, number, len(cells), width)
            if shifted and full_row_seen:
                raise shifted
        texts = map(unshield, cells)
        yield Row(number, list(map(with_lost_marks_noted, texts) if file.may_have_lost_marks else texts))
        start, number = start + length, number + 1
