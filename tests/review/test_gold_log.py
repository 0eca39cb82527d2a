import errno
import json
import os
import shutil
import threading
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.errors import UnsavedMarkError
from annowidgets.storage.gold_entries import Entry
from annowidgets.storage.gold_log import GoldLog


def test_format_version_1_opens_whole(open_review, log):
    shutil.copy(Path(__file__).parent / "logs" / "version_1.jsonl", log)
    review = open_review(gold_log=log)
    assert review.gold.to_dict() == {1: "the cat sat on the mat", 2: "il pleut ☔", 4: "a literal"}
    assert len(review.history) == 7


def test_marks_come_back_with_who_and_when(open_review, log):
    review = open_review(gold_log=log, reviewer="lead")
    review.mark_gold(1, "line\nbreak \u2028 <script> \ud83d")
    review.mark_gold(2, worker="w1")
    review.mark_gold(3, "undone")
    review.undo()
    again = open_review(gold_log=log)
    assert again.gold.to_dict() == review.gold.to_dict()
    assert again.model.labels_[2] == "it is raining today"
    record = json.loads(log.read_bytes().split(b"\n")[1])
    assert (record["by"], record["worker"]) == ("lead", "w1")
    assert datetime.fromisoformat(record["at"]).tzinfo is not None


def test_a_mark_is_synced_before_anyone_hears_of_it(open_review, log, monkeypatch):
    events, review = [], open_review(gold_log=log).wait()
    monkeypatch.setattr(os, "fsync", lambda descriptor: events.append("synced"))
    review.subscribe(events.append)
    review.mark_gold(1, "x")
    assert events.index("synced") < events.index("gold")


def test_marks_follow_their_tasks_when_the_data_changes(open_review, texts, log):
    review = open_review(gold_log=log)
    review.mark_gold(1, "gone for now")
    review.mark_gold(3, "stays")
    changed = texts[texts.task != 1].iloc[::-1].astype({"task": str})
    with pytest.warns(aw.AnnoWarning, match=r"task 1 \(the task is not in this data\)"):
        smaller = open_review(changed, kind="text", gold_log=log)
    assert smaller.gold.to_dict() == {"3": "stays"}
    assert any("task 1" in note for note in smaller.status.notes)
    smaller.mark_gold("4", "new")
    assert open_review(gold_log=log).gold.to_dict() == {1: "gone for now", 3: "stays", 4: "new"}


def test_marks_of_another_kind_are_kept_and_reported(open_review, texts, log):
    open_review(gold_log=log).mark_gold(1, "no box")
    boxes = texts.assign(label=[[[0, 0, 5, 5]]] * len(texts))
    with pytest.warns(aw.AnnoWarning, match="not used, for task 1"):
        assert open_review(boxes, kind="boxes", gold_log=log).gold.empty
    assert open_review(gold_log=log).gold[1] == "no box"


def test_a_log_cut_at_any_byte_opens_and_takes_new_marks(log):
    first, second, third = (Entry("mark", task, "naïve ☔") for task in (1, 2, 3))
    whole = first.to_line() + second.to_line()
    for cut in range(0, len(whole) + 1):
        log.write_bytes(whole[:cut])
        GoldLog(log).sync([third])
        ends = {len(first.to_line()) - 1: first, len(whole) - 1: second}
        assert GoldLog(log).entries == [*(entry for end, entry in ends.items() if cut >= end), third]


def test_a_torn_last_line_is_set_aside_with_a_warning(open_review, log):
    open_review(gold_log=log).mark_gold(1, "whole")
    torn = Entry("mark", 2, "half").to_line()[:40]
    log.write_bytes(log.read_bytes() + torn)
    with pytest.warns(aw.AnnoWarning, match="line 2.*torn"):
        assert open_review(gold_log=log).gold.to_dict() == {1: "whole"}
    assert Path(f"{log}.torn").read_bytes() == torn + b"\n"
    assert open_review(gold_log=log).gold.to_dict() == {1: "whole"}


def test_a_damaged_line_costs_only_itself(open_review, log):
    lines = [Entry("mark", 1, "a").to_line(), b"<<<<<<< merge\n", Entry("mark", 2, "b").to_line()]
    log.write_bytes(b"\xef\xbb\xbf" + b"".join(lines).replace(b"\n", b"\r\n"))
    with pytest.warns(aw.AnnoWarning, match="Line 2"):
        assert open_review(gold_log=log).gold.to_dict() == {1: "a", 2: "b"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"task,label\n1,x", "not a gold log"),
        (b'{"task": 1, "label": "x"}\n', "not a gold log"),
        (b'{"annowidgets_gold": 3, "action": "new"}\n', "upgrade annowidgets"),
    ],
)
def test_another_file_is_refused_and_left_untouched(open_review, log, content, message):
    log.write_bytes(content)
    with pytest.raises(aw.InputError, match=message):
        open_review(gold_log=log)
    assert log.read_bytes() == content


