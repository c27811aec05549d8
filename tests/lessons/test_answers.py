import pytest
from lessons.answer_cases import CASES

import mboe
from mboe.core.languages import find_language
from mboe.core.text import nfc
from mboe.lessons.answers import wordings
from mboe.lessons.keys import keys_for


@pytest.mark.parametrize(("lang", "typed", "answers", "expected"), CASES)
def test_shared_cases(lang, typed, answers, expected):
    verdict = mboe.check_answer(typed, answers, lang=lang)
    marked = [
        [piece.text for piece in pieces if piece.marked] for pieces in (verdict.typed, verdict.expected)
    ]
    assert verdict.right == (expected is True)
    assert marked == ([[], []] if expected is True else [list(map(nfc, letters)) for letters in expected])


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("(Che) aguata", ["Aguata"]),
        ("Aguata (che).", ["Aguata."]),
        ("Aguata.(Yo camino)", ["Aguata."]),
        ("Che aguata kuri - Che aguatákuri", ["Che aguata kuri", "Che aguatákuri"]),
        ("Ejúke ko'ápe - he'i che sy", ["Ejúke ko'ápe - he'i che sy"]),
        ("(Aguata)", ["Aguata"]),
    ],
)
def test_optional_words_and_other_wordings(answer, expected):
    assert wordings([answer]) == expected
    assert all(mboe.check_answer(text, answer).right for text in [answer, *expected])


def test_words_in_brackets_may_be_typed():
    assert mboe.check_answer("che aguata", "(Che) aguata").right


def test_keys_cover_the_text():
    assert "g̃" in keys_for(find_language("gn"), [])
    assert keys_for(find_language("bzd"), ["Kë̀ shkàne̠"]) == keys_for(find_language("bzd"), [])
    assert set(keys_for(None, ["Łééchąą’í ą́"])) == {"'", "ą", "ł", "\u0328", "\u0301"}
