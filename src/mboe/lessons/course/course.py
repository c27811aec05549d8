"""Reading a course and deciding about its entries. Each call is one transaction."""

import json
import os
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import Self

from pydantic import BaseModel, StrictStr

from mboe.core.errors import FileError, MboeError
from mboe.core.languages import Language, find_language
from mboe.core.messages import Message
from mboe.core.spelling import Spelling
from mboe.core.tables import Table
from mboe.lessons.course import file, history, importing, rows, schema, sounds
from mboe.lessons.course.comparing import ImportChoice, TableComparison
from mboe.lessons.course.editing import EntryEdit, answered
from mboe.lessons.course.importing import ImportPreview, ImportReport, entries_to_import
from mboe.lessons.course.requests import RequestIndex
from mboe.lessons.course.schema import checked
from mboe.lessons.course.searching import EntrySearch, Page
from mboe.lessons.entries import Entry, Part, Status, Suggestion, parse_label, parse_source, spelling_for
from mboe.lessons.entry_tables import entry_change, extra_columns
from mboe.lessons.recordings import Recording
from mboe.transformation.types import Change

_ROWS_FOR_LETTERS = 200


class StaleDecision(MboeError):
    """The entry changed after it was shown, as in another tab."""


class _SettingRows(BaseModel):
    id: StrictStr
    title: StrictStr
    language: StrictStr | None
    learner: StrictStr | None
    letters: StrictStr | None = None


def _settings(database: Connection) -> _SettingRows:
    return checked(_SettingRows, dict(database.execute("SELECT name, value FROM settings").fetchall()))


@contextmanager
def transaction_in(
    path: Path, course_id: str, *, write: bool = False, compact: bool = False
) -> Iterator[Connection]:
    """As `file.transaction`, provided that the file still holds the course with this id."""
    with file.transaction(path, write=write, compact=compact) as database:
        if _settings(database).id != course_id:
            problem = Message(
                "course.replaced", "now holds another course, so nothing was saved. Open it again."
            )
            raise FileError(path, problem)
        yield database


