"""Telling from its name and first lines what a file holds."""

import re
from collections.abc import Sequence

from mboe.tagging.formats import columns, conllu, gua_spa
from mboe.tagging.formats.tables import text_column
from mboe.tagging.formats.token_table import LABEL, TOKEN
from mboe.tagging.labels import is_familiar

TOKEN_FORMATS = ("gua-spa", "columns", "conllu")
INPUT_FORMATS = ("text", *TOKEN_FORMATS, "jsonl", "label-studio", "table")

WORD_SUFFIXES = (".docx", ".odt")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
SUFFIXES = (".txt", *WORD_SUFFIXES, ".conllu", ".conll", *_JSON_SUFFIXES, *TABLE_SUFFIXES)
# Their markup would be tagged as words.
NOT_TEXT_SUFFIXES = (
    ".doc",
    ".pdf",
    ".rtf",
    ".html",
    ".htm",
    ".xml",
    ".eaf",
    ".flextext",
    ".textgrid",
    ".trs",
)
_HEADER_WITHIN_ROWS = 10
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')


def format_of(sample: Sequence[str], suffix: str, column: str | None, labelled: bool) -> str:
    lines = [line.rstrip() for line in sample if line.strip()]
    opening = "".join(line[:100].strip() for line in lines[:3])
    rows = [line for line in lines if not line.lstrip('"').startswith("#")][:_HEADER_WITHIN_ROWS]
    if not lines:
        return "text"
    if re.match(r"\[\s*(\{\s*\"|\]$)", opening) or (suffix == ".json" and opening.startswith("[")):
        return "label-studio"
    if suffix in _JSON_SUFFIXES or any(map(_JSON_OBJECT.match, [opening, *rows])):
        return "jsonl"
    if suffix == ".conllu" or any(map(conllu.is_row, rows)):
        return "conllu"
    if any(_heads_table(row[:1000], suffix, column) for row in rows):
        return "table"
    if gua_spa.recognises(lines):
        return "gua-spa"
    if columns.recognises(sample, labelled):
        return "columns"
    return "table" if suffix in TABLE_SUFFIXES else "text"


def _heads_table(line: str, suffix: str, column: str | None) -> bool:
    """Whether it is the header of a column of texts, or of more than a token and a label."""
    cells = [cell for cell in re.split("[\t,;|]", line) if cell.strip()]
    if TOKEN.positions(cells) and LABEL.positions(cells):
        return len(cells) > 2
    # Prose has commas, and a token file may have the word "texto" beside a label.
    separated = len(cells) > 1 and ("\t" in line or suffix in TABLE_SUFFIXES)
    return separated and bool(text_column(column).positions(cells)) and not any(map(is_familiar, cells))
