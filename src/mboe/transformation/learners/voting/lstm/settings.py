"""The options of the LSTM learner, and the hyperparameters of one network."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from mboe.core.options import Options

Scheduler = Literal["reduceonplateau", "warmupinvsqrt", "none"]
Attention = Literal["aligned", "additive"]
Space = Literal["small", "medium", "paper"]


class LstmOptions(Options):
    attention: Attention = "aligned"
    space: Space = "small"
    trials: PositiveInt = 4
    networks: PositiveInt = 3  # the best trials, which are fine-tuned and vote
    epochs: PositiveInt = 20
    patience: PositiveInt = 6
    tuning_epochs: NonNegativeInt = 8
    tuning_trials: NonNegativeInt = 0  # above 0, fine-tuning is searched and stopped on the held-out rows
    augment: Annotated[float, Field(ge=0, le=100)] = 2  # synthetic rows in an epoch, for each real one
    grammar_rows: bool = True  # whether the language's grammar writes some of them
    masking: Annotated[float, Field(ge=0, le=1)] = 0.1  # the share of rows that hide a letter
    beam: Annotated[int, Field(ge=1, le=64)] = 4
    workers: Annotated[int, Field(ge=1, le=64, exclude=True)] = 1  # processes that train at once
    storage: str | None = Field(None, exclude=True)  # never stored: a database's address may hold a password


class Hyperparameters(Options):
    """Bui and von der Wense (2024), table 4. The last four matter only to their own scheduler."""

    batch_size: PositiveInt = 32
    learning_rate: float = 3e-3
    beta1: float = 0.9
    beta2: float = 0.99
    label_smoothing: float = 0.05
    embedding: Annotated[int, Field(ge=1, le=512)] = 64
    hidden: Annotated[int, Field(ge=2, le=2048, multiple_of=2)] = 128
    layers: Literal[1, 2] = 1
    feature_heads: Literal[1, 2] = 1
    dropout: float = 0.2
    scheduler: Scheduler = "none"
    warmup: int = 0
    factor: float = 0.5
    min_learning_rate: float = 1e-7
    learning_rate_patience: int = 2

    @property
    def dropout_between_layers(self) -> float:
        return self.dropout if self.layers > 1 else 0  # torch warns of dropout in an LSTM of one layer
