"""Parsing other people's XML with no entities and no network, within a bound on memory."""

import re
from typing import TYPE_CHECKING

from mboe.core.errors import FileError
from mboe.core.messages import Message
from mboe.tagging.io.transcripts.tiers import TranscriptFile

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MAX_NODES = 2_000_000  # tags and attributes, which take about 600 MB


def parse(text: str, transcript: TranscriptFile, root_tag: str) -> "Element":
    from lxml import etree

    if text.count("<") + text.count("=") > MAX_NODES:
        raise transcript.too_large()
    if "<!ENTITY" in text:
        problem = Message(
            "tagging.xml_entities", "defines XML entities, which mboe does not read. Export it again."
        )
        raise FileError(transcript.path, problem)
    # The text is decoded already, whatever encoding it declares.
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        problem = Message(
            "tagging.damaged_xml", "is damaged or cut short. Open it in its own program, and save it again."
        )
        raise FileError(transcript.path, problem, line=error.lineno) from error
    if root.tag != root_tag:
        problem = Message(
            "tagging.other_xml", "is another kind of XML file: it has no {tag}. Check the file.", tag=root_tag
        )
        raise FileError(transcript.path, problem)
    return root


def seconds(milliseconds: str) -> float | None:
    return int(milliseconds) / 1000 if re.fullmatch(r"\d{1,15}", milliseconds) else None
