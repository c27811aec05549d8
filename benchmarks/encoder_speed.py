"""An encoder tagger's speed on one thread, beside a plain float32 transformers loop over the same encoder.

python benchmarks/encoder_speed.py --data DIR --model DIR
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from rebuild_tagger import DEV

import mboe

_ROUNDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--model", type=Path, required=True, metavar="DIR")
    given = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    texts = [document.words for document in mboe.read_documents(given.data / DEV)]
    fastest: Any = mboe.load_tagger(given.model).tagger
    exact = replace(fastest, options=fastest.options.model_copy(update={"precision": "float32"}))
    network = fastest.network

    def loop() -> None:
        for words in texts:
            ids = network.subwords.tokenizer.encode(words, is_pretokenized=True).ids
            network.encoder(input_ids=torch.tensor([ids], device=network.device))

    systems: dict[str, Callable[[], object]] = {
        "A plain loop: a text at a time, with no heads or decoding": loop,
        "mboe, float32": lambda: exact.predict(texts),
        "mboe, as it comes": lambda: fastest.predict(texts),
    }
    seconds = dict.fromkeys(systems, float("inf"))
    for _ in range(_ROUNDS):
        for name, run in systems.items():
            started = time.process_time()
            run()
            seconds[name] = min(seconds[name], time.process_time() - started)
    print("| | Tokens a second | Ratio |\n|---|--:|--:|")
    for name, taken in seconds.items():
        print(
            f"| {name} | {sum(map(len, texts)) / taken:,.0f} | {next(iter(seconds.values())) / taken:.1f} |"
        )


if __name__ == "__main__":
    main()
