"""Metadata and the parts of mixed words, written and read back."""

import io
import json
from dataclasses import replace

import pytest
from tagging.samples import SAMPLE, content, labelled

import mboe
from mboe import MboeError
from mboe.tagging.text.documents import WordPart

FIELDS = {"file": "a.eaf", "speaker": "Ña Ana: 2 = dos", "start": 1.5, "Año de grabación": "007"}


@pytest.mark.parametrize("format", ["jsonl", "conllu", "gua-spa", "columns"])
def test_fields_are_read_back(tmp_path, format):
    given = [replace(SAMPLE[0], fields=FIELDS), SAMPLE[1], replace(SAMPLE[2], fields={"tier": "B"})]
    mboe.write_documents(given, tmp_path / "out.txt", format=format)
    found = list(mboe.read_documents(tmp_path / "out.txt"))
    assert content(found) == content(SAMPLE)
    assert [{name: value for name, value in d.fields.items() if name != "id"} for d in found] == [
        FIELDS,
        {"file": "out.txt"},
        {"file": "out.txt", "tier": "B"},
    ]


@pytest.mark.parametrize("name", ["a.jsonl", "a.conllu"])
def test_parts_and_familiarity_are_read_back(tmp_path, name):
    parts = {1: (WordPart("ndo", "gn"), WordPart("entendé", "es"), WordPart("i", "gn"))}
    given = replace(labelled("Che/gn ndoentendéi/mix"), parts=parts, familiar=False)
    mboe.write_documents([given, SAMPLE[0]], tmp_path / name)
    found = list(mboe.read_documents(tmp_path / name))
    assert [(document.parts, document.familiar) for document in found] == [(parts, False), ({}, True)]
    assert "familiar" not in found[0].fields


def test_a_field_cannot_pass_for_the_formats_own_lines(tmp_path):
    fields = {"sent_id": "x", "note": "a\n1\tb\tgn", "a=b": ["c"]}
    mboe.write_documents([replace(SAMPLE[0], fields=fields)], tmp_path / "a.conllu")
    (found,) = mboe.read_documents(tmp_path / "a.conllu")
    assert found.id == "a1"
    assert found.fields == {"file": "a.conllu", "original_sent_id": "x", "note": "a 1 b gn", "a-b": '["c"]'}


def test_the_shared_tasks_format_gains_no_comment_just_to_name_its_input(gold, write):
    def tagged(*inputs):
        stream = io.StringIO()
        mboe.tag_file(inputs, stream, format="gua-spa")
        return stream.getvalue()

    texts = write("a.txt", "Che ru"), write("b.txt", "Nde sy")
    assert "# file" not in tagged(texts[0]) + tagged(gold, write("c.txt", gold.read_text("utf-8")))
    assert "# file = b.txt\n#b.txt/1: Nde sy\n" in tagged(*texts)


def test_a_database_export_with_two_ids(write):
    record = {"_id": {"$oid": "f0"}, "id": 7, "text": "Che ru"}
    (found,) = mboe.read_documents(write("a.jsonl", json.dumps(record)))
    assert (found.id, found.fields["_id"]) == ("7", record["_id"])
    (found,) = mboe.read_documents(write("a.csv", "_id,id,text\nf0,7,Che ru\n"))
    assert (found.id, found.fields["_id"]) == ("7", "f0")


def test_json_ids_are_unique_across_files(write):
    stream = io.StringIO()
    mboe.tag_file([write(name, '{"id": 1, "text": "che"}') for name in ("a.jsonl", "b.jsonl")], stream)
    found = map(json.loads, stream.getvalue().splitlines())
    assert [(record["id"], record["original_id"]) for record in found] == [("a.jsonl/1", 1), ("b.jsonl/1", 1)]


def test_a_table_of_empty_cells_has_no_text(write):
    with pytest.raises(MboeError, match="has no text to tag"):
        mboe.tag_file(write("a.csv", "ID,Texto\n1,\n2, \n"), io.StringIO())
    found = mboe.read_documents(write("a.csv", "ID,Texto\n1,\n2,che\n"))
    assert [document.text for document in found] == ["", "che"]
