"""Tagging a corpus a batch at a time, in several processes, which also tokenize it and write its text."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TextIO

from threadpoolctl import threadpool_limits

from mboe.core.garbage import without_garbage_collection
from mboe.core.workers import map_in_processes
from mboe.tagging.io import writing
from mboe.tagging.io.terminal import Legend
from mboe.tagging.model import TaggerModel
from mboe.tagging.report.caveats import Caveats
from mboe.tagging.report.tally import Tally
from mboe.tagging.tagger import ENCODER_TAGGERS
from mboe.tagging.text.documents import Document, in_batches
from mboe.tagging.text.redaction import redact


@dataclass
class TaggingTotals:
    texts: int = 0
    tokens: int = 0
    labels: set[str] = field(default_factory=set)
    caveats: Caveats = field(default_factory=Caveats)

    def merge(self, later: "TaggingTotals") -> None:
        self.texts += later.texts
        self.tokens += later.tokens
        self.labels |= later.labels
        self.caveats.merge(later.caveats)


@dataclass
class _TaggedBatch:
    totals: TaggingTotals = field(default_factory=TaggingTotals)
    documents: list[Document] = field(default_factory=list)
    text: str = ""
    legend: Legend = field(default_factory=Legend)


@dataclass(frozen=True)
class BatchTagger:
    """All that happens to a text and depends on no other. Each worker process has a copy."""

    model: TaggerModel
    keep_labels: bool
    retag: bool  # even what a person corrected
    redact: bool
    format: str | None = None  # in which to give the batch as text, and not as documents

    def __call__(self, batch: list[Document]) -> _TaggedBatch:
        result = _TaggedBatch()
        totals = result.totals
        with without_garbage_collection():
            given = [self._to_tag(document, totals.caveats) for document in batch]
            for document in self.model.tag(iter(given), keep_labels=True):
                totals.texts += 1
                totals.tokens += len(document.words)
                totals.labels.update(document.labels)
                document = redact(document, self.model.alphabet) if self.redact else document
                totals.caveats.add(document)
                result.documents.append(document)
            if self.format:
                result.text, result.documents = (
                    writing.passage(result.documents, self.format, result.legend),
                    [],
                )
        return result

    def _to_tag(self, document: Document, caveats: Caveats) -> Document:
        if self.keep_labels or not document.labels or (document.original_labels and not self.retag):
            return document
        caveats.replaced_texts += not self.retag
        return replace(document, labels=())


def tag_and_write(
    tagger: BatchTagger,
    documents: Iterable[Document],
    output: Path | TextIO,
    format: str,
    *,
    colour: bool,
    tally: Tally | None,
    processes: int,
) -> TaggingTotals:
    """The output is the same for any number of `processes`."""
    as_text = format in writing.PASSAGE_FORMATS and not (colour and format == "text") and tally is None
    if as_text:
        tagger, documents = replace(tagger, format=format), writing.for_passages(documents, format)
    # An encoder has threads of its own, and a copy of it takes gigabytes. For the other taggers, BLAS's
    # threads would only compete with the workers.
    neural = tagger.model.manifest.learner in ENCODER_TAGGERS
    totals = TaggingTotals()

    def counted(batch: _TaggedBatch) -> _TaggedBatch:
        totals.merge(batch.totals)
        return batch

    with (
        threadpool_limits(None if neural else 1, user_api="blas"),
        closing(map_in_processes(tagger, in_batches(documents), 1 if neural else processes)) as results,
    ):
        if as_text:
            with writing.opened(output) as stream:
                stream.writelines(_with_legend(map(counted, results)))
        else:
            tagged: Iterable[Document] = (one for batch in map(counted, results) for one in batch.documents)
            if tally is not None and format != "html":  # the report fills the tally itself
                tagged = tally.counting(tagged)
            writing.write(tagged, output, format, colour, tally)
    return totals


def _with_legend(batches: Iterable[_TaggedBatch]) -> Iterator[str]:
    legend = Legend()
    for batch in batches:
        legend.merge(batch.legend)
        yield batch.text
    yield from legend.lines()
