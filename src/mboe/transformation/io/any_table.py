"""One reader for the tables that people have. Each becomes rows of Source, Change and Target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mboe.core.errors import FileError
from mboe.core.files import read_bytes
from mboe.core.languages import Language
from mboe.core.tables import Column, Table
from mboe.core.tables.grids import Sheet, sheets_in
from mboe.core.tables.reading import HEADER_WITHIN_ROWS, NoHeaderError, table_in
from mboe.core.tables.sheets import TableFile
from mboe.transformation.io.conjugation.headings import nearly_names
from mboe.transformation.io.conjugation.layout import WordsIn
from mboe.transformation.io.conjugation.requests import known_change
from mboe.transformation.io.conjugation.rows import as_rows
from mboe.transformation.io.conjugation.table import ConjugationTable, conjugation_table
from mboe.transformation.io.conjugation.unchecked import check_notes_kept
from mboe.transformation.io.examples import CHANGE, PREDICTED, SOURCE, TARGET, is_defective
from mboe.transformation.io.packaged import packaged_model
from mboe.transformation.io.unimorph import unimorph_table
from mboe.transformation.model import TransformModel


@dataclass(frozen=True)
class TableReader:
    """Reads an ordinary table, a UniMorph file or a conjugation table."""

    language: Language | None = None
    sheet: str | None = None
    model: TransformModel | None = None  # that will answer the rows, if not the language's packaged one

    def read(
        self, path: Path, columns: Sequence[Column] = (SOURCE, CHANGE), *, keep_defective: bool = False
    ) -> Table:
        """Rows whose form does not exist are left out, unless `keep_defective`."""
        table = self._as_rows(TableFile(read_bytes(path), path), columns)
        return table if keep_defective else _without_defective(table)

    def parse(self, data: bytes, path: Path) -> Table:
        return _without_defective(self._as_rows(TableFile(data, path), (SOURCE, CHANGE)))

    @property
    def _model(self) -> TransformModel | None:
        return self.model or (packaged_model(self.language.code) if self.language else None)

    def _as_rows(self, file: TableFile, columns: Sequence[Column]) -> Table:
        try:
            return table_in(file, columns, self.sheet)
        except NoHeaderError as no_header:
            try:
                sheets = sheets_in(file, self.sheet)
            except FileError:
                raise no_header from None
            if len(sheets) == 1 and (table := unimorph_table(sheets[0], file.path)):
                return table
            if conjugations := self.conjugations(file):
                return replace(as_rows(conjugations, self._model), sheet=self.sheet or "")
            raise

    def conjugations(self, file: TableFile, words_in: WordsIn | None = None) -> ConjugationTable | None:
        sheets = sheets_in(file)
        check_notes_kept(sheets, file.path)
        sheets = sheets if self.sheet is None else sheets_in(file, self.sheet)
        if not (candidates := [sheet for sheet in sheets if not _seems_ordinary(sheet)]):
            return None
        is_tag = partial(_is_tag, model=model) if (model := self._model) else None
        return conjugation_table(candidates, file.path, is_tag, words_in)


def _is_tag(heading: str, model: TransformModel) -> bool:
    return known_change(heading, model) is not None


def _seems_ordinary(sheet: Sheet) -> bool:
    """Whether its header was meant to be Source, Change and Target."""
    for row in sheet.rows[:HEADER_WITHIN_ROWS]:
        texts = [text for cell in dict.fromkeys(row.cells) if (text := str(cell).strip())]
        if len(texts) > 1:
            return any(nearly_names(text, column) for text in texts for column in (CHANGE, TARGET, PREDICTED))
    return False


def _without_defective(table: Table) -> Table:
    pairs = zip(table.rows, table.texts_or_blanks(TARGET), strict=True)
    return replace(table, rows=[row for row, target in pairs if not is_defective(target)])