class Course:
    def __init__(self, path: Path) -> None:
        self.path = path
        with file.transaction(path) as database:
            settings = _settings(database)
        self.id, self.title, self.learner = settings.id, settings.title, settings.learner
        self.language = find_language(settings.language) if settings.language else None
        self.letters = settings.letters

    @cached_property
    def spelling(self) -> Spelling:
        """With the letters that the teacher named, or else those that the first rows suggest."""
        return spelling_for(self.entries(limit=_ROWS_FOR_LETTERS), self.language, self.letters)

    @classmethod
    def create(
        cls,
        path: Path,
        title: str,
        language: Language | None,
        learner: str | None,
        base_model: Mapping[str, bytes],
    ) -> Self:
        settings = {
            "id": uuid.uuid4().hex,
            "title": parse_label(title, "title") or path.stem,
            "language": language.code if language else None,
            "learner": learner,
        }
        file.create(path, settings, base_model)
        return cls(path)

    def transaction(
        self, *, write: bool = False, compact: bool = False
    ) -> AbstractContextManager[Connection]:
        return transaction_in(self.path, self.id, write=write, compact=compact)

    @property
    def is_read_only(self) -> bool:
        return not all(os.access(place, os.W_OK) for place in (self.path, self.path.resolve().parent))

    def rename(self, title: str) -> None:
        """Change the title. The file keeps its name."""
        title = parse_label(title, "title") or self.path.stem
        with self.transaction(write=True) as database:
            schema.set_settings(database, {"title": title})
        self.title = title

    def set_letters(self, letters: str | None) -> None:
        """Name the signs that are letters in this course, such as ":7". With None, its rows suggest them."""
        letters = letters and parse_label(letters, "letters")
        with self.transaction(write=True) as database:
            schema.set_settings(database, {"letters": letters})
            schema.next_revision(database, teaches=True)
        self.letters = letters
        vars(self).pop("spelling", None)

    def backup(self) -> bytes:
        """The contents of the file at one moment, whoever is working on it."""
        with self.transaction() as database:
            return database.serialize()

    def copy(self, path: Path, title: str = "") -> Self:
        """A separate course with the same contents."""
        settings = {"id": uuid.uuid4().hex, "title": parse_label(title, "title") or self.title}
        file.write_new(Path(path), file.with_settings(self.backup(), settings))
        return type(self)(Path(path))

    def entries(self, statuses: Collection[Status] = tuple(Status), limit: int = -1) -> list[Entry]:
        with self.transaction() as database:
            query = f"SELECT * FROM entries WHERE +status {rows.AMONG} ORDER BY id LIMIT ?"
            return list(map(rows.to_entry, database.execute(query, [json.dumps(list(statuses)), limit])))

    def entry(self, id: str) -> Entry:
        with self.transaction() as database:
            return rows.read(database, id)

    def with_ids(self, ids: Iterable[str]) -> list[Entry]:
        """Those that are still in the course."""
        with self.transaction() as database:
            return rows.with_ids(database, ids)

    def rows_of_sentences(self, entries: Iterable[Entry]) -> Counter[str]:
        """How many rows the sentence of each of these entries has."""
        with self.transaction() as database:
            query = f"SELECT source FROM entries WHERE source {rows.AMONG}"
            return Counter(
                source for (source,) in database.execute(query, [json.dumps([e.source for e in entries])])
            )

    @contextmanager
    def searching(self, search: str, statuses: Collection[Status] = tuple(Status)) -> Iterator[EntrySearch]:
        with self.transaction() as database:
            yield EntrySearch(database, statuses, search, RequestIndex(database, self.language).resolve)

    def page(
        self, statuses: Collection[Status], size: int, search: str = "", after: int = 0, before: int = 0
    ) -> Page:
        with self.searching(search, statuses) as found:
            return found.page(size, after, before)

    def counts(self) -> Counter[Status]:
        with self.transaction() as database:
            found = database.execute("SELECT status, count(*) FROM entries GROUP BY status")
            return Counter({checked(Status, status): count for status, count in found})

    def contents(self) -> list[tuple[Change, str, Status, int]]:
        """How many entries there are of each change, topic and status."""
        with self.transaction() as database:
            found = database.execute("SELECT change, topic, status, count(*) FROM entries GROUP BY 1, 2, 3")
            groups = (checked(tuple[StrictStr, StrictStr, Status, int], tuple(row)) for row in found)
            return [(rows.stored_change(tags), topic, status, n) for tags, topic, status, n in groups]

    def parse_changes(self, texts: Iterable[str]) -> list[Change]:
        """Changes as a teacher types them: by their tags, her own words, or the names that the app shows."""
        with self.transaction() as database:
            resolve = RequestIndex(database, self.language).resolve
            return [entry_change(text, resolve) for text in texts]

    def preview(self, table: Table) -> ImportPreview:
        with self.transaction() as database:
            return self._preview(database, table)

    def _preview(self, database: Connection, table: Table) -> ImportPreview:
        index = RequestIndex(database, self.language)
        incoming = entries_to_import(table, self.language, index.resolve)
        comparison = TableComparison(table, index)
        earlier, origins = history.earlier_entries(database), history.origins(database)
        found = list(comparison.differences(rows.select(database), earlier, origins, incoming))
        return ImportPreview(
            table.path.name.encode(errors="replace").decode(),  # a file's name need not be valid Unicode
            schema.counter(database, "revision"),
            found,
            len(incoming) - len({(d.row, d.new.source, d.new.change) for d in found if d.new}),
            list(extra_columns(table)),
        )

    def import_table(
        self, table: Table, choose: Callable[[ImportPreview], Sequence[ImportChoice]] | None = None
    ) -> ImportReport:
        """`choose` says what to do about each difference. Without it, only the safe ones are applied."""
        with self.transaction(write=True) as database:
            preview = self._preview(database, table)
            choices = choose(preview) if choose else [found.safe_choice for found in preview.differences]
            return importing.apply(database, preview, choices)

    def past_imports(self) -> list[history.PastImport]:
        with self.transaction() as database:
            return history.past_imports(database)

    def undo_import(self, step: int) -> int:
        """Take back the import of a report's `step`, but for rows changed since. Return their number."""
        with self.transaction(write=True, compact=True) as database:
            return history.undo_import(database, step, RequestIndex(database, self.language).is_duplicate)

    def add(self, sentences: Sequence[str], changes: Sequence[Change], topic: str = "") -> int:
        """Add each sentence with each change, unless it is there already. Return how many were new."""
        rows.check_count(len(sentences) * len(changes))
        topic, sources = parse_label(topic, "topic"), map(parse_source, sentences)
        return self.add_entries(
            Entry("", source, change, topic=topic) for source in sources for change in changes
        )

    def add_entries(self, entries: Iterable[Entry]) -> int:
        with self.transaction(write=True) as database:
            new = list(filter(RequestIndex(database, self.language).claim, entries))
            history.record(database, [], new)
        return len(new)

    def delete(self, ids: Collection[str]) -> None:
        """Remove entries from the file for good, with their history and recordings. There is no undo."""
        with self.transaction(write=True, compact=True) as database:
            history.delete(database, ids)

    def approve(self, id: str, revision: int, answer: str) -> Entry:
        """`answer` is the suggestion that the reviewer saw, which retraining may since have replaced."""
        return self._decide(id, revision, lambda entry: answered(entry, Status.APPROVED, answer))

    def correct(self, id: str, revision: int, answers: Sequence[str]) -> Entry:
        return self._decide(
            id, revision, lambda entry: answered(entry, Status.CORRECTED, entry.separator.join(answers))
        )

    def reject(self, id: str, revision: int) -> Entry:
        return self._decide(id, revision, lambda entry: replace(entry, status=Status.REJECTED, answers=()))

    def reword(self, id: str, revision: int, sentence: str) -> Entry:
        """Mend the sentence itself. Answers that repeat a typo are mended too; others go back to review."""
        return self.edit(id, revision, EntryEdit(source=sentence))

    def edit(self, id: str, revision: int, edit: EntryEdit, *, all_rows: bool = False) -> Entry:
        """With `all_rows`, a new sentence or translation also reaches the sentence's other rows."""
        with self._deciding(id, revision) as (database, entry):
            index, edited = RequestIndex(database, self.language), edit.applied_to(entry)
            if index.is_duplicate(entry, edited):
                raise MboeError(
                    Message(
                        "course.duplicate_row",
                        "The course already has that sentence with this change. Delete this row instead.",
                    )
                )
            shared = EntryEdit(source=edit.source, translation=edit.translation)
            others = rows.select(database, "source = ? AND id != ?", [entry.source, id]) if all_rows else []
            pairs = [(other, shared.applied_to(other)) for other in others]
            _record(database, [(entry, edited), *(pair for pair in pairs if not index.is_duplicate(*pair))])
            return rows.read(database, id)

    def undo(self, id: str, revision: int) -> Entry:
        with self._deciding(id, revision) as (database, _):
            history.undo(database, id, RequestIndex(database, self.language).is_duplicate)
            return rows.read(database, id)

    def undoable(self, entries: Iterable[Entry]) -> set[str]:
        with self.transaction() as database:
            return history.undoable(database, (entry.id for entry in entries))

    def recording(self, id: str, part: Part) -> Recording | None:
        """`part` is "sentence" or "answer"."""
        with self.transaction() as database:
            return sounds.read(database, id, part)

    def set_recording(self, id: str, part: Part, data: bytes | None) -> None:
        """Keep a sound file's contents or, given None, delete them. A sentence's rows share its recording."""
        recording = None if data is None else Recording.of(data)
        with self.transaction(write=True) as database:
            sounds.write(database, rows.read(database, id), part, recording)

    def unsuggested(self) -> list[Entry]:
        with self.transaction() as database:
            return rows.select(database, "status = ? AND suggestion IS NULL", [Status.PENDING.value])

    def store_suggestions(self, suggestions: Iterable[tuple[Entry, Suggestion]]) -> None:
        """An entry that changed in the meantime is left alone."""
        found = {entry.id: (entry.revision, suggestion) for entry, suggestion in suggestions}
        with self.transaction(write=True) as database:
            unchanged = [
                entry for entry in rows.with_ids(database, found) if entry.revision == found[entry.id][0]
            ]
            rows.update(database, (replace(entry, suggestion=found[entry.id][1]) for entry in unchanged))

    @contextmanager
    def _deciding(self, id: str, revision: int) -> Iterator[tuple[Connection, Entry]]:
        with self.transaction(write=True) as database:
            if (entry := rows.read(database, id)).revision != revision:
                raise StaleDecision(
                    Message(
                        "course.stale",
                        "This row changed in another tab, so nothing was saved. Look at it again.",
                    )
                )
            yield database, entry

    def _decide(self, id: str, revision: int, decide: Callable[[Entry], Entry]) -> Entry:
        with self._deciding(id, revision) as (database, entry):
            _record(database, [(entry, decide(entry))])
            return rows.read(database, id)


def _record(database: Connection, pairs: Iterable[tuple[Entry, Entry]]) -> None:
    if changed := [(old, new) for old, new in pairs if old != new]:
        history.record(database, changed)
