"""Tagging only what is language, so that markup cannot sway the words beside it."""

from collections.abc import Sequence

from mboe.tagging.tagger import Tagger, Tagging, Words
from mboe.tagging.text.labels import OTHER, iso_code, well_formed
from mboe.tagging.text.markup import prose, unusual_words


def predict_prose(tagger: Tagger, texts: Sequence[Words]) -> list[Tagging]:
    """As `tagger.predict`, which is not shown the markup. That gets the tagger's label for no language."""
    unusual = unusual_words(set[str]().union(*texts))
    kept = {at: prose(words) for at, words in enumerate(texts) if unusual and not unusual.isdisjoint(words)}
    results = tagger.predict(
        [list(kept[at].values()) if at in kept else words for at, words in enumerate(texts)]
    )
    other = next((label for label in tagger.labels if iso_code(label) == iso_code(OTHER)), OTHER)
    for at, words in kept.items():
        labels, confidences = [other] * len(texts[at]), [1.0] * len(texts[at])
        for place, label, confidence in zip(words, results[at].labels, results[at].confidences, strict=True):
            labels[place], confidences[place] = label, confidence
        results[at] = results[at]._replace(labels=well_formed(labels), confidences=confidences)
    return results
