"""A Hugging Face causal model on this computer: loading it, fitting a prompt to it, and asking it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, Self

import torch
import transformers
from bitsandbytes.nn.parametrize import replace_parameter_4bit

from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.core.text import shorten
from mboe.ml.torch.device import best_device
from mboe.transformation.learners.voting.llm.prompts import Chat, Prompter, most_tokens
from mboe.transformation.types import Example, Request

# For a base model, which has no chat template.
_PLAIN_TEMPLATE = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
_TOKENS_PER_BATCH = 4096
_LONGEST_PROMPT = 8192


def _quantise_experts(network: torch.nn.Module, device: torch.device) -> None:
    """Transformers quantises only linear layers, and nearly all of a Mixtral is in stacks of experts."""
    for module in list(network.modules()):
        for name in [name for name, tensor in module.named_parameters(recurse=False) if tensor.dim() == 3]:
            replace_parameter_4bit(module.to(device), name)


@contextmanager
def _opening(name: str, *, download: bool) -> Iterator[dict[str, Any]]:
    """Gives the arguments that keep `from_pretrained` from running a model's code."""
    transformers.utils.logging.set_verbosity_error()
    transformers.utils.logging.disable_progress_bar()
    try:
        yield {"local_files_only": not download, "trust_remote_code": False}
    except (OSError, ValueError) as error:
        remedy = (
            Message("llm.name_a_model", "Give the name or folder of a causal model with safetensors weights.")
            if download
            else Message(
                "llm.fetch_it",
                "Using a model downloads nothing. If you trust this one, fetch it with `hf download`.",
            )
        )
        raise MboeError(
            Message(
                "llm.cannot_open",
                "The language model “{name}” cannot be opened. {remedy}",
                name=shorten(name, 200),
                remedy=remedy,
            )
        ) from error


def check_model(name: str) -> None:
    """Fail at once if the model is missing or gated, without fetching its weights."""
    with _opening(name, download=True) as safely:
        transformers.AutoConfig.from_pretrained(name, **safely)


@dataclass(frozen=True)
class CausalModel:
    network: Any
    tokenizer: Any

    @classmethod
    def open(cls, name: str, bits: int | None, *, download: bool) -> Self:
        device = best_device()
        dtype = torch.bfloat16 if device.type == "cuda" else torch.float32
        four_bits = bits and transformers.BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype
        )
        with _opening(name, download=download) as safely:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safely)
            network = transformers.AutoModelForCausalLM.from_pretrained(
                name,
                dtype=dtype,
                quantization_config=four_bits,
                device_map="cpu",
                use_safetensors=True,
                **safely,
            )
        if bits:
            _quantise_experts(network, device)
        tokenizer.chat_template = tokenizer.chat_template or _PLAIN_TEMPLATE
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return cls(network.to(device).eval(), tokenizer)

    @property
    def _context(self) -> int:
        return getattr(self.network.config, "max_position_embeddings", _LONGEST_PROMPT)

    def tokens(self, messages: Chat) -> list[int]:
        asking = messages[-1]["role"] == "user"
        return list(
            self.tokenizer.apply_chat_template(
                messages, add_generation_prompt=asking, enable_thinking=False, return_dict=False
            )
        )

    def fitted(
        self,
        prompter: Prompter,
        request: Request,
        nearest: Sequence[Example],
        arrange: Callable[[Sequence[Example]], Sequence[Example]],
    ) -> Chat | None:
        """The prompt with as many of the nearest examples as fit. None if even the question is too long."""
        for count in range(len(nearest), -1, -1):
            messages = prompter.messages(arrange(nearest[:count]), request)
            if len(self.tokens(messages)) + most_tokens(request) <= self._context:
                return messages
        return None

    def answer_loss(self, messages: Chat, answer: str) -> torch.Tensor:
        """Cross-entropy over the answer and its end-of-turn token. The prompt's tokens are left out."""
        whole = self.tokens([*messages, {"role": "assistant", "content": answer}])
        count = len(whole) - sum(takewhile(bool, map(int.__eq__, self.tokens(messages), whole)))
        tokens = torch.tensor([whole], device=self.network.device)
        logits = self.network(input_ids=tokens[:, :-1], logits_to_keep=count, use_cache=False).logits
        return torch.nn.functional.cross_entropy(logits[0, -count:].float(), tokens[0, -count:])

    def replies(self, prompts: Sequence[tuple[list[int], int]], report: Callable[[int], None]) -> list[str]:
        """Greedy replies to (tokens, most new tokens). One that reaches its limit unended is empty."""
        # Longest first, so that running out of memory happens at once or never.
        waiting = sorted(range(len(prompts)), key=lambda row: -len(prompts[row][0]))
        found: dict[int, str] = {}
        while waiting:
            size = max(1, _TOKENS_PER_BATCH // len(prompts[waiting[0]][0]))
            rows, waiting = waiting[:size], waiting[size:]
            found.update(zip(rows, self._generate([prompts[row] for row in rows]), strict=True))
            report(len(found))
        return [found[row] for row in range(len(prompts))]

    @cached_property
    def _endings(self) -> set[int]:
        """The tokens that end a turn or a line."""
        pieces = self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))])
        own = self.network.generation_config.eos_token_id or self.tokenizer.eos_token_id
        lines = (token for token, piece in enumerate(pieces) if "\n" in piece)
        return {*lines, self.tokenizer.eos_token_id, *(own if isinstance(own, list) else [own])}

    @torch.no_grad()
    def _generate(self, prompts: Sequence[tuple[list[int], int]]) -> list[str]:
        tokens, limits = zip(*prompts, strict=True)
        batch = self.tokenizer.pad({"input_ids": list(tokens)}, padding_side="left", return_tensors="pt")
        width = batch["input_ids"].shape[1]
        written = self.network.generate(
            **batch.to(self.network.device),
            do_sample=False,
            repetition_penalty=1.0,  # an answer mostly repeats its source
            max_new_tokens=min(max(limits), self._context - width),
            eos_token_id=sorted(self._endings),
            pad_token_id=self.tokenizer.pad_token_id,
        )
        replies = []
        for new, limit in zip(written[:, width:].tolist(), limits, strict=True):
            end = next((n for n, token in enumerate(new[:limit]) if token in self._endings), -1)
            replies.append(self.tokenizer.decode(new[: end + 1], skip_special_tokens=True))
        return replies
