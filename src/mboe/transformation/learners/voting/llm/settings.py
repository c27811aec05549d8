"""The options of the learners that prompt a language model."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt

from mboe.core.options import Options

_COMMAS = BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)


# The Jaccard index of the tags and then the likeness of the sources; or the authors' count of shared tags.
Ranking = Literal["similarity", "shared-tags"]


class PromptOptions(Options):
    language: str | None = None
    ranking: Ranking = "similarity"


class HostedOptions(PromptOptions):
    model: str
    k: NonNegativeInt = 20
    lookup: bool = True  # show the lexicon's entries and the grammar's analysis
    hints: NonNegativeInt = 0  # how many of the default learner's candidates to show
    reasoning_tokens: NonNegativeInt = 8192
    concurrency: Annotated[int, Field(ge=1, le=32)] = 4
    retries: Annotated[int, Field(ge=0, le=20)] = 5
    timeout: PositiveFloat = 120


class IclOptions(PromptOptions):
    model: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    bits: Annotated[int, Field(ge=4, le=4)] | None = None
    k: Annotated[tuple[NonNegativeInt, ...], _COMMAS, Field(min_length=1)] = (5,)


class SiclOptions(IclOptions):
    """One adapter is trained for each of `k` with each of `epochs`."""

    epochs: Annotated[tuple[PositiveInt, ...], _COMMAS, Field(min_length=1)] = (10,)
    learning_rate: PositiveFloat = 1e-4
    batch_size: PositiveInt = 1  # the prompts whose gradients are accumulated for one step
    shuffle: bool = True
