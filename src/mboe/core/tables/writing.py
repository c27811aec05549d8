"""Writing a table in the format that its name asks for. Text stays text: nothing becomes a formula."""

import csv
import datetime
import io
from collections.abc import Callable, Sequence
from pathlib import Path

from mboe.core.errors import FileError, MboeError
from mboe.core.files import atomic_path
from mboe.core.messages import Message
from mboe.core.tables.formulas import shield
from mboe.core.tables.ods import ods_bytes
from mboe.core.tables.table import Cell
from mboe.core.text import listed

Grid = Sequence[Sequence[Cell]]  # the header, then the rows

_ROWS_TO_FIT = 2000  # measuring every row of a long sheet adds a fifth to the time
_MAX_XLSX_CELL = 32_767
_DATE_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def delimited_text(grid: Grid, separator: str = "\t") -> str:
    lines = []
    for cells in grid:
        line = io.StringIO()
        # The writer quotes the characters of its line end, so it is given both and they are then cut.
        csv.writer(line, delimiter=separator).writerow(
            shield(cell) if isinstance(cell, str) else cell for cell in cells
        )
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def _tsv(grid: Grid) -> bytes:
    return delimited_text(grid).encode()


def _csv(grid: Grid) -> bytes:
    # Without the byte-order mark, Excel reads the file as Windows-1252.
    return delimited_text(grid, ",").encode("utf-8-sig")


def _xlsx(grid: Grid) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet()
        heading = workbook.add_format({"bold": True})
        formats = {kind: workbook.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
        for row, cells in enumerate(grid):
            for column, cell in enumerate(cells):
                if not isinstance(cell, str):
                    sheet.write(row, column, cell, formats.get(type(cell)))
                elif len(cell) > _MAX_XLSX_CELL:
                    raise MboeError(
                        Message(
                            "table.cell_too_long",
                            "a cell of row {row} is over {limit:,} characters",
                            row=row + 1,
                            limit=_MAX_XLSX_CELL,
                        )
                    )
                elif cell:
                    sheet.write_string(row, column, cell, None if row else heading)
            if row == min(len(grid), _ROWS_TO_FIT) - 1:
                sheet.autofit(400)
        sheet.freeze_panes(1, 0)
    return file.getvalue()


_FORMATS: dict[str, Callable[[Grid], bytes]] = {
    ".tsv": _tsv,
    ".csv": _csv,
    ".xlsx": _xlsx,
    ".ods": ods_bytes,
    ".txt": _tsv,
}


def check_table_name(path: Path) -> None:
    """Fail before the work is done if the result could not be written."""
    if path.suffix.lower() not in _FORMATS:
        raise FileError(
            path,
            Message(
                "table.unknown_format",
                "is not the name of a table. End it in {endings}.",
                endings=listed(_FORMATS, "or"),
            ),
        )


def table_bytes(path: Path, grid: Grid) -> bytes:
    """The contents of a table with the name `path`."""
    check_table_name(path)
    try:
        return _FORMATS[path.suffix.lower()](grid)
    except (MboeError, ValueError) as error:
        cause = error.message if isinstance(error, MboeError) else str(error)
        raise FileError(
            path,
            Message(
                "table.unfit_format",
                "cannot be written in this format: {problem}. End the name in .tsv.",
                problem=cause,
            ),
        ) from error


def write_table(path: Path, grid: Grid) -> None:
    data = table_bytes(path, grid)
    with atomic_path(path) as scratch:
        scratch.write_bytes(data)
