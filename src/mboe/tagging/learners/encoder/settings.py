"""The encoder learners' options. The presets are the paper's systems, and the defaults add to them."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from mboe.core.options import Options

Share = Annotated[float, Field(ge=0, le=1)]


class EncoderOptions(Options):
    encoder: str = "FacebookAI/xlm-roberta-base"
    language_token: str | None = None
    layers: PositiveInt | None = None  # keep only the lowest
    window: Annotated[int, Field(ge=8)] = 128  # subwords
    tasks: Literal["all", "language"] = "all"

    epochs: PositiveInt = 12
    batch_size: PositiveInt = 16
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 1e-3  # of the heads
    decay_factor: Share = 0.06  # the encoder's rate is this share of the heads'
    cut_fraction: Annotated[float, Field(gt=0, lt=1)] = 0.1
    gradual_unfreezing: bool = True
    train_embeddings: bool = False
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.3
    keep: Literal["last", "best"] = "last"

    fast_share: Share = 0.4  # the weight of a CRF tagger trained alongside; at 0, the paper's rules decode
    precision: Literal["fastest", "float32"] = "fastest"

    @property
    def is_joint(self) -> bool:
        return self.tasks == "all" and self.fast_share > 0


# Table 2 of the paper.
_PAPER = {
    "epochs": 100,
    "learning_rate": 2e-5,
    "decay_factor": 0.1,
    "cut_fraction": 0.3,
    "train_embeddings": True,
    "keep": "best",
    "fast_share": 0,
}
_NLLB = {"encoder": "facebook/nllb-200-distilled-600M", "language_token": "grn_Latn"}
PRESETS = {
    "single-nllb": {**_PAPER, **_NLLB, "tasks": "language"},
    "mtl-nllb": {**_PAPER, **_NLLB},
    "mtl-beto-gn": {**_PAPER, "encoder": "mmaguero/beto-gn-base-cased"},
}
