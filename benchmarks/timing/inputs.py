"""Seeded inputs of any size."""

import random
import shutil
from collections.abc import Iterable, Sequence
from itertools import cycle, islice, product
from pathlib import Path

import docx

import mboe
from mboe.core.languages import Language
from mboe.core.tables import Column, read_table, write_table
from mboe.transformation.io.examples import CHANGE, EXAMPLE_COLUMNS, SOURCE

Rows = Sequence[tuple[str, ...]]

_CONSONANTS = "bcdfghjklmnpqrstvwxz"
_UNLABELLED = ("guarani-wikipedia.txt", "guarani-parallel.gn.txt", "guarani-parallel.es.txt")
_PERSONS = {
    "2_SI": "Nde re",
    "3_SI": "Ha'e o",
    "1_PL_INC": "Ñande ja",
    "1_PL_EXC": "Ore ro",
    "2_PL": "Peẽ pe",
    "3_PL": "Ha'ekuéra o",
}
_SYLLABLES = list(map("".join, product(("k", "p", "t", "r", "s", "j", "v", "gu"), "aeiouy")))


def task_rows(data: Path, language: Language, split: str, columns: Sequence[Column]) -> Rows:
    table = read_table(data / "transform" / f"{language.data_name}-{split}.tsv", columns)
    return list(dict.fromkeys(zip(*map(table.texts, columns), strict=True)))


def requests(data: Path, language: Language) -> list[Rows]:
    """The task's test inputs, then ten copies of them, each with another word added to its sentences."""
    rows = task_rows(data, language, "test", (SOURCE, CHANGE))
    return [rows, [(f"{source} {word}", change) for word in _SYLLABLES[:10] for source, change in rows]]


def tenfold(rows: Rows) -> Rows:
    """More paradigms of the same kind: each copy swaps two consonants."""
    swaps = (str.maketrans(a + b, b + a) for a, b in zip(_CONSONANTS[:10], _CONSONANTS[:9:-1], strict=True))
    return [
        (f"{s} {'x' * n}a".translate(swap), c, f"{t} {'x' * n}a".translate(swap))
        for n, swap in enumerate(swaps)
        for s, c, t in rows
    ]


def course_rows(size: int) -> Rows:
    """Made-up Guarani-like verbs in twelve forms. Half of the verbs have answers."""
    stems = random.Random(0).sample(list(map("".join, product(_SYLLABLES, repeat=3))), size)
    rows = (
        (f"Che a{stem} ko'ápe", f"PERSON:{person}{tense}", f"{start}{stem}{end} ko'ápe" * (number % 2))
        for number, stem in enumerate(stems)
        for person, start in _PERSONS.items()
        for tense, end in (("", ""), (", TENSE:FUT_SIM", "ta"))
    )
    return list(islice(rows, size))


def table(path: Path, rows: Rows) -> Path:
    write_table(path, [[column.name for column in EXAMPLE_COLUMNS[: len(rows[0])]], *map(list, rows)])
    return path


def corpus_lines(data: Path, tokens: int) -> list[str]:
    """Shuffled lines of the unlabelled corpora, which repeat after 1.6 million tokens."""
    texts = [(data / "text" / name).read_text(encoding="utf-8") for name in _UNLABELLED]
    lines = [line for text in texts for line in text.splitlines() if line.strip()]
    random.Random(0).shuffle(lines)
    chosen = []
    for line, count in cycle((line, token_count([line])) for line in lines):
        if tokens <= 0:
            break
        tokens -= count
        chosen.append(line)
    return chosen


def token_count(texts: Iterable[str]) -> int:
    return sum(len(mboe.Document.from_text(text).words) for text in texts)


def copies(file: Path, count: int, folder: Path) -> Path:
    folder.mkdir()
    for number in range(count):
        shutil.copy(file, folder / f"{number}{file.suffix}")
    return folder


def speaker_table(folder: Path, lines: Iterable[str]) -> Path:
    rows = ([line, f"Speaker {number % 20}"] for number, line in enumerate(lines))
    write_table(path := folder / "speakers.csv", [["text", "speaker"], *rows])
    return path


def word_file(folder: Path, lines: Iterable[str]) -> Path:
    document = docx.Document()
    last = document.add_paragraph()
    for line in lines:
        last.insert_paragraph_before(" ".join(line.split()))  # add_paragraph takes longer each time
    document.save(str(path := folder / "texts.docx"))
    return path


def text_file(path: Path, parts: Iterable[str]) -> Path:
    path.write_text("\n".join(parts), encoding="utf-8")
    return path
