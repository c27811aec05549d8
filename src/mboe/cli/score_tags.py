from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import mboe
from mboe.cli.console import print_columns, print_json, say
from mboe.cli.options import AsJson
from mboe.cli.tagging_options import LabelKey

if TYPE_CHECKING:
    from mboe.tagging.evaluation.scoring import ClassScores, TagScores

_SPAN_LAYERS = {
    "entities": "Named entities",
    "usage": "Code changes and loans, all texts",
    "usage_annotated": "Code changes and loans, annotated texts only",
}


def score_tags(
    gold: Annotated[Path, Argument(metavar="GOLD", help="The right labels.")],
    predicted: Annotated[Path, Argument(metavar="PREDICTED", help="A tagger's labels for the same tokens.")],
    against: Annotated[
        Path | None, Option(metavar="OTHER", help="Compare with another tagger's labels for the same tokens.")
    ] = None,
    label_key: LabelKey = None,
    as_json: AsJson = False,
) -> None:
    """The GUA-SPA metrics, with intervals, figures for each class and a confusion matrix."""
    scores = mboe.score_tags(gold, predicted, against=against, label_key=label_key)
    _warn_of_other_names(scores)
    if as_json:
        print_json(scores)
        return
    print(f"{scores.texts:,} texts, {scores.tokens:,} tokens. Intervals resample texts.\n\nLanguage")
    averages = {"Weighted": "weighted_", "Macro": "macro_", "Accuracy": None}
    _print_layer(scores, "language", averages, scores.language.classes)
    print("\nConfusion matrix: a row for each gold class, a column for each predicted one")
    confusion = scores.language.confusion
    print_columns([["", *confusion], *([name, *map(str, row.values())] for name, row in confusion.items())])
    for layer, title in _SPAN_LAYERS.items():
        if found := getattr(scores, layer):
            print(f"\n{title} ({found.texts:,} texts)")
            _print_layer(scores, layer, {"Labelled": "", "Unlabelled": "unlabelled_"}, found.classes)


def _warn_of_other_names(scores: "TagScores") -> None:
    """A tagger that learned from plain text names its classes as it was told, not as the gold texts do."""
    confusion = scores.language.confusion
    never_given = [name for name in confusion if not any(row[name] for row in confusion.values())]
    pairs = [
        f"{gold} and {given}"
        for gold in never_given
        for given, count in confusion[gold].items()
        if not any(confusion[given].values()) and 2 * count > sum(confusion[gold].values())
    ]
    if pairs:
        say(
            f"These may be two names for one class, and count as errors: {'; '.join(pairs)}. Rename one, or "
            "give GOLD as --dev when you train from plain text, which matches the names."
        )


def _print_layer(
    scores: "TagScores", layer: str, averages: dict[str, str | None], classes: "dict[str, ClassScores]"
) -> None:
    rows = [["", "Precision", "Recall", "F1", "Gold", "95% interval"]]
    if scores.differences:
        rows[0] += ["Difference", "95% interval", "p"]
    for title, prefix in averages.items():
        names = (
            ["", "", "accuracy"] if prefix is None else [prefix + n for n in ("precision", "recall", "f1")]
        )
        figures = [f"{getattr(getattr(scores, layer), name):.4f}" if name else "" for name in names]
        key = f"{layer}.{names[-1]}"
        rows.append([title, *figures, "", "{:.4f} to {:.4f}".format(*scores.intervals[key])])
        if gap := scores.differences.get(key):
            rows[-1] += [f"{gap.value:+.4f}", f"{gap.low:+.4f} to {gap.high:+.4f}", f"{gap.p_value:.3f}"]
    for name, found in classes.items():
        figures = [f"{figure:.4f}" for figure in (found.precision, found.recall, found.f1)]
        rows.append([f"  {name}", *figures, f"{found.support:,}", *[""] * (len(rows[0]) - 5)])
    print_columns(rows)
