"""A learner whose members vote. Every neural and hosted learner is one of these, with one member."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from pydantic import JsonValue

from mboe.core.checkpoints import work_folder
from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.core.model_folder import DamagedModelError, files_under
from mboe.core.progress import Progress, silent
from mboe.core.spelling import Spelling
from mboe.transformation.grammar.engine import Grammar
from mboe.transformation.learner import Learner, SavedLearner
from mboe.transformation.learners.voting.ensemble.kinds import (
    MemberKind,
    kind_of,
    member_class,
    share_options,
)
from mboe.transformation.learners.voting.ensemble.member import Ballots, Member, MemberTraining
from mboe.transformation.learners.voting.ensemble.presets import MEMBERS, preset_options
from mboe.transformation.learners.voting.ensemble.single import LearnerMember
from mboe.transformation.learners.voting.ensemble.voting import Selection
from mboe.transformation.resources import Resources
from mboe.transformation.sources import Schema
from mboe.transformation.text.paradigms import assign_folds, paradigms_of, split_fold
from mboe.transformation.training import Training
from mboe.transformation.types import Candidate, Example, Request

_FOLDS = 5
_VOTE = "vote.json"


class _StoredVote(Schema):
    kinds: list[MemberKind]
    selection: Selection


def _split(
    examples: Sequence[Example], dev: Sequence[Example], seed: int
) -> tuple[list[Example], list[Example]]:
    """The rows to train on, and those to judge the voters on."""
    if not dev:
        folds = assign_folds(paradigms_of(examples), _FOLDS, seed)
        return split_fold(examples, folds, max(folds) or 1)
    taught = {example.request for example in examples}
    if unseen := [example for example in dev if example.request not in taught]:
        return list(examples), unseen
    raise MboeError(
        Message(
            "vote.dev_is_training",
            "Every row of the {option:dev} table is also a training row. Give rows of other sentences.",
        )
    )


def _jobs(training: Training, work: Path) -> list[MemberTraining]:
    members = list(dict.fromkeys((*MEMBERS[training.learner], *training.setup.members)))
    if not members:
        raise MboeError(
            Message(
                "vote.no_members",
                "An ensemble needs members. Name each, such as combined, with {option:members}.",
            )
        )
    options = share_options(training.setup.options, members)
    train, dev = _split(training.examples, training.setup.dev, training.seed)
    tags = sorted({tag for example in training.examples for tag in example.change})
    common = MemberTraining(**vars(training), dev=dev, tags=tags, options={}, work=work)
    return [
        replace(common, learner=m, examples=train, options=preset_options(training.learner, m) | options[m])
        for m in members
    ]


def cast(
    members: Sequence[Member],
    voters: Sequence[int],
    requests: Sequence[Request],
    spelling: Spelling,
    progress: Progress,
) -> Ballots:
    """The ballots of `voters`, numbered through all the members."""
    found: dict[int, list[str]] = {}
    first = 0
    for member in members:
        if own := [voter for voter in voters if 0 <= voter - first < len(member.voters)]:
            asked = member.ballots(requests, [voter - first for voter in own], progress)
            found.update(zip(own, asked, strict=True))
        first += len(member.voters)
    return [[spelling.key(text) for text in found[voter]] for voter in voters]


@dataclass(frozen=True)
class VotingLearner:
    quick_to_train: ClassVar[bool] = False
    needs_examples: ClassVar[bool] = True
    accepts: ClassVar[tuple[str, ...]] = ("options", "members", "dev")  # and whatever its members accept

    kinds: list[MemberKind]
    spelling: Spelling
    selection: Selection
    resources: Resources
    members: Sequence[Member]

    @property
    def voters(self) -> list[str]:
        """The names of the voters that were chosen, best first."""
        names = [name for member in self.members for name in member.voters]
        return [names[voter] for voter in self.selection.voters]

    @property
    def settings(self) -> dict[str, JsonValue]:
        members = zip(self.kinds, self.members, strict=True)
        return {
            "voters": [*self.voters],
            "members": [{"kind": kind, **member.settings} for kind, member in members],
            "lexicon_words": max(
                len(each.words)
                for each in (self.resources, *(learner.resources for learner in self._learners))
            ),
        }

    @property
    def held_out_accuracy(self) -> float | None:
        return self.selection.held_out_accuracy

    @property
    def grammar(self) -> Grammar | None:
        return next((learner.grammar for learner in self._learners if learner.grammar), None)

    @property
    def _learners(self) -> list[Learner]:
        return [member.learner for member in self.members if isinstance(member, LearnerMember)]

    @classmethod
    def fit(cls, training: Training) -> Self:
        examples, spelling, progress = training.examples, training.spelling, training.progress
        with work_folder(training.setup.work, None) as work:
            jobs = _jobs(training, work)
            used = {job.learner: member_class(kind_of(job.learner)).check(job) for job in jobs}
            training.refuse_unused(set(cls.accepts).union(*used.values()))
            members = [member_class(kind_of(job.learner)).fit(job) for job in jobs]
            train, dev = jobs[0].examples, jobs[0].dev
            # Each voter, as the number of its member and its own number there.
            seats = [(m, n) for m, member in enumerate(members) for n in range(len(member.voters))]
            ballots = cast(members, range(len(seats)), [e.request for e in dev], spelling, progress)
            selection = Selection.fit(ballots, [e.target for e in dev], paradigms_of(dev))
            # A member with no voter left is dropped, and with it any need for torch or an endpoint.
            kept = sorted({seats[voter][0] for voter in selection.voters})
            left = [seat for seat in seats if seat[0] in kept]
            selection = replace(
                selection, voters=tuple(left.index(seats[voter]) for voter in selection.voters)
            )
            members, jobs = [members[m] for m in kept], [jobs[m] for m in kept]
            if len(train) < len(examples):
                members = [
                    m.extended(replace(job, examples=examples)) for m, job in zip(members, jobs, strict=True)
                ]
        kinds = [kind_of(job.learner) for job in jobs]
        resources = training.resources.limited_to({name for job in jobs for name in used[job.learner]})
        return cls(kinds, spelling, selection, resources, members)

    def tags_of(self, sentence: str) -> list[str]:
        return next((tags for learner in self._learners if (tags := learner.tags_of(sentence))), [])

    def corrected(self, examples: Sequence[Example]) -> Self:
        return replace(self, members=[member.corrected(examples) for member in self.members])

    def connected(self, endpoint: str) -> Self:
        return replace(self, members=[member.connected(endpoint) for member in self.members])

    def predict(self, requests: Sequence[Request], progress: Progress = silent) -> list[list[Candidate]]:
        ballots = cast(self.members, self.selection.voters, requests, self.spelling, progress)
        return [self.selection.candidates(answers) for answers in zip(*ballots, strict=True)]

    def save(self) -> dict[str, bytes]:
        files = {_VOTE: _StoredVote.model_validate(self).dump()}
        for number, member in enumerate(self.members):
            files |= {f"{number}-{name}": data for name, data in member.save().items()}
        return files

    @classmethod
    def load(cls, saved: SavedLearner) -> Self:
        stored = _StoredVote.model_validate_json(saved.files[_VOTE])
        members = [
            member_class(kind).load(replace(saved, files=files_under(saved.files, f"{number}-")))
            for number, kind in enumerate(stored.kinds)
        ]
        if not stored.selection.suits(sum(len(member.voters) for member in members)):
            raise DamagedModelError("the selection is not of these voters")
        return cls(stored.kinds, saved.sources.spelling, stored.selection, saved.sources.resources, members)
