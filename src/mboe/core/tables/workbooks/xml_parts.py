"""Reading the XML inside a workbook a row at a time."""

import zipfile
from collections.abc import Collection, Iterator
from typing import Any
from xml.etree.ElementTree import Element, XMLPullParser

from mboe.core.archives import chunks, count_tags
from mboe.core.tables.limits import MAX_CELLS, OverLimitError

_CHUNK_BYTES = 1 << 14
_MAX_TAGS = 5 * MAX_CELLS  # a cell takes four
_MAX_RECORD_BYTES = 3_000_000


def check_tag_count(archive: zipfile.ZipFile) -> None:
    if count_tags(archive, archive.infolist()) > _MAX_TAGS:
        raise OverLimitError


def local(name: str) -> str:
    """Without its namespace, which differs between Excel's usual and strict formats."""
    return name.rpartition("}")[2]


def elements(
    archive: zipfile.ZipFile, part: str, whole: Collection[str] = ()
) -> Iterator[tuple[str, Element]]:
    """Each element after its name. Those named in `whole` come with all inside them; the rest, bare."""
    parser: Any = XMLPullParser(("start", "end"))
    opened: list[Element] = []
    record, held = None, 0
    for chunk in chunks(archive, part, _CHUNK_BYTES):
        held += len(chunk)
        if held > _MAX_RECORD_BYTES or b"<!ENTITY" in chunk:
            raise OverLimitError
        parser.feed(chunk)
        for event, element in parser.read_events():
            if record is not None:
                if element is not record:
                    continue
                yield local(element.tag), element
                record = None
            if event == "end":
                opened.pop()
                held = 0
                if opened:
                    del opened[-1][:]
            else:
                opened.append(element)
                if (name := local(element.tag)) in whole:
                    record = element
                else:
                    yield name, element
    parser.close()
