import json
from xml.etree import ElementTree

import pytest
from tagging.samples import SAMPLE

import mboe
from mboe import MboeError


@pytest.fixture
def tasks(tmp_path):
    mboe.write_documents(SAMPLE[:2], tmp_path / "tasks.json")
    return json.loads((tmp_path / "tasks.json").read_text("utf-8"))


def submit(task):
    """As Label Studio exports it: the annotation starts as a copy of the prediction."""
    regions = task["predictions"][0]["result"]
    for region in regions:
        region["origin"] = "prediction"
    task.update(id=41, predictions=[9], annotations=[{"was_cancelled": False, "result": regions}])
    return regions


def test_regions_fit_the_text_and_the_interface(tasks):
    interface = ElementTree.fromstring(mboe.label_studio_interface())
    choices = interface.find("Labels")
    for task in tasks:
        for region in task["predictions"][0]["result"]:
            value = region["value"]
            assert (region["from_name"], region["to_name"]) == (choices.get("name"), choices.get("toName"))
            assert task["data"]["text"][value["start"] : value["end"]] == value["text"]
            assert value["labels"][0] in [choice.get("value") for choice in choices]


def test_training_uses_corrections_and_skips_what_nobody_checked(tasks, write):
    submit(tasks[0])[0]["value"]["labels"] = ["ne:org"]
    model = mboe.train_tagger(write("export.json", json.dumps(tasks)))
    assert mboe.tag(SAMPLE[0].text, model=model).labels[:2] == ["ne-b-org", "ne-i-org"]
    assert "mix" not in model.labels


def test_predictions_alone_are_not_training_data(tasks, write):
    with pytest.raises(MboeError, match="no submitted annotation"):
        mboe.train_tagger(write("export.json", json.dumps(tasks)))


def test_a_span_drawn_over_words_replaces_their_labels(tasks, write):
    submit(tasks[0]).append({"type": "labels", "value": {"start": 14, "end": 18, "labels": ["ne:org"]}})
    assert next(mboe.read_documents(write("export.json", json.dumps(tasks)))).labels[2] == "ne-b-org"


@pytest.mark.parametrize(
    ("start", "end", "drawn", "labels"),
    [
        (0, 5, "gn", ["gn", "ne-b-per", "gn"]),
        (0, 6, "ne:per", ["ne-b-per", "ne-b-per", "gn"]),
        (15, 18, "mix", ["ne-b-per", "ne-i-per", "mix"]),
    ],
)
def test_what_a_person_drew_beats_a_prediction_left_under_it(tasks, write, start, end, drawn, labels):
    value = {"start": start, "end": end, "text": SAMPLE[0].text[start:end].strip(), "labels": [drawn]}
    submit(tasks[0]).append({"type": "labels", "origin": "manual", "value": value})
    assert next(mboe.read_documents(write("export.json", json.dumps(tasks)))).labels[:3] == labels


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda regions: regions.pop(1), "“oho” has no label"),
        (lambda regions: regions[1]["value"]["labels"].append("mix"), "“oho” has two labels"),
        (
            lambda regions: regions.append(
                {**regions[1], "value": {**regions[1]["value"], "labels": ["es"]}}
            ),
            "“oho” has two labels",
        ),
        (lambda regions: regions[1]["value"].update(start=16), "“oho” is out of place"),
    ],
)
def test_a_doubtful_correction_names_its_task(tasks, write, spoil, message):
    spoil(submit(tasks[0]))
    with pytest.raises(MboeError, match=f"task 41: .*{message}"):
        list(mboe.read_documents(write("export.json", json.dumps(tasks))))


@pytest.mark.parametrize("has_record", [True, False])
def test_corrections_are_kept_and_counted(tasks, write, tmp_path, has_record):
    region = submit(tasks[0])[1]
    region["value"]["labels"] = ["foreign"]
    if not has_record:
        del tasks[0]["data"]["mboe"]
        region["origin"] = "prediction-changed"
    summary = mboe.tag_file(write("export.json", json.dumps(tasks)), tmp_path / "out.txt")
    assert summary.caveats.corrected_tokens == 1
    assert next(mboe.read_documents(tmp_path / "out.txt")).labels[2] == "foreign"
