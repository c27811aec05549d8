"""Files, folders and streams, read as one run of documents."""

import io
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import TextIO

from mboe.core.errors import FileError
from mboe.core.files import StrPath, is_within
from mboe.core.messages import Message
from mboe.core.progress import Progress
from mboe.core.text import nfc
from mboe.tagging.io.fields import FILE, FileName
from mboe.tagging.io.folders import files_in
from mboe.tagging.io.labelled import respelt
from mboe.tagging.io.notes import ReadingNotes
from mboe.tagging.io.reading import STANDARD_INPUT, DocumentReader, ReadOptions
from mboe.tagging.io.recognition import SUFFIXES
from mboe.tagging.text.documents import Document

_TEXTS_BETWEEN_REPORTS = 500
_TAGGING = Message("tagging.progress_tagging", "Tagging")

Input = StrPath | io.BufferedIOBase


class Corpus:
    """Several inputs, read one after another. A file that is reached twice is read once."""

    def __init__(self, inputs: Sequence[Input], options: ReadOptions, progress: Progress) -> None:
        self._folders: list[Path] = []
        self.passed_over: list[Path] = []  # what the folders hold that mboe does not read
        self.format: str | None = None  # of the first text, once it has been read
        found: list[Path | io.BufferedIOBase] = []
        for given in inputs:
            if isinstance(given, io.BufferedIOBase):
                found.append(given)
            elif os.path.isdir(given):  # noqa: PTH112
                files, others = files_in(Path(given))
                found += files
                self.passed_over += others
                self._folders.append(Path(given))
            else:
                found.append(Path(given))
        self._inputs: dict[object, Path | io.BufferedIOBase] = {}
        for source in found:
            self._inputs.setdefault(_identity(source) or source, source)
        self.name = ", ".join(STANDARD_INPUT if isinstance(i, io.IOBase) else str(i) for i in inputs)
        self._options = replace(options, among_others=len(self._inputs) > 1)
        self._progress = progress
        self._notes = ReadingNotes()

    @property
    def notes(self) -> list[Message]:
        """What to tell the user about the texts that have been read, such as which tiers they came from."""
        return self._notes.messages()

    def check_output(self, output: Path | TextIO) -> None:
        """Fail if writing would destroy an input, or leave a file to be counted as one next time."""
        if same := self._inputs.get(_identity(output)):
            name = output if isinstance(output, Path) else same
            raise FileError(
                str(name),
                Message(
                    "tagging.output_is_input",
                    "is also an input, and would be overwritten. Choose another output name.",
                ),
            )
        if isinstance(output, Path) and (output.suffix.lower() in ("", *SUFFIXES) or output.is_dir()):
            for folder in self._folders:
                if is_within(output, folder):
                    problem = Message(
                        "tagging.output_inside_input",
                        "is inside {folder}, and would be read as one of its texts. Write it outside.",
                        folder=str(folder),
                    )
                    raise FileError(output, problem)

    def documents(self) -> Iterator[Document]:
        return respelt(_unless_all_blank(self._documents()))

    def _documents(self) -> Iterator[Document]:
        inputs = list(self._inputs.values())
        files = [given for given in inputs if isinstance(given, Path)]
        sizes: dict[object, int] = {file: file.stat().st_size for file in files if _identity(file)}
        done, total = 0, sum(sizes.values()) if len(sizes) == len(inputs) else None
        names = _short_names(files)
        for given in inputs:
            source = DocumentReader(given, self._options, self._notes)
            name = FileName(names.get(given, "stdin"))
            name.alone = len(inputs) == 1
            named = {FILE: name} if given in names or not name.alone else {}
            for position, document in enumerate(source):
                if position == 0 and name.alone:
                    self._notes.check_tiers(self._options.tiers, self.name)
                if position % _TEXTS_BETWEEN_REPORTS == 0:
                    self.format = self.format or source.format
                    self._progress(_TAGGING, done + source.bytes_read, total)
                if not name.alone:
                    document.id = f"{name}/{document.id}"
                document.fields = {**named, **document.fields}
                yield document
            done += sizes.get(given, 0)
        self._notes.check_tiers(self._options.tiers, self.name)


def _unless_all_blank(documents: Iterator[Document]) -> Iterator[Document]:
    """A table whose cells are all empty has no texts. Among others, a blank text keeps its place."""
    opening = []
    for document in documents:
        opening.append(document)
        if document.text.strip():
            yield from opening
            yield from documents
            return


def _identity(given: Path | io.BufferedIOBase | TextIO) -> tuple[int, int] | None:
    """A regular file's device and inode, whether it is given by name or as an open stream."""
    with suppress(OSError, ValueError, AttributeError):
        status = given.stat() if isinstance(given, Path) else os.fstat(given.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_ino:
            return status.st_dev, status.st_ino
    return None


def _short_names(files: Sequence[Path]) -> dict[object, str]:
    """Paths relative to the files' common folder, so that ids do not disclose the folders above it."""
    parts = [(file.parent.resolve() / file.name).parts for file in files]
    folders = zip(*(names[:-1] for names in parts), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return {
        file: nfc(os.fsencode("/".join(names[shared:])).decode(errors="replace"))
        for file, names in zip(files, parts, strict=True)
    }
