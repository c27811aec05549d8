"""One label as three, so that `es-b-cc` is (es, O, B-cc): Muñoz-Ortiz and Vilares (2023), section 3.1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mboe.tagging.learners.crf.states import LabelStates, allowed_steps
from mboe.tagging.text.labels import NAME, Label, parse_label

OUTSIDE = Label("")
Triple = tuple[str, Label, Label]  # a language, a place in an entity, and a place in a cc or ul span


class SpanLayer:
    """The BIO tags of one head, and the steps between them that are allowed."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self.tags = [OUTSIDE, *labels]
        self.may_follow, self.may_open = allowed_steps(self.tags)

    def tag_of(self, label: Label) -> Label:
        return label if label in self.tags else OUTSIDE


class Layers:
    """The three heads' tag sets. Their scores lie side by side in one array, at `columns`."""

    def __init__(self, states: LabelStates) -> None:
        self.states = states
        parsed = list(map(parse_label, states.labels))
        self.languages = sorted({label.language for label in parsed})
        self.entities = SpanLayer([label for label in parsed if label.kind and label.language == NAME])
        self.usage = SpanLayer([label for label in parsed if label.kind and label.language != NAME])
        first, second, self.width = np.cumsum(
            [len(self.languages), len(self.entities.tags), len(self.usage.tags)]
        ).tolist()
        self.columns = slice(0, first), slice(first, second), slice(second, self.width)
        self._spelt = dict(zip(parsed, states.labels, strict=True))

    def split(self, label: str) -> Triple:
        parsed = parse_label(label)
        return parsed.language, self.entities.tag_of(parsed), self.usage.tag_of(parsed)

    def join(self, triple: Triple) -> str:
        language, entity, usage = triple
        return self._spelt.get(usage if entity == OUTSIDE else entity, language)

    def tags_of(self, label: str) -> NDArray[np.bool_]:
        """[column]: each head's tag for a label."""
        tag_sets: tuple[Sequence[object], ...] = (self.languages, self.entities.tags, self.usage.tags)
        return np.array(
            [tag == own for tags, own in zip(tag_sets, self.split(label), strict=True) for tag in tags]
        )
