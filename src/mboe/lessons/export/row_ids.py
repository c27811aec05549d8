"""Ids by which Anki knows a table's rows again, however they are sorted and whatever the options."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import count

from mboe.core.languages import Language
from mboe.core.tables import Table
from mboe.core.text import loose
from mboe.lessons.entries import Entry
from mboe.lessons.entry_tables import TableEntry
from mboe.transformation.io.examples import CHANGE
from mboe.transformation.text.changes import format_change, parse_change

# The sentence that an earlier deck has under an id, if any.
EarlierSentence = Callable[[str], str | None]

_SPARE_NUMBERS = 8  # of namesakes that may have been deleted since


def with_lasting_ids(
    table: Table, found: Sequence[TableEntry], language: Language | None, earlier: EarlierSentence | None
) -> list[Entry]:
    """A row's ID cell, or else its bare letters and its change as typed, and a number among its namesakes."""
    typed = dict(zip((row.number for row in table.rows), table.texts(CHANGE), strict=True))
    aliases = language.tag_aliases if language else {}
    as_typed = cache(lambda text: parse_change(text, lambda tag: (aliases.get(tag, tag),)))
    # A conjugation table has many changes in one row, and only one way to write each.
    has_one_a_row = len(typed) == len(table.rows)
    namesakes: dict[str, list[Entry]] = defaultdict(list)
    for entry, row in sorted(found, key=lambda row: (row.entry.source, row.entry.change)):
        change = as_typed(typed[row]) if has_one_a_row else entry.change
        namesakes[entry.own_id or f"{loose(entry.source)} {format_change(change)}"].append(entry)
    ids: dict[str, str] = {}
    for name, entries in namesakes.items():
        tried = range(1, len(entries) + _SPARE_NUMBERS + 1)
        known = {number: text for number in tried if earlier and (text := earlier(f"{name}#{number}"))}
        numbers = _numbered([entry.source for entry in entries], known)
        ids |= {entry.id: f"{name}#{number}" for entry, number in zip(entries, numbers, strict=True)}
    return [replace(entry, id=ids[entry.id]) for entry, _ in found]


def _numbered(sentences: Sequence[str], known: dict[int, str]) -> list[int]:
    """Each of a minimal pair keeps its number. Any other is a known one with a mended mark, or else new."""
    spare, unused = dict(known), count(max(known, default=0) + 1)
    kept = []
    for sentence in sentences:
        kept.append(next((number for number, text in spare.items() if text == sentence), 0))
        spare.pop(kept[-1], None)
    mended = iter(spare)
    return [number or next(mended, 0) or next(unused) for number in kept]
