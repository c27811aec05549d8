"""How the answer so far aligns with the source, computed from the two strings alone.

A decoder usually learns this by feeding each step's attention into the next, which forces training to
run one step at a time. This alignment needs no network, so a whole answer is trained in one pass.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import pad

from mboe.transformation.learners.voting.lstm.vocabulary import START

_LAGS, _RUNS = 4, 5
MARKS = _LAGS * _RUNS


class PrefixAlignment(NamedTuple):
    """Each is batch × source length. Position i stands for having used the first i source characters."""

    previous: Tensor  # the source character before the position
    distances: Tensor  # the edit distance from the answer so far
    runs: Tensor  # how many characters before the position match the end of the answer

    @classmethod
    def start(cls, source: Tensor) -> Self:
        positions = torch.arange(source.shape[1], device=source.device).expand_as(source)
        return cls(_shifted(source, -1), positions, torch.zeros_like(source))

    def after(self, written: Tensor) -> Self:
        positions = torch.arange(self.previous.shape[1], device=written.device)
        match = self.previous == written[:, None]
        distances = torch.minimum(self.distances + 1, _shifted(self.distances, 2**20) + ~match)
        distances = (distances - positions).cummin(1).values + positions
        return type(self)(self.previous, distances, (_shifted(self.runs, 0) + 1) * match)

    def along(self, written: Tensor) -> tuple[Tensor, Self]:
        """The marks after each of `written` (batch × steps × source length), and the last alignment.

        A mark is a bucket of a source position's edit distance and match length. Attention embeds it.
        """
        # These many small steps take longer to launch on a GPU than to compute on the CPU.
        alignment, steps = type(self)(*(part.cpu() for part in self)), []
        for characters in written.cpu().T:
            alignment = alignment if (characters == START).all() else alignment.after(characters)
            steps.append((alignment.distances, alignment.runs))
        distances, runs = (torch.stack(parts, 1).to(written.device) for parts in zip(*steps, strict=True))
        lags = distances - distances.amin(2, keepdim=True)
        marks = lags.clamp(max=_LAGS - 1) * _RUNS + runs.clamp(max=_RUNS - 1)
        return marks, type(self)(*(part.to(written.device) for part in alignment))


def initial_attention_bias() -> Tensor:
    """By mark: before training, attention favours copying on from the best aligned position."""
    marks = torch.arange(MARKS)
    return 0.75 * (marks % _RUNS) - 1.5 * (marks // _RUNS)


def _shifted(values: Tensor, filler: int) -> Tensor:
    return pad(values[:, :-1], (1, 0), value=filler)
