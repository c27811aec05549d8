"""What the two kinds of document share: XML read as a stream, within limits, and gathered into paragraphs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple
from xml.parsers import expat
from zipfile import ZipFile

from mboe.core.archives import chunks, count_tags
from mboe.core.errors import MboeError
from mboe.core.messages import Message

MAX_TAGS = 6_000_000  # a long novel has a tenth as many
MAX_PARAGRAPH_CHARACTERS = 2_000_000
# No program writes these, and each would fill the parser's memory.
_MAX_DEPTH, _MAX_NAMES, _MAX_TAG_BYTES = 1000, 100_000, 5_000_000
_CHUNK_BYTES = 1 << 18

Attributes = Mapping[str, str]


class UnreadableError(MboeError):
    """What is wrong with a document, said without its name."""


class TextStyle(NamedTuple):
    """What decides the characters that a style shows. None is inherited."""

    hidden: bool | None = None
    font: str | None = None
    parent: str | None = None

    def over(self, base: "TextStyle") -> "TextStyle":
        return TextStyle(base.hidden if self.hidden is None else self.hidden, self.font or base.font)


PLAIN = TextStyle()


class TextStyles(dict[str, TextStyle]):
    _MOST_ANCESTORS = 20  # which also ends a cycle

    def resolved(self, name: str | None) -> TextStyle:
        result = PLAIN
        for _ in range(self._MOST_ANCESTORS):
            if name is None or name not in self:
                break
            result, name = result.over(self[name]), self[name].parent
        return result


def attribute(attributes: Attributes, name: str) -> str | None:
    """The value of the attribute with this name, in any namespace."""
    for key, value in attributes.items():
        if key.rpartition(" ")[2] == name:
            return value
    return None


class PartParser:
    """Calls `start`, `end` and `text` for one XML part, with element names such as `w:p`."""

    prefixes: ClassVar[Mapping[str, str]] = {}  # by namespace
    skipped: ClassVar[frozenset[str]] = frozenset()  # with all that is inside them

    def __init__(self) -> None:
        self.path: list[str] = []  # the open elements
        self._skip_depth = 0
        self._names: dict[str, str] = {}

    def start(self, name: str, attributes: Attributes) -> None:
        """`path` ends with `name`."""

    def end(self, name: str) -> None:
        """Also called for an element that `skip` cut short."""

    def text(self, text: str) -> None:
        """Some of the text directly inside the last element of `path`."""

    def skip(self, name: str) -> None:
        """Ignore the rest of the nearest open element with this name."""
        self._skip_depth = len(self.path) - self.path[::-1].index(name)

    def read(self, archive: ZipFile, part: str) -> None:
        for _ in self.steps(archive, part):
            pass

    def steps(self, archive: ZipFile, part: str) -> Iterator[None]:
        """Parse, pausing after each chunk."""
        if count_tags(archive, [part]) > MAX_TAGS:
            raise UnreadableError(
                Message(
                    "tagging.document_too_long",
                    "has more paragraphs and formatting than the limit of {limit:,} XML tags. Split it, or "
                    "save it as a .txt file.",
                    limit=MAX_TAGS,
                )
            )
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.EntityDeclHandler = self._text, _refuse_entity
        fed = 0
        for chunk in chunks(archive, part, _CHUNK_BYTES):
            parser.Parse(chunk)
            fed += len(chunk)
            unparsed = fed - parser.CurrentByteIndex
            if len(self.path) > _MAX_DEPTH or len(parser.intern) > _MAX_NAMES or unparsed > _MAX_TAG_BYTES:
                raise expat.ExpatError("not the XML of a document")
            yield
        parser.Parse(b"", True)
        yield

    def _start(self, qualified: str, attributes: Attributes) -> None:
        if (name := self._names.get(qualified)) is None:
            namespace, _, local = qualified.rpartition(" ")
            name = self._names[qualified] = f"{self.prefixes.get(namespace, '')}:{local}"
        self.path.append(name)
        if not self._skip_depth:
            if name in self.skipped:
                self._skip_depth = len(self.path)
            else:
                self.start(name, attributes)

    def _end(self, _qualified: str) -> None:
        if len(self.path) == self._skip_depth:
            self._skip_depth = 0
        name = self.path.pop()
        if not self._skip_depth:
            self.end(name)

    def _text(self, text: str) -> None:
        if not self._skip_depth:
            self.text(text)


def _refuse_entity(*_declaration: object) -> None:
    raise expat.ExpatError("an entity may expand without limit")


@dataclass
class _Flow:
    """The body, or a text box: its unfinished paragraph, and the text boxes that are anchored there."""

    finished: list[str] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    boxes: list[str] = field(default_factory=list)


class TextParser(PartParser):
    """Gathers the paragraphs of a document's body."""

    def __init__(self, part: str) -> None:
        super().__init__()
        self._part = part
        self.footnotes = 0
        self._flows = [_Flow()]
        self._paragraph_start = 0
        self.characters = 0  # all that were added so far

    def lines(self, archive: ZipFile) -> Iterator[str]:
        finished = self._flows[0].finished
        for _ in self.steps(archive, self._part):
            for paragraph in finished:
                yield from paragraph.split("\n")
            finished.clear()

    def add(self, text: str) -> None:
        self._flows[-1].pieces.append(text)
        self.characters += len(text)
        if self.characters - self._paragraph_start > MAX_PARAGRAPH_CHARACTERS:
            raise UnreadableError(
                Message(
                    "tagging.paragraph_too_long",
                    "has a paragraph of over the limit of {limit:,} characters. Split it.",
                    limit=MAX_PARAGRAPH_CHARACTERS,
                )
            )

    def end_paragraph(self, *, unless_empty: bool = False, hidden: bool = False) -> None:
        flow = self._flows[-1]
        if not hidden and (flow.pieces or flow.boxes or not unless_empty):
            flow.finished += ["".join(flow.pieces), *flow.boxes]
        flow.pieces, flow.boxes = [], []
        if len(self._flows) == 1:
            self._paragraph_start = self.characters

    def start_box(self) -> None:
        self._flows.append(_Flow())

    def end_box(self) -> None:
        self.end_paragraph(unless_empty=True)
        box = self._flows.pop()
        self._flows[-1].boxes += filter(None, box.finished)
