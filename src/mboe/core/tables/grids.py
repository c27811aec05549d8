"""Reading a table whose headings are not known: every sheet, as rows of text."""

import io
from collections.abc import Iterable
from pathlib import Path
from statistics import multimode

from mboe.core.files import decode, read_bytes
from mboe.core.tables.reading import within_limit
from mboe.core.tables.sheets import SEPARATORS, WORKBOOK_SIGNATURES, delimited_rows, split_line
from mboe.core.tables.table import Row
from mboe.core.tables.workbooks import workbook_sheets

_SAMPLED_LINES = 200


def read_grids(path: Path) -> list[list[list[str]]]:
    """The rows of a grid are equally wide."""
    data = read_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        return [_grid(rows, path) for rows in workbook_sheets(data, path).values()]
    lines = io.StringIO(decode(data, path), newline="").readlines()
    if not lines:
        return []
    widths = {mark: [len(split_line(line, mark)) for line in lines[:_SAMPLED_LINES]] for mark in SEPARATORS}
    separator = max(widths, key=lambda mark: (sum(width > 1 for width in widths[mark]), sum(widths[mark])))
    # Titles and notes above the table are narrower than it is.
    first = widths[separator].index(max(multimode(widths[separator])))
    return [_grid(delimited_rows(lines, first, separator, path), path)]


def _grid(rows: Iterable[Row], path: Path) -> list[list[str]]:
    grid = [[str(cell) for cell in row.cells] for row in within_limit(rows, path)]
    width = max(map(len, grid), default=0)
    return [row + [""] * (width - len(row)) for row in grid]
