"""Tables 4 to 6 of Muñoz-Ortiz and Vilares (2023) beside ours, the best model, and an ablation.

python benchmarks/encoders.py --data DIR --work DIR [--test]

Checkpoints stay in --work, so running it again carries on. The test split is for reporting finished
models: choose designs without --test.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rebuild_tagger import DEV, TRAIN
from tagging_accuracy import HEADER, print_row

import mboe
from mboe import Document, TaggerModel
from mboe.cli.console import progress_bar

XLM_R, MBERT = "FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"
# A twentieth of the paper's epochs, at twenty times its rate.
_BRIEF = {"epochs": 5, "learning_rate": 4e-4, "train_embeddings": False}
STAND_INS = {
    "single-nllb": {**_BRIEF, "encoder": XLM_R, "layers": 4},
    "mtl-nllb": {**_BRIEF, "encoder": XLM_R},
    "mtl-beto-gn": {**_BRIEF, "encoder": MBERT, "layers": 4},
}
PUBLISHED: dict[str, list[tuple[float, ...]]] = {
    "single-nllb": [(0.8530, 0.8502, 0.8530, 0.8500, 0.6699, 0.6056, 0.6294)],
    "mtl-nllb": [
        (0.8288, 0.8205, 0.8288, 0.8241, 0.5667, 0.5510, 0.5566),
        (0.4021, 0.3744, 0.3878, 0.4709, 0.4384, 0.4541),
        (0.2500, 0.1584, 0.1939, 0.3360, 0.2129, 0.2606),
    ],
    "mtl-beto-gn": [
        (0.8295, 0.8236, 0.8295, 0.8226, 0.5880, 0.5429, 0.5604),
        (0.4663, 0.3744, 0.4153, 0.5337, 0.4286, 0.4754),
        (0.2824, 0.1188, 0.1674, 0.3411, 0.1436, 0.2021),
    ],
}
_FIGURES = ("precision", "recall", "f1")
_OF_LANGUAGE = ["accuracy", *(f"{mean}_{figure}" for mean in ("weighted", "macro") for figure in _FIGURES)]
_OF_SPANS = [*_FIGURES, *(f"unlabelled_{figure}" for figure in _FIGURES)]
_TASKS = {"language": _OF_LANGUAGE, "entities": _OF_SPANS, "usage": _OF_SPANS}

SMALL_DEFAULT = {"layers": 4, "epochs": 6, "decay_factor": 0.1}


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path

    def train(self, learner: str, options: Mapping[str, Any]) -> TaggerModel:
        with progress_bar() as progress:
            return mboe.train_tagger(
                self.data / TRAIN,
                dev=self.data / DEV,
                lang="gn",
                learner=learner,
                options=options,
                work=self.work,
                progress=progress,
            )

    def gold(self, split: str) -> list[Document]:
        return list(mboe.read_documents(self.data / DEV.replace("dev", split)))


def _print(name: str, model: TaggerModel, gold: Sequence[Document]) -> None:
    print_row(name, gold, list(model.tag(gold)))


def paper(bench: Bench, splits: Sequence[str], small: bool) -> None:
    for table, (preset, published) in enumerate(PUBLISHED.items(), 4):
        model, gold = bench.train(preset, STAND_INS[preset] if small else {}), bench.gold(splits[-1])
        scores = mboe.score_tags(gold, list(model.tag(gold)))
        print(f"\nTable {table}, {preset}: ours on {splits[-1]}, and in brackets the paper's on test.")
        print(f"Stood in: {STAND_INS[preset] if small else 'nothing'}")
        for (task, figures), theirs in zip(_TASKS.items(), published, strict=False):
            ours = (getattr(getattr(scores, task), figure) for figure in figures)
            cells = (
                f"{figure} {a:.4f} ({b:.4f})" for figure, a, b in zip(figures, ours, theirs, strict=True)
            )
            print(f"  {task}: {', '.join(cells)}", flush=True)


def best(bench: Bench, splits: Sequence[str], small: bool) -> None:
    model = bench.train("encoder", {})
    print(f"\nThe default encoder learner.\n{HEADER}")
    for split in splits:
        _print(split, model, bench.gold(split))


def ablation(bench: Bench, splits: Sequence[str], small: bool) -> None:
    base, gold = SMALL_DEFAULT if small else {}, bench.gold("dev")
    print(f"\nAblation on dev, of the default learner with {base or 'no options'}.\n{HEADER}")
    _print("as it is", bench.train("encoder", base), gold)
    # This finds the same network in its checkpoint.
    _print("without the fast tagger", bench.train("encoder", {**base, "fast_share": 0}), gold)


def main() -> None:
    parts = {part.__name__: part for part in (paper, best, ablation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--budget", choices=["small", "paper"], default="small")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--test", action="store_true", help="also score the test split")
    given = parser.parse_args()
    splits = ["dev", "test"] if given.test else ["dev"]
    for name in given.only:
        parts[name](Bench(given.data, given.work), splits, given.budget == "small")


if __name__ == "__main__":
    main()
