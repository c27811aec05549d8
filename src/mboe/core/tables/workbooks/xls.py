"""Reading the binary workbooks of Excel 97 to 2003, with xlrd."""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from mboe.core.tables.limits import Allowance
from mboe.core.tables.table import Cell
from mboe.core.tables.workbooks.numbers import number_cell
from mboe.core.tables.workbooks.shown import LOWERED, RAISED, Look, shown, with_quote_prefix
from mboe.core.tables.workbooks.sparse import Merge, SparseSheet

_HEIGHTS = {1: RAISED, 2: LOWERED}


def sheets(data: bytes) -> Iterator[SparseSheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
    )
    looks = [
        Look(bool(f.struck_out), bool(f.underline_type), _HEIGHTS.get(f.escapement, ""))
        for f in book.font_list
    ]
    allowance = Allowance()

    def cell_at(stored: Any, row: int, column: int, kind: int) -> Cell:  # noqa: ANN401
        value, style = stored.cell_value(row, column), book.xf_list[stored.cell_xf_index(row, column)]
        if kind == xlrd.XL_CELL_TEXT:
            starts = [(0, style.font_index), *stored.rich_text_runlist_map.get((row, column), ()), (None, 0)]
            text = shown([(value[start:end], looks[font]) for (start, font), (end, _) in pairwise(starts)])
            return with_quote_prefix(text) if style.lotus_123_prefix else text
        if looks[style.font_index].struck:
            return ""
        if kind == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[value])
        if kind == xlrd.XL_CELL_BOOLEAN:
            return bool(value)
        code = book.format_map[style.format_key].format_str if kind == xlrd.XL_CELL_DATE else 0
        return number_cell(value, code or 0, bool(book.datemode))

    for name in book.sheet_names():
        stored = book.sheet_by_name(name)
        merges = [Merge(top, left, bottom - 1, right - 1) for top, bottom, left, right in stored.merged_cells]
        sheet = SparseSheet(name, merges=merges)
        for row in range(0 if stored.visibility else stored.nrows):
            for column, kind in enumerate(stored.row_types(row)):
                is_filled = kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)
                if is_filled and (cell := cell_at(stored, row, column, kind)) != "":
                    allowance.spend(cell)
                    sheet.cells.setdefault(row, {})[column] = cell
        book.unload_sheet(name)
        yield sheet
