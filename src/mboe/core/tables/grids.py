"""Reading a table whose headings are not known: every sheet, with each cell in its place."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import multimode

from mboe.core.files import read_bytes
from mboe.core.tables.formulas import unshield
from mboe.core.tables.reading import equally_wide, within_limit
from mboe.core.tables.sheets import SEPARATORS, TableFile, delimited_rows, split_line
from mboe.core.tables.table import Row, cell_text

_SAMPLED_LINES = 200
_WIDEST = 60


@dataclass(frozen=True)
class Sheet:
    name: str  # empty for a text file
    rows: list[Row]  # those that hold something, equally wide and starting at column A
    separator: str = ""  # of a text file

    def widths(self) -> list[int]:
        """Enough characters for each column, but not for a title."""
        rows = [[len(str(cell)) for cell in row.cells] for row in self.rows]
        shared = [lengths for lengths in rows if sum(map(bool, lengths)) > 1] or rows
        return [min(max(lengths) + 3, _WIDEST) for lengths in zip(*shared, strict=True)]


def read_grids(path: Path) -> list[list[list[str]]]:
    sheets = sheets_in(TableFile(read_bytes(path), path))
    return [[list(map(cell_text, row.cells)) for row in sheet.rows] for sheet in sheets]


def sheets_in(file: TableFile, sheet: str | None = None) -> list[Sheet]:
    path = file.path
    if file.is_workbook:
        found = file.sheets(sheet, as_laid_out=True)
        return [Sheet(name, _padded(rows, path)) for name, rows in found.items()]
    lines = file.lines
    widths = {mark: [len(split_line(line, mark)) for line in lines[:_SAMPLED_LINES]] for mark in SEPARATORS}
    if not lines:
        return []
    separator = max(widths, key=lambda mark: _fitness(mark, widths[mark]))
    # Titles and notes above the table are narrower than it is, and their quotation marks need not pair up.
    usual = max(multimode(width for width in widths[separator] if width > 1), default=0)
    first = next(index for index, width in enumerate(widths[separator]) if width >= usual)
    above = (
        Row(number, [unshield(str(cell)) for cell in split_line(line, separator)])
        for number, line in enumerate(lines[:first], 1)
    )
    return [Sheet("", _padded(chain(above, delimited_rows(file, first, separator)), path), separator)]


def _fitness(separator: str, widths: list[int]) -> tuple[bool, int, int]:
    """Cells hold commas and semicolons but never tabs. Else the best one splits most lines alike."""
    split = [width for width in widths if width > 1]
    is_tsv = separator == "\t" and 2 * len(split) > sum(map(bool, widths))
    return is_tsv, len(split), max(map(split.count, set(split)), default=0)


def _padded(rows: Iterable[Row], path: Path) -> list[Row]:
    found = within_limit((row for row in rows if any(str(cell).strip() for cell in row.cells)), path)
    return equally_wide(found, max((len(row.cells) for row in found), default=0), path)
