"""What any model takes from its examples, and the version of all that was fitted to them."""

from typing import Self

from mboe.transformation.explanation import comparable
from mboe.transformation.learner import FITTED_VERSION
from mboe.transformation.sources import Schema, Sources
from mboe.transformation.text.rules import RuleCounts
from mboe.transformation.text.typing_habits import habits_of
from mboe.transformation.training import standardised
from mboe.transformation.types import Example

FITTED = "fitted.json"


class _FittedVersion(Schema):
    version: int


class Statistics(_FittedVersion):
    habits: dict[str, str]  # how the apostrophe and each variable mark are typed
    rules: RuleCounts  # to explain an answer

    @classmethod
    def of(cls, sources: Sources) -> Self:
        standard = standardised(sources.examples, sources.spelling)
        return cls(
            version=FITTED_VERSION,
            habits=habits_of((example.target for example in sources.examples), sources.spelling),
            rules=RuleCounts.learn(
                [Example(comparable(s), change, comparable(t)) for s, change, t in standard],
                sources.spelling.alphabet,
            ),
        )


def fitted_version(file: bytes) -> int:
    return _FittedVersion.model_validate_json(file).version
