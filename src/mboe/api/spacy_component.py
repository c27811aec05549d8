"""The spaCy component `mboe`. spaCy imports this module through an entry point, and nothing else does."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans

import mboe
from mboe.tagging.text.labels import NAME, OTHER, display_name, parse_label

if TYPE_CHECKING:  # every spaCy pipeline imports this module, so the tagger's libraries wait for their use
    from mboe.tagging.text import documents

_SPANS_KEY = "mboe"
_SAVED_MODEL = "model"


@Language.factory(
    "mboe",
    default_config={"lang": None, "model": None, "ents": True},
    assigns=["doc.ents", "doc.spans", "token._.mboe_label", "token._.mboe_language"],
)
def make_component(
    nlp: Language, name: str, lang: str | None, model: str | None, ents: bool
) -> "SpacyComponent":
    return SpacyComponent(lang, model, ents)


class SpacyComponent:
    """Tags mboe's own tokens of each text, and gives their labels to the spaCy tokens that they overlap."""

    def __init__(self, lang: str | None, model: str | None, ents: bool) -> None:
        self._lang, self._folder, self._ents = lang, model, ents
        _add_extensions()
        if lang is not None:
            mboe.load_tagger(model, lang=lang)  # to refuse a wrong choice now

    @cached_property
    def _model(self) -> "mboe.TaggerModel":
        """Loaded late: a saved pipeline's config still names the first folder, which may be gone."""
        return mboe.load_tagger(self._folder, lang=self._lang)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        _add_extensions()  # an unpickled pipeline is in a process that lacks them
        stream = iter(stream)
        while docs := list(islice(stream, batch_size)):
            for doc, document in zip(docs, self._model.tag([doc.text for doc in docs]), strict=True):
                doc._.mboe_familiar = document.familiar
                _label_tokens(doc, document.tokens)
                self._add_spans(doc, document.spans)
                yield doc

    def _add_spans(self, doc: Doc, phrases: Iterable["documents.Phrase"]) -> None:
        spans, names = [], []
        for _, start, end, language, kind in phrases:
            span_of = partial(doc.char_span, start, end, alignment_mode="expand")
            spans.append(span_of(display_name(language, kind)))
            if self._ents and kind and language == NAME:
                names.append(span_of(kind.upper()))
        doc.spans[_SPANS_KEY] = spans
        if free := [name for name in names if not any(token.ent_type for token in name)]:
            doc.set_ents(filter_spans(free), default="unmodified")

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        """Your own model is copied into the pipeline, which then works on any computer."""
        if self._folder is not None:
            self._model.save(path / _SAVED_MODEL)

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        if self._folder is not None:
            self._model = mboe.load_tagger(path / _SAVED_MODEL)
        return self


def _label_tokens(doc: Doc, tagged: "list[documents.Token]") -> None:
    """A spaCy token takes the label of the longest of mboe's tokens that it overlaps, if there is one."""
    first, previous = 0, None
    for token in doc:
        start, end = token.idx, token.idx + len(token)
        while first < len(tagged) and tagged[first].end <= start:
            first += 1
        after = first
        while after < len(tagged) and tagged[after].start < end:
            after += 1
        if after == first or token.is_space:
            continue
        found = max(tagged[first:after], key=lambda one: (one.label != OTHER, len(one.text)))
        label, extensions = parse_label(found.label), token._
        # Where spaCy splits a word, only its first piece begins a span.
        continued = found is previous and label.begins
        extensions.mboe_label = str(label._replace(begins=False)) if continued else found.label
        extensions.mboe_confidence = found.confidence
        if found.parts:
            extensions.mboe_parts = [list(part) for part in found.parts]  # as they are after serialisation
        previous = found


def _token_language(token: Token) -> str | None:
    return parse_label(label).language if (label := token._.mboe_label) else None


def _token_kind(token: Token) -> str | None:
    return parse_label(label).kind if (label := token._.mboe_label) else None


def _shared(attribute: str, span: Span) -> str | None:
    """The value that all the span's words have, if they agree. Punctuation and spaces have no say."""
    values = {token._.get(attribute) for token in span if token._.mboe_label not in (None, OTHER)}
    return values.pop() if len(values) == 1 else None


def _span_confidence(span: Span) -> float | None:
    return min((own for token in span if (own := token._.mboe_confidence) is not None), default=None)


_EXTENSIONS: dict[Any, dict[str, dict[str, object]]] = {
    Doc: {"mboe_familiar": {"default": None}},
    Token: {
        "mboe_label": {"default": None},
        "mboe_confidence": {"default": None},
        "mboe_parts": {"default": None},
        "mboe_language": {"getter": _token_language},
        "mboe_kind": {"getter": _token_kind},
    },
    Span: {
        "mboe_language": {"getter": partial(_shared, "mboe_language")},
        "mboe_kind": {"getter": partial(_shared, "mboe_kind")},
        "mboe_confidence": {"getter": _span_confidence},
    },
}


def _add_extensions() -> None:
    for owner, extensions in _EXTENSIONS.items():
        for name, definition in extensions.items():
            if not owner.has_extension(name):
                owner.set_extension(name, **definition)
