"""A pointer-generator that is told its place in the source, so that a whole answer trains in one pass."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from mboe.transformation.learners.voting.lstm.network import PointerGenerator, Tensors, generate_or_copy
from mboe.transformation.learners.voting.lstm.prefix_alignment import (
    MARKS,
    PrefixAlignment,
    initial_attention_bias,
)
from mboe.transformation.learners.voting.lstm.settings import Hyperparameters
from mboe.transformation.learners.voting.lstm.vocabulary import PAD, CharacterVocabulary, EncodedRows


class _Encoder(nn.Module):
    """A bidirectional LSTM. Reversing each row within its length avoids packing, which is slow on a CPU."""

    def __init__(self, chosen: Hyperparameters) -> None:
        super().__init__()
        sizes = [chosen.embedding, *[chosen.hidden] * (chosen.layers - 1)]
        self.forwards, self.backwards = (
            nn.ModuleList(nn.LSTM(size, chosen.hidden // 2, batch_first=True) for size in sizes)
            for _ in range(2)
        )
        self.dropout = nn.Dropout(chosen.dropout)

    def forward(self, inputs: Tensor, present: Tensor) -> Tensor:
        rows = torch.arange(len(inputs), device=inputs.device)[:, None]
        positions = torch.arange(inputs.shape[1], device=inputs.device)
        mirror = torch.where(present, present.sum(1, keepdim=True) - 1 - positions, positions)
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            inputs = self.dropout(inputs)
            inputs = torch.cat([forwards(inputs)[0], backwards(inputs[rows, mirror])[0][rows, mirror]], -1)
        return inputs


class AlignedNetwork(PointerGenerator):
    """Its attention is multiplicative (Luong et al. 2015), and biased by the prefix alignment."""

    def __init__(self, vocabulary: CharacterVocabulary, chosen: Hyperparameters) -> None:
        super().__init__(vocabulary, chosen)
        embedding, hidden = chosen.embedding, chosen.hidden
        self.source_encoder, self.feature_encoder = _Encoder(chosen), _Encoder(chosen)
        self.reading = nn.Parameter(initial_attention_bias())
        self.decoder = nn.LSTM(
            embedding + hidden, hidden, chosen.layers, batch_first=True, dropout=chosen.dropout_between_layers
        )
        self.queries = nn.Linear(hidden, 2 * hidden + MARKS)
        with torch.no_grad():
            self.queries.bias[-MARKS:] = initial_attention_bias()
        self.mixer = nn.Linear(3 * hidden, hidden)
        self.generator = nn.Linear(hidden, vocabulary.size)
        self.switch = nn.Linear(hidden + 3 * hidden + embedding, 1)

    def encode(self, batch: EncodedRows) -> tuple[Tensors, Tensors]:
        has_feature = batch.features != PAD
        characters = self.source_encoder(self.embed(batch.source), batch.source != PAD)
        features = self.feature_encoder(self.feature_embedding(batch.features), has_feature)
        mean_feature = (has_feature / has_feature.sum(1, keepdim=True))[:, None] @ features
        zeros = characters.new_zeros(len(characters), self.chosen.layers, self.chosen.hidden)
        state = zeros, zeros, *PrefixAlignment.start(batch.source)
        return (batch.source, characters, features, has_feature, mean_feature), state

    def decode(
        self, encoded: Tensors, previous: Tensor, state: Tensors, width: int
    ) -> tuple[Tensor, Tensors]:
        source, characters, features, has_feature, mean_feature = encoded
        hidden, heads = self.chosen.hidden, self.chosen.feature_heads
        marks, alignment = PrefixAlignment(*state[2:]).along(previous)
        absent = (source == PAD)[:, None]
        reading = self.reading.expand(*previous.shape, MARKS).gather(2, marks)
        read = reading.masked_fill(absent, -torch.inf).softmax(-1) @ characters
        written = self.dropout(self.embed(previous))
        first = tuple(part.transpose(0, 1).contiguous() for part in state[:2])
        outputs, last = self.decoder(torch.cat([written, read + mean_feature], -1), first)

        source_query, feature_query, bias = self.queries(outputs).split([hidden, hidden, MARKS], -1)
        scores = source_query @ characters.mT + bias.gather(2, marks)
        attention = scores.masked_fill(absent, -torch.inf).softmax(-1)  # batch × steps × source length
        query, keys = (
            part.unflatten(-1, (heads, -1)).transpose(1, 2).contiguous() for part in (feature_query, features)
        )
        asked = scaled_dot_product_attention(query, keys, keys, has_feature[:, None, None])
        seen = torch.cat([outputs, attention @ characters, asked.transpose(1, 2).flatten(2)], -1)

        mixed = self.dropout(self.mixer(seen).tanh())
        switch = self.switch(torch.cat([mixed, seen, written], -1))
        probabilities = generate_or_copy(self.generator(mixed), switch, attention, source, width)
        return probabilities, (*(part.transpose(0, 1) for part in last), *alignment)
