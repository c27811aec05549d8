"""A hosted model as two voters, one for each order of the examples."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from pydantic import JsonValue

from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.core.progress import Progress
from mboe.transformation.learner import DEFAULT_LEARNER, SavedLearner
from mboe.transformation.learners.voting.ensemble.member import Ballots, MemberTraining
from mboe.transformation.learners.voting.ensemble.single import LearnerMember
from mboe.transformation.learners.voting.llm.endpoint import Endpoint, PromptTooLongError, check_address
from mboe.transformation.learners.voting.llm.lookup import Lookup
from mboe.transformation.learners.voting.llm.prompts import (
    ORDERS,
    Order,
    Prompter,
    StoredPrompter,
    arranged,
    most_tokens,
)
from mboe.transformation.learners.voting.llm.replies import read_reply
from mboe.transformation.learners.voting.llm.settings import HostedOptions
from mboe.transformation.sources import Schema
from mboe.transformation.types import Example, Request

_NO_ENDPOINT = Message(
    "hosted.no_endpoint",
    "A hosted model is sent your sentences and the training examples, so nothing is sent until you say "
    "where. Name the address with {option:endpoint}.",
)
# Tries the endpoint without sending anything of the user's.
_TRIAL = Request("I sing", ("TYPE:NEG",))
_TRIAL_PROMPT = Prompter("English", []).messages(
    [Example("We walk", _TRIAL.change, "We do not walk")], _TRIAL
)


def _endpoint(address: str | None, options: HostedOptions) -> Endpoint:
    if not address:
        raise MboeError(_NO_ENDPOINT)
    check_address(address)
    return Endpoint(address, options.model, options.timeout, options.retries, options.reasoning_tokens)


class _StoredHosted(Schema):
    options: HostedOptions
    prompter: StoredPrompter


@dataclass(frozen=True)
class HostedMember:
    options: HostedOptions
    prompter: Prompter
    lookup: Lookup
    hinter: LearnerMember | None
    address: str | None = None

    @property
    def voters(self) -> list[str]:
        return [f"hosted {order}" for order in ORDERS]

    @property
    def settings(self) -> dict[str, JsonValue]:
        return self.options.model_dump(mode="json")

    @classmethod
    def check(cls, job: MemberTraining) -> Collection[str]:
        options = job.read_options(HostedOptions)
        job.progress(Message("hosted.trying", "Trying the endpoint"), 0, None)
        with suppress(PromptTooLongError):
            _endpoint(job.setup.endpoint, options).fresh_reply(_TRIAL_PROMPT, most_tokens(_TRIAL))
        return ["endpoint", *(("grammar", "lexicon") if options.hints or options.lookup else ())]

    @classmethod
    def fit(cls, job: MemberTraining) -> Self:
        options = job.read_options(HostedOptions)
        hinter = LearnerMember.trained(DEFAULT_LEARNER, job) if options.hints else None
        return cls(options, Prompter.of(job, options), Lookup(job.resources), hinter, job.setup.endpoint)

    def extended(self, job: MemberTraining) -> Self:
        return self.fit(job)

    def corrected(self, examples: Sequence[Example]) -> Self:
        hinter = self.hinter and self.hinter.corrected(examples)
        return replace(self, prompter=self.prompter.knowing(examples), hinter=hinter)

    def connected(self, endpoint: str) -> Self:
        check_address(endpoint)
        return replace(self, address=endpoint)

    def ballots(self, requests: Sequence[Request], voters: Sequence[int], progress: Progress) -> Ballots:
        options = self.options
        if not requests:
            return [[] for _ in voters]
        endpoint, hints = _endpoint(self.address, options), self._hints(requests)
        questions = list(dict.fromkeys((request, ORDERS[voter]) for voter in voters for request in requests))

        def ask(question: tuple[Request, Order]) -> str:
            request, order = question
            return self._answer(endpoint, request, order, hints[request])

        found = {}
        # When one fails, `map` cancels the questions that have not been sent.
        with ThreadPoolExecutor(options.concurrency) as pool:
            for question, answer in zip(questions, pool.map(ask, questions), strict=True):
                found[question] = answer
                progress(Message("hosted.asking", "Asking the hosted model"), len(found), len(questions))
        return [[found[request, ORDERS[voter]] for request in requests] for voter in voters]

    def _hints(self, requests: Sequence[Request]) -> dict[Request, list[str]]:
        hints = {request: self.lookup.notes(request) if self.options.lookup else [] for request in requests}
        if self.hinter:
            for request, texts in zip(hints, self.hinter.suggestions(list(hints)), strict=True):
                if shown := " | ".join(texts[: self.options.hints]):
                    hints[request].append(f"Another system suggests, perhaps wrongly: {shown}")
        return hints

    def _answer(self, endpoint: Endpoint, request: Request, order: Order, hints: Sequence[str]) -> str:
        shown = self.prompter.nearest(request, self.options.k)
        while True:
            messages = self.prompter.messages(arranged(shown, order), request, hints)
            try:
                return read_reply(endpoint.reply(messages, most_tokens(request)))
            except PromptTooLongError:
                if not shown:
                    return ""
                del shown[len(shown) // 2 :]

    def save(self) -> dict[str, bytes]:
        hinter = self.hinter.save() if self.hinter else {}
        return {"hosted.json": _StoredHosted.model_validate(self).dump(), **hinter}

    @classmethod
    def load(cls, saved: SavedLearner) -> Self:
        stored = _StoredHosted.model_validate_json(saved.files["hosted.json"])
        hinter = LearnerMember.load(saved) if stored.options.hints else None
        return cls(stored.options, stored.prompter.prompter(), Lookup(saved.sources.resources), hinter)
