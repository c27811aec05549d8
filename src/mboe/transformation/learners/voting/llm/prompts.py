"""Choosing the examples for a question, and writing the prompt.

The prompt is that of Bui and von der Wense (2024), figure 2.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cdist

from mboe.transformation.learners.voting.ensemble.member import MemberTraining
from mboe.transformation.learners.voting.llm.settings import PromptOptions, Ranking
from mboe.transformation.sources import Schema, StoredExample, examples_of
from mboe.transformation.text.changes import format_change
from mboe.transformation.types import Example, Request

Chat = list[dict[str, str]]
Order = Literal["ascending", "descending"]  # of similarity to the question
ORDERS: tuple[Order, Order] = ("ascending", "descending")

_INSTRUCTION = (
    "This is {}. I will give you a source sentence and a grammar change and you have to output the correct "
    "change!"
)
_NOTES = "Answer with the new sentence alone. These notes are on the last sentence, “{}”:"


def _question(request: Request) -> str:
    return f"Source Sentence: {request.source} / Grammar Change: {format_change(request.change)}"


@dataclass(frozen=True)
class Prompter:
    language: str
    examples: list[Example]
    ranking: Ranking = "similarity"

    @classmethod
    def of(cls, job: MemberTraining, options: PromptOptions) -> Self:
        name = options.language or (job.language.name if job.language else "a language that you may not know")
        return cls(name, list(dict.fromkeys(job.examples)), options.ranking)

    @cached_property
    def _tags(self) -> list[frozenset[str]]:
        return [frozenset(example.change) for example in self.examples]

    def knowing(self, examples: Sequence[Example]) -> Self:
        """With more examples, which overrule any that answer the same request."""
        overruled = {example.request for example in examples}
        kept = [example for example in self.examples if example.request not in overruled]
        return replace(self, examples=[*kept, *dict.fromkeys(examples)])

    def nearest(self, request: Request, k: int) -> list[Example]:
        """The k most similar. Never one that answers `request`."""
        shared = np.array([len(tags.intersection(request.change)) for tags in self._tags])
        if self.ranking == "shared-tags":
            rows = np.argsort(-shared, kind="stable")[: np.count_nonzero(shared)]
        else:
            jaccard = shared / [len(tags.union(request.change)) for tags in self._tags]
            (likeness,) = cdist([request.source], [example.source for example in self.examples], scorer=ratio)
            rows = np.lexsort((-likeness, -jaccard))
        ranked = (self.examples[row] for row in rows)
        return [example for example in ranked if example.request != request][:k]

    def messages(self, shown: Sequence[Example], request: Request, hints: Sequence[str] = ()) -> Chat:
        # Hints beside the question would break the examples' pattern, and a small model then echoes them.
        notes = [_NOTES.format(request.source), *hints] if hints else []
        turns = ["\n".join([_INSTRUCTION.format(self.language), *notes]), "Ok!"]
        for example in shown:
            turns += [_question(example.request), example.target]
        turns.append(_question(request))
        return [{"role": "assistant" if n % 2 else "user", "content": turn} for n, turn in enumerate(turns)]


class StoredPrompter(Schema):
    language: str
    examples: list[StoredExample]
    ranking: Ranking = "similarity"

    def prompter(self) -> Prompter:
        return Prompter(self.language, examples_of(self.examples), self.ranking)


def arranged(nearest: Sequence[Example], order: Order) -> Sequence[Example]:
    return nearest[::-1] if order == "ascending" else nearest


def most_tokens(request: Request) -> int:
    """Room for an answer. These languages take up to a token a byte."""
    return len(request.source.encode()) + 32
