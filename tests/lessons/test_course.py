import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from lessons.samples import GUARANI, WAV, sound, sql, table

import mboe
from mboe.lessons.course import EntryEdit, ImportReport, StaleDecision, models, rows
from mboe.lessons.course.editing import respelled
from mboe.lessons.course.file import transaction
from mboe.lessons.course.own_words import delete_word, own_words, store_word
from mboe.lessons.entries import Entry, Status
from mboe.lessons.phrases import change_name
from mboe.transformation.grammar.schema import Lexeme

NEW = ["Che apuka ko'ápe", "PERSON:3_SI", ""]


@pytest.fixture
def course(tmp_path):
    course = mboe.create_course(tmp_path / "ñe’ẽ #1.mboe", lang="gn", learner="edit-tree")
    mboe.import_rows(course, table(tmp_path, [*GUARANI, NEW]))
    return course


def last(course):
    return course.entries()[-1]


def test_decisions_and_undo_to_the_start(course):
    entry = last(course)
    entry = course.approve(entry.id, entry.revision, "Ha'e apuka")
    entry = course.correct(entry.id, entry.revision, ["Ha'e opuka", "Opuka"])
    entry = course.reject(entry.id, entry.revision)
    states = [(entry.status, entry.answers)]
    for _ in range(3):
        entry = course.undo(entry.id, entry.revision)
        states.append((entry.status, entry.answers))
    assert states == [
        ("rejected", ()),
        ("corrected", ("Ha'e opuka", "Opuka")),
        ("approved", ("Ha'e apuka",)),
        ("pending", ()),
    ]
    with pytest.raises(mboe.MboeError, match="nothing to undo"):
        course.undo(entry.id, entry.revision)


def test_a_stale_decision_is_refused_even_after_an_undo(course):
    seen = last(course)
    rejected = course.reject(seen.id, seen.revision)
    with pytest.raises(StaleDecision):
        course.approve(seen.id, seen.revision, "Opuka")
    course.undo(seen.id, rejected.revision)
    with pytest.raises(StaleDecision):
        course.undo(seen.id, rejected.revision)


def test_a_sentence_rewritten_in_the_course_keeps_her_answer_for_review(course, tmp_path):
    first = course.entries()[0]
    mended = course.reword(first.id, first.revision, "Che aguata ápe")
    mboe.retrain(course)
    mended = course.entry(mended.id)
    assert (mended.status, mended.answers, mended.suggestion.text) == ("pending", (), first.answers[0])
    assert mboe.import_rows(course, tmp_path / "rows.tsv") == ImportReport(unchanged=15, kept=[2])
    with pytest.raises(mboe.MboeError, match="already has that sentence"):
        course.reword(mended.id, mended.revision, GUARANI[5][0])
    assert replace(course.undo(mended.id, mended.revision), revision=first.revision) == first


@pytest.mark.parametrize(
    ("typo", "mended", "answer", "expected"),
    [
        ("Che agutaa", "Che aguata", "Ha'e ogutaa", "Ha'e oguata"),
        ("Che akarru", "Che akaru", "Che ndakarrúi", "Che ndakarúi"),
        ("Che aguata ko'ape", "Che aguata ko'ápe", "Nde reguata ko'ape", "Nde reguata ko'ápe"),
        ("Che aguata koápe", "Che aguata ko'ápe", "Nde reguata ko'ápe", "Nde reguata ko'ápe"),
        ("Che akaro", "Che akaru", "Che ndakarói", "Che ndakarúi"),
        ("Che akaro", "Che akaru", "Che ndakarúi", "Che ndakarúi"),
        ("Che akar", "Che akaru", "Che ndakari", None),  # the mend meets a suffix, which may change with it
        ("Che akaru", "Che okaru", "Nde rekaru", None),
    ],
)
def test_a_mended_typo_is_mended_in_the_answer_only_where_that_is_plain(typo, mended, answer, expected):
    entry = respelled(Entry("1", typo, ("A",), Status.APPROVED, (answer,)), mended)
    assert (entry.answers, entry.suggested) == (((expected,), ()) if expected else ((), (answer,)))


