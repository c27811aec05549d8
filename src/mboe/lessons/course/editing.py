"""What becomes of an entry, and of its answers, when a person edits it."""

from dataclasses import dataclass, replace

from rapidfuzz.distance import Indel, Levenshtein

from mboe.core.text import nfc, nfd
from mboe.lessons.entries import (
    FIND_LOAN,
    Entry,
    Status,
    Suggestion,
    is_typo,
    parse_answers,
    parse_label,
    parse_note,
    parse_source,
)
from mboe.lessons.words import holds_words
from mboe.transformation.types import Change


@dataclass(frozen=True)
class EntryEdit:
    """New values for an entry's fields. A field that is None stays as it is."""

    source: str | None = None
    change: Change | None = None
    answers: str | None = None  # with | between them
    topic: str | None = None
    translation: str | None = None
    answer_translation: str | None = None
    note: str | None = None

    def applied_to(self, entry: Entry) -> Entry:
        if self.source is not None:
            entry = respelled(entry, parse_source(self.source))
        if self.change not in (None, entry.change):
            entry = replace(entry, change=self.change or entry.change, suggestion=_if_typed(entry.suggestion))
            if entry.answers and self.answers is None:
                parse_answers(entry.separator.join(entry.answers), entry.source, entry.change)
        if self.answers is not None:
            entry = answered(entry, Status.CORRECTED, self.answers)
        return replace(
            entry,
            topic=entry.topic if self.topic is None else parse_label(self.topic, "topic"),
            translation=_note(self.translation, entry.translation, "translation"),
            answer_translation=_note(self.answer_translation, entry.answer_translation, "translation"),
            note=_note(self.note, entry.note, "note"),
        )


def _note(typed: str | None, old: str, role: str) -> str:
    return old if typed is None else parse_note(typed, role)


def _if_typed(suggestion: Suggestion | None) -> Suggestion | None:
    return suggestion if suggestion and suggestion.is_typed else None


def answered(entry: Entry, status: Status, text: str) -> Entry:
    return replace(entry, status=status, answers=parse_answers(text, entry.source, entry.change))


def respelled(entry: Entry, source: str) -> Entry:
    """The entry with another sentence.

    Answers that repeat a mended typo are mended with it. Where that cannot be told, they wait for review,
    as a suggestion that no model replaces.
    """
    if source == entry.source:
        return entry
    mended = replace(entry, source=source, suggestion=_if_typed(entry.suggestion))
    if entry.change == FIND_LOAN:
        answers = [answer if holds_words(source, answer) else None for answer in entry.answers]
    else:
        answers = [_carried(entry.source, source, answer) for answer in entry.answers]
    if all(answers):
        return replace(mended, answers=tuple(dict.fromkeys(filter(None, answers))))
    return replace(
        mended, status=Status.PENDING, answers=(), suggestion=Suggestion.of(entry.answers, source=source)
    )


def _carried(old: str, new: str, answer: str) -> str | None:
    """A three-way merge: the answer with each edit of the sentence, if it has the letters around it."""
    if not is_typo(old, new):
        return None
    # The spaces stand for the edges of the first and last word.
    old, new, merged = (f" {nfd(text)} " for text in (old, new, answer))
    edits = [edit for edit in Levenshtein.opcodes(old, new) if edit.tag != "equal"]
    for edit in reversed(edits):
        # A word's last letter may be replaced though a suffix follows it, as in akaro and ndakarói.
        is_last = edit.tag == "replace" and not old[edit.src_end].isalpha()
        last = edit.src_end - 1 if is_last else edit.src_end
        if (start := _place_in(merged, old, edit.src_start, last)) is not None:
            end = start + edit.src_end - edit.src_start
            merged = merged[:start] + new[edit.dest_start : edit.dest_end] + merged[end:]
        elif _place_in(merged, new, edit.dest_start, edit.dest_end) is None:
            never_had_it = len(edits) == 1 and Indel.distance(new, merged) < Indel.distance(old, merged)
            return answer if never_had_it else None
    return nfc(merged.strip())


def _place_in(answer: str, sentence: str, start: int, end: int) -> int | None:
    """Where a stretch of the sentence stands in the answer, with the same letter on each side."""
    blocks = Indel.opcodes(sentence, answer).as_matching_blocks()
    return next((b.b + start - b.a for b in blocks if b.a < start and end < b.a + b.size), None)
