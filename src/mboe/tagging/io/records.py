"""Labelled documents as flat dictionaries, which any DataFrame library takes as rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean

from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.core.text import listed, shorten
from mboe.tagging.text.documents import Document
from mboe.tagging.text.labels import parse_label, spans

Record = dict[str, object]
_COUNT = "tokens_{}"


def _tokens(document: Document) -> Iterator[Record]:
    for position, (word, start, end, label, language, kind, confidence, parts) in enumerate(document.tokens):
        yield {
            "position": position,
            "token": word,
            "start": start,
            "end": end,
            "label": label,
            "language": language,
            "kind": kind,
            "confidence": confidence,
            "parts": "|".join(part.text for part in parts) if parts else None,
            "part_languages": "|".join(part.language for part in parts) if parts else None,
        }


def _parts(document: Document) -> Iterator[Record]:
    for position, token in enumerate(document.tokens if document.parts else ()):
        end = token.start
        for text, language in token.parts:
            start, end = end, end + len(text)
            yield {
                "position": position,
                "token": token.text,
                "part": text,
                "start": start,
                "end": end,
                "language": language,
            }


def _spans(document: Document) -> Iterator[Record]:
    for span, phrase in zip(spans(document.labels), document.spans, strict=True):
        yield {
            "position": span.start,
            "tokens": span.end - span.start,
            "span": phrase.text,
            "start": phrase.start,
            "end": phrase.end,
            "language": phrase.language,
            "kind": phrase.kind,
            "confidence": min(document.confidences[span.start : span.end], default=None),
        }


def _texts(document: Document) -> Iterator[Record]:
    yield {
        "text": document.text,
        "words": list(document.words),
        "labels": list(document.labels),
        "confidence": round(fmean(document.confidences), 3) if document.confidences else None,
        "familiar": document.familiar,
        "tokens": len(document.words),
    }


_UNITS: dict[str, Callable[[Document], Iterator[Record]]] = {
    "tokens": _tokens,
    "parts": _parts,
    "spans": _spans,
    "texts": _texts,
}


def records(documents: Iterable[Document], unit: str) -> list[Record]:
    """Each has its text's id and metadata. A field named like another column becomes `text_NAME`."""
    if unit not in _UNITS:
        raise MboeError(
            Message(
                "tagging.unknown_record_unit",
                "There are no records of “{name}”. Choose {units}.",
                name=shorten(unit),
                units=listed(_UNITS, "or"),
            )
        )
    result: list[Record] = []
    labels: list[Sequence[str]] = []
    for document in documents:
        fields: Record | None = None
        for row in _UNITS[unit](document):
            record = {"text_id": document.id, **row}
            if fields is None:
                fields = {f"text_{n}" if n in record else n: value for n, value in document.fields.items()}
            result.append(record | fields)
        if unit == "texts":
            labels.append(document.labels)
    _add_language_counts(result, labels)
    return result


def _add_language_counts(rows: Sequence[Record], labels: Sequence[Sequence[str]]) -> None:
    """Every text gets every language's column, so that one that it lacks is 0 and not missing."""
    counts = [Counter(parse_label(label).language for label in own) for own in labels]
    languages = sorted({language for own in counts for language in own})
    for row, own in zip(rows, counts, strict=False):
        row.update({_COUNT.format(language): own[language] for language in languages})