def test_one_undo_takes_back_a_mend_in_all_the_rows_of_a_sentence(course):
    before = course.entries()
    edit = EntryEdit(source="Che aguata ko'ãpe", translation="Camino aquí", note="Solo esta")
    course.edit("2", 1, edit, all_rows=True)
    mended = course.entries()[:6]
    assert [("ko'ãpe" in e.answers[0], e.translation) for e in mended] == [(True, "Camino aquí")] * 5 + [
        (False, "")
    ]
    assert [entry.id for entry in mended if entry.note] == ["2"]
    course.undo("4", course.entry("4").revision)
    assert [replace(entry, revision=1) for entry in course.entries()] == before


def test_deleting_leaves_no_trace_even_in_the_model_or_a_training_under_way(course):
    secret = course.edit("1", 1, EntryEdit(source="Che asekreto", answers="Che ndasekretói", note="sekreto"))
    course.correct(secret.id, secret.revision, ["Ndasekretói"])
    course.set_recording(secret.id, "answer", WAV + b"sekreto")
    mboe.retrain(course)
    under_way = models.stored_model(course, "trained"), models.answers_to_learn(course)[1]
    course.delete([secret.id])
    assert not models.store_models(course, {"trained": under_way[0]}, under_way[1])
    assert b"ekret" not in course.path.read_bytes()
    mboe.suggest(course)
    assert (course.counts().total(), last(course).suggested) == (15, ("Ha'e opuka ko'ápe",))


def test_a_deleted_word_leaves_the_suggestions_of_decided_rows(tmp_path):
    course = mboe.create_course(tmp_path / "a.mboe", lang="gn")
    course.add(["Che achuta."], [("TYPE:NEG",)])
    store_word(course, Lexeme(word="chuta", word_class="vi", gloss="patear"))
    mboe.suggest(course)
    assert "patear" in str(course.reject("1", 1))
    delete_word(course, 1)
    assert "patear" not in str(course.entries())


def test_a_file_replaced_during_training_gets_nothing_of_the_other_course(course, tmp_path):
    other = mboe.create_course(tmp_path / "other.mboe").path.read_bytes()
    with pytest.raises(mboe.MboeError, match="now holds another course"):
        mboe.retrain(course, progress=lambda *_: course.path.write_bytes(other))
    assert course.path.read_bytes() == other


def test_the_rows_of_a_sentence_share_its_recording(course):
    course.set_recording("1", "sentence", WAV)
    course.set_recording("1", "answer", WAV + b"answer")
    course.add([GUARANI[0][0]], [("DESEO",)])
    course.delete(["1"])
    assert [entry.id for entry in course.entries() if entry.recorded] == ["2", "3", "4", "5", "17"]
    assert (course.recording("17", "sentence").suffix, course.recording("2", "answer")) == (".wav", None)
    for data, message in ((b"Source,Change", "not a sound file"), (WAV * 50_000, "limit of 500 kB")):
        with pytest.raises(mboe.MboeError, match=message):
            course.set_recording("2", "sentence", data)
    course.set_recording("3", "sentence", None)
    assert WAV not in course.path.read_bytes()


@pytest.mark.parametrize("lang", ["gn", "bzd", "yua", "nhi"])
def test_every_name_that_the_app_shows_can_be_typed_as_a_change(lang, tmp_path):
    course, tags = (
        mboe.create_course(tmp_path / "a.mboe", lang=lang),
        mboe.load_transform(lang=lang).distinct_tags,
    )
    for locale in ("es", "en"):
        assert course.parse_changes(change_name((tag,), locale) for tag in tags) == [(tag,) for tag in tags]


def test_a_course_in_any_language_takes_the_names_of_its_own_tags(tmp_path):
    course = mboe.create_course(tmp_path / "a.mboe")
    course.add(["Ake"], [("TYPE:NEG",), ("HERMANO",), ("TONO:A",)])
    assert course.parse_changes(["negativo", "hermana", "tono:á"]) == [
        ("TYPE:NEG",),
        ("HERMANA",),
        ("TONO:Á",),
    ]


