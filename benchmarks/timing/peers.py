"""The rates of loaded systems: the packaged models beside the baseline, LSTMs, CRFsuite and spaCy."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean, median

import tagging_peers

import mboe
from mboe.core.languages import find_language
from mboe.core.progress import silent
from mboe.transformation.io.examples import CHANGE, EXAMPLE_COLUMNS, SOURCE
from mboe.transformation.text.changes import parse_change
from mboe.transformation.types import Request
from timing import inputs
from timing.inputs import Rows
from timing.measuring import Cost, Loader, call, installed, warm

_GUARANI = find_language("gn")
_CORPUS_TOKENS = 1_000_000
_WARM_UP_TEXTS = 50  # of GUA-SPA train, which sets up what each system builds on first use


def _row(name: str, size: int, unit: str, cost: Cost) -> None:
    print(f"| {name} | {size:,} {unit} | {size / cost.seconds:,.0f} | {cost.megabytes:,.0f} |", flush=True)


def _model(lang: str | None, folder: Path | None) -> Callable[[Rows], object]:
    model = mboe.load_transform(lang=lang, model=folder)
    return lambda rows: model.predict((source, change) for source, change in rows)


def _lstm_name(folder: Path) -> str:
    networks = vars(mboe.load_transform(model=folder).learner)["members"][0].networks
    size = mean(sum(weights.numel() for weights in network.parameters()) for network in networks)
    return f"{len(networks)} LSTMs of {size / 1e6:.1f} million parameters"


def _every_lstm(folder: Path) -> Callable[[Rows], object]:
    """A saved ensemble asks only the networks that were chosen to vote; this asks them all."""
    (member,) = vars(mboe.load_transform(model=folder).learner)["members"]
    key = _GUARANI.spelling.key
    return lambda rows: member.ballots(
        [Request(key(s), parse_change(c)) for s, c in rows], range(len(member.voters)), silent
    )


def transformation(given: Namespace) -> None:
    print("\n| A loaded system | Input | A second | Peak MB |\n|---|---|--:|--:|")
    data, scratch, lstm = given.data, given.scratch, given.lstm
    train = inputs.task_rows(data, _GUARANI, "train", EXAMPLE_COLUMNS)
    mboe.train_transform([(s, c, t) for s, c, t in train], scratch / "trees", learner="edit-tree")
    loaders: dict[str, Loader[tuple[str, ...]]] = {
        "Packaged Guarani model": partial(_model, "gn", None),
        "Edit trees": partial(_model, None, scratch / "trees"),
    }
    if lstm and installed("torch", "neural"):
        loaders[_lstm_name(lstm)] = partial(_every_lstm, lstm)
    rows = inputs.task_rows(data, _GUARANI, "test", (SOURCE, CHANGE))
    for name, load in loaders.items():
        _row(name, len(rows), "rows", warm(load, [row[:2] for row in train[:8]], rows))


def _packaged_tagger() -> Callable[[Sequence[str]], object]:
    return lambda texts: sum(len(document.labels) for document in mboe.tag_texts(texts))


def _with_parts() -> Callable[[Sequence[str]], object]:
    """Mixed words are split only when their parts are asked for."""
    return lambda texts: sum(len(document.parts) for document in mboe.tag_texts(texts))


def _crfsuite(folder: Path) -> Callable[[Sequence[str]], object]:
    tag = tagging_peers.load_crfsuite(folder)
    return lambda texts: sum(len(tag(mboe.Document.from_text(text)).labels) for text in texts)


def tagging(given: Namespace) -> None:
    data, scratch = given.data, given.scratch
    train = list(mboe.read_documents(data / "tagging" / "gua_spa_train.txt"))
    loaders: dict[str, Loader[str]] = {
        "Packaged tagger": _packaged_tagger,
        "The same, with parts": _with_parts,
    }
    if installed("pycrfsuite", "peers"):
        tagging_peers.crfsuite_tagger(train, scratch)
        loaders["CRFsuite"] = partial(_crfsuite, scratch)
    if installed("spacy", "peers"):
        call(partial(tagging_peers.train_spacy, train, scratch))
        loaders["spaCy"] = partial(tagging_peers.load_spacy, scratch)
    files = [data / "tagging" / f"gua_spa_{split}.txt" for split in ("dev", "test")]
    unseen = [document.text for file in files for document in mboe.read_documents(file)]
    warm_up = [document.text for document in train[:_WARM_UP_TEXTS]]
    print("\n| A loaded tagger | Input | Tokens a second | Times spaCy | Peak MB |\n|---|---|--:|--:|--:|")
    # The unseen texts take hundredths of a second, which one disturbance would swamp.
    for kind, texts, runs in (
        ("unseen", unseen, 5),
        ("corpus", inputs.corpus_lines(data, _CORPUS_TOKENS), 1),
    ):
        tokens = inputs.token_count(texts)
        turns = [{name: warm(load, warm_up, texts) for name, load in loaders.items()} for _ in range(runs)]
        seconds = {name: median(turn[name].seconds for turn in turns) for name in loaders}
        for name, taken in seconds.items():
            times = f"{seconds['spaCy'] / taken:.1f}" if "spaCy" in seconds else ""
            cells = [name, f"{tokens:,} {kind} tokens", f"{tokens / taken:,.0f}", times]
            print(f"| {' | '.join(cells)} | {turns[0][name].megabytes:,.0f} |", flush=True)
