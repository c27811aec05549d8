"""Fit the confidence of a grammar's answers, and list the attested forms that it consults.

Each language's rows are answered as they are, with their words withheld from the lexicon, with constructions
withheld from the grammar, with a typing mistake, and by the other languages' grammars.
"""

import argparse
import csv
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from mboe.core.alphabet import DEFAULT_ALPHABET
from mboe.core.languages import Language, packaged_languages
from mboe.core.model_folder import array_bytes
from mboe.core.tables import read_table
from mboe.core.text import nfc, nfd
from mboe.ml.loglinear import yes_or_no
from mboe.transformation.change_names import resolver_of
from mboe.transformation.grammar import confidence
from mboe.transformation.grammar.engine import Grammar
from mboe.transformation.grammar.schema import GrammarFile
from mboe.transformation.io.examples import EXAMPLE_COLUMNS, read_examples
from mboe.transformation.resources import packaged_resources
from mboe.transformation.types import Example, Request

Trial = tuple[confidence.Doubts, bool]

FOLDS = 4
TEXTS = {
    "gn": ["guarani-wikipedia.txt", "guarani-parallel.gn.txt"],
    "bzd": ["bribri-sentences.bzd"],
    "nhi": ["nahuatl-treebank.conllu"],
}
# How much each kind of trial counts, beside the rows as they are.
SHARES = {
    "as written": 1.0,
    "words withheld": 0.3,
    "constructions withheld": 0.15,
    "mistyped": 0.1,
    "foreign": 0.1,
}


def corpus_lines(language: Language, data: Path) -> list[str]:
    files = (data / "text" / name for name in TEXTS.get(language.code, ()))
    text = nfc("\n".join(file.read_text(encoding="utf-8") for file in files))
    if language.code == "nhi":
        return [line.partition("= ")[2] for line in text.splitlines() if line.startswith("# text =")]
    if language.code == "bzd":
        with (data / "text" / "bribri-spelling-table.csv").open(encoding="utf-8") as table:
            for typed, standard, *_ in csv.reader(table):
                text = text.replace(nfc(typed), standard)
    return text.splitlines()


def write_attested(language: Language, grammar: Grammar, data: Path) -> None:
    rows = rows_of(data / "transform" / f"{language.data_name}-train.tsv", language)
    text = " ".join([*corpus_lines(language, data), *(row.target for row in rows)])
    words = set(DEFAULT_ALPHABET.word.findall(nfd(language.spelling.key(text))))
    hashes = sorted({confidence.word_hash(grammar.syntax.orthography.read(word)) for word in words})
    (language.folder / confidence.ATTESTED).write_bytes(array_bytes({"hashes": np.array(hashes, np.uint32)}))


def rows_of(path: Path, language: Language) -> list[Example]:
    return read_examples(read_table(path, EXAMPLE_COLUMNS), resolver_of(language))


def trials(file: GrammarFile, rows: Sequence[Example], language: Language) -> Iterator[Trial]:
    grammar = Grammar(file)
    casing = grammar.casing()
    for source, change, target in rows:
        asked, *right = (
            nfd(casing.fold(language.spelling.key(text))) for text in (source, *target.split("|"))
        )
        for text, proposal in list(grammar.propose(Request(asked, change)).items())[:1]:
            if text != asked:
                yield confidence.doubts_about(proposal, grammar), text in right


def without_words(file: GrammarFile, fold: int) -> GrammarFile:
    kept = [lexeme for lexeme in file.lexemes if confidence.word_hash(lexeme.word) % FOLDS != fold]
    return file.model_copy(update={"lexemes": kept})


def without_constructions(file: GrammarFile, fold: int) -> GrammarFile:
    """Its spans lose some of their runs, so that those words can only be copied or misread."""
    spans = {
        name: span.model_copy(
            update={
                "agreeing": {
                    run: w for run, w in span.agreeing.items() if confidence.word_hash(run) % 2 != fold % 2
                }
            }
        )
        for name, span in file.spans.items()
    }
    return file.model_copy(update={"spans": spans})


def mistyped(row: Example, generator: random.Random) -> Example:
    """A letter of its longest word is doubled, dropped or swapped with the next."""
    word = max(DEFAULT_ALPHABET.word.findall(row.source), key=len)
    at = generator.randrange(max(1, len(word) - 2))
    slip = generator.choice(
        [word[at] * 2 + word[at + 1 : at + 2], word[at + 1 : at + 2], word[at : at + 2][::-1]]
    )
    typed = word[:at] + slip + word[at + 2 :]
    # An answer may keep the slip in a word that the change leaves alone.
    return Example(
        row.source.replace(word, typed), row.change, f"{row.target}|{row.target.replace(word, typed)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with transform/ and text/")
    arguments = parser.parse_args()
    rows = {
        language.code: rows_of(language.folder / "held-out.tsv", language)
        for language in packaged_languages()
    }
    found: dict[str, list[Trial]] = {kind: [] for kind in SHARES}
    for language in packaged_languages():
        file, own = packaged_resources(language).grammar_file, rows[language.code]
        assert file is not None
        write_attested(language, Grammar(file), arguments.data)
        generator = random.Random(0)
        foreign = [
            row._replace(change=("TYPE:NEG",), target="")
            for code in rows
            for row in rows[code][::8]
            if code != language.code
        ]
        found["as written"] += trials(file, own, language)
        found["mistyped"] += trials(file, [mistyped(row, generator) for row in own[::2]], language)
        found["foreign"] += trials(file, foreign, language)
        for fold in range(FOLDS):
            found["words withheld"] += trials(without_words(file, fold), own[fold % 2 :: 2], language)
            found["constructions withheld"] += trials(
                without_constructions(file, fold), own[fold % 2 :: 2], language
            )
    signals = [doubts.signals() for kind in found.values() for doubts, _ in kind]
    right = np.array([is_right for kind in found.values() for _, is_right in kind])
    counts = np.concatenate(
        [[SHARES[k] * len(found["as written"]) / len(v)] * len(v) for k, v in found.items()]
    )
    weights = yes_or_no(np.array([list(s.values()) for s in signals], float), right, counts).fit(0.3)
    fitted = dict(zip(signals[0], weights.round(2).tolist(), strict=True))
    confidence.WEIGHTS.write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")
    print(fitted, "\n\nTrial: answers, mean confidence, right; share at 0.9 or more, right among them")
    for kind, outcomes in found.items():
        sure, correct = np.array([d.confidence for d, _ in outcomes]), np.array([r for _, r in outcomes])
        among = f"{correct[sure >= 0.9].mean():.1%}" if (sure >= 0.9).any() else "-"
        print(
            f"{kind}: {len(sure)}, {sure.mean():.1%}, {correct.mean():.1%};",
            f"{(sure >= 0.9).mean():.1%}, {among}",
        )


if __name__ == "__main__":
    main()