def test_a_table_with_a_mistake_or_too_many_rows_changes_nothing(course, tmp_path, monkeypatch):
    before = course.entries()
    with pytest.raises(mboe.MboeError, match="row 3"):
        mboe.import_rows(
            course, table(tmp_path, [["Ake", "A", "Oke"], ["Ye' shka'", "A", "K\ufffd ye' shkàne"]])
        )
    monkeypatch.setattr(rows, "MAX_ENTRIES", len(before))
    with pytest.raises(mboe.MboeError, match="at most"):
        mboe.import_rows(course, table(tmp_path, [["Ake", "A", "Oke"], [*NEW[:2], "Opuka"]]))
    assert course.entries() == before


def test_adding_skips_what_is_there(course):
    assert course.add(["che aguata ko’ápe.", "Ake", "ake"], [("TYPE:NEG",), ("NEW",)]) == 3


def test_pages_skip_nothing_while_rows_are_decided(course):
    first = course.page([Status.GIVEN], 4)
    for entry in first.entries:
        course.reject(entry.id, entry.revision)
    second = course.page([Status.GIVEN], 4, after=int(first.entries[-1].id))
    assert ([entry.id for entry in second.entries], second.earlier, second.later) == (
        list("5678"),
        False,
        True,
    )
    assert [entry.id for entry in course.page(tuple(Status), 2, before=5).entries] == ["3", "4"]
    assert [entry.id for entry in course.page(tuple(Status), 9, "NDEREKARUI").entries] == ["10"]


def test_a_course_with_no_model_learns_before_it_suggests(course):
    mboe.suggest(course)
    assert last(course).suggestion.text == "Ha'e opuka ko'ápe"


def test_retraining_learns_corrections_and_the_file_keeps_the_model(course, tmp_path):
    course.add(["Che aguata"], [("OTRO",)])
    mboe.retrain(course)
    course.correct(last(course).id, last(course).revision, ["Che aguatata"])
    assert models.is_behind(course)
    steps = []
    mboe.suggest(course, progress=lambda *step: steps.append(step))
    assert steps
    assert not models.is_behind(course)

    copy = mboe.open_course(shutil.copy(course.path, tmp_path / "copy.mboe"))
    copy.add(["Che apuka"], [("OTRO",)])
    mboe.suggest(copy)
    assert (last(copy).status, last(copy).suggestion.text) == ("pending", "Che apukata")


def test_a_packaged_model_keeps_what_it_knew_and_a_new_change_is_learned_beside_it(tmp_path):
    course = mboe.create_course(tmp_path / "a.mboe", lang="gn")
    wishes = [[f"Che a{verb}", "ANTOJO", f"Che a{verb}se"] for verb in ("guata", "karu", "jahu", "puka")]
    asked = [["Che añani", "ANTOJO", ""], ["Che añani", "PERSON:2_SI", ""]]
    mboe.import_rows(course, table(tmp_path, [GUARANI[0], *wishes, *asked]))
    mboe.retrain(course)
    wish, person = (entry.suggestion for entry in course.entries([Status.PENDING]))
    assert wish.text == "Che añanise"
    assert person.text == mboe.transform("Che añani", "PERSON:2_SI", lang="gn").text
    assert person.explanation["es"] != person.explanation["en"]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"akaru": "ndakarui"}, "Che ndakarúi ko'ápe."),
        ({"akaru": "ndakarúii"}, "Che ndakarúi ko'ápe."),
        ({"achuta": "ndachutai"}, "Che ndakarúi ko'ápe."),  # a stem that the lexicon lacks
        ({"apuka": "ndapukai", "aguata": "ndaguatai", "ajahu": "ndajahui"}, "Che ndakarui ko'ápe."),
    ],
)
def test_a_spelling_is_learned_from_a_habit_and_not_from_one_slip(answers, expected, tmp_path):
    course = mboe.create_course(tmp_path / "a.mboe", lang="gn")
    given = [[f"Che {old}.", "TYPE:NEG", f"Che {new}."] for old, new in answers.items()]
    mboe.import_rows(course, table(tmp_path, [*given, ["Che akaru ko'ápe.", "TYPE:NEG", ""]]))
    mboe.suggest(course)
    assert last(course).suggested == (expected,)


