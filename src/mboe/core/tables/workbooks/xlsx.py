"""Reading Office Open XML workbooks (ECMA-376, part 1, section 18)."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mboe.core.tables.limits import Allowance
from mboe.core.tables.table import Cell
from mboe.core.tables.workbooks.numbers import iso_cell, number_cell
from mboe.core.tables.workbooks.shown import LOWERED, PLAIN, RAISED, Look, shown, with_quote_prefix
from mboe.core.tables.workbooks.sparse import Merge, SparseSheet
from mboe.core.tables.workbooks.xml_parts import elements, local

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_HEIGHTS = {"superscript": RAISED, "subscript": LOWERED}
_DIGITS = "0123456789"
_TRUE = ("1", "true")

# Plain text, or runs. A run with no look of its own has the cell's.
_Text = str | list[tuple[str, Look | None]]


class _Style(NamedTuple):
    look: Look = PLAIN
    quote_prefix: bool = False
    number_format: str | int = 0  # its code, or the number of a built-in one


def sheets(archive: zipfile.ZipFile) -> Iterator[SparseSheet]:
    (main,) = (part for kind, part in _related(archive, "").values() if kind == "officeDocument")
    related = _related(archive, main)
    listed = list(elements(archive, main))
    from_1904 = any(name == "workbookPr" and found.get("date1904") in _TRUE for name, found in listed)
    reader = _SheetReader(archive, dict(related.values()), from_1904)
    for name, sheet in listed:
        if name == "sheet" and sheet.get("state", "visible") == "visible":
            (id,) = (value for key, value in sheet.items() if key.endswith("}id"))
            yield reader.read(sheet.attrib["name"], related[id][1])


def _related(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and the name of each part that `part` refers to, by id. Names ignore case."""
    folder, file = posixpath.split(part)
    names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    related = {}
    for name, link in elements(archive, names[posixpath.join(folder, "_rels", f"{file}.rels").lower()]):
        if name == "Relationship":
            target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/").lower()
            if target in names:
                related[link.attrib["Id"]] = (link.attrib["Type"].rpartition("/")[2], names[target])
    return related


def _look(font: Element) -> Look:
    values = {local(setting.tag): setting.get("val", "true") for setting in font}
    return Look(
        values.get("strike") in _TRUE,
        values.get("u", "none") != "none",
        _HEIGHTS.get(values.get("vertAlign", ""), ""),
    )


def _styles(archive: zipfile.ZipFile, part: str) -> Iterator[_Style]:
    fonts: list[Look] = []
    codes: dict[int, str] = {}
    section = ""
    for name, element in elements(archive, part, whole=("font", "xf")):
        if name in ("numFmts", "fonts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = name
        elif (section, name) == ("numFmts", "numFmt"):
            codes[int(element.attrib["numFmtId"])] = element.get("formatCode", "")
        elif (section, name) == ("fonts", "font"):
            fonts.append(_look(element))
        elif (section, name) == ("cellXfs", "xf"):
            font, number = int(element.get("fontId", 0)), int(element.get("numFmtId", 0))
            look = fonts[font] if font < len(fonts) else PLAIN
            yield _Style(look, element.get("quotePrefix") in _TRUE, codes.get(number, number))


def _unescaped(text: str | None) -> str:
    if text and "_x" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text or ""


def _text(string: Element) -> _Text:
    if len(string) == 1 and string[0].tag.endswith("}t"):
        return _unescaped(string[0].text)
    runs: list[tuple[str, Look | None]] = []
    for child in string:
        if local(child.tag) == "t":
            runs.append((_unescaped(child.text), None))
        elif local(child.tag) == "r":
            font = child.find("{*}rPr")
            runs.append((_unescaped(child.findtext("{*}t")), None if font is None else _look(font)))
    return runs


@cache
def _column(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    if not 0 < number <= 26**3:
        raise ValueError(letters)
    return number - 1


def _place(address: str) -> tuple[int, int]:
    letters = address.rstrip(_DIGITS)
    return int(address[len(letters) :]) - 1, _column(letters)


class _SheetReader:
    def __init__(self, archive: zipfile.ZipFile, parts: dict[str, str], from_1904: bool) -> None:
        self._archive, self._from_1904, self._allowance = archive, from_1904, Allowance()
        styles = _styles(archive, parts["styles"]) if "styles" in parts else ()
        self._styles = {str(number): style for number, style in enumerate(styles)}
        self._strings: list[_Text] = []
        allowance = Allowance()
        for name, string in (
            elements(archive, parts["sharedStrings"], ("si",)) if "sharedStrings" in parts else ()
        ):
            if name == "si":
                self._strings.append(text := _text(string))
                for run in [text] if isinstance(text, str) else (run for run, _ in text):
                    allowance.spend(run)
        self._shared = cache(lambda number, style: _shown(self._strings[int(number)], style))

    def read(self, name: str, part: str) -> SparseSheet:
        sheet, row = SparseSheet(name), -1
        for tag, element in elements(self._archive, part, whole=("row",)):
            if tag == "row":
                row = int(element.get("r", row + 2)) - 1
                if cells := self._cells(element):
                    sheet.cells.setdefault(row, {}).update(cells)
            elif tag == "mergeCell":
                self._allowance.spend(None)
                first, _, last = element.attrib["ref"].partition(":")
                sheet.merges.append(Merge(*_place(first), *_place(last or first)))
        return sheet

    def _cells(self, row: Element) -> dict[int, Cell]:
        namespace = row.tag.removesuffix("row")
        value_tag, inline_tag = f"{namespace}v", f"{namespace}is"
        cells, column, unstyled = {}, -1, _Style()
        for element in row:
            address = element.get("r")
            column = _column(address.rstrip(_DIGITS)) if address else column + 1
            if not len(element):
                continue
            kind, style = element.get("t"), self._styles.get(element.get("s", "0"), unstyled)
            if kind == "inlineStr" and (inline := element.find(inline_tag)) is not None:
                cell: Cell = _shown(_text(inline), style)
            else:
                cell = self._value(element.findtext(value_tag), kind, style)
            if cell != "":
                self._allowance.spend(cell)
                cells[column] = cell
        return cells

    def _value(self, value: str | None, kind: str | None, style: _Style) -> Cell:
        if not value:
            return ""
        if kind == "s":
            text = self._strings[int(value)]
            # Formatted text is worked out once, however many cells share it.
            return _shown(text, style) if isinstance(text, str) else self._shared(value, style)
        if style.look.struck:
            return ""
        if kind in (None, "n"):
            return number_cell(float(value), style.number_format, self._from_1904)
        if kind == "d":
            return iso_cell(value)
        return value in _TRUE if kind == "b" else _unescaped(value)  # a formula's text, or its error


def _shown(text: _Text, style: _Style) -> str:
    runs = (
        [(text, style.look)] if isinstance(text, str) else [(run, look or style.look) for run, look in text]
    )
    return with_quote_prefix(shown(runs)) if style.quote_prefix else shown(runs)
