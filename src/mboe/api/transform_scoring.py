"""Measuring sentence transformation: score predictions, and cross-validate by paradigm."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from mboe.api.transformation import Examples, Paths, TrainingChoices, check_output, paths_of
from mboe.core.files import StrPath
from mboe.core.languages import find_language, spelling_of
from mboe.core.progress import Progress, silent
from mboe.core.tables import write_table
from mboe.lessons.marking import teacher_marks
from mboe.transformation.change_names import resolver_of
from mboe.transformation.evaluation.cross_validation import held_out_predictions, outcomes_of
from mboe.transformation.evaluation.outcomes import check_same_rows, read_outcomes
from mboe.transformation.evaluation.scoring import TransformScores, score
from mboe.transformation.io.any_table import TableReader
from mboe.transformation.io.examples import EXAMPLE_COLUMNS, answered_rows, read_examples
from mboe.transformation.io.predictions import TransformedTable


def score_transform(
    predictions: StrPath,
    *,
    lang: str | None = None,
    against: StrPath | None = None,
    gold: StrPath | None = None,
    sheet: str | None = None,
) -> TransformScores:
    """Score a table with Target and Predicted Target; `against` is another system's table to compare.

    `gold` holds the same rows with their answers, if the table has none. `teacher_accuracy` also accepts a
    target's other answers, and the spellings that the table of `lang` makes equal.
    """
    marking = partial(teacher_marks, spelling=spelling_of(find_language(lang) if lang else None))
    answers = None if gold is None else TableReader().read(Path(gold), EXAMPLE_COLUMNS, keep_defective=True)
    outcomes = read_outcomes(Path(predictions), sheet, answers)
    if against is None:
        return score(outcomes, marking=marking)
    rival = read_outcomes(Path(against), sheet, answers)
    check_same_rows(outcomes, rival, Path(against))
    return score(outcomes, rival, marking)


def cross_validate(
    examples: StrPath,
    output: StrPath | None = None,
    *,
    lang: str | None = None,
    learner: str | None = None,
    grammar: StrPath | None = None,
    lexicon: Paths = (),
    options: Mapping[str, object] | None = None,
    members: Iterable[StrPath] = (),
    also: Iterable[tuple[str | None, Examples]] = (),
    endpoint: str | None = None,
    letters: str | None = None,
    folds: int = 5,
    seed: int = 0,
    sheet: str | None = None,
    progress: Progress = silent,
) -> TransformScores:
    """Score a learner on paradigms that it did not see, and write its predictions to `output` if given."""
    chosen = TrainingChoices(
        lang,
        learner,
        grammar,
        paths_of(lexicon),
        options,
        paths_of(members),
        list(also),
        endpoint,
        seed,
        letters,
    )
    if output is not None:
        related = (table for _, table in chosen.also)
        check_output(Path(output), examples, grammar, *chosen.lexicon, *chosen.members, *related)
    language = chosen.language
    table = answered_rows(TableReader(language, sheet).read(Path(examples), EXAMPLE_COLUMNS))
    checked = read_examples(table, resolver_of(language))
    predictions = held_out_predictions(checked, chosen.trainer(), folds, seed, progress)
    if output is not None:
        write_table(Path(output), TransformedTable(table, predictions).grid())
    marking = partial(teacher_marks, spelling=spelling_of(language))
    return score(outcomes_of(checked, predictions), marking=marking)
