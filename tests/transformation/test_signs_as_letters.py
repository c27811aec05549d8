"""The toy language, with a colon for length at the end of its past tense and its pronoun."""

import pytest
from transformation import toy_language as toy

import mboe


def respelled(text):
    return text.replace("wa", "wa:").replace("Tu", "Tu:")


def rows(stems, seed):
    return [
        (respelled(source), change, respelled(target)) for source, change, target in toy.rows(stems, seed)
    ]


def test_a_model_learns_and_keeps_the_letters_of_its_examples(tmp_path):
    mboe.train_transform(rows(5, 0), tmp_path / "model")
    model = mboe.load_transform(model=tmp_path / "model")
    assert model.sources.spelling.alphabet.signs == ":"
    past = mboe.transform("Tu: kefozi ba", "TENSE:PAS", model=model)
    assert (past.text, past.explanation.changes[0].new) == ("Tu: kefoziwa: ba", "kefoziwa:")
    assert mboe.transform("Mi nafoziwa: ba", "TYPE:NEG", model=model).text == "Mi ani nafoziwa:h ba"


@pytest.mark.parametrize(("letters", "signs"), [("none", ""), ("+", "+")])
def test_named_letters_overrule_the_examples(letters, signs):
    model = mboe.train_transform(rows(12, 0), learner="edit-tree", letters=letters)
    assert model.sources.spelling.alphabet.signs == signs


def test_a_grammar_names_its_own_signs(tmp_path):
    grammar = toy.GRAMMAR.replace('"wa"', '"wa:"').replace("format = 1", 'format = 2\nalphabet = ":"')
    (tmp_path / "toy.toml").write_text(grammar, encoding="utf-8")
    model = mboe.train_transform(rows(1, 0), learner="grammar", grammar=tmp_path / "toy.toml")
    assert mboe.transform("Mi nafoziwa: ba", "TYPE:NEG", model=model).text == "Mi ani nafoziwa:h ba"
