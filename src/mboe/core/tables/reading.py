"""Reading a table: the header is the first row that holds the wanted columns, whatever is above it."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from mboe.core.decoding import decode
from mboe.core.errors import FileError
from mboe.core.files import read_bytes
from mboe.core.messages import Message
from mboe.core.tables.sheets import (
    SEPARATORS,
    WORKBOOK_SIGNATURES,
    delimited_rows,
    split_line,
    too_many_cells,
)
from mboe.core.tables.table import Cell, Column, Row, Table
from mboe.core.tables.workbooks import workbook_sheets
from mboe.core.text import listed, loose, shorten

MAX_ROWS = 200_000
HEADER_WITHIN_ROWS = 50


class NoHeaderError(FileError):
    """No row holds the wanted columns."""


def read_table(path: Path, columns: Sequence[Column], sheet: str | None = None) -> Table:
    """Read a TSV, CSV, XLSX, XLS or ODS file that has `columns`. Empty rows are left out."""
    return parse_table(read_bytes(path), path, columns, sheet)


def parse_table(data: bytes, path: Path, columns: Sequence[Column], sheet: str | None = None) -> Table:
    """The table in `data`. `path` only names it in messages."""
    if data.startswith(WORKBOOK_SIGNATURES):
        rows = _rows_of_workbook(data, path, columns, sheet)
    else:
        rows = _rows_of_text(decode(data, path), path, columns)
    header = [str(cell) for cell in next(rows).cells]
    body = within_limit((row for row in rows if _width(row.cells)), path)
    body = list(_without_headers(body, header, columns, path))
    width = _width(header)
    for row in body:
        if (filled := _width(row.cells)) > len(header):
            raise too_many_cells(path, row.number, filled, len(header))
        width = max(width, filled)
    body = [Row(row.number, (row.cells + [""] * width)[:width]) for row in body]
    return Table(path, header[:width], body, sheet or "")


def within_limit(rows: Iterable[Row], path: Path) -> list[Row]:
    found = list(islice(rows, MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise FileError(
            path,
            Message(
                "table.too_many_rows",
                "is over the limit of {limit:,} rows. Split it into smaller files.",
                limit=MAX_ROWS,
            ),
        )
    return found


def _without_headers(
    rows: Iterable[Row], header: Sequence[str], columns: Sequence[Column], path: Path
) -> Iterator[Row]:
    """Tables pasted together repeat the header. Under another one, the columns may mean something else."""
    names = [*header, *(name for column in columns for name in (column.name, *column.aliases))]
    words = {name.strip().lower() for name in names} - {""}
    for row in rows:
        if not words.isdisjoint([str(cell).strip().lower() for cell in row.cells]):
            if _headings(row.cells) == _headings(header):
                continue
            # One heading alone may be a cell like any other.
            if len(columns) > 1 and not _missing(row.cells, columns):
                raise FileError(
                    path,
                    Message(
                        "table.second_header",
                        "is a second header, unlike the first. Keep one table on a sheet.",
                    ),
                    row=row.number,
                )
        yield row


def _headings(cells: Sequence[Cell]) -> list[str]:
    return [loose(str(cell)) for cell in cells[: _width(cells)]]


def _width(cells: Sequence[Cell]) -> int:
    """The number of cells up to the last one that holds something."""
    return next((count for count in range(len(cells), 0, -1) if str(cells[count - 1]).strip()), 0)


def _missing(cells: Sequence[Cell], columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if not column.positions(cells)]


def _rows_of_text(text: str, path: Path, columns: Sequence[Column]) -> Iterator[Row]:
    lines = io.StringIO(text, newline="").readlines()
    seen = []
    for index, line in enumerate(lines[:HEADER_WITHIN_ROWS]):
        for separator in SEPARATORS:
            cells = split_line(line, separator)
            if not _missing(cells, columns):
                return delimited_rows(lines, index, separator, path)
            seen.append(cells)
    raise _no_header(path, columns, seen)


def chosen_sheets(
    sheets: dict[str, Iterator[Row]], sheet: str | None, path: Path
) -> dict[str, Iterator[Row]]:
    """The one that is named, or else all."""
    if sheet is not None and sheets:
        names = listed(f"“{name}”" for name in sheets)
        sheets = {name: rows for name, rows in sheets.items() if loose(name) == loose(sheet)}
        if not sheets:
            raise FileError(
                path,
                Message(
                    "table.unknown_sheet",
                    "has no sheet “{sheet}”. Its sheets are {names}.",
                    sheet=sheet,
                    names=names,
                ),
            )
    return sheets


def _rows_of_workbook(data: bytes, path: Path, columns: Sequence[Column], sheet: str | None) -> Iterator[Row]:
    seen, tables = [], {}
    for name, rows in chosen_sheets(workbook_sheets(data, path), sheet, path).items():
        for row in islice(rows, HEADER_WITHIN_ROWS):
            if not _missing(row.cells, columns):
                tables[name] = chain([row], rows)
                break
            seen.append(row.cells)
    if not tables:
        raise _no_header(path, columns, seen)
    if len(tables) > 1:
        names = listed(f"“{name}”" for name in tables)
        raise FileError(
            path,
            Message(
                "table.several_sheets",
                "the sheets {names} each hold a table. Name one with {option:sheet}.",
                names=names,
            ),
        )
    return next(iter(tables.values()))


def _no_header(path: Path, columns: Sequence[Column], seen: Iterable[Sequence[Cell]]) -> NoHeaderError:
    filled = [cells for cells in seen if _width(cells)]
    if not filled:
        return NoHeaderError(
            path,
            Message(
                "table.empty",
                "is empty. It needs a header row with {columns}.",
                columns=listed(c.name for c in columns),
            ),
        )
    nearest = min(filled, key=lambda cells: (len(_missing(cells, columns)), -_width(cells)))
    wanted = listed(
        Message("table.column_or_alias", "{name} (or {alias})", name=column.name, alias=column.aliases[0])
        if column.aliases
        else column.name
        for column in _missing(nearest, columns)
    )
    found = shorten(" | ".join(str(cell).strip() for cell in nearest), 100)
    return NoHeaderError(
        path,
        Message(
            "table.missing_column",
            "has no column headed {wanted}. Add it to the header row; the nearest is: {found}",
            wanted=wanted,
            found=found,
        ),
    )
