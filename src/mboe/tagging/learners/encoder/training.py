"""Fine-tuning: each head learns from its own loss, and the encoder from all of them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch.optim.lr_scheduler import LambdaLR

from mboe.core.checkpoints import fingerprint
from mboe.core.messages import Message
from mboe.core.progress import Progress
from mboe.ml.torch.device import best_device
from mboe.ml.torch.precision import has_bfloat16
from mboe.ml.torch.training import Trainer
from mboe.tagging.learners.crf.minibatches import in_pieces
from mboe.tagging.learners.encoder.batches import sorted_batches
from mboe.tagging.learners.encoder.layers import Layers
from mboe.tagging.learners.encoder.network import TaggingNetwork
from mboe.tagging.learners.encoder.pretrained import encoder_of, open_pretrained, open_subwords
from mboe.tagging.learners.encoder.schedule import Schedule
from mboe.tagging.learners.encoder.settings import EncoderOptions
from mboe.tagging.tagger import TrainingData
from mboe.tagging.text.documents import Document

_BETAS, _WEIGHT_DECAY = (0.9, 0.99), 0.01  # MaChAmp's defaults (van der Goot et al. 2021)
_UNNAMED_OPTIONS = {"fast_share", "precision"}  # a checkpoint's name has the precision really used


def starting_network(
    data: TrainingData, layers: Layers, options: EncoderOptions, seed: int, progress: Progress
) -> TaggingNetwork:
    progress(Message("tagging.progress_opening_encoder", "Opening the encoder"), 0, None)
    subwords, model = open_subwords(options, data.spelling), open_pretrained(options).to(best_device())
    model.get_input_embeddings().requires_grad_(options.train_embeddings)
    torch.manual_seed(seed)
    return TaggingNetwork(encoder_of(model), subwords, layers, options.dropout).to(best_device())


def fine_tune(
    network: TaggingNetwork,
    data: TrainingData,
    options: EncoderOptions,
    validate: Callable[[], float] | None,
    seed: int,
    progress: Progress,
) -> None:
    pieces = in_pieces(data.labelled)
    lengths = [sum(len(w.ids) for w in network.subwords.windows([piece.words])) for piece in pieces]
    steps = -(-len(pieces) // options.batch_size)
    mixed = options.precision == "fastest" and has_bfloat16(network.device)
    frozen = options.gradual_unfreezing and options.epochs > 1
    schedule = Schedule(options.epochs * steps, steps if frozen else 0, options.cut_fraction)
    groups = [
        {"params": [*network.outputs.parameters(), *network.crfs.parameters()]},
        {
            "params": [p for p in network.encoder.parameters() if p.requires_grad],
            "lr": options.learning_rate * options.decay_factor,
        },
    ]
    optimizer = torch.optim.AdamW(
        groups, options.learning_rate, _BETAS, weight_decay=_WEIGHT_DECAY, fused=True
    )
    scheduler = LambdaLR(optimizer, schedule.rate)
    # The same for every batch, so that a word weighs as much in a short text as in a long one.
    words_in_a_batch = sum(len(piece.words) for piece in pieces) / steps

    def run_epoch(random: np.random.Generator) -> Iterator[tuple[int, int]]:
        for done, batch in enumerate(sorted_batches(lengths, options.batch_size, random), 1):
            losses = _losses(
                network,
                [pieces[n] for n in batch],
                mixed=mixed,
                frozen=schedule.is_frozen(scheduler.last_epoch),
            )
            (losses[: 1 if options.tasks == "language" else None].sum() / words_in_a_batch).backward()
            yield done, steps

    name = fingerprint(
        options.model_dump(exclude=_UNNAMED_OPTIONS),
        [(text.words, text.labels) for text in [*pieces, *(data.dev if validate else ())]],
        mixed,  # so that a resumed run never mixes precisions
        data.spelling.model_dump(),
        seed,
    )
    trainer = Trainer(network, optimizer, scheduler, data.work / f"encoder-{name}.safetensors", seed)
    activity = Message("tagging.progress_training_encoder", "Training the encoder")
    trainer.run(run_epoch, options.epochs, activity, progress, validate)


def _losses(network: TaggingNetwork, texts: Sequence[Document], *, mixed: bool, frozen: bool) -> torch.Tensor:
    with torch.set_grad_enabled(not frozen):
        windows = network.subwords.windows([text.words for text in texts])
        vectors = network.vectors(windows, mixed=mixed)
    gold = [network.layers.tags_of(label) for text in texts for label in text.labels]
    return network.losses(
        vectors, torch.tensor(np.array(gold), device=network.device), [len(text.words) for text in texts]
    )
