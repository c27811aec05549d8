"""A sheet that stores only its filled cells, so that one stray far cell costs no more than any other."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from mboe.core.messages import Message
from mboe.core.tables.table import Cell, Row, cell_address
from mboe.core.tables.unclear import Unclear

FAR_COLUMNS = 50  # a cell beyond this many empty columns is no part of the table's layout
_GRID_ROWS, _GRID_COLUMNS = 1 << 20, 1 << 14


class Merge(NamedTuple):
    """From 0, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class SparseSheet:
    name: str
    cells: dict[int, dict[int, Cell]] = field(default_factory=dict)  # by row, then by column, from 0
    merges: list[Merge] = field(default_factory=list)

    @property
    def runs_off_the_grid(self) -> bool:
        """Whether a cell lies beyond the last row or column of a spreadsheet program."""
        return max(self.cells) >= _GRID_ROWS or max(map(max, self.cells.values())) >= _GRID_COLUMNS

    def rows(self, *, as_laid_out: bool = False) -> Iterator[Row]:
        """Those that hold something. A cell merged down several rows belongs to each of them.

        With `as_laid_out`, rows start at column A, a cell merged across columns counts for each, and far
        cells are left out. Otherwise rows start at the first filled column, and far cells are drawn in.
        """
        places = self._places(as_laid_out)
        waiting = sorted((m for m in self.merges if m.left in self.cells.get(m.top, ())), reverse=True)
        merges: list[Merge] = []
        for index in sorted(self.cells):
            while waiting and waiting[-1].top <= index:
                merges.append(waiting.pop())
            merges = [merge for merge in merges if merge.bottom >= index]
            filled = dict(self.cells[index])
            for top, left, _, right in merges:
                columns = range(left, min(right + 1, len(places))) if as_laid_out else (left,)
                filled.update(dict.fromkeys(columns, self.cells[top][left]))
            cells: list[Cell] = [""] * len(places)
            for column, cell in filled.items():
                if column in places:
                    cells[places[column]] = _located(cell, index, column) if type(cell) is Unclear else cell
            yield Row(index + 1, cells)

    def _places(self, as_laid_out: bool) -> dict[int, int]:
        """The position in a row of each column that is kept."""
        used = sorted(set(chain.from_iterable(self.cells.values())))
        kept = list(range(used[0] if as_laid_out else 0))
        for column in used:
            if kept and column - kept[-1] <= FAR_COLUMNS:
                kept += range(kept[-1] + 1, column + 1)
            elif not kept or not as_laid_out:
                kept.append(column)
        return {column: place for place, column in enumerate(kept)}


def _located(cell: Unclear, row: int, column: int) -> Unclear:
    address = cell_address(row + 1, column)
    return Unclear.of(
        cell, Message("table.unclear_cell", "Cell {cell} {problem}", cell=address, problem=cell.problem)
    )
