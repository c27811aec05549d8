"""Joint decoding: the three heads as one chain over the valid labels, so that no two can disagree."""

import numpy as np

from mboe.tagging.learners.crf.chain import Chain, Transitions, potentials
from mboe.tagging.learners.crf.second_opinion import SecondOpinion
from mboe.tagging.learners.encoder.layers import Layers
from mboe.tagging.learners.encoder.scores import Scores
from mboe.tagging.text.labels import parse_label


def joint_advice(scores: Scores, layers: Layers, share: float) -> SecondOpinion:
    states = layers.states
    labels = [label for label in states.labels if label not in states.undecided]
    parts = np.array([layers.tags_of(label) for label in labels], np.float32)
    tags = [parts[:, columns].argmax(axis=1) for columns in layers.columns[1:]]
    heads = list(zip(scores.transitions, tags, strict=True))
    transitions = Transitions(
        np.prod([head.between[np.ix_(tag, tag)] for head, tag in heads], axis=0),
        np.prod([head.first[tag] for head, tag in heads], axis=0),
        np.prod([head.last[tag] for head, tag in heads], axis=0),
    )
    marginals = Chain(scores.lengths).marginals(potentials(scores.tokens @ parts.T), transitions)
    uses = np.array([[parse_label(label)[:2] == use for use in states.uses] for label in labels], bool)
    return SecondOpinion(marginals @ states.allowed_by(labels), marginals @ uses, share)
