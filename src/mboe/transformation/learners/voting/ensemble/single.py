"""Any other learner as one voter: trained here, or taken from a model folder."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from pydantic import JsonValue

from mboe.core.errors import FileError
from mboe.core.messages import Message
from mboe.core.options import Options
from mboe.core.progress import Progress
from mboe.transformation.learner import LEARNERS, Learner, SavedLearner, learner_class, restore_learner
from mboe.transformation.learners.voting.ensemble.member import Ballots, MemberTraining, require_dev
from mboe.transformation.model import TransformModel
from mboe.transformation.sources import SOURCES, Schema, Sources
from mboe.transformation.training import Setup
from mboe.transformation.types import Example, Request

_MEMBER = "learner.json"


class _StoredMember(Schema):
    learner: str


def _known_tags(examples: Sequence[Example], learner: Learner) -> frozenset[str]:
    shown = frozenset(tag for example in examples for tag in example.change)
    return shown.union(learner.grammar.tags if learner.grammar else ())


@dataclass(frozen=True)
class LearnerMember:
    name: str
    learner: Learner
    tags: frozenset[str]  # the tags that it knows
    own_sources: Sources | None = None  # if it came from a model folder; otherwise they are the vote's

    @property
    def voters(self) -> list[str]:
        return [self.name]

    @property
    def settings(self) -> dict[str, JsonValue]:
        return self.learner.settings

    @classmethod
    def check(cls, job: MemberTraining) -> Collection[str]:
        job.read_options(Options)
        if job.learner in LEARNERS:
            return learner_class(job.learner).accepts
        require_dev(job)
        model = TransformModel.load(job.learner)
        if model.manifest.language != (job.language.code if job.language else None):
            raise FileError(
                job.learner,
                Message(
                    "vote.member_language",
                    "was trained with another {option:lang}. Give the same one as then.",
                ),
            )
        if any(map(model.remembers, job.dev)):
            raise FileError(
                Path(job.learner),
                Message(
                    "vote.member_saw_dev", "was trained on rows of the {option:dev} table. Give unseen rows."
                ),
            )
        return () if model.learner.quick_to_train else ["endpoint"]  # it may have a hosted member

    @classmethod
    def fit(cls, job: MemberTraining) -> Self:
        if job.learner not in LEARNERS:
            model = TransformModel.load(job.learner)
            member = cls(model.manifest.learner, model.learner, frozenset(model.tags), model.sources)
            return member.connected(job.setup.endpoint) if job.setup.endpoint else member
        return cls.trained(job.learner, job)

    @classmethod
    def trained(cls, name: str, job: MemberTraining) -> Self:
        learner = learner_class(name).fit(replace(job, learner=name, setup=Setup()))
        return cls(name, learner, _known_tags(job.examples, learner))

    def extended(self, job: MemberTraining) -> Self:
        return self.trained(self.name, job)

    def corrected(self, examples: Sequence[Example]) -> Self:
        sources = self.own_sources and self.own_sources.corrected(examples)
        learner = self.learner.corrected(examples)
        return type(self)(self.name, learner, self.tags | _known_tags(examples, learner), sources)

    def connected(self, endpoint: str) -> Self:
        return replace(self, learner=self.learner.connected(endpoint))

    def suggestions(self, requests: Sequence[Request]) -> list[list[str]]:
        """For each request, best first."""
        known = [request for request in requests if self.tags.issuperset(request.change)]
        found = dict(zip(known, self.learner.predict(known), strict=True))
        return [[c.text for c in found.get(request, ())] for request in requests]

    def ballots(self, requests: Sequence[Request], voters: Sequence[int], progress: Progress) -> Ballots:
        return [[texts[0] if texts else "" for texts in self.suggestions(requests)] for _ in voters]

    def save(self) -> dict[str, bytes]:
        sources = {SOURCES: self.own_sources.save()} if self.own_sources else {}
        stored = _StoredMember(learner=self.name)
        return {_MEMBER: stored.dump(), **sources, **self.learner.save()}

    @classmethod
    def load(cls, saved: SavedLearner) -> Self:
        stored = _StoredMember.model_validate_json(saved.files[_MEMBER])
        own = Sources.load(saved.files[SOURCES]) if SOURCES in saved.files else None
        sources = own or replace(saved.sources, learner=stored.learner)
        learner = restore_learner(replace(saved, sources=sources))
        return cls(stored.learner, learner, _known_tags(sources.examples, learner), own)
