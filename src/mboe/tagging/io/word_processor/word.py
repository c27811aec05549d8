"""WordprocessingML (ECMA-376, part 1), in its transitional and strict forms."""

import posixpath
from dataclasses import dataclass
from urllib.parse import unquote
from zipfile import ZipFile

from mboe.core.messages import Message
from mboe.tagging.io.word_processor.parsing import (
    PLAIN,
    Attributes,
    PartParser,
    TextParser,
    TextStyle,
    TextStyles,
    UnreadableError,
    attribute,
)
from mboe.tagging.io.word_processor.symbols import as_drawn

_PREFIXES = {
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main": "w",
    "http://purl.oclc.org/ooxml/wordprocessingml/main": "w",
    "http://schemas.openxmlformats.org/markup-compatibility/2006": "mc",
}
_EARLIER_FORMATTING = frozenset({"w:rPrChange", "w:pPrChange"})
_REMOVED = ("w:del", "w:moveFrom", "w:cellDel")
_CHARACTERS = {
    "w:tab": "\t",
    "w:ptab": "\t",
    "w:br": "\n",
    "w:cr": "\n",
    "w:noBreakHyphen": "\u2011",
    "w:softHyphen": "\u00ad",
}
_SPACES = str.maketrans("\r\n", "  ")


def body_parser(archive: ZipFile) -> TextParser:
    document = _related(archive, "")["officeDocument"]
    styles = _StyleParser()
    if (part := _related(archive, document).get("styles")) in archive.namelist():
        styles.read(archive, str(part))
    return _BodyParser(document, styles.styles)


class _RelationshipParser(PartParser):
    def __init__(self) -> None:
        super().__init__()
        self.targets: dict[str, str] = {}

    def start(self, name: str, attributes: Attributes) -> None:
        if (kind := attributes.get("Type", "").rpartition("/")[2]) in ("officeDocument", "styles"):
            self.targets[kind] = unquote(attributes["Target"])


def _related(archive: ZipFile, part: str) -> dict[str, str]:
    """The parts that `part` leads to, by kind. Their names differ between programs."""
    folder, name = posixpath.split(part)
    listing, parser = posixpath.join(folder, "_rels", f"{name}.rels"), _RelationshipParser()
    if listing in archive.namelist():
        parser.read(archive, listing)
    paths = {kind: posixpath.join(folder, target) for kind, target in parser.targets.items()}
    return {kind: posixpath.normpath(path).lstrip("/") for kind, path in paths.items()}


def _is_on(value: str | None) -> bool:
    return value not in ("0", "false", "off")


def _with_property(style: TextStyle, name: str, attributes: Attributes) -> TextStyle:
    match name:
        case "w:vanish":
            return style._replace(hidden=_is_on(attribute(attributes, "val")))
        case "w:rFonts":
            return style._replace(font=attribute(attributes, "ascii"))
        case "w:basedOn" | "w:rStyle":
            return style._replace(parent=attribute(attributes, "val"))
    return style


class _StyleParser(PartParser):
    prefixes = _PREFIXES
    skipped = _EARLIER_FORMATTING | {"w:docDefaults", "w:latentStyles", "w:pPr", "w:tblStylePr"}

    def __init__(self) -> None:
        super().__init__()
        self.styles, self._id = TextStyles(), ""

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "w:style":
            self._id = attribute(attributes, "styleId") or ""
        elif (style := _with_property(self.styles.get(self._id, PLAIN), name, attributes)) != PLAIN:
            self.styles[self._id] = style


@dataclass
class _Formatting:
    """The formatting of the open paragraph and run, in the body or in a text box."""

    paragraph: TextStyle = PLAIN
    run: TextStyle = PLAIN
    joins_next: bool = False  # the paragraph's mark is deleted or hidden


