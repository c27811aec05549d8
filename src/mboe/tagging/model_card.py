"""The README inside a tagger's folder."""

from collections.abc import Sequence

from mboe.core.model_folder import Manifest
from mboe.core.text import listed
from mboe.tagging.evaluation.scoring import TagScores
from mboe.tagging.tagger import TrainingRecord

_ENOUGH_PLAIN_TOKENS = 2000


def describe_scores(scores: TagScores | None) -> str:
    if scores is None:
        return "Its accuracy was not measured."
    language = scores.language
    figures = [f"token accuracy {language.accuracy:.3f}", f"language weighted F1 {language.weighted_f1:.3f}"]
    if scores.entities:
        figures.append(f"entity F1 {scores.entities.f1:.3f}")
    if scores.usage_annotated:
        figures.append(f"cc/ul span F1 {scores.usage_annotated.f1:.3f} (on texts annotated for it)")
    return f"On {scores.texts:,} dev texts: {', '.join(figures)}."


def describe_start(manifest: Manifest) -> str:
    if TrainingRecord.model_validate(manifest.settings).continued:
        return "It started from the packaged tagger, so it has also learned from that tagger's sources."
    return ""


def describe_plain_text(manifest: Manifest) -> str:
    record = TrainingRecord.model_validate(manifest.settings)
    sizes = [f"{tokens:,} tokens of {name}" for name, tokens in record.plain_tokens.items()]
    if not sizes:
        return ""
    if record.mixed_tokens:
        sizes.append(f"{record.mixed_tokens:,} tokens of mixed text")
    sentences = [f"It learned from unlabelled text: {listed(sizes)}."]
    if scarce := [name for name, tokens in record.plain_tokens.items() if tokens < _ENOUGH_PLAIN_TOKENS]:
        sentences.append(f"That is little for {listed(scarce)}, so expect more errors.")
    if not record.texts:
        sentences.append("It saw no labels, so its confidences are estimates from other language pairs.")
    return " ".join(sentences)


def model_card(manifest: Manifest, labels: Sequence[str], scores: TagScores | None, credit: str) -> str:
    record = TrainingRecord.model_validate(manifest.settings)
    encoder, taught = record.encoder, record.model_labelled_tokens
    size = f"{record.texts:,} labelled texts of {record.tokens:,} tokens" if record.texts else "no labels"
    notes = [
        describe_start(manifest),
        describe_plain_text(manifest),
        f"It holds a fine-tuned copy of `{encoder}`, under that model's licence." if encoder else "",
        f"It also learned from {taught:,} model-labelled tokens, which no person checked." if taught else "",
        credit,
    ]
    sources = "\n".join(filter(None, notes))
    return f"""\
# Code-switching tagger

It gives each token one of these labels: {", ".join(f"`{label}`" for label in labels)}.
Its labels are predictions, and some are wrong. Check them before you cite them.

## Accuracy

{describe_scores(scores)}
Expect less on text unlike the training texts.

## Training

Learner `{manifest.learner}`, seed {manifest.seed}, {size}.
{sources}

This folder holds no sentence of the training texts. It holds weights, and hashes of words, parts of
words and pairs of words in names, from which someone could tell whether a given one occurred.
"""
