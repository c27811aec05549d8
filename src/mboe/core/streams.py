"""Reading text of any length a line at a time."""

import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from mboe.core.decoding import encoding_of
from mboe.core.errors import FileError
from mboe.core.files import reading
from mboe.core.messages import Message

MAX_LINE_CHARACTERS = 100_000_000
SAMPLE_BYTES = 1 << 20
_CHARACTERS_AT_ONCE = 1 << 14


def open_bytes(given: Path | io.BufferedIOBase) -> io.BufferedReader:
    """A stream whose first `peek` is a full sample, even from a pipe that delivers a little at a time."""
    with reading(str(given)):
        return io.BufferedReader(given.open("rb") if isinstance(given, Path) else given, SAMPLE_BYTES)


def read_lines(stream: io.BufferedReader, name: Path | str) -> Iterator[str]:
    """Lines without their ends, in the encoding that the stream begins in."""
    return chain.from_iterable(_batches(stream, name))


def _whole_characters(sample: bytes) -> bytes:
    """Two ASCII bytes at an even place end a character in all three encodings."""
    if len(sample) < SAMPLE_BYTES:
        return sample
    return sample[: next((end for end in range(SAMPLE_BYTES, 0, -2) if sample[end - 2 : end].isascii()), 0)]


def _batches(stream: io.BufferedReader, name: Path | str) -> Iterator[list[str]]:
    done = 0
    with reading(name), io.TextIOWrapper(stream, encoding_of(_whole_characters(stream.peek()), name)) as text:
        try:
            while batch := text.read(_CHARACTERS_AT_ONCE) + text.readline(MAX_LINE_CHARACTERS + 1):
                # Files that were joined have a byte-order mark where each began.
                lines = batch.removeprefix("\ufeff").replace("\n\ufeff", "\n").removesuffix("\n").split("\n")
                done += len(lines)
                if len(lines[-1]) > MAX_LINE_CHARACTERS:
                    raise FileError(
                        name,
                        Message(
                            "file.line_too_long",
                            "is over {limit:,} characters. Split it.",
                            limit=MAX_LINE_CHARACTERS,
                        ),
                        line=done,
                    )
                yield lines
        except UnicodeError as error:
            raise FileError(
                name,
                Message(
                    "file.changes_encoding",
                    "changes encoding after line {line}. Save it as UTF-8.",
                    line=done,
                ),
            ) from error