def test_three_corrections_of_one_sentence_teach_its_other_forms(tmp_path):
    course = mboe.create_course(tmp_path / "a.mboe", lang="nhi")
    answers = {
        "pasado": "Nehwa onitlakwas.",
        "pasado, tú": "Tehwatl otitlakwas.",
        "pasado, negativo": "Nehwa amo onitlakwas.",
        "pasado, nosotros": "",
    }
    mboe.import_rows(course, table(tmp_path, [["Nehwa nitlakwa.", *row] for row in answers.items()]))
    mboe.suggest(course)
    assert last(course).suggested == ("Tehwan otitlakwaskeh.",)


def test_a_course_of_format_2_opens_whole(tmp_path):
    course = mboe.open_course(shutil.copy(Path(__file__).with_name("format-2.mboe"), tmp_path))
    given, corrected, rejected, pending = course.entries()
    assert (course.title, course.language.code) == ("Ñe'ẽ", "gn")
    assert [entry.status for entry in course.entries()] == ["given", "corrected", "rejected", "pending"]
    assert (given.source, given.change, given.answers) == ("Che akaru.", ("TYPE:NEG",), ("Che ndakarúi.",))
    assert (given.own_id, given.topic, given.extra) == ("G-1", "Verbos", (("Página", 12),))
    assert (given.translation, given.answer_translation, given.note) == ("Como.", "No como.", "Ojo")
    assert (corrected.answers, pending.suggested) == (("Nde rekaru.", "Rekaru."), ("Che ndachutái.",))
    assert course.recording(corrected.id, "sentence").data == sound(80)
    assert course.recording(given.id, "answer").data == sound(90)
    assert [(word.word, word.gloss) for word in own_words(course).values()] == [("chuta", "patear")]
    assert [(past.name, past.rows) for past in course.past_imports()] == [("verbos.xlsx", 4)]
    assert course.undo(rejected.id, rejected.revision).status == "pending"
    mboe.suggest(course)
    assert "patear" in " ".join(last(course).suggestion.explanation["es"])


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv"])
def test_a_course_goes_to_a_spreadsheet_and_back(name, course, tmp_path, run_mboe):
    first, second = course.entries()[:2]
    course.correct(first.id, first.revision, ["=Ndaguatái", "Che ndaguatái"])
    course.reject(second.id, second.revision)
    mboe.retrain(course)
    assert run_mboe("export", course.path, "-o", tmp_path / name).returncode == 0
    other = mboe.create_course(tmp_path / "other.mboe", lang="gn")
    mboe.import_rows(other, tmp_path / name)

    def essence(found):
        return [
            (e.source, e.change, e.status, e.answers, e.suggestion and e.suggestion.text)
            for e in found.entries()
        ]

    assert essence(other) == essence(course)
    assert mboe.import_rows(course, tmp_path / name) == ImportReport(unchanged=16)
    mboe.export_course(course, tmp_path / name, examples_only=True)
    assert mboe.train_transform(tmp_path / name, learner="edit-tree").example_count == 15


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (sql("PRAGMA user_version = 3"), "newer mboe"),
        (sql("PRAGMA application_id = 0"), "is not a course"),
        (sql("DELETE FROM settings"), "damaged"),
        (sql("UPDATE entries SET answers = '['"), "damaged"),
        (sql("UPDATE entries SET answers = '[1]'"), "damaged"),
        (sql("UPDATE entries SET status = 'rejected'"), "damaged"),
        (sql("UPDATE entries SET source = x'00'"), "damaged"),
        (sql("UPDATE entries SET source = CAST(x'ff' AS TEXT)"), "damaged"),
        (sql("UPDATE entries SET suggestion = '[]'"), "damaged"),
        (sql("UPDATE entries SET suggestion = x'00'"), "damaged"),
        (sql("UPDATE entries SET revision = 'x'"), "damaged"),
        (sql("ALTER TABLE entries DROP COLUMN note"), "damaged"),
        (sql("DROP TABLE history"), "damaged"),
        (sql("UPDATE settings SET value = x'00' WHERE name = 'language'"), "damaged"),
        (sql("CREATE TRIGGER t AFTER UPDATE ON entries BEGIN DELETE FROM history; END"), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_text("Source\tChange" * 99), "not a course"),
        (Path.unlink, "is not there"),
    ],
)
def test_a_bad_file_gets_a_message(damage, message, course):
    damage(course.path)
    with pytest.raises(mboe.MboeError, match=message):
        mboe.open_course(course.path).entries()


