"""Real exports and published data sets, as they are."""

import re

import pytest

import annowidgets as aw
from annowidgets.readers import read_gold
from benchmarks.shared import load_gold, load_table
from tests.readers.files import read_one_annotator

SPECTRAL = "truth-inference-at-scale/SpectralMethodsMeetEM"
PUBLISHED = {
    "jaen_t1": ("CrowdWSA2019", "CrowdWSA2019_T1_label_anonymous.tsv", "CrowdWSA2019_T1_gt.tsv"),
    "speech_clean": ("CrowdSpeech", "crowdspeech-test-clean-crowd.tsv", "crowdspeech-test-clean-gt.txt"),
    "pico": ("annotationmodeling/PICO", "PICO-annos-crowdsourcing.json", "PICO-annos-professional.json"),
    "parses_noisy": ("annotationmodeling", "parser_hard.csv", "parser_hard_gold.json"),
    "boxes": ("annotationmodeling", "boundingbox_data.csv", "boundingbox_gold.json"),
    "dog": (f"{SPECTRAL}/dog", "label.csv", "truth.csv"),
    "rte": (f"{SPECTRAL}/rte", "label.csv", "truth.csv"),
}


def sizes(data):
    return data.kind, len(data), len(data.coded.tasks), len(data.coded.workers)


def comparable(data, pairs):
    """The prepared sets shorten addresses to their number and round boxes."""

    def spelt(label):
        return [[round(float(x), 2) for x in box] for box in label] if data.kind == "boxes" else label

    return sorted((re.sub(r".*/|\.mp3", "", str(task)), repr(spelt(label))) for task, label in pairs)


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_files_equal_the_prepared_sets(shared, name):
    folder, labels, gold = PUBLISHED[name]
    data = aw.read(shared / "upstream" / folder / labels, repeats="first")
    prepared = aw.Annotations(load_table(name))
    assert sizes(data) == sizes(prepared)
    ours, theirs = (
        comparable(data, each.frame[["task", "label"]].to_numpy(object)) for each in (data, prepared)
    )
    assert ours == theirs
    found = read_gold(shared / "upstream" / folder / gold, data)
    known = [(task, label) for task, label in found.items() if data.coded.task_code(task) is not None]
    expected = [(task, prepared.kind_spec.parse(label)) for task, label in load_gold(name).items()]
    assert len(known) >= 0.98 * len(expected)
    assert set(comparable(data, known)) <= set(comparable(data, expected))


def test_the_translations_with_their_sources(shared):
    folder = shared / "upstream/CrowdWSA2019"
    data = aw.read(folder / PUBLISHED["jaen_t1"][1], tasks=folder / "CrowdWSA2019_T1_jp_en.tsv")
    assert sizes(data) == ("text", 1000, 100, 42)
    assert all(data.source(task)["text"] == text for task, text in load_table("jaen_t1", "tasks").to_numpy())


def test_crowd_ner(shared):
    folder = shared / "upstream/crowd-NER/one-third"
    data = aw.read(folder)
    assert sizes(data) == ("tags", 9506, 1800, 47)
    gold = read_gold(folder / "ground_truth.txt", data)
    assert [len(tags) for tags in gold.values()] == [len(tokens) for tokens in data.tasks["tokens"]]


@pytest.mark.parametrize(
    ("path", "field", "expected"),
    [
        ("label_studio/spans_and_taxonomy.json", "label", ("spans", 27, 10, 3)),
        ("label_studio/spans_and_taxonomy.json", "Category", ("set", 26, 10, 3)),
        ("label_studio/choices_annotator_?.csv", None, ("category", 60, 20, 3)),
        ("label_studio/rectangles.json", None, ("boxes", 3, 2, 2)),
        ("prodigy/single_choice.jsonl", None, ("category", 180, 60, 3)),
        ("toloka/transcriptions.tsv", None, ("text", 198, 30, 42)),
        ("brat", None, ("spans", 12, 3, 4)),
        ("anaesthesia_1979.csv", None, ("category", 315, 45, 5)),
    ],
)
def test_exports(shared, path, field, expected):
    data = aw.read(sorted((shared / "exports").glob(path)), field=field)
    assert sizes(data) == expected
    assert len(data.gold) == (10 if field else 0)
    assert "anaesthesia" in path or all(map(data.source, data.coded.tasks))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("label_studio/choices.json", ("category", 1, 1, 1)),
        ("doccano/admin.jsonl", ("spans", 40, 40, 1)),
        ("coco/instances.json", ("boxes", 1, 1, 1)),
    ],
)
def test_exports_with_one_annotator(shared, path, expected):
    assert sizes(read_one_annotator(shared / "exports" / path)) == expected


@pytest.mark.parametrize(("batch", "labels", "rejected"), [(70899, 105, 2), (70912, 92, 17)])
def test_mturk_batches(shared, batch, labels, rejected):
    path = shared / f"exports/mturk/Batch_{batch}_result.csv"
    with pytest.warns(aw.AnnoWarning, match="only one label"):
        data = aw.read(path, field="translation")
    assert (data.kind, len(data)) == ("text", labels)
    assert f"Left out {rejected} rejected assignments." in data.notes
    with pytest.raises(aw.InputError, match="several questions: 'translation'"):
        aw.read(path)


def test_an_export_without_answers_says_so(shared):
    with pytest.raises(aw.InputError, match="holds no answers"):
        aw.read(shared / "exports/label_studio/choices.csv")
