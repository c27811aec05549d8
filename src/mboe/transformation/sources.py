"""All that a model was made from, and its stored form. A quick learner can be trained again from it.

The stored form is a promise to users: add fields with defaults, and never rename or remove one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Self

import regex
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, TypeAdapter

from mboe.core.model_folder import DamagedModelError
from mboe.core.progress import Progress
from mboe.core.spelling import Spelling
from mboe.transformation.grammar.schema import GrammarFile
from mboe.transformation.resources import Resources
from mboe.transformation.training import Training, standardised
from mboe.transformation.types import Example, Request

SOURCES = "sources.json"

_Text = Annotated[str, Field(min_length=1)]


@dataclass(frozen=True)
class Sources:
    learner: str
    seed: int
    examples: Sequence[Example]  # as they were typed
    resources: Resources
    # Copied from the language, so that a stored model never changes by itself.
    spelling: Spelling
    tag_aliases: dict[str, str]

    def training(self, progress: Progress) -> Training:
        examples = standardised(self.examples, self.spelling)
        return Training(
            self.learner, examples, self.resources, seed=self.seed, progress=progress, spelling=self.spelling
        )

    def corrected(self, corrections: Sequence[Example]) -> Self:
        """With more examples, which replace any that answer the same request."""
        overruled = {example.request for example in standardised(corrections, self.spelling)}
        kept = [e for e in self.examples if Request(self.spelling.key(e.source), e.change) not in overruled]
        return replace(self, examples=[*kept, *corrections])

    def save(self) -> bytes:
        return StoredSources.model_validate(self).dump()

    @classmethod
    def load(cls, data: bytes) -> Self:
        stored = StoredSources.model_validate_json(data)
        try:
            stored.spelling.key("")  # compiles its patterns
        except regex.error as error:
            raise DamagedModelError("the spelling table has a broken pattern") from error
        resources = stored.resources.model_dump() | {"grammar_file": stored.resources.grammar_file}
        return cls(
            stored.learner,
            stored.seed,
            examples_of(stored.examples),
            TypeAdapter(Resources).validate_python(resources),
            stored.spelling,
            stored.tag_aliases,
        )


class Schema(BaseModel):
    """The base of what a model stores as JSON. It is filled from any object with attributes of its names."""

    model_config = ConfigDict(from_attributes=True, defer_build=True)

    def dump(self) -> bytes:
        return self.model_dump_json(by_alias=True).encode()


class StoredExample(Schema):
    source: _Text
    change: Annotated[tuple[_Text, ...], Field(min_length=1)]
    target: _Text


def examples_of(stored: Sequence[StoredExample]) -> list[Example]:
    return [Example(row.source, row.change, row.target) for row in stored]


class StoredIrregular(Schema):
    forms: tuple[str, ...]
    word: str


class StoredStem(Schema):
    parts: dict[str, str]
    irregular: tuple[StoredIrregular, ...] = ()


class StoredStems(Schema):
    entries: list[StoredStem] = []
    attested: dict[str, dict[str, int]] = {}


class StoredResources(Schema):
    """Mirrors `Resources`: a field that is added there is stored once it is added here."""

    grammar_file: GrammarFile | None = None
    words: tuple[str, ...] = ()
    stems: dict[str, StoredStems] = {}


class StoredSources(Schema):
    learner: str
    seed: NonNegativeInt
    examples: list[StoredExample]
    resources: StoredResources
    spelling: Spelling
    tag_aliases: dict[str, str]
