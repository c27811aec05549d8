"""Summarising labelled texts."""

import os
from collections.abc import Sequence

from mboe.api.tagging import read_documents
from mboe.core.arguments import checks_arguments
from mboe.core.files import StrPath
from mboe.tagging.io.labelled import LabelledTexts, labelled_documents
from mboe.tagging.report.statistics import CorpusStatistics
from mboe.tagging.report.tally import Tally
from mboe.tagging.text.documents import Document


@checks_arguments
def corpus_statistics(
    documents: StrPath | LabelledTexts | Document,
    *,
    by: str | Sequence[str] = (),
    languages: str | Sequence[str] = (),
) -> CorpusStatistics:
    """Language shares, switch points, mixing indices and the commonest spans of labelled texts.

    `by` names a field of their metadata, such as `speaker` or `year`, and fills `groups`. `languages` names
    the labels that are languages; without it they are worked out from their names and tokens.
    """
    tally = Tally(by, languages)
    if isinstance(documents, str | os.PathLike):
        documents = read_documents(documents)
    for document in labelled_documents(documents, "documents"):
        tally.add(document)
    return tally.statistics
