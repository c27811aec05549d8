"""All that a learner is given to train on, and what the user chose for it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mboe.core.errors import MboeError
from mboe.core.languages import Language
from mboe.core.messages import Message, option
from mboe.core.progress import Progress, silent
from mboe.core.spelling import Spelling
from mboe.core.text import listed
from mboe.transformation.resources import Resources
from mboe.transformation.types import Example

MAX_EXAMPLES = 20_000
MAX_TAGS = 300


class Related(NamedTuple):
    """The examples of another language, to train on beside one's own."""

    language: Language | None
    examples: Sequence[Example]


@dataclass(frozen=True)
class Setup:
    """The user's choices for the voting learners."""

    options: Mapping[str, object] = field(default_factory=dict)  # by NAME, or by MEMBER.NAME
    members: Sequence[str] = ()  # names of learners, model folders, or tables of predictions
    dev: Sequence[Example] = ()  # to choose the voters on; without them, some paradigms are held out
    related: Sequence[Related] = ()
    endpoint: str | None = None  # never stored
    work: Path | None = None  # keeps checkpoints, so that an interrupted run resumes
    given: Sequence[str] = ()  # the arguments of `train_transform` that the user gave, such as "grammar"


@dataclass(frozen=True)
class Training:
    learner: str
    examples: Sequence[Example]
    resources: Resources = field(default_factory=Resources)
    language: Language | None = None
    setup: Setup = Setup()
    seed: int = 0
    progress: Progress = silent
    spelling: Spelling = field(default_factory=Spelling)  # the language's, with the examples' letters

    def refuse_unused(self, accepted: Collection[str]) -> None:
        """Fail if the user gave an argument that the learner would ignore."""
        if unused := [option(name) for name in self.setup.given if name not in accepted]:
            raise MboeError(
                Message(
                    "training.unused_argument",
                    "The {learner} learner would make no use of {arguments}. "
                    "Leave that out, or choose another {option:learner}.",
                    learner=self.learner,
                    arguments=listed(unused, "or"),
                )
            )


def check_size(examples: Sequence[Example]) -> None:
    if len(examples) > MAX_EXAMPLES:
        raise MboeError(
            Message(
                "training.too_many_examples",
                "Training takes 1 to {limit:,} examples, and there are {count:,}.",
                limit=MAX_EXAMPLES,
                count=len(examples),
            )
        )
    if (tags := len({tag for example in examples for tag in example.change})) > MAX_TAGS:
        raise MboeError(
            Message(
                "training.too_many_tags",
                "The examples have {count:,} different tags, and the limit is {limit}. "
                "Give the same change the same tag each time, such as TYPE:NEG.",
                count=tags,
                limit=MAX_TAGS,
            )
        )


def standardised(examples: Iterable[Example], spelling: Spelling) -> list[Example]:
    """The examples in standard spelling, which is all that a learner sees."""
    return [
        Example(spelling.key(source), change, spelling.key(target)) for source, change, target in examples
    ]
