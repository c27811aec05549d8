"""Beam search over many sentences at once."""

from collections.abc import Sequence

import torch

from mboe.transformation.learners.voting.lstm.network import PointerGenerator, Tensors
from mboe.transformation.learners.voting.lstm.vocabulary import END, PAD, START, UNKNOWN, EncodedRows
from mboe.transformation.types import Example, Request

_BATCH = 128
_MOST_ADDED = 20  # characters that an answer may have beyond twice its source's


def answers(network: PointerGenerator, requests: Sequence[Request], beam: int) -> list[str]:
    """The likeliest answer to each request. It is empty if the network never ends it."""
    order = sorted(range(len(requests)), key=lambda row: len(requests[row].source))
    found: dict[int, str] = {}
    for start in range(0, len(order), _BATCH):
        rows = order[start : start + _BATCH]
        batch = network.vocabulary.batch([Example(*requests[row], "") for row in rows], network.device)
        found.update(zip(rows, _search(network, batch, beam), strict=True))
    return [found[row] for row in range(len(requests))]


@torch.inference_mode()
def _search(network: PointerGenerator, batch: EncodedRows, beam: int) -> list[str]:
    device, width = network.device, len(batch.characters)
    found = [""] * len(batch.source)
    rows = torch.arange(len(found), device=device)  # those still being searched
    limits = 2 * (batch.source != PAD).sum(1) + _MOST_ADDED
    # Below, the first dimension has `beam` hypotheses for each of `rows`.
    encoded, state = (_reordered(parts, rows.repeat_interleave(beam)) for parts in network.encode(batch))
    written = torch.full((len(rows) * beam, 1), START, device=device)
    scores = torch.tensor([0, *[-torch.inf] * (beam - 1)], device=device).repeat(len(rows))
    while len(rows):
        probabilities, state = network.decode(encoded, written[:, -1:], state, width)
        probabilities = probabilities[:, 0]
        ended = written[:, -1] == END
        probabilities[:, [PAD, START, UNKNOWN]] = 0
        probabilities[ended] = 0
        probabilities[ended, END] = 1
        best, choices = (scores[:, None] + probabilities.log()).view(len(rows), -1).topk(beam)
        parents = choices // width + beam * torch.arange(len(rows), device=device)[:, None]
        characters = choices % width
        # Scores only fall, so a leader that has ended cannot be overtaken.
        won = characters[:, 0] == END
        for row, numbers in zip(rows[won].tolist(), written[parents[won, 0]].tolist(), strict=True):
            found[row] = "".join(batch.characters[number] for number in numbers)
        going = ~won & (limits[rows] > written.shape[1])
        rows = rows[going]
        parents, characters, scores = (part[going].flatten() for part in (parents, characters, best))
        if not going.all():
            encoded = _reordered(encoded, parents)
        written = torch.cat([written[parents], characters[:, None]], 1)
        state = _reordered(state, parents)
    return found


def _reordered(parts: Tensors, rows: torch.Tensor) -> Tensors:
    return tuple(part[rows] for part in parts)
