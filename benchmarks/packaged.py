"""The packaged transformation models on held-out requests, real sentences and attested Guarani forms."""

import argparse
import csv
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from confidence import corpus_lines, rows_of

import mboe
from mboe.core.alphabet import DEFAULT_ALPHABET
from mboe.core.languages import Language, find_language, packaged_languages
from mboe.core.text import nfc, nfd
from mboe.transformation.text.changes import format_change

CONFIDENT = 0.9
SENTENCES = 400
# A stem's forms, without stress marks, by patterns that know nothing of the grammar.
GUARANI_FORMS = {
    "PERSON:1_SI": "a{}",
    "PERSON:2_SI": "re{}",
    "PERSON:1_PL_INC": "[jñ]a{}",
    "PERSON:1_PL_EXC": "ro{}",
    "TYPE:NEG": "nd?o{}r?i",
    "TENSE:FUT_SIM": "o{}ta",
}


def share(found: list[bool]) -> str:
    return f"{sum(found)} of {len(found)} ({sum(found) / max(len(found), 1):.1%})"


def held_out(language: Language) -> str:
    rows, key = rows_of(language.folder / "held-out.tsv", language), language.spelling.key
    found = mboe.load_transform(lang=language.code).predict((r.source, format_change(r.change)) for r in rows)
    right = [key(p.text or "") in map(key, row.target.split("|")) for p, row in zip(found, rows, strict=True)]
    sure = [p.confidence >= CONFIDENT for p in found]
    among = [is_right for is_right, is_sure in zip(right, sure, strict=True) if is_sure]
    return f"right {share(right)}; confident {share(sure)}; right among them {share(among)}"


def real_sentences(language: Language, data: Path) -> str:
    """Affirmative sentences of 2 to 12 words are negated, and the confident negatives affirmed again."""
    model, key = mboe.load_transform(lang=language.code), language.spelling.key
    pattern = re.compile(r"[^\W\d](?:[^\d.!?…:;()\"“”«»])*[.!?]")
    lines = {key(line) for line in corpus_lines(language, data)}
    short = sorted(
        line for line in lines if pattern.fullmatch(line.lstrip("¿¡")) and 2 <= len(line.split()) <= 12
    )
    sample = random.Random(0).sample(short, min(SENTENCES, len(short)))
    negated = model.predict((s, "TYPE:NEG") for s in sample if "TYPE:NEG" not in model.tags_of(s))
    parts = []
    for least in (CONFIDENT, 0.5):
        sure = [p for p in negated if p.text and p.confidence >= least]
        back = model.predict((p.text or "", "TYPE:AFF") for p in sure)
        same = [key(b.text or "") == p.source for b, p in zip(back, sure, strict=True)]
        parts.append(f"at {least} or more {len(sure)} of {len(negated)}, which turn back in {share(same)}")
    return "; ".join(parts)


def unstressed(word: str) -> str:
    return nfc(nfd(word).replace("\u0301", ""))


def attested_guarani(data: Path) -> Iterator[tuple[str, str, str]]:
    """A verb's third person, a change, and the usual spelling of that form in the corpora."""
    language = find_language("gn")
    counts = Counter(
        DEFAULT_ALPHABET.word.findall(language.spelling.key(" ".join(corpus_lines(language, data)).lower()))
    )
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in counts.items():
        spellings[unstressed(word)][word] = count
    with (data / "words" / "guarani-stems.tsv").open(encoding="utf-8") as table:
        stems = {
            language.spelling.key(r["Stem"])
            for r in csv.DictReader(table, delimiter="\t")
            if r["Class"].startswith("V")
        }
    for stem in sorted(stem for stem in stems if len(stem) > 2 and counts[f"o{stem}"] >= 5):
        for change, pattern in GUARANI_FORMS.items():
            prefixes, suffixes = pattern.split("{}")
            possible = (
                before + unstressed(stem) + after
                for before in ("a", "re", "ja", "ña", "ro", "o", "ndo", "no")
                for after in ("", "i", "ri", "ta")
                if re.fullmatch(prefixes, before) and re.fullmatch(suffixes, after)
            )
            forms = sum((spellings[form] for form in possible), Counter[str]())
            if forms.total() >= 3:
                yield f"Ha'e o{stem}", change, forms.most_common(1)[0][0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with text/ and words/")
    data = parser.parse_args().data
    for language in packaged_languages():
        print(f"{language.name}, held-out requests: {held_out(language)}", flush=True)
        if corpus_lines(language, data):
            print(f"{language.name}, real sentences: {real_sentences(language, data)}", flush=True)
    rows = list(attested_guarani(data))
    found = mboe.load_transform(lang="gn").predict((source, change) for source, change, _ in rows)
    right = defaultdict(list)
    for (_, change, form), prediction in zip(rows, found, strict=True):
        right[change.partition(":")[0]].append((prediction.text or "").endswith(f" {form}"))
    for key, outcomes in right.items():
        print(f"Guarani, attested forms, {key}: {share(outcomes)}")


if __name__ == "__main__":
    main()
