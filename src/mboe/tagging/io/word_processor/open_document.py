"""OpenDocument text (OASIS ODF 1.3, part 3)."""

import re
from zipfile import ZipFile

from mboe.tagging.io.word_processor.parsing import (
    Attributes,
    PartParser,
    TextParser,
    TextStyle,
    TextStyles,
    attribute,
)
from mboe.tagging.io.word_processor.symbols import as_drawn

CONTENT, _STYLES = "content.xml", "styles.xml"
_PREFIXES = {
    f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0": name.removesuffix("-compatible")
    for name in ("office", "text", "style", "table", "drawing", "svg-compatible")
}
_PARAGRAPHS = ("text:p", "text:h")
_CHARACTERS = {"text:tab": "\t", "text:line-break": "\n"}
_WHITE_SPACE = re.compile("[ \t\r\n]+")
_MOST_SPACES = 200  # for one text:s, which can ask for billions


def body_parser(archive: ZipFile) -> TextParser:
    styles = _NamedStyleParser()
    if _STYLES in archive.namelist():
        styles.read(archive, _STYLES)
    return _ContentParser(styles.styles)


class _StyleSheet(TextStyles):
    """Styles by family and name, such as `text:T1`."""

    _family = _key = ""

    def read(self, name: str, attributes: Attributes) -> None:
        if name == "style:style":
            self._family = attribute(attributes, "family") or ""
            self._key = f"{self._family}:{attribute(attributes, 'name')}"
            self[self._key] = TextStyle(parent=f"{self._family}:{attribute(attributes, 'parent-style-name')}")
        elif name == "style:text-properties":
            display, font = attribute(attributes, "display"), attribute(attributes, "font-name")
            hidden = None if display is None else display == "none"
            # LibreOffice numbers a font that it declares twice: Symbol1.
            self[self._key] = self[self._key]._replace(hidden=hidden, font=font and font.rstrip("0123456789"))


class _NamedStyleParser(PartParser):
    prefixes = _PREFIXES
    skipped = frozenset({"office:automatic-styles", "office:master-styles"})  # those of page headers

    def __init__(self) -> None:
        super().__init__()
        self.styles = _StyleSheet()

    def start(self, name: str, attributes: Attributes) -> None:
        if "style:style" in self.path[-2:]:
            self.styles.read(name, attributes)


class _ContentParser(TextParser):
    prefixes = _PREFIXES
    skipped = frozenset(
        {
            *("office:annotation", "text:ruby-text", "text:number", "text:script"),
            *("office:forms", "office:binary-data", "drawing:object", "svg:title", "svg:desc"),
            "table:covered-table-cell",
        }
    )

    def __init__(self, styles: _StyleSheet) -> None:
        super().__init__(CONTENT)
        self._styles = styles
        self._open: list[TextStyle] = []  # of the open paragraphs and spans; empty outside paragraphs
        self._outer: list[tuple[int, list[TextStyle], bool]] = []  # the depth and state at each open box
        self._after_space = True
        self._paragraph_hidden = False
        self._change = ""
        self._deletions: set[str] = set()
        self._open_deletions: set[str] = set()

    def start(self, name: str, attributes: Attributes) -> None:
        if self._open and name.startswith("drawing:") and name != "drawing:a":
            self._start_shape(name)
        elif name in _PARAGRAPHS or name == "text:span":
            family = "text" if name == "text:span" else "paragraph"
            style = self._styles.resolved(f"{family}:{attribute(attributes, 'style-name')}")
            self._open.append(style.over(self._open[-1]) if self._open else style)
        elif name in _CHARACTERS:
            self._show(_CHARACTERS[name])
        elif name == "text:s":
            self._show(" " * min(int(attribute(attributes, "c") or 1), _MOST_SPACES))
        elif "style:style" in self.path[-2:]:
            self._styles.read(name, attributes)
        elif name.startswith(("text:change", "text:deletion")):
            self._track(name, attributes)
        elif name == "text:note":
            self.footnotes += 1
            self.skip(name)
        elif name == "text:hidden-paragraph":
            self._paragraph_hidden |= attribute(attributes, "is-hidden") == "true"
        elif attribute(attributes, "display") == "none" or attribute(attributes, "is-hidden") == "true":
            self.skip(name)  # a section or a field
        elif self.path[-2:-1] == ["office:body"] and name != "office:text":
            raise ValueError("a spreadsheet or a presentation")

    def _start_shape(self, name: str) -> None:
        if self._open[-1].hidden or self._open_deletions:
            self.skip(name)
        self._outer.append((len(self.path), self._open, self._after_space))
        self._open, self._after_space = [], True
        self.start_box()

    def _track(self, name: str, attributes: Attributes) -> None:
        """Deleted text is kept in the list of changes, or else in its place, between two marks."""
        id = attribute(attributes, "change-id") or ""
        if name == "text:changed-region":
            self._change = attribute(attributes, "id") or ""
        elif name == "text:deletion":
            self._deletions.add(self._change)
            self.skip(name)
        elif name == "text:change-start" and id in self._deletions:
            self._open_deletions.add(id)
        elif name == "text:change-end":
            self._open_deletions.discard(id)

    def end(self, name: str) -> None:
        if self._outer and self._outer[-1][0] > len(self.path):
            _, self._open, self._after_space = self._outer.pop()
            self.end_box()
        elif name == "text:span":
            self._open.pop()
        elif name in _PARAGRAPHS:
            self._open.pop()
            if not self._open_deletions:
                self.end_paragraph(hidden=self._paragraph_hidden)
                self._after_space, self._paragraph_hidden = True, False
        elif name in ("table:table-cell", "office:text"):
            self.end_paragraph(unless_empty=True)

    def text(self, text: str) -> None:
        """White space in the XML counts as one space, and as none at the start of a paragraph."""
        if self._open:
            text = _WHITE_SPACE.sub(" ", text)
            if text := text.removeprefix(" ") if self._after_space else text:
                self._show(text)
                self._after_space = text.endswith(" ")

    def _show(self, text: str) -> None:
        self._after_space = False
        if self._open and not (self._open[-1].hidden or self._open_deletions):
            self.add(as_drawn(text, self._open[-1].font))
