"""Writing each format, and reading it back."""

import io
import json
from dataclasses import replace

import conllu
import openpyxl
import pytest
from hypothesis import given, settings
from tagging.samples import SAMPLE, content, documents, labelled

import mboe
from mboe.core.text import nfc

ROUND_TRIPS = {
    "gua-spa": "out.txt",
    "columns": "out.tsv",
    "conllu": "out.conllu",
    "jsonl": "out.jsonl",
    "label-studio": "out.json",
    "table": "out.csv",
}
TREEBANK = """\
# sent_id = s1
# text = Okula zum Bahnhof.
1\tOkula\tokul\tNOUN\t_\t_\t0\troot\t_\tCSID=TR|Lang=tr|Gloss=school
2-3\tzum\t_\t_\t_\t_\t_\t_\t_\t_
2\tzu\tzu\tADP\t_\t_\t4\tcase\t_\tCSID=DE|Lang=de
3\tdem\tder\tDET\t_\t_\t4\tdet\t_\tCSID=DE|Lang=de
4\tBahnhof\tBahnhof\tNOUN\t_\t_\t1\tobl\t_\tCSID=DE|Lang=de|SpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\tCSID=OTHER

"""


def written(given, format, **options):
    stream = io.StringIO()
    mboe.write_documents(given, stream, format=format, **options)
    return stream.getvalue()


@pytest.mark.parametrize(("format", "name"), [*ROUND_TRIPS.items(), (None, "a.xlsx"), (None, "a.ods")])
def test_all_three_layers_survive_and_the_format_is_recognised(tmp_path, format, name):
    mboe.write_documents(SAMPLE, tmp_path / name, format=format)
    assert content(mboe.read_documents(tmp_path / name)) == content(SAMPLE)


@pytest.mark.parametrize(("format", "name"), ROUND_TRIPS.items())
@settings(max_examples=60)
@given(document=documents())
def test_any_text_survives(tmp_path_factory, format, name, document):
    path = tmp_path_factory.getbasetemp() / name
    mboe.write_documents([*SAMPLE, document], path, format=format)
    found = list(mboe.read_documents(path))[-1]
    assert (list(map(nfc, found.words)), found.labels) == (list(map(nfc, document.words)), document.labels)


def test_the_conllu_package_reads_every_layer():
    first = replace(SAMPLE[0], text="María González oho Luque-pe, pero no le gustó.")
    (sentence,) = conllu.parse(written([first], "conllu"))
    assert sentence.metadata == {"sent_id": "a1", "text": first.text}
    assert [sentence[place]["misc"] for place in (2, 3, 6)] == [
        {"Lang": "gn", "CSID": "gn"},
        {"Lang": "und", "CSID": "ne", "NER": "B-loc", "SpaceAfter": "No"},
        {"Lang": "es", "CSID": "es", "Use": "I-cc"},
    ]


def test_a_sentence_id_has_no_space_or_slash():
    (sentence,) = conllu.parse(written([replace(SAMPLE[0], id="Ña Ramona.txt/3")], "conllu"))
    assert sentence.metadata["sent_id"] == "Ña_Ramona.txt-3"


def test_fields_with_the_names_of_mboes_own_are_kept(write):
    stream = io.StringIO()
    mboe.tag_file(write("in.jsonl", '{"text": "che", "tokens": 1, "labels": ["news"]}'), stream)
    assert json.loads(stream.getvalue()).items() >= {"original_tokens": 1, "labels": ["news"]}.items()


def test_a_treebank_gives_the_labels_of_the_chosen_key(write):
    path = write("tb.conllu", TREEBANK)
    assert next(mboe.read_documents(path)).labels == ["TR", "DE", "DE", "DE", "OTHER"]
    assert next(mboe.read_documents(path, label_key="Lang")).labels == ["tr", "de", "de", "de", "other"]


def test_tagging_a_treebank_keeps_its_other_annotation(write, tmp_path):
    mboe.tag_file(write("tb.conllu", TREEBANK), tmp_path / "out.conllu")
    (before,), (after,) = conllu.parse(TREEBANK), conllu.parse((tmp_path / "out.conllu").read_text("utf-8"))
    assert [{**row, "misc": None} for row in after] == [{**row, "misc": None} for row in before]
    assert after[0]["misc"]["Gloss"] == "school"
    assert after[0]["misc"]["CSID"] != "TR"


def test_json_lines_have_offsets_and_keep_other_fields(write, tmp_path):
    record = {"id": 7, "cuerpo": "😂 Che  ha'e María", "year": 2020}
    mboe.tag_file(write("in.jsonl", json.dumps(record)), tmp_path / "out.jsonl", column="cuerpo")
    found = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))
    assert found.items() >= record.items()
    assert [(token["start"], token["end"]) for token in found["tokens"]] == [
        (0, 1),
        (2, 5),
        (7, 11),
        (12, 17),
    ]
    assert found["spans"] == [{"text": "María", "start": 12, "end": 17, "language": "ne", "kind": "per"}]


def test_terminal_text_reads_the_same_without_colour():
    document = labelled("Che/gn ru/gn Ana/ne-b-per ,/other pero/es-b-cc")
    document.confidences = [1, 1, 1, 1, 0.5]
    plain = written([document], "text")
    assert plain == (
        "[Che ru]gn [Ana]ne:per , [pero]es:cc~\n\n"
        "es:cc = Spanish, code change; gn = Guarani; ne:per = name, person; "
        "~ = unsure (confidence under 0.6)\n"
    )
    assert "\x1b[32m[Che ru]gn\x1b[0m" in written([document], "text", colour=True)


def test_a_text_cannot_control_the_terminal():
    assert "\x1b" not in written([mboe.tag("che \x1b[2J ru")], "text")


def test_a_token_is_never_a_formula(tmp_path):
    document = labelled("=1+1/other @USER/ne-b-per")
    mboe.write_documents([document], tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["B2"].data_type == "s"
    assert "\t'=1+1\t" in written([document], "table")


@pytest.mark.parametrize("format", [*ROUND_TRIPS, "text", "html"])
def test_redaction_leaves_no_address_in_any_format(write, format):
    text = "@secreto1: ehai secreto2@una.py ha https://x.com/secreto3 (twitter.com/secreto4)"
    record = {"id": "@secreto5", "author": "secreto6", "text": text}
    stream = io.StringIO()
    mboe.tag_file(write("in.jsonl", json.dumps(record)), stream, format=format, redact=True)
    assert "secreto" not in stream.getvalue()
    assert "ehai" in stream.getvalue()
