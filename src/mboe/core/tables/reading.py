"""Reading a table: the header is the first row that holds the wanted columns, whatever is above it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from mboe.core.errors import FileError
from mboe.core.files import read_bytes
from mboe.core.messages import Message
from mboe.core.tables.limits import too_large
from mboe.core.tables.sheets import SEPARATORS, TableFile, delimited_rows, split_line, too_many_cells
from mboe.core.tables.table import Cell, Column, Row, Table
from mboe.core.text import listed, loose, shorten

MAX_ROWS = 200_000
MAX_PLACES = 10_000_000  # rows times columns, empty cells included
HEADER_WITHIN_ROWS = 50


class NoHeaderError(FileError):
    """No row holds the wanted columns."""


def read_table(path: Path, columns: Sequence[Column], sheet: str | None = None) -> Table:
    """Read a TSV, CSV, XLSX, XLS or ODS file that has `columns`. Empty rows are left out."""
    return parse_table(read_bytes(path), path, columns, sheet)


def parse_table(data: bytes, path: Path, columns: Sequence[Column], sheet: str | None = None) -> Table:
    """The table in `data`. `path` only names it in messages."""
    return table_in(TableFile(data, path), columns, sheet)


def table_in(file: TableFile, columns: Sequence[Column], sheet: str | None = None) -> Table:
    path = file.path
    rows = _rows_of_workbook(file, columns, sheet) if file.is_workbook else _rows_of_text(file, columns)
    header = [str(cell) for cell in next(rows).cells]
    body = within_limit((row for row in rows if _width(row.cells)), path)
    body = list(_without_headers(body, header, columns, path))
    width = _width(header)
    for row in body:
        if (filled := _width(row.cells)) > len(header):
            raise too_many_cells(path, row.number, filled, len(header))
        width = max(width, filled)
    body = equally_wide(body, width, path)
    return Table(path, header[:width], body, sheet or "")


def within_limit(rows: Iterable[Row], path: Path) -> list[Row]:
    found, cells = [], 0
    for row in islice(rows, MAX_ROWS + 1):
        found.append(row)
        if (cells := cells + len(row.cells)) > MAX_PLACES:
            raise too_large(path)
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


def equally_wide(rows: Sequence[Row], width: int, path: Path) -> list[Row]:
    if len(rows) * width > MAX_PLACES:
        raise too_large(path)
    return [
        row if len(row.cells) == width else Row(row.number, (row.cells + [""] * width)[:width])
        for row in rows
    ]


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


def _rows_of_text(file: TableFile, columns: Sequence[Column]) -> Iterator[Row]:
    seen = []
    for index, line in enumerate(file.lines[:HEADER_WITHIN_ROWS]):
        for separator in SEPARATORS:
            cells = split_line(line, separator)
            if not _missing(cells, columns):
                return delimited_rows(file, index, separator)
            seen.append(cells)
    raise _no_header(file.path, columns, seen)


def _rows_of_workbook(file: TableFile, columns: Sequence[Column], sheet: str | None) -> Iterator[Row]:
    path, seen, tables = file.path, [], {}
    for name, rows in file.sheets(sheet).items():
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
