"""Columns and files that look like something they are not."""

import json

import pandas as pd
import pytest

import annowidgets as aw
from annowidgets.readers import read_gold
from tests.readers.files import read_one_annotator, rows, write

PEOPLE = ["anna", "ben", "chen"]
TASKS = range(12)
MOODS = ["glad", "sad", "calm"]


def text(task):
    return f"This is sentence {task} of the story"


def mood(task, who):
    return MOODS[(task + (task % 6 == PEOPLE.index(who))) % 3]


def rating(task, who):
    return task % 4 + 1 + (task % 3 == PEOPLE.index(who))


def expected(label):
    return sorted(((task, who, label(task, who)) for task in TASKS for who in PEOPLE), key=repr)


def csv(folder, records, name="labels.csv"):
    return write(folder, name, pd.DataFrame(records).to_csv(index=False))


def wide(folder, label, more):
    return csv(folder, [{"id": t} | more(t) | {who: label(t, who) for who in PEOPLE} for t in TASKS])


def long(folder, more):
    return csv(folder, [{"item": t} | more(t, who) for t in TASKS for who in PEOPLE])


@pytest.mark.parametrize(
    ("label", "more"),
    [
        (mood, lambda t: {"majority": MOODS[t % 3], "final_label": MOODS[t % 3]}),
        (rating, lambda t: {"mean": t % 4 + 1.33, "std": 0.5, "fold": t % 3, "n_words": 7}),
        (mood, lambda t: {"premise": text(t), "hypothesis": text(t + 20)}),
        (rating, lambda t: {"premise": text(t), "hypothesis": text(t + 20)}),
        (mood, lambda t: {"user": f"u{t}", "tweet": text(t)}),
    ],
)
def test_other_columns_of_a_wide_table_do_not_vote(label, more, tmp_path):
    assert rows(aw.read(wide(tmp_path, label, more))) == expected(label)


def test_a_final_label_is_not_one_of_the_family(tmp_path):
    records = [{"id": t, "final_label": "sad"} | {f"{p}_label": mood(t, p) for p in PEOPLE} for t in TASKS]
    assert set(aw.read(csv(tmp_path, records)).frame["worker"]) == {f"{who}_label" for who in PEOPLE}


@pytest.mark.parametrize(
    ("label", "more"),
    [
        (mood, lambda t: {"category": ["news", "sport"][t % 2]}),
        (mood, lambda t: {"label": MOODS[t % 3]}),
        (rating, lambda t: {"question": text(t), "answer": text(t + 20)}),
    ],
)
def test_people_who_agree_outweigh_one_column_named_like_a_label(label, more, tmp_path):
    with pytest.warns(aw.AnnoWarning, match="as annotators, and not the column"):
        assert rows(aw.read(wide(tmp_path, label, more))) == expected(label)


def test_one_persons_other_questions_are_not_annotators(tmp_path):
    records = [{"id": t, "label": MOODS[t % 3], "rude": t % 2, "unkind": t % 2} for t in TASKS]
    assert set(read_one_annotator(csv(tmp_path, records)).frame["label"]) == set(MOODS)


def test_a_stray_word_costs_no_annotator(tmp_path):
    path = wide(tmp_path, lambda t, who: "?" if t == 3 and who != "ben" else rating(t, who), lambda t: {})
    assert aw.read(path, missing=["?"]).frame["worker"].value_counts().to_dict() == {
        "anna": 11,
        "ben": 12,
        "chen": 11,
    }


def test_the_one_column_of_prose_is_shown(tmp_path):
    assert aw.read(wide(tmp_path, mood, lambda t: {"Satz": text(t)})).source(4) == {"text": text(4)}


def test_a_student_beside_numbered_raters_is_who_was_rated(tmp_path):
    records = [{"Student": f"s{t}", "Rater 1": rating(t, "anna"), "Rater 2": rating(t, "ben")} for t in TASKS]
    assert ("s1", "Rater 2", 3) in rows(aw.read(csv(tmp_path, records)))


@pytest.mark.parametrize("header", ["Q{}".format, text])
def test_a_forms_rows_are_people(header, tmp_path):
    records = [
        {"Timestamp": f"2024-01-0{day}", "Name": who} | {header(t): mood(t, who) for t in TASKS}
        for day, who in enumerate(PEOPLE, 1)
    ]
    assert set(rows(aw.read(csv(tmp_path, records)))) == {(header(t), *rest) for t, *rest in expected(mood)}


def test_an_answer_that_was_shown_is_not_the_label(tmp_path):
    path = long(tmp_path, lambda t, who: {"answer": text(t), "rater": who, "score": rating(t, who)})
    with pytest.warns(aw.AnnoWarning, match="never differ on 'answer'"):
        assert rows(aw.read(path)) == expected(rating)
    assert aw.read(path, label="answer").kind == "text"


def test_start_and_end_times_beside_a_text_are_no_spans(tmp_path):
    def more(t, who):
        start = 1_700_000_000 + 100 * t + len(who) + ord(who[0])
        return {"worker": who, "label": mood(t, who), "text": text(t), "start": start, "end": start + 9}

    path = long(tmp_path, more)
    assert rows(aw.read(path)) == expected(mood)


def test_names_and_timings_in_a_long_table(tmp_path):
    path = long(tmp_path, lambda t, who: {"name": who, "mood": mood(t, who), "time_spent": t + len(who)})
    assert rows(aw.read(path)) == expected(mood)


