"""What every pointer-generator (See et al. 2017) here shares: its embeddings, its output and its loss."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from mboe.transformation.learners.voting.lstm.settings import Hyperparameters
from mboe.transformation.learners.voting.lstm.vocabulary import (
    END,
    PAD,
    START,
    UNKNOWN,
    CharacterVocabulary,
    EncodedRows,
)

# What an encoder or decoder passes on. The batch is the first dimension, so beam search can reorder it.
Tensors = tuple[Tensor, ...]
_TINY = 1e-9


class PointerGenerator(nn.Module, ABC):
    """Source and features have an encoder each (Sharma et al. 2018). Subclasses differ in attention."""

    def __init__(self, vocabulary: CharacterVocabulary, chosen: Hyperparameters) -> None:
        super().__init__()
        self.vocabulary, self.chosen = vocabulary, chosen
        self.character_embedding = nn.Embedding(vocabulary.size, chosen.embedding)
        self.feature_embedding = nn.Embedding(len(vocabulary.features) + 1, chosen.embedding)
        self.dropout = nn.Dropout(chosen.dropout)

    @property
    def device(self) -> torch.device:
        return self.character_embedding.weight.device

    @abstractmethod
    def encode(self, batch: EncodedRows) -> tuple[Tensors, Tensors]:
        """What the decoder reads, and the state that it starts in."""

    @abstractmethod
    def decode(
        self, encoded: Tensors, previous: Tensor, state: Tensors, width: int
    ) -> tuple[Tensor, Tensors]:
        """Each character's probability after each of `previous` (batch × steps × width), and the state."""

    def forward(self, batch: EncodedRows) -> Tensor:
        """Log probabilities at each step of the target, with teacher forcing."""
        encoded, state = self.encode(batch)
        previous = pad(batch.target[:, :-1], (1, 0), value=START)
        probabilities, _ = self.decode(encoded, previous, state, len(batch.characters))
        return (probabilities + _TINY).log()

    def loss(self, batch: EncodedRows) -> Tensor:
        logs, smoothing = self.forward(batch), self.chosen.label_smoothing
        right = logs.gather(2, batch.target[..., None])[..., 0]
        smoothed = (1 - smoothing) * right + smoothing * logs[..., END : self.vocabulary.size].mean(-1)
        present = batch.target != PAD
        return -(smoothed * present).sum() / present.sum()

    def embed(self, characters: Tensor) -> Tensor:
        known = characters.masked_fill(characters >= self.vocabulary.size, UNKNOWN)
        embedded: Tensor = self.character_embedding(known)
        return embedded


def generate_or_copy(logits: Tensor, switch: Tensor, attention: Tensor, source: Tensor, width: int) -> Tensor:
    """Mix the vocabulary's distribution with attention's, over `width` characters, unseen ones included."""
    p_gen = switch.sigmoid()
    generated = pad(p_gen * logits.softmax(-1), (0, width - logits.shape[-1]))
    copied = (1 - p_gen) * attention  # batch × steps × source length
    return generated.scatter_add(2, source[:, None].expand_as(copied), copied)
