"""The hyperparameters that a search draws from: Bui and von der Wense (2024), table 4, and parts of it."""

from collections.abc import Collection
from typing import get_args

from optuna.trial import Trial

from mboe.transformation.learners.voting.lstm.settings import Scheduler, Space

_Values = range | tuple[float, float] | list[str]  # whole numbers, an interval, or names

_PAPER: dict[str, _Values] = {
    "batch_size": range(2, 129, 2),
    "learning_rate": (1e-5, 0.01),
    "beta1": (0.8, 0.999),
    "beta2": (0.98, 0.999),
    "label_smoothing": (0, 0.2),
    "scheduler": list(get_args(Scheduler)),
    "warmup": range(0, 1001, 10),
    "factor": (0.1, 0.9),
    "min_learning_rate": (1e-7, 0.001),
    "learning_rate_patience": range(1, 6),
    "embedding": range(16, 513, 16),
    "hidden": range(64, 2049, 64),
    "layers": range(1, 3),
    "feature_heads": range(1, 3),
    "dropout": (0, 0.5),
}
SPACES: dict[Space, dict[str, _Values]] = {
    "paper": _PAPER,
    # Wide additive networks that converge in about a thousand steps, for a GPU.
    "medium": {
        **_PAPER,
        "batch_size": range(32, 97, 2),
        "learning_rate": (4e-4, 2e-3),
        "beta1": (0.8, 0.95),
        "warmup": range(50, 201, 10),
        "embedding": range(128, 513, 16),
        "hidden": range(512, 1025, 64),
        "layers": range(1, 2),
    },
    # Where a laptop trains a useful aligned network in every trial.
    "small": {
        "batch_size": range(24, 33, 2),
        "learning_rate": (4e-3, 8e-3),
        "label_smoothing": (0, 0.1),
        "embedding": range(32, 65, 16),
        "feature_heads": range(1, 3),
        "dropout": (0.05, 0.25),
    },
}
ARCHITECTURE = ("embedding", "hidden", "layers", "feature_heads")  # which fine-tuning cannot change


def draw(trial: Trial, space: Space, *, leaving_out: Collection[str] = ()) -> None:
    """Fill `trial.params`, uniformly but for the learning rate, which is log-uniform."""
    for name, values in SPACES[space].items():
        if name in leaving_out:
            continue
        if isinstance(values, range):
            trial.suggest_int(name, values[0], values[-1], step=values.step)
        elif isinstance(values, list):
            trial.suggest_categorical(name, values)
        else:
            trial.suggest_float(name, *values, log=name == "learning_rate")
