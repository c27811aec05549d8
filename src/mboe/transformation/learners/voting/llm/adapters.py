"""Supervised in-context learning: training a LoRA adapter (Hu et al. 2022) on prompts that hold examples."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import peft
import torch
from transformers import get_cosine_schedule_with_warmup

from mboe.core.checkpoints import fingerprint
from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.ml.arrays import shuffled
from mboe.ml.torch.device import Weights
from mboe.ml.torch.training import Trainer
from mboe.transformation.learners.voting.ensemble.member import MemberTraining
from mboe.transformation.learners.voting.llm.causal import CausalModel
from mboe.transformation.learners.voting.llm.prompts import Prompter, arranged
from mboe.transformation.learners.voting.llm.settings import SiclOptions

_QUERY_AND_VALUE = ["q_proj", "v_proj"]
_WARMUP_STEPS = 10
_WEIGHT_DECAY = 0.1


def with_adapter(model: CausalModel) -> CausalModel:
    """A model with room for one adapter at a time."""
    # Where the projections go by other names, peft knows them by the architecture.
    named = any(name.endswith(_QUERY_AND_VALUE[0]) for name, _ in model.network.named_modules())
    config = peft.LoraConfig(
        task_type="CAUSAL_LM",
        r=8,
        lora_alpha=16,
        lora_dropout=0.1,
        target_modules=_QUERY_AND_VALUE if named else None,
    )
    return replace(model, network=peft.get_peft_model(model.network, config).eval())


def use_adapter(model: CausalModel, weights: Weights) -> None:
    # peft skips, without a word, any weights that have no place in the model.
    places = peft.get_peft_model_state_dict(model.network, save_embedding_layers=False)
    if _shapes(places) != _shapes(weights):
        raise MboeError(
            Message(
                "llm.other_model",
                "The adapter was trained on another language model of that name. Train it again.",
            )
        )
    peft.set_peft_model_state_dict(model.network, weights)


def _shapes(weights: Weights) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in weights.items()}


def train_adapter(
    model: CausalModel, prompter: Prompter, options: SiclOptions, k: int, epochs: int, job: MemberTraining
) -> Weights:
    network, rows = model.network, prompter.examples
    torch.manual_seed(job.seed % 2**63)
    for layer in network.modules():
        if isinstance(layer, peft.tuners.lora.LoraLayer):
            layer.reset_lora_parameters("default", True)
    if options.bits:  # a model that needs four bits has no room to keep its activations either
        network.activation_checkpointing_enable()
    nearest = {row: prompter.nearest(row.request, k) for row in rows}
    batches = math.ceil(len(rows) / options.batch_size)

    def epoch(random: np.random.Generator) -> Iterator[tuple[int, int]]:
        arrange = partial(shuffled, random) if options.shuffle else partial(arranged, order="ascending")
        order = shuffled(random, rows)
        for batch in range(batches):
            for row in (together := order[batch::batches]):
                if messages := model.fitted(prompter, row.request, nearest[row], arrange):
                    torch.autograd.backward(model.answer_loss(messages, row.target) / len(together))
            yield batch + 1, batches

    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, options.learning_rate, weight_decay=_WEIGHT_DECAY)
    scheduler = get_cosine_schedule_with_warmup(optimizer, _WARMUP_STEPS, epochs * batches)
    schedule = options.model_dump(exclude={"k", "epochs"})
    name = fingerprint(prompter.language, rows, schedule, k, epochs, str(network.dtype), job.seed)
    trainer = Trainer(network, optimizer, scheduler, job.work / f"sicl-{name}.safetensors", job.seed)
    trainer.run(
        epoch,
        epochs,
        Message("llm.training", "Training an adapter with {k} examples a prompt", k=k),
        job.progress,
    )
    weights = peft.get_peft_model_state_dict(network, save_embedding_layers=False)
    return {name: tensor.detach().cpu().clone() for name, tensor in weights.items()}
