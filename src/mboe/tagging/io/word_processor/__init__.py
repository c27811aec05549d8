"""The text of a Word or OpenDocument file as it is shown, with tracked changes accepted."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from mboe.core.archives import open_archive
from mboe.core.errors import FileError
from mboe.core.files import read_bytes
from mboe.core.messages import Message
from mboe.tagging.io.notes import ReadingNotes
from mboe.tagging.io.word_processor import open_document, word
from mboe.tagging.io.word_processor.parsing import UnreadableError

MAX_UNPACKED_MEGABYTES = 200
# What zipfile and the XML parser raise on a file that they cannot open, or that lacks a part.
_DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, ExpatError, LookupError, ValueError, OverflowError)


def read_lines(path: Path, notes: ReadingNotes) -> Iterator[str]:
    """A text box follows the paragraph that anchors it.

    Comments, page headers and footnotes are left out: they are about the text, often in another language.
    """
    try:
        with open_archive(read_bytes(path), path, MAX_UNPACKED_MEGABYTES) as archive:
            kind = open_document if open_document.CONTENT in archive.namelist() else word
            parser = kind.body_parser(archive)
            yield from parser.lines(archive)
    except UnreadableError as error:
        raise FileError(path, error.message) from error
    except _DAMAGE as error:
        problem = Message(
            "tagging.damaged_document",
            "is damaged, locked with a password or not a document. Save it again, or as a .txt file.",
        )
        raise FileError(path, problem) from error
    if parser.footnotes:
        notes.remarks.append(
            Message(
                "tagging.footnotes_not_read",
                "{file}: footnotes and endnotes not read: {count:,}. To tag them, copy them into the text.",
                file=str(path),
                count=parser.footnotes,
            )
        )
