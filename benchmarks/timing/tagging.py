"""Tagging: the packaged model beside spaCy and CRFsuite, and each command and format."""

import json
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median_low

import tagging_peers as peers

import mboe
from timing import inputs
from timing.measuring import Loader, call, command, installed, warm
from timing.tables import COSTS, RATES, cost_row, heading, rate_rows

SIZES = (30_000, 300_000)
STREAMED = 10_000_000


def _packaged() -> Callable[[Sequence[str]], object]:
    return lambda texts: sum(len(document.labels) for document in mboe.tag_texts(texts))


def _crfsuite(folder: Path) -> Callable[[Sequence[str]], object]:
    tag = peers.load_crfsuite(folder)
    return lambda texts: sum(len(tag(mboe.Document.from_text(text)).labels) for text in texts)


def _beside_peers(data: Path, scratch: Path, corpora: list[list[str]]) -> None:
    train = list(mboe.read_documents(data / "tagging" / "gua_spa_train.txt"))
    loaders: dict[str, Loader[str]] = {"packaged": _packaged}
    if installed("spacy", "peers"):
        call(partial(peers.train_spacy, train, scratch))
        loaders["spaCy"] = partial(peers.load_spacy, scratch)
    if installed("pycrfsuite", "peers"):
        peers.crfsuite_tagger(train, scratch)
        loaders["CRFsuite"] = partial(_crfsuite, scratch)
    files = [data / "tagging" / f"gua_spa_{split}.txt" for split in ("dev", "test")]
    held_out = [document.text for file in files for document in mboe.read_documents(file)]
    heading("Tokens", *RATES)
    # The held-out texts take hundredths of a second, which one disturbance would swamp.
    for name, sets, tries in (("GUA-SPA dev and test", [held_out], 5), ("Corpus lines", corpora, 1)):
        systems = {
            system: [
                median_low(warm(load, ["Peteĩ , mokõi ."], texts) for _ in range(tries)) for texts in sets
            ]
            for system, load in loaders.items()
        }
        rate_rows(name, list(map(inputs.token_count, sets)), systems)


def run(given: Namespace) -> None:
    corpora = [inputs.corpus_lines(given.data, size) for size in SIZES]
    _beside_peers(given.data, given.scratch, corpora)
    folders: list[Path] = [given.scratch / str(size) for size in SIZES]
    for folder, lines in zip(folders, corpora, strict=True):
        folder.mkdir()
        inputs.text_file(folder / "text.txt", lines)
        inputs.text_file(folder / "line.txt", lines, " ")
        inputs.text_file(folder / "text.jsonl", (json.dumps({"text": line}) for line in lines))

    def tag(name: str, source: str, output: str) -> None:
        cost_row(name, SIZES, [command("tag_file", "tag", f / source, "-o", f / output) for f in folders])

    heading("Tokens", *COSTS)
    cost_row("`tag`, one sentence", [7], [command("tag", "tag", "Che aha Luque-pe con mi hermano.")])
    for suffix in (".txt", ".conllu", ".jsonl", ".json", ".html"):
        tag(f"`tag` text to {suffix}", "text.txt", f"out{suffix}")
    for suffix in (".txt", ".conllu", ".jsonl"):
        tag(f"`tag` a labelled {suffix}", f"out{suffix}", f"again{suffix}")
    tag("`tag` raw .jsonl", "text.jsonl", "again.jsonl")
    tag("`tag` one long line", "line.txt", "line-out.txt")
    costs = [command("score_tags", "score", "tags", f / "out.txt", f / "again.txt") for f in folders]
    cost_row("`score tags`", SIZES, costs)
    cost_row("`sentences`", SIZES, [command("pick_sentences", "sentences", f / "text.txt") for f in folders])
    for name, sizes, output in (
        ("to .xlsx", (10_000, 100_000), "out.xlsx"),
        ("to .txt", (STREAMED,), "out.txt"),
    ):
        texts = (
            inputs.text_file(given.scratch / "in.txt", inputs.corpus_lines(given.data, n)) for n in sizes
        )
        costs = [command("tag_file", "tag", text, "-o", given.scratch / output) for text in texts]
        cost_row(f"`tag` text {name}", sizes, costs)
