import pytest

from mboe.core.alphabet import Alphabet, suggested_letters
from mboe.core.spelling import Spelling

ORDINARY = ["Che aguata ko ára", "Nde rekaru kuri", "Ore rojeroky tape rehe", "Peẽ pepurahéi porã"]


@pytest.mark.parametrize(
    ("texts", "letters"),
    [
        (["ta roke:", "ta rokesa:"], ":"),
        (["ka:ti no", "se ni:ra no"], ":"),
        (["KA:TI NO", "SE NI:RA NO"], ":"),
        (["ta mi7a", "7ats ta"], "7"),
        (["ka2 ni13", "ka2 ta3"], "123"),
        (["ti ?ana", "ti ma?a"], "?"),
        (["ne t+ri", "ne k+ye"], "+"),
        (["k@ta mi", "mi s@l"], "@"),
        (["'ima kai", "kai 'ona"], "'"),
        (["Ha'e he'i: aháta", "Ana oporandu: mba'épa", "He'i:«aha»", "Ha'e he'i: ..."], ""),
        (["Aju 10:30 jave", "Reju 11:45", "Oho 2020-pe"], ""),
        (["Reguatápa? he'i", "¿Rekarúpa?", "Néike!", "Mba'e?!"], ""),
        (["He'i 'che' ha 'nde'", "ye' shka'"], ""),
        (["@ana ha @luis", "#paraguay #guarani", "ana@example.org", "http://a.example/b?c=d"], ""),
        ([*ORDINARY, "Ha'e he'i:aháta"], ""),
        ([], ""),
    ],
)
def test_rows_suggest_only_the_signs_that_they_spell_with(texts, letters):
    assert suggested_letters(texts) == letters


def test_named_letters_overrule_the_suggestion_and_add_to_the_language():
    rows, language = ["ta roke:", "ta rokesa:"], Spelling(alphabet=Alphabet(letters="?"))
    assert language.adapted_to(rows).alphabet.signs == ":?"
    assert language.adapted_to(rows, "").alphabet.signs == "?"
    assert language.adapted_to(rows, "@ ɨ").alphabet.letters == "?@ɨ"


def test_a_sign_is_a_letter_only_where_it_touches_a_word():
    text = "(roke: : ?ana), ni꞉ ta˥˩ ka²³"
    assert Alphabet(letters=":?").token.findall(text) == ["roke:", "?ana", "ni꞉", "ta˥˩", "ka²³"]
    assert Alphabet().token.findall(text) == ["roke", "ana", "ni꞉", "ta˥˩", "ka²³"]


def test_an_apostrophe_can_be_a_letter_of_its_own():
    assert Spelling().key("kʻa") == Spelling().key("kʼa")
    contrasting = Spelling(alphabet=Alphabet(letters="ʻ"))
    assert contrasting.key("kʻa") != contrasting.key("kʼa") == contrasting.key("k'a")


def test_an_alphabet_is_stored_with_the_spelling():
    spelling = Spelling.model_validate({"alphabet": {"letters": ":", "invisible": "\u200c"}})
    assert spelling.key("ka:\u200cti") == "ka:ti"
    assert Spelling.model_validate_json(spelling.model_dump_json()) == spelling
    assert Spelling.model_validate_json('{"same_marks": []}') == Spelling()
