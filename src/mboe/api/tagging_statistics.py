"""Summarising labelled texts."""

import os
from collections.abc import Iterable

from mboe.api.tagging import read_documents
from mboe.core.files import StrPath
from mboe.tagging.report.statistics import CorpusStatistics
from mboe.tagging.text.documents import Document


def corpus_statistics(documents: StrPath | Iterable[Document]) -> CorpusStatistics:
    """Language shares, switch points, mixing indices and the commonest spans of labelled texts."""
    statistics = CorpusStatistics()
    for document in read_documents(documents) if isinstance(documents, str | os.PathLike) else documents:
        statistics.add(document)
    return statistics
