"""Rebuild the packaged Kichwa-Spanish and Nahuatl-Spanish taggers, and score them.

python benchmarks/rebuild_small_taggers.py --data DIR
"""

import argparse
from pathlib import Path
from statistics import fmean

import pair_corpora
from any_pair import HEADER, print_row
from pair_corpora import NAHUATL, QUECHUA, SPANISH

import mboe
from mboe.core.languages import PACKAGED_TAGGER, find_any_language

_SPANISH_CREDIT = (
    "So is most of the Spanish, from a Guarani-Spanish parallel text. AmericasNLP states no licence."
)
_CREDITS = {
    "qu": f"""
The labelled texts are chapters of Killkan (Taguchi and others, CC BY 4.0), in Ecuadorian Kichwa, with
that corpus's labels and word boundaries. The dev texts are other chapters. The unlabelled text has the
labelled texts' Spanish translations. Its `qu` is Southern Quechua, from the AmericasNLP 2025 shared task.
{_SPANISH_CREDIT}
As in Killkan, a name has the label of its language. Accuracy on Southern Quechua was not measured.""",
    "nhi": f"""
The labelled texts are recordings in the UD Western Sierra Puebla Nahuatl ITML treebank (Pugh, Huerta Mendez,
Sasaki and Tyers 2022, CC BY-SA 4.0). Their labels were derived by rule from the capitals with which its
transcribers marked Spanish, and some Spanish is unmarked there. The dev texts are two other recordings.
The unlabelled text is the rest of that treebank with its translations, and Nahuatl of many varieties from the
AmericasNLP 2025 shared tasks.
{_SPANISH_CREDIT}
A name has the label of its language. Accuracy on other varieties of Nahuatl was not measured.""",
}


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    data = parser.parse_args().data
    spanish = _lines(data / SPANISH)
    rows = [line.split("\t") for line in _lines(data / "transform/nahuatl_omitlan-train.tsv")[1:]]
    nahuatl = [*pair_corpora.nahuatl_treebank(data, "text"), *sorted({row[-1] for row in rows})]
    sources = {
        "qu": (pair_corpora.kichwa(data), _lines(data / QUECHUA), pair_corpora.translations(data, "train")),
        "nhi": (
            pair_corpora.nahuatl(data),
            nahuatl + _lines(data / NAHUATL)[::3],  # a third, or the other varieties would swamp this one
            pair_corpora.nahuatl_treebank(data, "text[spa]"),
        ),
    }
    print(HEADER)
    for code, (pair, own, translations) in sources.items():
        model = mboe.train_tagger(
            pair.train,
            dev=pair.dev,
            texts={code: own, "es": spanish + translations},
            lang=code,
            options={"crf_weight": 0},  # a CRF would add megabytes, and little accuracy
        )
        folder = find_any_language(code).folder / PACKAGED_TAGGER
        model.save(folder, _CREDITS[code])
        print_row(code, pair, iter([model]))
        control = model.tag(pair_corpora.translations(data, "dev"))
        spanish_only = fmean(set(text.labels) <= {"es", "other"} for text in control)
        megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
        print(f"{megabytes:.1f} MB. Spanish sentences with only Spanish words: {spanish_only:.1%}.")


if __name__ == "__main__":
    main()