class _BodyParser(TextParser):
    prefixes = _PREFIXES
    # w:rt is a reading printed above a word.
    skipped = _EARLIER_FORMATTING | {"w:sdtPr", "w:sdtEndPr", "w:sectPr", "w:tabs", "w:numPr", "w:rt"}

    def __init__(self, part: str, styles: TextStyles) -> None:
        super().__init__(part)
        self._styles = styles
        self._formattings = [_Formatting()]
        self._fields: list[bool] = []  # for each open field, whether this is its code or an outer field's
        self._alternatives: list[int] = []  # `characters` at the start of each open set of them

    def start(self, name: str, attributes: Attributes) -> None:
        current, parent = self._formattings[-1], self.path[-2] if len(self.path) > 1 else None
        if name == "w:r":
            current.run = PLAIN
        elif name in _REMOVED:
            self._remove(name, parent)
        elif parent == "w:rPr":
            current.run = _with_property(current.run, name, attributes)
        elif name == "w:p":
            self._formattings[-1] = _Formatting()
        elif name == "w:pStyle":
            current.paragraph = self._styles.resolved(attribute(attributes, "val"))
        elif name == "w:txbxContent":
            if self._shown().hidden:
                self.skip(name)
            self._formattings.append(_Formatting())
            self.start_box()
        elif name == "mc:AlternateContent":
            self._alternatives.append(self.characters)
        elif parent == "mc:AlternateContent":
            if self.characters > self._alternatives[-1]:  # the same text again, for older programs
                self.skip(name)
        elif name == "w:tbl":
            self.end_paragraph(unless_empty=True)
        elif name in ("w:altChunk", "w:subDoc"):
            raise UnreadableError(
                Message(
                    "tagging.document_within_document",
                    "takes some of its text from another file. Open it and save it again, or as a .txt file.",
                )
            )
        elif parent is None and name != "w:document":
            raise ValueError("another kind of Office file")
        else:
            self._start_in_run(name, attributes)

    def _remove(self, name: str, parent: str | None) -> None:
        """A tracked deletion: of a paragraph's mark, a row, a cell, or what the element holds."""
        if parent == "w:rPr" and self.path[-3] == "w:pPr":
            self._formattings[-1].joins_next = True
        else:
            self.skip({"w:trPr": "w:tr", "w:tcPr": "w:tc"}.get(parent or "", name))

    def _start_in_run(self, name: str, attributes: Attributes) -> None:
        if name in _CHARACTERS:
            self._show(_CHARACTERS[name])
        elif name == "w:sym":
            self._show(chr(int(attribute(attributes, "char") or "20", 16)), attribute(attributes, "font"))
        elif name in ("w:footnoteReference", "w:endnoteReference"):
            self.footnotes += 1
            if _is_on(attribute(attributes, "customMarkFollows") or "0"):
                self.skip("w:r")
        elif name == "w:fldChar":
            kind = attribute(attributes, "fldCharType")
            if kind != "begin":
                del self._fields[-1:]
            if kind != "end":
                self._fields.append(kind == "begin" or True in self._fields[-1:])

    def end(self, name: str) -> None:
        current = self._formattings[-1]
        if name == "w:pPr":  # its run properties are those of the paragraph's mark
            current.joins_next |= bool(self._shown().hidden)
        elif name == "w:p" and not current.joins_next:
            self.end_paragraph()
        elif name in ("w:tc", "w:body"):
            self.end_paragraph(unless_empty=True)
        elif name == "w:txbxContent":
            self._formattings.pop()
            self.end_box()
        elif name == "mc:AlternateContent":
            self._alternatives.pop()

    def text(self, text: str) -> None:
        if self.path[-1] == "w:t":
            self._show(text.translate(_SPACES) if "\n" in text or "\r" in text else text)

    def _shown(self) -> TextStyle:
        current = self._formattings[-1]
        named = self._styles.resolved(current.run.parent)
        # Hiding is a toggle: a character style undoes a paragraph style's.
        hidden = bool(named.hidden) != bool(current.paragraph.hidden)
        return current.run.over(TextStyle(hidden, named.font or current.paragraph.font))

    def _show(self, text: str, font: str | None = None) -> None:
        style = self._shown()
        if not style.hidden and True not in self._fields[-1:]:
            self.add(as_drawn(text, font or style.font))
