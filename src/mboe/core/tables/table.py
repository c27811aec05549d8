"""A table in memory, and its columns by any of their names."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mboe.core.errors import FileError
from mboe.core.messages import Message
from mboe.core.text import listed, loose

# Workbook cells keep their type, so that a date or a number in an extra column is written back as one.
Cell = str | int | float | bool | datetime.date | datetime.time | datetime.timedelta
# What 1/2, 1:3 and true become when they are typed into a spreadsheet.
_AUTOCONVERTED_TYPES = (datetime.date, datetime.time, datetime.timedelta, bool)


def cell_text(cell: Cell) -> str:
    """Unlike `str`, it leaves an unclear cell as one."""
    return cell if isinstance(cell, str) else str(cell)


def cell_address(row: int, column: int) -> str:
    """As in B7, for a row counted from 1 and a column from 0."""
    from xlsxwriter.utility import xl_col_to_name

    return f"{xl_col_to_name(column)}{row}"


@dataclass(frozen=True)
class Column:
    """A column that a reader looks for. Headings match whatever their case, accents and spacing."""

    name: str
    aliases: tuple[str, ...] = ()
    any_value: bool = False  # whether it may hold dates, times and TRUE or FALSE

    @property
    def loose_names(self) -> set[str]:
        return set(map(loose, (self.name, *self.aliases)))

    def positions(self, header: Sequence[Cell]) -> list[int]:
        """Where it stands in a header. Its own name wins over an alias, and `id` over `_id`."""
        if exact := [p for p, cell in enumerate(header) if str(cell).strip().lower() == self.name.lower()]:
            return exact
        headings = [loose(str(heading)) for heading in header]
        for names in ({loose(self.name)}, self.loose_names):
            if found := [position for position, heading in enumerate(headings) if heading in names]:
                return found
        return []


@dataclass(frozen=True)
class Row:
    number: int  # as the user's spreadsheet numbers it
    cells: list[Cell]


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: list[Row]  # each as wide as the header
    sheet: str = ""  # the one that was asked for, if any

    def has(self, column: Column) -> bool:
        return bool(column.positions(self.header))

    def texts(self, column: Column) -> list[str]:
        position, *others = column.positions(self.header)
        if others:
            headings = listed(f"“{self.header[found]}”" for found in (position, *others))
            raise FileError(
                self.path,
                Message(
                    "table.rival_columns",
                    "the columns {headings} could each be {name}. Rename all but one.",
                    headings=headings,
                    name=column.name,
                ),
            )
        for row in () if column.any_value else self.rows:
            if isinstance(cell := row.cells[position], _AUTOCONVERTED_TYPES):
                raise FileError(
                    self.path,
                    Message(
                        "table.converted_cell",
                        "the spreadsheet turned the text under “{heading}” into {cell}. "
                        "Format that column as text, and type the cell again.",
                        heading=self.header[position],
                        cell=str(cell),
                    ),
                    row=row.number,
                )
        return [cell_text(row.cells[position]) for row in self.rows]

    def texts_or_blanks(self, column: Column) -> list[str]:
        """For a column that may be left out."""
        return self.texts(column) if self.has(column) else [""] * len(self.rows)
