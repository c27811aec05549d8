"""Reading OpenDocument spreadsheets (OASIS OpenDocument 1.3, part 3, section 9)."""

import datetime
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from mboe.core.tables.limits import MAX_CELL_CHARACTERS, Allowance, OverLimitError
from mboe.core.tables.table import Cell
from mboe.core.tables.workbooks.numbers import iso_cell, number_cell
from mboe.core.tables.workbooks.shown import LOWERED, PLAIN, RAISED, Look, Run, shown
from mboe.core.tables.workbooks.sparse import Merge, SparseSheet
from mboe.core.tables.workbooks.xml_parts import elements, local

CONTENT = "content.xml"
_STYLES = "styles.xml"
_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}


def sheets(archive: zipfile.ZipFile) -> list[SparseSheet]:
    reader = _Reader()
    for part in (_STYLES, CONTENT) if _STYLES in archive.namelist() else (CONTENT,):
        for name, element in elements(archive, part, whole=("style", "table-row", "frame")):
            reader.take(name, element)
    if not reader.is_spreadsheet:
        raise ValueError("another kind of OpenDocument file")
    return reader.sheets


def _count(element: Element, what: str) -> int:
    return max(1, int(element.get(f"{_TABLE}number-{what}", 1)))


def _settings(properties: Element) -> dict[str, Any]:
    """The fields of a Look that a style sets. It inherits the rest."""
    settings: dict[str, Any] = {}
    for field, line in (("struck", "line-through"), ("underlined", "underline")):
        values = [properties.get(f"{_STYLE}text-{line}-{aspect}") for aspect in ("style", "type")]
        if any(values):
            settings[field] = "none" not in values
    if position := properties.get(f"{_STYLE}text-position"):
        shift = position.split()[0]
        percent = float({"super": "1", "sub": "-1"}.get(shift, shift).rstrip("%"))
        settings["height"] = RAISED if percent > 0 else LOWERED if percent < 0 else ""
    return settings


class _Reader:
    def __init__(self) -> None:
        self.sheets: list[SparseSheet] = []
        self.is_spreadsheet = False
        self._allowance = Allowance()
        self._styles: dict[tuple[str | None, str | None], dict[str, Any]] = {}  # by family and name
        self._hidden_styles: set[str | None] = set()
        self._sheet: SparseSheet | None = None  # None in a hidden one
        self._row = 0
        # Each group of columns: where it ends, and the style of its cells.
        self._column_ends: list[int] = []
        self._column_styles: list[str | None] = []

    def take(self, name: str, element: Element) -> None:
        if name == "table-row":
            self._add_rows(element)
        elif name == "style":
            self._add_style(element)
        elif name == "spreadsheet":
            self.is_spreadsheet = True
        elif name == "table-column":
            self._allowance.spend(None)
            self._column_ends.append(sum(self._column_ends[-1:]) + _count(element, "columns-repeated"))
            self._column_styles.append(element.get(f"{_TABLE}default-cell-style-name"))
        elif name == "table":
            self._sheet, self._row, self._column_ends, self._column_styles = None, 0, [], []
            # A table with no name holds the copied cells of a link to another file.
            title = element.get(f"{_TABLE}name")
            if title and element.get(f"{_TABLE}style-name", "") not in self._hidden_styles:
                self._sheet = SparseSheet(title)
                self.sheets.append(self._sheet)

    def _add_style(self, style: Element) -> None:
        family, name = style.get(f"{_STYLE}family"), style.get(f"{_STYLE}name")
        settings = dict(self._styles.get((family, style.get(f"{_STYLE}parent-style-name")), {}))
        for properties in style:
            if local(properties.tag) == "text-properties":
                settings |= _settings(properties)
            elif properties.get(f"{_TABLE}display") == "false":
                self._hidden_styles.add(name)
        if settings:
            self._styles[family, name] = settings

    def _styled(self, look: Look, family: str, name: str | None) -> Look:
        settings = self._styles.get((family, name))
        return look._replace(**settings) if settings else look

    def _add_rows(self, row: Element) -> None:
        if self._sheet is None:
            return
        cells: dict[int, Cell] = {}
        column, height = 0, _count(row, "rows-repeated")
        for element in row:
            width = _count(element, "columns-repeated")
            if (cell := self._cell(element, row, column)) != "":
                self._allowance.spend(cell, width * height)
                cells.update(dict.fromkeys(range(column, column + width), cell))
                down, across = _count(element, "rows-spanned"), _count(element, "columns-spanned")
                if down * across > 1:
                    self._sheet.merges.append(
                        Merge(self._row, column, self._row + down - 1, column + across - 1)
                    )
            column += width
        if cells:
            self._sheet.cells.update(dict.fromkeys(range(self._row, self._row + height), cells))
        self._row += height

    def _cell(self, cell: Element, row: Element, column: int) -> Cell:
        kind = cell.get(f"{_OFFICE}value-type")
        if kind is None and not len(cell):
            return ""
        look = PLAIN
        if self._styles:
            style = cell.get(f"{_TABLE}style-name") or row.get(f"{_TABLE}default-cell-style-name")
            if not style and (group := bisect_right(self._column_ends, column)) < len(self._column_ends):
                style = self._column_styles[group]
            look = self._styled(PLAIN, "table-cell", style)
        if kind in (None, "string", "error"):
            return self._text(cell, look)
        return "" if look.struck else _typed(cell, kind)

    def _text(self, cell: Element, look: Look) -> str:
        runs: list[Run] = []
        for paragraph in cell.findall(f"{_TEXT}p"):
            if runs:
                runs.append(("\n", look._replace(struck=False)))
            runs += self._runs(
                paragraph, self._styled(look, "paragraph", paragraph.get(f"{_TEXT}style-name"))
            )
        # The stored value is exact, but has no formatting. A failed formula has an empty one.
        if (value := cell.get(f"{_OFFICE}string-value")) and all(own == look for _, own in runs):
            runs = [(value, look)]
        return shown(runs)

    def _runs(self, element: Element, look: Look) -> Iterator[Run]:
        if element.text:
            yield element.text, look
        room = MAX_CELL_CHARACTERS
        for child in element:
            if child.tag in _SPACES:
                count = int(child.get(f"{_TEXT}c", 1))
                if (room := room - count) < 0:
                    raise OverLimitError
                yield _SPACES[child.tag] * count, look
            elif child.tag.startswith(_TEXT):
                yield from self._runs(child, self._styled(look, "text", child.get(f"{_TEXT}style-name")))
            if child.tail:
                yield child.tail, look


def _typed(cell: Element, kind: str) -> Cell:
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", "").lower() == "true"
    if kind not in ("date", "time"):
        return number_cell(float(cell.get(f"{_OFFICE}value", 0)))
    moment = iso_cell(cell.get(f"{_OFFICE}{kind}-value", ""))
    if isinstance(moment, datetime.timedelta) and moment.days == 0:
        return (datetime.datetime.min + moment).time()  # ODS stores a time of day as a duration
    return moment
