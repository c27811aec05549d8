import pytest
from tagging.transcript_samples import eaf

import mboe
from mboe.core.tables import Column, read_table, write_table

# Model-written.
TEXT = """Che sy oho ñemuhápe. Mitãnguéra oñembosarái okápe. Che sy oho ñemuhápe.
Ko'ẽrõ ajoguáta peteĩ celular pyahu.
Hoy no tengo ganas de ir a la escuela.
Ehecha ko'ápe https://example.org ha ehai. Oho 25 mitã mbo'ehaópe. NDAIPORI MBA'EVE KO'APE. Ejúna.
Ñande ru omba'apo kokuépe ha
upéi ou ógape.
"""


@pytest.fixture
def text(tmp_path):
    (tmp_path / "text.txt").write_text(TEXT, encoding="utf-8")
    return tmp_path / "text.txt"


def test_only_whole_plain_guarani_sentences_are_picked(text, run_mboe):
    assert run_mboe("sentences", text).stdout.splitlines() == [
        "Che sy oho ñemuhápe.",
        "Mitãnguéra oñembosarái okápe.",
    ]


def test_sentences_come_from_the_tier_that_is_named(tmp_path):
    tiers = [
        ("A", {}, [(0, 1, "Che sy oho ñemuhápe.")]),
        ("B", {}, [(2, 3, "Mitãnguéra oñembosarái okápe.")]),
    ]
    (path := tmp_path / "talk.eaf").write_text(eaf(*tiers), encoding="utf-8")
    assert [pick.sentence for pick in mboe.pick_sentences(path, tier="B")] == [
        "Mitãnguéra oñembosarái okápe."
    ]


def test_a_question_or_a_nasal_vowel_makes_another_sentence(text):
    lines = ["Pe mitã oke ko'ápe.", "¿Pe mitã oke ko'ápe?", "Pe mitã okẽ ko'ápe.", "Pe mitã oke ko’ápe"]
    text.write_text("\n".join(lines), encoding="utf-8")
    assert [pick.sentence for pick in mboe.pick_sentences(text)] == lines[:3]


def test_sentences_are_picked_with_the_tagger_of_their_language(text):
    text.write_text("Amo nicnequi nitlacuaz.\nAmo nicnequi niyaz in escuela.", encoding="utf-8")
    assert [pick.sentence for pick in mboe.pick_sentences(text, lang="nhi")] == ["Amo nicnequi nitlacuaz."]
    assert [pick.loan for pick in mboe.pick_sentences(text, lang="nahuatl", loans=True)] == ["escuela"]


def test_a_loan_reaches_a_lesson_once_it_is_approved(text, tmp_path):
    loans = tmp_path / "loans.xlsx"
    assert [pick.loan for pick in mboe.pick_sentences(text, loans, loans=True)] == ["celular"]
    with pytest.raises(mboe.MboeError, match="No answer has been given or approved"):
        mboe.lesson(loans, lang="gn")
    assert mboe.lesson(loans, lang="gn", include_unreviewed=True).unreviewed == 1

    found = read_table(loans, [Column("Review")])
    found.rows[0].cells[found.header.index("Review")] = "sí"
    write_table(loans, [found.header, found.rows[0].cells])
    ((exercise, question),) = mboe.lesson(loans, lang="gn").questions
    assert (exercise.kind, question.answers, question.unreviewed) == ("loan", ("celular",), False)
    assert set(question.choices) == {"celular", "ajoguáta", "Ko'ẽrõ", "peteĩ"}


def test_every_loan_that_a_teacher_names_is_kept_from_the_distractors(tmp_path):
    header, sentence = ["Source", "Change", "Target"], "Ajogua celular ha radio Luque-pe"
    write_table(tmp_path / "a.tsv", [header, [sentence, "FIND:LOAN", "celular, radio"]])
    assert set(mboe.lesson(tmp_path / "a.tsv").questions[0][1].choices) == {"celular", "Ajogua", "ha"}
    write_table(tmp_path / "a.tsv", [header, [sentence, "FIND:LOAN", "tele"]])
    with pytest.raises(mboe.MboeError, match="row 2: The loan “tele” is not in the sentence"):
        mboe.lesson(tmp_path / "a.tsv")


def test_a_text_with_nothing_fit(tmp_path):
    (tmp_path / "es.txt").write_text("Hoy no tengo ganas de ir.", encoding="utf-8")
    with pytest.raises(mboe.MboeError, match="has no plain sentence"):
        mboe.pick_sentences(tmp_path / "es.txt")


def test_a_text_given_for_a_table_points_to_the_right_command(text):
    with pytest.raises(mboe.MboeError, match=r"`mboe\.pick_sentences`"):
        mboe.lesson(text)
