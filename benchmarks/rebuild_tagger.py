"""Rebuild the packaged Guarani-Spanish tagger, distilled from an encoder tagger.

python benchmarks/rebuild_tagger.py --data DIR --teacher MODEL --work DIR

The data folder holds GUA-SPA under tagging/ and the unlabelled text under text/. The teacher's labels
stay in --work, so running it again only trains.
"""

import argparse
import time
from pathlib import Path
from random import Random

import mboe
from mboe import Document
from mboe.api.tagging import PACKAGED_MODEL
from mboe.core.checkpoints import fingerprint
from mboe.core.languages import find_language
from mboe.core.model_folder import MANIFEST
from mboe.tagging.model_card import describe_scores

TRAIN, DEV = "tagging/gua_spa_train.txt", "tagging/gua_spa_dev_gold.txt"
# The lines of each that the teacher labels. The parallel text is mostly news, as GUA-SPA is.
UNLABELLED = {
    "text/guarani-parallel.es.txt": 1500,
    "text/guarani-parallel.gn.txt": 15_000,
    "text/guarani-wikipedia.txt": 1500,
}
CREDIT = """
The labelled texts are the training split of GUA-SPA, IberLEF 2023 (Chiruzzo et al. 2023): Paraguayan news
and tweets, labelled by that task's annotators. The word statistics and the model-labelled texts come from
the Guarani-Spanish parallel text of AmericasNLP 2025, and from Guarani Wikipedia (its contributors, as
collected in apertium-grn). mboe's encoder tagger, on XLM-RoBERTa base (Conneau et al. 2020), labelled them.
The two shared tasks state no licence. Every handle in GUA-SPA is `@USER`, so whether a handle is a person
or an organisation is a guess from its context."""


def _chosen(data: Path) -> list[Document]:
    chosen = []
    for name, count in UNLABELLED.items():
        lines = dict.fromkeys(tuple(d.words) for d in mboe.read_documents(data / name) if len(d.words) > 3)
        chosen += [
            Document.from_words(list(words))
            for words in Random(0).sample(list(lines), min(count, len(lines)))
        ]
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--teacher", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--output", type=Path, default=find_language("gn").folder / PACKAGED_MODEL)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    started = time.process_time()
    taught = (
        given.work / f"labels-{fingerprint((given.teacher / MANIFEST).read_text('utf-8'), UNLABELLED)}.jsonl"
    )
    if not taught.exists():
        given.work.mkdir(exist_ok=True)
        mboe.write_documents(mboe.tag_texts(_chosen(given.data), model=given.teacher), taught)
        print(f"Labelled after {time.process_time() - started:.0f} s of CPU time.", flush=True)
    model = mboe.train_tagger(
        given.data / TRAIN,
        dev=given.data / DEV,
        texts=[given.data / name for name in UNLABELLED],
        model_labelled=taught,
        lang="gn",
        seed=given.seed,
    )
    model.save(given.output, CREDIT)
    megabytes = sum(file.stat().st_size for file in given.output.iterdir()) / 1e6
    print(f"Saved {megabytes:.1f} MB after {time.process_time() - started:.0f} s of CPU time.")
    print(describe_scores(model.dev_scores))


if __name__ == "__main__":
    main()
