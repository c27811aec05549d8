"""How much a table may hold. A few bytes of a workbook can stand for millions of cells."""

from pathlib import Path

from mboe.core.errors import FileError
from mboe.core.messages import Message

MAX_CELLS = 3_000_000
MAX_CHARACTERS = 100_000_000
MAX_CELL_CHARACTERS = 131_072  # as in the csv module


def too_large(path: Path) -> FileError:
    return FileError(
        path,
        Message(
            "table.too_large",
            "is over the limit of {cells:,} cells, {characters:,} characters, or {cell:,} characters in "
            "one cell. Copy just the table into a new file, or split it.",
            cells=MAX_CELLS,
            characters=MAX_CHARACTERS,
            cell=MAX_CELL_CHARACTERS,
        ),
    )


class OverLimitError(Exception):
    """A workbook holds too much. Whoever knows its name turns this into `too_large`."""


class Allowance:
    """Counts a workbook's cells before they are stored."""

    def __init__(self) -> None:
        self._cells, self._characters = MAX_CELLS, MAX_CHARACTERS

    def spend(self, cell: object, times: int = 1) -> None:
        length = len(cell) if isinstance(cell, str) else 0
        self._cells -= times
        self._characters -= length * times
        if self._cells < 0 or self._characters < 0 or length > MAX_CELL_CHARACTERS:
            raise OverLimitError
