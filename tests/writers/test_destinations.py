"""No output replaces people's labels or a gold log; our own outputs and unrelated files may be replaced."""

import gzip
import json
import os
import shutil
import warnings
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.cli import main
from annowidgets.readers import read_gold
from annowidgets.storage import destinations
from annowidgets.writers import formats_for

FRAME = pd.DataFrame(
    {
        "task": [f"t{n}" for n in range(6) for _ in range(2)],
        "worker": ["anna", "ben"] * 6,
        "label": ["cat", "cat", "dog", "cat", "dog", "dog"] * 2,
    }
)
ANNA = FRAME[::2].drop(columns="worker")
OTHER = FRAME.map(lambda cell: f"other_{cell}")
WRITES = {
    "write": lambda model, path: aw.write(model, path, format="csv"),
    "save": aw.save,
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def fit(source=FRAME, gold=None, **options):
    with warnings.catch_warnings(action="ignore", category=aw.AnnoWarning):
        return aw.MajorityVote().fit(aw.read(source, **options), gold)


def assert_kept(model, path, reason):
    def content():
        return Path(path).read_bytes() if Path(path).exists() else None

    before = content()
    for write in WRITES.values():
        with pytest.raises(aw.InputError, match=f"{Path(path).name} would replace .*{reason}.*another name"):
            write(model, path)
    assert content() == before


def write_team():
    Path("team").mkdir()
    for worker, rows in FRAME.groupby("worker"):
        rows.drop(columns="worker").to_csv(f"team/{worker}.csv", index=False)


def write_tasks():
    pd.DataFrame({"task": ANNA["task"], "text": "a short text"}).to_csv("tasks.csv", index=False)


def test_a_reviews_own_log_is_kept_before_its_first_entry_and_after():
    with aw.explore(FRAME, model="majority-vote", gold_log="gold.jsonl") as review:
        assert_kept(review, "gold.jsonl", "gold")
        assert_kept(review.model, "gold.jsonl", "gold")
        review.mark_gold("t0", "dog")
        review.save_gold("second.jsonl")
        os.remove("second.jsonl")
        for path in ("gold.jsonl", "second.jsonl", "gold.jsonl.torn"):
            assert_kept(review, path, "gold")
        with pytest.raises(aw.InputError, match="would replace"):
            review.export("gold.jsonl")


@pytest.mark.parametrize("opening", [b"", b"\xef\xbb\xbf", b"a damaged line\n"])
@pytest.mark.parametrize("version", [1, 2])
def test_any_gold_log_is_kept(version, opening):
    log = Path(__file__).parents[1] / "review" / "logs" / f"version_{version}.jsonl"
    Path("old.html").write_bytes(opening + log.read_bytes())
    assert_kept(fit(), "old.html", "a gold log")
    with pytest.raises(aw.InputError, match="a gold log"):
        aw.report.write_report(fit(), "old.html")


def test_a_refusal_does_not_wait_for_the_fit(monkeypatch):
    FRAME.to_csv("labels.csv", index=False)
    with aw.explore("labels.csv", model="majority-vote") as review:
        monkeypatch.setattr(review, "final_model", pytest.fail)
        assert_kept(review, "labels.csv", "read from")


@pytest.mark.parametrize(
    ("source", "path"),
    [
        ("team", "team/anna.csv"),
        (["team/anna.csv", "team/ben.csv"], "team/ben.csv"),
        ("team.zip", "team.zip"),
    ],
)
def test_every_input_is_kept_after_a_change_of_folder_through_links_and_once_saved(source, path, folder):
    write_team()
    write_tasks()
    shutil.make_archive("team", "zip", "team")
    model = fit(source, tasks="tasks.csv")
    Path("elsewhere").mkdir()
    os.chdir("elsewhere")
    Path("soft.csv").symlink_to(folder / path)
    os.link(folder / "tasks.csv", "hard.csv")
    loaded = aw.load(aw.save(model, "fit.annowidgets"))
    for each in (model, loaded, fit(model.data_, kind="text", repeats="last")):
        for name in (f"../{path}", "../tasks.csv", "soft.csv", "hard.csv"):
            assert_kept(each, name, "read from")
    assert aw.write(model, "tasks.csv").exists()
    assert aw.save(loaded, "fit.annowidgets").exists()


def test_the_texts_of_a_brat_folder_are_kept():
    for worker in ("anna", "ben"):
        Path("brat", worker).mkdir(parents=True)
        Path("brat", worker, "d.txt").write_text("Mira left.")
        Path("brat", worker, "d.ann").write_text("T1\tPER 0 4\tMira\n")
    assert_kept(fit("brat"), "brat/anna/d.txt", "read from")
    assert_kept(fit(), "brat/anna/d.ann", "people's labels")


def test_our_own_output_is_kept_while_it_is_the_data_or_the_gold():
    data = aw.read(FRAME)
    aw.write(fit(), "labels.csv", "annotations")
    aw.write(fit(), "answers.csv")
    assert_kept(fit("labels.csv"), "labels.csv", "read from")
    assert_kept(fit(data, read_gold("answers.csv", data)), "answers.csv", "gold")
    with pytest.warns(aw.AnnoWarning, match="guesses"):
        review = aw.explore(data, model="majority-vote", gold=aw.KnownGold("answers.csv", "chosen"))
    with review:
        review.mark_gold("t0", "dog")
        assert_kept(review, "answers.csv", "gold")
        assert_kept(aw.load(aw.save(review, "fit.annowidgets")), "answers.csv", "gold")
    assert aw.write(fit(data), "answers.csv").exists()


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("README", "Our labels.")
        archive.writestr("team/labels.csv", OTHER.to_csv())


def text(content, encoding="utf-8"):
    return lambda path: Path(path).write_text(content, encoding)


UNREAD = {
    "long.csv": OTHER.to_csv,
    "long.xlsx": OTHER.to_excel,
    "long.parquet": OTHER.to_parquet,
    "long.json": OTHER.to_json,
    "long.jsonl": lambda path: OTHER.to_json(path, orient="records", lines=True),
    "long.csv.gz": lambda path: Path(path).write_bytes(gzip.compress(OTHER.to_csv().encode())),
    "long.zip": zipped,
    "wide.csv": OTHER.pivot(index="task", columns="worker", values="label").to_csv,
    "one_annotator.csv": text("id,sentiment\n1,good\n2,bad\n"),
    "one_annotator.json": text(json.dumps(dict(ANNA.to_numpy()))),
    "gold.csv": text("item,truth\n1,good\n2,bad\n"),
    "headless.csv": text(FRAME.to_csv(header=False, index=False)),
    "german.csv": text(FRAME.to_csv(header=["Aufgabe", "Wer", "Antwort"], index=False)),
    "two_questions.csv": text("text,rater,answer,rating\na,x,1,2\na,y,2,3\n"),
    "faulty_row.csv": text("task,worker,label\n1,a,x\n1,b,x,y\n"),
    "russian.csv": text("task,worker,label\n1,a,кошка\n1,b,собака\n", "cp1251"),
    "utf16.tsv": text(OTHER.to_csv(sep="\t"), "utf-16"),
    "tags.conll": text("Paris B-LOC\nis O\n"),
    "coco.json": text('{"images": [{"id": 1}], "annotations": [{"image_id": 1, "bbox": [0, 0, 1, 1]}]}'),
    "studio.json": text('[{"data": {"text": "a"}, "annotations": [{"result": [], "ground_truth": true}]}]\n'),
}


@pytest.mark.parametrize("name", UNREAD)
def test_labels_that_this_run_did_not_read_are_kept(name):
    UNREAD[name](name)
    assert_kept(fit(), name, "people's labels")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_our_answers_are_kept_once_someone_adds_a_column_of_their_own(suffix):
    path = aw.write(fit(), f"answers.{suffix}")
    checked = pd.read_csv(aw.write(fit(), "answers.csv")).assign(corrected="dog")
    (checked.to_csv if suffix == "csv" else checked.to_excel)(path, index=False)
    assert_kept(fit(), path, "people's labels")


@pytest.mark.parametrize("name", ["out.csv", "out.json", "out.conll"])
@pytest.mark.parametrize(
    "content",
    [b"", b"\n", b"old", b"some old notes\nand more\n", b"a,b\n1,2\n", b"metric,value\nacc,.3\nf1,.4\n",
     b'{"a": 1}', b"[1, 2]", b'{"options": {"a": 1}, "paths": {"b": 2}}', bytes(range(256)),
     b"PK\x03\x04", b"PAR1"],
)  # fmt: skip
def test_an_empty_or_unrelated_file_is_replaced(name, content):
    Path(name).write_bytes(content)
    assert aw.write(fit(), name, format="csv").read_text().startswith("task,label,")


@pytest.mark.parametrize("bytes_read", [destinations.BYTES_READ, 1500])
@pytest.mark.parametrize("kind", ["category", "tags", "boxes"])
def test_our_own_outputs_are_replaced_whatever_their_size(kind, bytes_read, monkeypatch):
    monkeypatch.setattr(destinations, "BYTES_READ", bytes_read)
    model = aw.MAS(inference="em").fit(aw.simulate(kind, n_tasks=30).data)
    paths = [aw.save(model, "fit.annowidgets"), aw.report.write_report(model, "report.html")]
    for form in formats_for(kind):
        for table in ("answers", "workers", "annotations") if form.holds_any_table else ("answers",):
            paths.append(aw.write(model, table + form.suffix, table))
    for path in paths:
        assert aw.write(model, path, format="csv").read_text().startswith("task,label,")


def test_a_saved_model_of_format_1_is_replaced():
    old = next((Path(__file__).parents[1] / "estimators" / "saved_v1").glob("*.annowidgets"))
    assert aw.load(aw.save(fit(), shutil.copy(old, "fit.annowidgets"))).labels_.equals(fit().labels_)


def test_a_large_file_is_judged_by_its_start(monkeypatch):
    monkeypatch.setattr(destinations, "BYTES_READ", 200)
    for name in ("long.csv", "long.jsonl", "long.parquet", "utf16.tsv"):
        UNREAD[name](name)
        assert_kept(fit(), name, "people's labels")
    for name in ("long.xlsx", "long.json"):
        UNREAD[name](name)
        assert_kept(fit(), name, "too large to check")
    Path("log.csv").write_text("started\n" * 1000)
    assert aw.write(fit(), "log.csv").read_text().startswith("task,label,")


def test_a_chart_replaces_an_earlier_chart_but_not_labels():
    chart = aw.charts.skills(fit())
    for _ in range(2):
        chart.save("chart.json")
    OTHER.to_json("labels.json")
    with pytest.raises(aw.InputError, match="people's labels"):
        chart.save("labels.json")


@pytest.mark.parametrize(
    "arguments",
    [
        ["-o", "team/anna.csv"],
        ["-o", "new.csv", "--save-model", "team/anna.csv"],
        ["-o", "new.csv", "--save-model", "./new.csv"],
        ["-o", "tasks.csv", "--tasks", "tasks.csv"],
        ["-o", "answers.csv", "--gold", "answers.csv"],
        ["-o", "other.csv"],
    ],
    ids=" ".join,
)
def test_the_command_line_refuses_before_the_fit(arguments, folder, monkeypatch, capsys):
    write_team()
    write_tasks()
    OTHER.to_csv("other.csv")
    aw.write(fit(), "answers.csv")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    monkeypatch.setattr(aw.Estimator, "fit", pytest.fail)
    assert main(["aggregate", "team", "-q", *arguments]) == 1
    assert "would replace" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


@pytest.mark.parametrize("name", ["answers.csv", "answers.xlsx", "answers.jsonl", "answers.parquet"])
def test_our_answers_in_the_annotators_folder_are_no_annotator_and_are_replaced(name):
    write_team()
    first = fit("team")
    aw.write(first, f"team/{name}")
    second = fit("team")
    assert any(f"Did not read '{name}'" in note for note in second.data_.notes)
    assert second.skills_.equals(first.skills_)
    assert aw.write(second, f"team/{name}").name == name


def test_an_output_that_a_folders_reader_passes_over_is_replaced():
    Path("batches").mkdir()
    FRAME.to_csv("batches/first.csv", index=False)
    assert [main(["aggregate", "batches", "-q", "-o", "batches/answers.csv"]) for _ in range(2)] == [0, 0]