def test_a_full_disk_leaves_an_unsaved_mark_that_is_written_later(open_review, log, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    review = open_review(gold_log=log)
    review.mark_gold(1, "saved")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(UnsavedMarkError, match="No space left"):
            review.mark_gold(2, "unsaved")
    assert review.unsaved == [2]
    assert review.wait().model.labels_[2] == "unsaved"
    assert "Not saved" in review.status.error
    assert open_review(gold_log=log).gold.to_dict() == {1: "saved"}
    review.mark_gold(3, "later")
    assert (review.unsaved, review.status.error) == ([], None)
    assert open_review(gold_log=log).gold.to_dict() == {1: "saved", 2: "unsaved", 3: "later"}


def test_marks_can_be_saved_elsewhere_when_the_folder_cannot_be_written(open_review, tmp_path, log):
    (tmp_path / "file").touch()
    review = open_review(gold_log=tmp_path / "file" / "gold.jsonl")
    with pytest.raises(UnsavedMarkError):
        review.mark_gold(1, "x")
    assert review.unsaved == [1]
    review.save_gold(log)
    assert review.unsaved == []
    assert open_review(gold_log=log).gold.to_dict() == {1: "x"}


def test_marks_made_without_a_log_can_be_saved_even_after_closing(open_review, log):
    review = open_review()
    review.mark_gold(1, "early")
    review.close()
    review.save_gold(log)
    assert open_review(gold_log=log).gold.to_dict() == {1: "early"}


def test_a_deleted_log_is_written_again_whole(open_review, log):
    review = open_review(gold_log=log)
    review.mark_gold(1, "a")
    log.unlink()
    review.mark_gold(2, "b")
    assert open_review(gold_log=log).gold.to_dict() == {1: "a", 2: "b"}


def test_two_reviews_share_a_log_and_undo_only_their_own_marks(open_review, log):
    mine, theirs = open_review(gold_log=log), open_review(gold_log=log)
    mine.mark_gold(1, "mine")
    theirs.mark_gold(1, "theirs")
    theirs.mark_gold(2, "also theirs")
    mine.undo()
    assert mine.gold.to_dict() == open_review(gold_log=log).gold.to_dict() == {1: "theirs", 2: "also theirs"}


def test_two_reviews_mark_different_tokens_of_one_task(open_review, tags, log):
    mine, theirs = (open_review(tags, model=None, gold_log=log) for _ in range(2))
    mine.mark_gold("s1", "B-PER", token=0)
    theirs.mark_gold("s1", "B-LOC", token=2)
    assert open_review(tags, model=None, gold_log=log).gold["s1"] == ["B-PER", None, "B-LOC"]


def test_writers_at_the_same_moment_lose_nothing(log):
    def write(name):
        own = GoldLog(log)
        for task in range(40):
            own.sync([Entry("mark", f"{name}{task}", "x" * 5000)])

    writers = [threading.Thread(target=write, args=(name,)) for name in "abc"]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len({entry.task for entry in GoldLog(log).entries}) == 120


def test_random_marking_always_restores_what_the_review_shows(open_review, log):
    rng = np.random.default_rng(0)
    review = open_review(gold_log=log, gold={1: "given"}, model="sad", background=False)
    for step in range(60):
        task = int(rng.integers(1, 5))
        action = rng.choice(["mark_gold", "unmark", "undo", "redo"])
        getattr(review, action)(*{"mark_gold": (task, f"text {step}"), "unmark": (task,)}.get(action, ()))
        assert open_review(gold_log=log, gold={1: "given"}, model="sad").gold.equals(review.gold)


@dataclass(frozen=True)
class Angle:
    degrees: int


@pytest.mark.parametrize("make", [Angle, lambda n: (n, "a tuple"), lambda n: {n: "a number key"}])
def test_python_objects_come_back_as_they_were(open_review, log, make):
    frame = pd.DataFrame({"task": 1, "worker": list("abc"), "label": [make(n) for n in (1, 2, 3)]})
    frame = pd.concat([frame, frame.assign(task=2)])
    options = {"distance": lambda a, b: float(a != b), "gold_log": log}
    open_review(frame, **options).mark_gold(1, worker="c")
    assert open_review(frame, **options).gold[1] == make(3)


def test_an_object_that_no_file_can_hold_is_refused(open_review, texts, log):
    frame = texts.assign(label=[Angle(n) for n in range(len(texts))])
    review = open_review(frame, distance=lambda a, b: abs(a.degrees - b.degrees), gold_log=log)
    with pytest.raises(aw.InputError, match="cannot hold this Angle"):
        review.mark_gold(1, Angle(99))
    assert review.gold.empty


def test_a_log_serves_as_gold_but_never_as_labels(open_review, texts, log):
    open_review(gold_log=log).mark_gold(1, "x")
    later = open_review(gold=log)
    later.mark_gold(2, "not logged")
    assert later.gold.to_dict() == {1: "x", 2: "not logged"}
    assert len(log.read_bytes().splitlines()) == 1
    with pytest.raises(aw.InputError, match="is a gold log"):
        aw.read(log)
    log = log.rename(log.with_name("marks.jsonl"))
    texts.to_csv(log.with_name("labels.csv"), index=False)
    with pytest.warns(aw.AnnoWarning, match=r"Did not read 'marks\.jsonl'"):
        assert len(aw.read(log.parent).frame) == len(texts)


def test_such_an_object_marked_before_the_log_never_counts_as_saved(open_review, texts, log):
    frame = texts.assign(label=[Angle(n) for n in range(len(texts))])
    review = open_review(frame, distance=lambda a, b: abs(a.degrees - b.degrees))
    review.mark_gold(1, Angle(99))
    review.mark_gold(2, worker="w0")
    with pytest.warns(aw.AnnoWarning, match="gold for task 1, which will not be restored"):
        review.save_gold(log)
    assert review.unsaved == [1]
    review.mark_gold(1, worker="w1")
    assert review.unsaved == []