@pytest.mark.parametrize("mark", ["|", "; ", ", "])
def test_classes_joined_in_a_cell_are_a_set(mark, tmp_path):
    def ticked(t, who):
        return sorted({mood(t, who), MOODS[t % 2]})

    path = long(tmp_path, lambda t, who: {"worker": who, "label": mark.join(ticked(t, who))})
    assert rows(aw.read(path)) == expected(ticked)


def test_classes_with_commas_stay_classes(tmp_path):
    names = ["Yes", "Yes, surely", "No, never"]
    assert aw.read(long(tmp_path, lambda t, who: {"worker": who, "label": names[t % 3]})).kind == "category"


def test_gold_columns_that_only_flag_or_show(tmp_path):
    data = aw.read(long(tmp_path, lambda t, who: {"worker": who, "label": mood(t, who)}))
    for content in (
        "id,label,is_gold\n1,sad,true\n2,glad,false\n",
        "id,label,gold\n1,sad,1\n2,glad,0\n",
        f"doc,text,expert\n1,{text(1)},sad\n",
    ):
        assert read_gold(write(tmp_path, "truth.csv", content), data) == {1: "sad"}


def own_files(folder, record):
    for who in PEOPLE:
        csv(folder, [record(t, who) for t in TASKS], f"{who}.csv")
    return folder


def test_the_author_in_everyones_file_is_no_worker(tmp_path):
    own_files(tmp_path, lambda t, who: {"id": t, "user": f"u{t % 4}", "label": mood(t, who)})
    assert rows(aw.read(tmp_path)) == expected(mood)


def test_files_numbered_after_shuffling_are_matched_by_text(tmp_path):
    own_files(tmp_path, lambda t, p: {"id": (t + PEOPLE.index(p)) % 12, "text": text(t), "label": mood(t, p)})
    assert rows(aw.read(tmp_path)) == expected(mood)


def test_files_with_several_questions_each(tmp_path):
    own_files(tmp_path, lambda t, who: {"id": t, "fluency": rating(t, who), "adequacy": t % 4 + 1})
    with pytest.warns(aw.AnnoWarning, match="pass field='fluency'"):
        aw.read(tmp_path)
    assert rows(aw.read(tmp_path, field="fluency")) == expected(rating)


def test_files_that_never_differ(tmp_path):
    own_files(tmp_path, lambda t, who: {"id": t, "category": "ab"[t % 2], "mood": mood(t, who)})
    with pytest.warns(aw.AnnoWarning, match="never differ in the column 'category'"):
        aw.read(tmp_path)


@pytest.mark.parametrize("path", ["cam{task}/0.jpg", "images/1/{n}abcdef1-{task}.jpg"])
def test_coco_images_are_matched_across_files(path, tmp_path):
    for n, who in enumerate(PEOPLE):
        images = [{"id": t - n, "file_name": path.format(task=t, n=n)} for t in range(n, 5)]
        boxes = [{"image_id": t - n, "bbox": [t, 0, 1, 1]} for t in range(n, 5)]
        write(tmp_path, f"{who}.json", {"images": images, "annotations": boxes})
    lefts = aw.read(tmp_path).frame.groupby("task")["label"].agg(lambda labels: {b[0][0] for b in labels})
    assert sorted(map(sorted, lefts)) == [[0], [1], [2], [3], [4]]


@pytest.mark.parametrize("line", ["{} -X- _ {}", "{} lemma NE I-NC {}"])
def test_conll_fillers_and_chunks_are_no_annotators(line, tmp_path):
    for who in PEOPLE:
        write(tmp_path, f"{who}.conll", f"{line.format('Bonn', 'B-LOC')}\n\n{line.format('so', 'O')}\n")
    assert rows(aw.read(tmp_path)) == [(t, p, [tag]) for t, tag in enumerate(["B-LOC", "O"]) for p in PEOPLE]


def test_conll_with_parts_of_speech_as_the_tags(tmp_path):
    data = aw.read(write(tmp_path, "pos.txt", "The DT DT\ndog NN VB\n\nIt PRP PRP\nruns VBZ VBZ\n"))
    assert rows(data)[:2] == [(0, "annotator1", ["DT", "NN"]), (0, "annotator2", ["DT", "VB"])]


@pytest.mark.parametrize(
    "answer",
    [
        lambda label: {"Answer.mood": label, "Answer.comment": "Thanks"},
        lambda label: {"Answer.Q1": label},
        lambda label: {f"Answer.{name}.on": name == label for name in MOODS},
        lambda label: {"Answer.taskAnswers": json.dumps([{f"b_{m}": {m: m == label} for m in MOODS}])},
    ],
)
def test_mturk_forms_with_one_question(answer, tmp_path):
    records = [
        {"HITId": t, "WorkerId": who, "Input.s1": text(t), "Input.s2": text(t + 20)} | answer(mood(t, who))
        for t in TASKS
        for who in PEOPLE
    ]
    assert rows(aw.read(csv(tmp_path, records))) == expected(mood)


def test_ticking_nothing_is_an_answer_where_prodigy_took_several(tmp_path):
    records = [
        {"text": text(t), "_input_hash": t, "_annotator_id": who, "answer": "accept", "accept": MOODS[:n]}
        for t in (1, 2)
        for n, who in enumerate(PEOPLE)
    ]
    assert (1, "anna", []) in rows(aw.read(write(tmp_path, "db.jsonl", records)))


def test_initials_are_no_standard_deviation(tmp_path):
    records = [{"id": t, "SD": rating(t, "anna"), "JK": rating(t, "ben")} for t in TASKS]
    assert set(aw.read(csv(tmp_path, records)).frame["worker"]) == {"SD", "JK"}