@pytest.mark.parametrize(
    ("statement", "use"),
    [
        ("UPDATE entries SET status = 'x'", lambda course, _: course.counts()),
        ("UPDATE entries SET change = x'00'", lambda course, _: course.contents()),
        ("UPDATE entries SET source = x'00'", lambda course, entry: course.add(["Che ake"], [entry.change])),
        ("UPDATE history SET earlier = '7'", lambda course, entry: course.undo(entry.id, entry.revision)),
    ],
)
def test_damage_gets_its_message_wherever_it_is_read(course, statement, use):
    entry = course.reject(last(course).id, last(course).revision)
    sql(statement)(course.path)
    with pytest.raises(mboe.MboeError, match="damaged"):
        use(course, entry)


@pytest.mark.parametrize(
    ("bug", "raised"),
    [
        (lambda _: len(None), TypeError),
        (lambda database: database.no_such_thing, AttributeError),
        (lambda _: {}["key"], KeyError),
        (lambda _: int("x"), ValueError),
        (lambda database: database.execute("SELECT no_such_column FROM entries"), sqlite3.OperationalError),
        (lambda database: database.execute("SELECT ?"), sqlite3.ProgrammingError),
    ],
)
def test_a_bug_is_not_called_damage_and_changes_nothing(course, bug, raised):
    def empty_it():
        with transaction(course.path, write=True) as database:
            database.execute("DELETE FROM entries")
            bug(database)

    before = course.entries()
    with pytest.raises(raised):
        empty_it()
    assert course.entries() == before


def test_a_learner_that_downloads_is_refused_and_is_not_obeyed_in_a_file(course, tmp_path):
    with pytest.raises(mboe.MboeError, match="A course learns with"):
        mboe.create_course(tmp_path / "new.mboe", learner="sicl")
    sql("UPDATE settings SET value = 'sicl' WHERE name = 'learner'")(course.path)
    sql("DELETE FROM entries WHERE id > 2")(course.path)
    mboe.retrain(mboe.open_course(course.path))
    assert models.stored_model(course, "trained").manifest.learner == "combined"


def test_two_programs_deciding_at_once_lose_nothing(course):
    def decide(name):
        own, won = mboe.open_course(course.path), {}
        for entry in seen:
            with suppress(StaleDecision):
                won[entry.id] = own.correct(entry.id, entry.revision, [name]).answers
        return won

    seen = course.entries()
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(decide, ["Uno", "Dos"])
    assert first.keys().isdisjoint(second)
    assert first | second == {entry.id: entry.answers for entry in course.entries()}


def test_a_full_disk_leaves_the_course_as_it_was(course, tmp_path, run_mboe):
    resource = pytest.importorskip("resource")
    before, size = course.entries(), course.path.stat().st_size
    more = table(tmp_path, [[f"Ake {'a' * n}", "A", "Oke"] for n in range(300)], f"{course.path.stem}.tsv")
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
    result = run_mboe("serve", more, "--port", 0, preexec_fn=limit, timeout=60)
    assert (result.returncode, "on a disk with room" in result.stderr) == (1, True)
    assert course.entries() == before


def test_a_new_course_never_replaces_a_file(course):
    with pytest.raises(mboe.MboeError, match="already exists"):
        mboe.create_course(course.path)
