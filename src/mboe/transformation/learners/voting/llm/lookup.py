"""What the grammar and the lexicon say about a question, written for a prompt."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz, process

from mboe.core.text import nfc, nfd
from mboe.transformation.explanation import Explanation
from mboe.transformation.grammar.schema import Lexeme
from mboe.transformation.grammar.trees import Inflected, leaves
from mboe.transformation.learners.grammar import GrammarLearner
from mboe.transformation.resources import Resources
from mboe.transformation.text.tokens import split_sentence
from mboe.transformation.types import Request

_MOST_LIKE_A_WORD = 5
_LIKENESS = 70  # out of 100


@dataclass(frozen=True)
class Lookup:
    resources: Resources

    @cached_property
    def _learner(self) -> GrammarLearner | None:
        grammar = self.resources.grammar()
        return GrammarLearner(self.resources, grammar) if grammar else None

    def notes(self, request: Request) -> list[str]:
        words = [word.lower() for word in split_sentence(request.source)[0]]
        found = {
            "Dictionary": "; ".join(dict.fromkeys(map(_entry, self._lexemes(request.source, words)))),
            "Attested words": ", ".join(dict.fromkeys(self._attested(words))),
            "Analysis, perhaps wrong": " ".join(self._analysis(request)),
        }
        return [f"{name}: {note}" for name, note in found.items() if note]

    def _lexemes(self, source: str, words: list[str]) -> Iterator[Lexeme]:
        """Of the stems in the likeliest parse, even when the grammar cannot make the change."""
        if self._learner:
            grammar = self._learner.grammar
            for interpretation in grammar.interpretations(Request(nfd(source.lower()), ()))[:1]:
                stems = (w.reading.stem for w in leaves(interpretation.tree) if isinstance(w, Inflected))
                yield from (stem.lexeme for stem in stems if stem.lexeme)
            decomposed = set(map(nfd, words))
            yield from (lexeme for lexeme in grammar.file.lexemes if nfd(lexeme.word) in decomposed)

    def _attested(self, words: list[str]) -> Iterator[str]:
        """The lexicon's words that look like other forms of the source's."""
        for word in words:
            alike = process.extract(
                nfd(word),
                self.resources.words,
                scorer=fuzz.ratio,
                limit=_MOST_LIKE_A_WORD,
                score_cutoff=_LIKENESS,
            )
            yield from (nfc(found) for found, _, _ in alike)

    def _analysis(self, request: Request) -> list[str]:
        answers = self._learner.answers(request) if self._learner else []
        return Explanation((), analysis=answers[0][0].analysis).lines() if answers else []


def _entry(lexeme: Lexeme) -> str:
    facts = ", ".join(filter(None, (lexeme.word_class, lexeme.parts)))
    return nfc(f"{lexeme.word} ({facts})" + (f" = {lexeme.gloss}" if lexeme.gloss else ""))
