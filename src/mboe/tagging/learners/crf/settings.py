"""How the CRF is trained."""

from pydantic import BaseModel


class CrfSettings(BaseModel):
    members: int = 3
    vector_size: int = 16
    hidden_size: int = 32
    batch_tokens: int = 2500
    epochs: int = 40
    most_steps: int = 1000
    unmarked_share: float = 0.15
    lower_case_share: float = 0
    synthetic_share: float = 0.5  # synthetic tokens for each labelled one
    labelled_share: float = 0.35  # the least share of updates that goes to the labelled texts
    fewest_groups: int = 12  # minibatches of the other texts that a feature must occur in to be kept
    sparse_rate: float = 0.05
    words_only: bool = False  # train only the features that stand for one whole word
    dense_rate: float = 0.015
    decay: float = 0.02  # weight decay, after each round
    feature_dropout: float = 0.4
    word_dropout: float = 0.3
    measure_dropout: float = 0.15
    hidden_dropout: float = 0.2
    margin: float = 2  # added to every wrong state's score, for a softmax margin (Gimpel and Smith 2010)
    name_bonus: float = 0.7  # added after training to the scores of names
    rarity_bonus: float = 0.3  # likewise for rare languages, times the log of how much rarer they are


# Model-labelled texts are enough to learn names without their capitals, too.
# Their labels already have a tagger's lean towards names and rare classes.
DISTILLING = CrfSettings(
    most_steps=4000, synthetic_share=0.2, name_bonus=-0.2, rarity_bonus=0.2, lower_case_share=0.2
)
# A few texts teach a trained model their words. Its shared weights would drift, and lose more than they gain.
CONTINUING = CrfSettings(
    words_only=True,
    sparse_rate=0.15,
    dense_rate=0,
    margin=0,
    feature_dropout=0,
    word_dropout=0,
    measure_dropout=0,
    hidden_dropout=0,
    name_bonus=0,
    rarity_bonus=0,
)
