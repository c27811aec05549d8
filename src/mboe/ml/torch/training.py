"""A training loop with early stopping, which carries on from its last checkpoint after an interruption."""

import json
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch.optim.lr_scheduler import LRScheduler, ReduceLROnPlateau

from mboe.core.files import atomic_path
from mboe.core.progress import Progress
from mboe.ml.torch.device import Weights

_LARGEST_GRADIENT = 1.0
_SECONDS_BETWEEN_SAVES = 60  # on an accelerator, where an epoch can take less time than its checkpoint

# Runs one epoch: it adds to the gradients, and yields (batches done, batches in all) when they are whole.
Epoch = Callable[[np.random.Generator], Iterator[tuple[int, int]]]


@dataclass
class _StoppingState:
    epochs: int = 0
    best_epoch: int = 0
    best_score: float = -math.inf
    finished: bool = False


@dataclass(frozen=True)
class Trainer:
    """Only the parameters that require gradients are stored, so an adapter's checkpoint is small."""

    network: torch.nn.Module
    optimizer: torch.optim.Optimizer
    scheduler: LRScheduler  # steps with each batch, or with each epoch if it watches for a plateau
    checkpoint: Path  # its name must tell this run from every other
    seed: int

    def run(
        self,
        epoch: Epoch,
        epochs: int,
        activity: str,
        progress: Progress,
        validate: Callable[[], float] | None = None,
        patience: float = math.inf,
    ) -> float:
        """Leave the network at the epoch that `validate` scored highest, or the last, and give its score."""
        stopping, best = self._resume() if self.checkpoint.exists() else (_StoppingState(), self._weights())
        on_cpu, saved_at = next(self.network.parameters()).is_cpu, time.monotonic()
        while not stopping.finished:
            # Seeded by epoch, so a resumed run is the same as one that was never stopped.
            random = np.random.default_rng((self.seed, stopping.epochs))
            torch.manual_seed(int(random.integers(2**62)))
            self.network.train()
            for done, total in epoch(random):
                self._step()
                progress(activity, stopping.epochs * total + done, epochs * total)
            self.network.eval()
            stopping.epochs += 1
            score = validate() if validate else stopping.epochs
            if isinstance(self.scheduler, ReduceLROnPlateau):
                self.scheduler.step(score)
            if score > stopping.best_score:
                stopping.best_epoch, stopping.best_score, best = stopping.epochs, score, self._weights()
            stopping.finished = stopping.epochs >= min(epochs, stopping.best_epoch + patience)
            if on_cpu or stopping.finished or time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                self._save(stopping, best)
                saved_at = time.monotonic()
        self.network.load_state_dict(best, strict=False)
        self.network.eval()
        return stopping.best_score

    def _step(self) -> None:
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_GRADIENT)
        self.optimizer.step()
        self.optimizer.zero_grad()
        if not isinstance(self.scheduler, ReduceLROnPlateau):
            self.scheduler.step()

    def _weights(self) -> Weights:
        named = self.network.named_parameters()
        return {name: tensor.detach().clone() for name, tensor in named if tensor.requires_grad}

    def _save(self, stopping: _StoppingState, best: Weights) -> None:
        optimizer = self.optimizer.state_dict()
        parts = {"best": best}
        if not stopping.finished:
            parts |= {"last": self._weights(), **optimizer["state"]}
        tensors = {f"{part}/{name}": t.cpu() for part, named in parts.items() for name, t in named.items()}
        state = json.dumps([asdict(stopping), optimizer["param_groups"], self.scheduler.state_dict()])
        with atomic_path(self.checkpoint) as scratch:
            save_file(tensors, scratch, {"state": state})

    def _resume(self) -> tuple[_StoppingState, Weights]:
        parts: dict[str, Weights] = {}
        with safe_open(self.checkpoint, "pt") as file:
            stopping, groups, schedule = json.loads(file.metadata()["state"])
            for key in file.keys():  # noqa: SIM118
                part, _, name = key.partition("/")
                parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
        self.network.load_state_dict(parts.get("last", {}), strict=False)
        moments = {int(part): named for part, named in parts.items() if part.isdigit()}
        self.optimizer.load_state_dict({"state": moments, "param_groups": groups})
        self.scheduler.load_state_dict(schedule)
        return _StoppingState(**stopping), parts["best"]
